"""The options that `report` and `compare` share."""

import argparse
import os
from pathlib import Path
from typing import Any

from sepsiscast.cli import options as shared
from sepsiscast.cli.mapping_options import add_mapping, mapping_of
from sepsiscast.evaluation.alerts import WINDOW_HOURS


def add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", type=Path, nargs="+", help=f"{shared.DATA}; or the service's database")


def add_contenders(parser: argparse.ArgumentParser) -> None:
    shared.add_model(parser, several=True)
    parser.add_argument(
        "--predictions",
        action="append",
        default=[],
        metavar="[NAME=]PATH",
        help="a folder or table of predictions, which needs only probabilities; may be repeated. "
        "--model takes NAME= too",
    )
    parser.add_argument(
        "--alerts-per-100-days", type=float, metavar="N", help="set every threshold to N alerts per 100 patient-days"
    )
    parser.add_argument(
        "--window",
        type=shared.positive,
        default=WINDOW_HOURS,
        metavar="HOURS",
        help=f"an alert catches a case in this many hours before onset (default: {WINDOW_HOURS})",
    )
    parser.add_argument(
        "--labels",
        type=Path,
        action=shared.Once,
        metavar="FILE",
        help="for the service's database: a table of patient and SepsisOnset",
    )
    shared.add_utility(parser)
    shared.add_workers(parser)
    add_mapping(parser)


def settings_of(options: argparse.Namespace) -> dict[str, Any]:
    as_they_are = ("labels", "window", "threshold", "snooze", "alerts_per_100_days", "jobs")
    return {name: getattr(options, name) for name in as_they_are} | {
        "models": list(map(_named, options.model)),
        "predictions": list(map(_named, options.predictions)),
        "utility": shared.utility_of(options) if options.utility else None,
        "mapping": mapping_of(options),
    }


def _named(text: str) -> str | dict[str, str]:
    name, _, path = text.partition("=")
    return {name: path} if path and os.sep not in name and not os.path.exists(text) else text
