"""Options that several commands share, under the same names, and the objects that they stand for."""

import argparse
import logging
from typing import TYPE_CHECKING, Any

from sepsiscast.errors import SepsiscastError
from sepsiscast.workers import Workers

if TYPE_CHECKING:
    from sepsiscast.model.model import Model
    from sepsiscast.schema.mapping import Mapping
    from sepsiscast.utility import Utility

log = logging.getLogger(__name__)

DATA = "a folder of one-patient files, one such file, or a CSV, TSV or Parquet table of patients"


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 1 << 31:
        raise argparse.ArgumentTypeError(f"expected a whole number from 0 to {(1 << 31) - 1}, not {text!r}")
    return int(text)


def _pair(text: str) -> tuple[str, str]:
    left, _, right = (part.strip() for part in text.rpartition("="))
    if not left or not right:
        raise argparse.ArgumentTypeError(f"expected two parts around '=', not {text!r}")
    return left, right


def add_model(parser: argparse.ArgumentParser, *, several: bool = False) -> None:
    parser.add_argument(
        "--model",
        action="append",
        default=[],
        metavar="NAME_OR_PATH",
        help="robust, leaderboard, paper, a model file or its folder (default: $SEPSISCAST_MODEL, or robust)"
        + "; may be repeated" * several,
    )
    parser.add_argument("--threshold", type=float, metavar="RISK", help="alarm above this risk (default: the model's)")
    parser.add_argument("--snooze", type=int, metavar="HOURS", help="between alerts (default: the model's)")


def models_of(options: argparse.Namespace) -> list["Model"]:
    """Every model that was named, or else the default."""
    from sepsiscast.model.catalog import load_and_name

    models = []
    for choice in options.model or [None]:
        model, announcement = load_and_name(choice)
        log.info(announcement)
        models.append(model.with_policy(threshold=options.threshold, snooze=options.snooze))
    return models


def model_of(options: argparse.Namespace) -> "Model":
    if len(options.model) > 1:
        raise SepsiscastError("--model is given more than once, and this command takes one. See `sepsiscast compare`.")
    return models_of(options)[0]


def add_workers(parser: argparse.ArgumentParser, *, cluster: bool = False) -> None:
    parser.add_argument("--jobs", type=positive, metavar="N", help="cores to use (default: all that are allowed)")
    if cluster:
        parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, over shared storage")


def workers_of(options: argparse.Namespace) -> Workers:
    return Workers(options.jobs, getattr(options, "scheduler", None))


def add_mapping(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("describing your export (the first three may be repeated)")
    repeated: dict[str, Any] = {"action": "append", "default": []}
    group.add_argument("--column", type=_pair, metavar="YOURS=OURS", help="map a name, as in HeartRate=HR", **repeated)
    group.add_argument("--unit", type=_pair, metavar="NAME=UNIT", help="convert, as in Creatinine=umol/L", **repeated)
    group.add_argument("--ignore", metavar="NAME", help="pass over a column", **repeated)
    group.add_argument("--patient-column", metavar="NAME", help="the column that names the ICU stay")
    group.add_argument("--site-column", metavar="NAME", help="the column that names the hospital")


def mapping_of(options: argparse.Namespace) -> "Mapping":
    from sepsiscast.schema.mapping import Mapping

    for flag, pairs in (("--column", options.column), ("--unit", options.unit)):
        if len(dict(pairs)) < len(set(pairs)):
            raise SepsiscastError(f"{flag} gives one name two meanings.")
    return Mapping(
        dict(options.column), dict(options.unit), options.ignore, options.patient_column, options.site_column
    )


def add_utility(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--utility",
        type=_pair,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change the challenge's utility; may be repeated. Its times from onset are early=-12, optimal=-6 and "
        "late=3, and its rewards reward=1, miss=-2, false_alarm=-0.05 and quiet=0",
    )


def utility_of(options: argparse.Namespace) -> "Utility":
    from sepsiscast.utility import Utility

    settings = {}
    for key, value in options.utility:
        if key.replace("-", "_") not in vars(Utility()):
            raise SepsiscastError(f"--utility has no key {key!r}. Its keys are: {', '.join(vars(Utility()))}.")
        try:
            settings[key.replace("-", "_")] = float(value)
        except ValueError as error:
            raise SepsiscastError(f"--utility {key}={value}: {value!r} is not a number.") from error
    return Utility(**settings)


def add_seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=_seed, default=0, metavar="N", help="draws the folds and samples (default: 0)")
