"""`sepsiscast predict`."""

import argparse
import logging
from pathlib import Path

from sepsiscast.cli import options as shared
from sepsiscast.cli.mapping_options import add_mapping, mapping_of
from sepsiscast.errors import SepsiscastError
from sepsiscast.loading.refusals import refusal
from sepsiscast.scoring.files import predict_files
from sepsiscast.scoring.meds import predict_meds

log = logging.getLogger(__name__)


EXAMPLES = """
sepsiscast predict examples out
sepsiscast predict export.csv risks.csv --column Pulse=HR --unit Creatinine=umol/L
sepsiscast predict export.parquet risks.parquet --mapping site.toml
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="IN", type=Path, help=shared.DATA)
    parser.add_argument(
        "target", metavar="OUT", type=Path, help="a folder for the challenge's files, or a .csv, .tsv or .parquet table"
    )
    parser.add_argument("--meds", action="store_true", help="from events, write the Parquet that meds-evaluation reads")
    shared.add_model(parser)
    shared.add_workers(parser, cluster=True)
    add_mapping(parser)


def run(options: argparse.Namespace) -> None:
    model, mapping = shared.model_of(options), mapping_of(options)
    predict = predict_meds if options.meds else predict_files
    done = predict(model, options.source, options.target, mapping, shared.workers_of(options))
    if done.stays:
        log.info(f"Scored {done.hours:,} hours of {done.stays:,} stay(s) into {options.target}")
    if done.refused:
        raise SepsiscastError(f"{len(done.refused):,} file(s) could not be scored:\n", *refusal(done.refused).args)
