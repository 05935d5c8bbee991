"""`sepsiscast inspect`."""

import argparse
import logging
from pathlib import Path

from sepsiscast.api.inspect import inspect
from sepsiscast.cli import options as shared
from sepsiscast.cli.mapping_options import add_mapping, declarations_of
from sepsiscast.cli.wording import as_option

log = logging.getLogger(__name__)

EXAMPLES = """
sepsiscast inspect export.csv --draft site.toml
sepsiscast inspect export.csv --mapping site.toml
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", type=Path, help=shared.DATA)
    parser.add_argument("--draft", metavar="OUT.toml", type=Path, help="write a mapping with the likely remedies")
    shared.add_model(parser)
    shared.add_workers(parser)
    add_mapping(parser)


def run(options: argparse.Namespace) -> None:
    model, declared = shared.model_of(options), declarations_of(options)
    found = inspect(
        options.data, model, draft=options.draft, mapping=options.mapping, declared=declared, jobs=options.jobs
    )
    print(found.worded(as_option))
    if options.draft:
        log.info(f"Wrote {options.draft}. Check it, and then give it as --mapping.")
