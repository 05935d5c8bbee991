"""Options that several commands share, under the same names, and the objects that they stand for."""

import argparse
import contextlib
import logging
from typing import TYPE_CHECKING, Any

from sepsiscast.errors import SepsiscastError
from sepsiscast.workers import Workers

if TYPE_CHECKING:
    from sepsiscast.model.model import Model
    from sepsiscast.schema.mapping import Mapping
    from sepsiscast.schema.variables import Variable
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


def add_mapping(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("describing your export (`sepsiscast inspect` drafts a mapping)")
    group.add_argument(
        "--mapping",
        action=Once,
        metavar="FILE",
        help="a TOML file, or mimic-iv, mimic-iv-meds or yaib; the options below override it",
    )
    for flag, kind, shape, use in (
        ("--column", _pair, "YOURS=OURS", "map a name, as in Pulse=HR"),
        ("--unit", _pair, "NAME=UNIT", "convert, as in Creatinine=umol/L or ICULOS=min"),
        ("--ignore", str, "NAME", "pass over a column"),
        ("--missing", str, "[NAME=]VALUE", "a value that means not measured"),
        ("--sex", _pair, "SEX=CODE", "the codes for female and for male"),
        ("--variable", str, "NAME[:UNIT[:LOW:HIGH]]", "read a variable of your own, as in CRP:mg/L:0:1000"),
    ):
        group.add_argument(flag, type=kind, metavar=shape, help=f"{use}; may be repeated", action="append", default=[])
    group.add_argument("--patient-column", action=Once, metavar="NAME", help="the column that names the ICU stay")
    group.add_argument("--subject-column", action=Once, metavar="NAME", help="the column that names the person")
    group.add_argument("--site-column", action=Once, metavar="NAME", help="the column that names the hospital")
    group.add_argument("--decimal", action=Once, choices=[".", ","], metavar="MARK", help="the decimal mark, . or ,")
    group.add_argument(
        "--sepsis", action=Once, metavar="DEFINITION", help="for labels from events: challenge (default) or mimic-code"
    )


def mapping_of(options: argparse.Namespace) -> "Mapping":
    from sepsiscast.schema.mapping import resolve_mapping

    return resolve_mapping(options.mapping, declarations_of(options))


def declarations_of(options: argparse.Namespace) -> "Mapping":
    """What the options say, without the file."""
    from sepsiscast.schema.mapping import EVERY_VARIABLE, Mapping

    for flag, pairs in (("--column", options.column), ("--unit", options.unit)):
        if len(dict(pairs)) < len(set(pairs)):
            raise SepsiscastError(f"{flag} gives one name two meanings.")
    missing = [(name or EVERY_VARIABLE, value) for name, _, value in (text.rpartition("=") for text in options.missing)]
    return Mapping(
        dict(options.column),
        dict(options.unit),
        options.ignore,
        options.patient_column,
        options.site_column,
        options.subject_column,
        missing=_grouped(missing),
        sex=_grouped(options.sex),
        decimal=options.decimal,
        variables=list(map(_variable, options.variable)),
        sepsis=options.sepsis or "",
    )


def _grouped(pairs: list[tuple[str, str]]) -> dict[str, list[str]]:
    return {key: [value for other, value in pairs if other == key] for key, _ in pairs}


def _variable(text: str) -> "Variable":
    from sepsiscast.schema.variables import Variable

    name, unit, *limits = map(str.strip, (text if ":" in text else f"{text}:").split(":"))
    with contextlib.suppress(ValueError):
        if len(limits) in (0, 2):
            low, high = map(float, limits or ("-inf", "inf"))
            return Variable(name, unit, low, high)
    raise SepsiscastError(f"--variable {text}: give NAME, NAME:UNIT or NAME:UNIT:LOW:HIGH, as in CRP:mg/L:0:1000.")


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
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="draws the folds and samples (default: 0)")
