"""`sepsiscast prepare`."""

import argparse
import logging
from pathlib import Path

from sepsiscast.api.prepare import prepare
from sepsiscast.cli import options as shared
from sepsiscast.cli.mapping_options import add_mapping, mapping_of

log = logging.getLogger(__name__)

EXAMPLES = """
sepsiscast prepare examples/warehouse hours.csv --mapping examples/warehouse/site.toml
sepsiscast prepare mimic-iv hours.parquet --mapping mimic-iv --sepsis mimic-code --evidence onsets.csv
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="DATA", type=Path, help="event tables in a folder, MEDS, FHIR, or hourly records"
    )
    parser.add_argument("target", metavar="OUT", type=Path, help="the hourly table: .csv, .tsv or .parquet")
    parser.add_argument(
        "--evidence", metavar="FILE", type=Path, help="also write the grounds of each onset, for review"
    )
    shared.add_workers(parser, cluster=True)
    add_mapping(parser)


def run(options: argparse.Namespace) -> None:
    prepared = prepare(
        options.source,
        options.target,
        evidence=options.evidence or False,
        mapping=mapping_of(options),
        jobs=options.jobs,
        scheduler=options.scheduler,
    )
    for step, count in prepared.flow.items():
        print(f"{count:>9,}  {step}")
    log.info(f"Wrote {prepared.hours:,} hours to {options.target}")
