"""`sepsiscast features`."""

import argparse
import logging
from pathlib import Path

from sepsiscast.api.features import KEYS, features
from sepsiscast.cli import options as shared
from sepsiscast.cli.mapping_options import add_mapping, mapping_of
from sepsiscast.writing.tables import check_table_path, table_writer

log = logging.getLogger(__name__)

EXAMPLES = """
sepsiscast features export.csv features.parquet
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", type=Path, help=shared.DATA)
    parser.add_argument("target", metavar="OUT", type=Path, help="a .csv, .tsv or .parquet table")
    shared.add_model(parser)
    shared.add_workers(parser)
    add_mapping(parser)


def run(options: argparse.Namespace) -> None:
    model = shared.model_of(options)
    columns = [*KEYS, *model.features.names]
    check_table_path(options.target, "a table of these features", lambda names: names == columns)
    with table_writer(options.target) as append:
        append(features(options.data, model, mapping=mapping_of(options), jobs=options.jobs))
    log.info(f"Wrote {options.target}")
