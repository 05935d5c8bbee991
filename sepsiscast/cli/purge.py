"""`sepsiscast purge`."""

import argparse
from pathlib import Path

from sepsiscast.cli import options as shared
from sepsiscast.service.purge import purge

EXAMPLES = """
sepsiscast purge --db ward.db --older-than 365 --dry-run
sepsiscast purge --db ward.db --older-than 365
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--db", type=Path, required=True, metavar="FILE", help="the database; its server may run")
    parser.add_argument(
        "--older-than",
        type=shared.positive,
        required=True,
        metavar="DAYS",
        help="erase the stays discharged longer ago, with their events, risks and alerts",
    )
    parser.add_argument("--dry-run", action="store_true", help="only count them")


def run(options: argparse.Namespace) -> None:
    count = purge(options.db, options.older_than, dry_run=options.dry_run)
    print(f"{'Would erase' if options.dry_run else 'Erased'} {count:,} stay{'s' * (count != 1)}.")
