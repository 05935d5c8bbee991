"""`sepsiscast report`."""

import argparse
import logging
from pathlib import Path

from sepsiscast.api.report import report
from sepsiscast.cli import options as shared
from sepsiscast.cli.contenders import add_contenders, add_data, settings_of
from sepsiscast.reporting.page import numbers_path

log = logging.getLogger(__name__)

EXAMPLES = """
sepsiscast report examples report.html
sepsiscast report export.csv report.html --model robust --model ours.sepsiscast --by ward --review cases.csv
sepsiscast report examples report.html --predictions out
sepsiscast report ward.db pilot.html --labels onsets.csv
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument("target", metavar="OUT.html", type=Path, help="the page; OUT.json is written beside it")
    parser.add_argument(
        "--by", action="append", default=[], metavar="COLUMN", help="add subgroups by this column; may be repeated"
    )
    parser.add_argument(
        "--review",
        type=Path,
        action=shared.Once,
        metavar="OUT.csv",
        help="also list missed cases and false alerts, naming the patients",
    )
    add_contenders(parser)


def run(options: argparse.Namespace) -> None:
    print(report(options.data, options.target, by=options.by, review=options.review, **settings_of(options)).verdict)
    log.info(f"Wrote {options.target} and {numbers_path(options.target)}")
    if options.review:
        log.info(f"Wrote {options.review}, which names patients")
