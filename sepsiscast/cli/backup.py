"""`sepsiscast backup`."""

import argparse
import logging
from pathlib import Path

from sepsiscast.service.backup import back_up

log = logging.getLogger(__name__)

EXAMPLES = """
sepsiscast backup --db ward.db monday.db
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--db", type=Path, required=True, metavar="FILE", help="the database; its server may run")
    parser.add_argument("target", type=Path, metavar="COPY", help="a new file")


def run(options: argparse.Namespace) -> None:
    back_up(options.db, options.target)
    log.info(f"Wrote {options.target}")
