"""Options that several commands share, under the same names, and the objects that they stand for."""

import argparse
import logging
from typing import TYPE_CHECKING, Any

from sepsiscast.errors import SepsiscastError
from sepsiscast.workers import Workers

if TYPE_CHECKING:
    from sepsiscast.model.model import Model
    from sepsiscast.utility import Utility

log = logging.getLogger(__name__)

DATA = "a folder of one-patient files, one such file, a CSV, TSV or Parquet table of patients, or a folder of events"


class Once(argparse.Action):
    """Where argparse would keep only the last of several."""

    def __call__(
        self, parser: argparse.ArgumentParser, options: argparse.Namespace, value: Any, flag: str | None = None
    ) -> None:
        if getattr(options, self.dest) not in (None, value):
            parser.error(f"{flag} is given more than once, and this command takes one")
        setattr(options, self.dest, value)


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def pair(text: str) -> tuple[str, str]:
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
        help="robust, leaderboard, paper, a model file or its folder "
        "(default: $SEPSISCAST_MODEL, or robust; leaderboard for driver.py)" + "; may be repeated" * several,
    )
    parser.add_argument(
        "--threshold", type=float, action=Once, metavar="RISK", help="alarm above this risk (default: the model's)"
    )
    parser.add_argument(
        "--snooze", type=int, action=Once, metavar="HOURS", help="between alerts (default: the model's)"
    )


def model_of(options: argparse.Namespace) -> "Model":
    from sepsiscast.model.catalog import load_and_name

    if len(options.model) > 1:
        raise SepsiscastError("--model is given more than once, and this command takes one. See `sepsiscast compare`.")
    model, announcement = load_and_name(*options.model)
    log.info(announcement)
    return model.with_policy(threshold=options.threshold, snooze=options.snooze)


def add_workers(parser: argparse.ArgumentParser, *, cluster: bool = False) -> None:
    parser.add_argument("--jobs", type=positive, metavar="N", help="cores to use (default: all that are allowed)")
    if cluster:
        parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, over shared storage")


def workers_of(options: argparse.Namespace) -> Workers:
    return Workers(options.jobs, getattr(options, "scheduler", None))


def add_utility(parser: argparse.ArgumentParser) -> None:
    from sepsiscast.utility import Utility

    usual = ", ".join(f"{key}={value:g}" for key, value in vars(Utility()).items())
    parser.add_argument(
        "--utility",
        type=pair,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help=f"change one of the challenge's three times from onset, or four rewards: {usual}; may be repeated",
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
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="draws the folds and samples (default: 0)")
