"""`sepsiscast predict`."""

import argparse
import logging
from pathlib import Path

from sepsiscast.cli import options as shared
from sepsiscast.cli.options import mapping_of, model_of, workers_of
from sepsiscast.errors import SepsiscastError
from sepsiscast.records.folders import list_problems
from sepsiscast.scoring.files import predict_files

log = logging.getLogger(__name__)


EXAMPLES = """
sepsiscast predict examples out
sepsiscast predict export.csv risks.csv --column HeartRate=HR --unit Creatinine=umol/L
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="IN", type=Path, help=shared.DATA)
    parser.add_argument(
        "target", metavar="OUT", type=Path, help="a folder for the challenge's files, or a .csv, .tsv or .parquet table"
    )
    shared.add_model(parser)
    shared.add_workers(parser, cluster=True)
    shared.add_mapping(parser)


def run(options: argparse.Namespace) -> None:
    outcome = predict_files(model_of(options), options.source, options.target, mapping_of(options), workers_of(options))
    if outcome.tally.stays:
        log.info(f"Scored {outcome.tally.hours:,} hours of {outcome.tally.stays:,} stay(s) into {options.target}")
    if outcome.problems:
        raise SepsiscastError(
            f"{len(outcome.problems):,} file(s) could not be scored:\n{list_problems(outcome.problems)}"
        )
