"""The options that describe an export, and the mapping that they stand for."""

import argparse
import contextlib
from typing import TYPE_CHECKING

from sepsiscast.cli.options import Once, pair
from sepsiscast.errors import SepsiscastError

if TYPE_CHECKING:
    from sepsiscast.schema.mapping import Mapping
    from sepsiscast.schema.variables import Variable


def add_mapping(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("describing your export (`sepsiscast inspect` drafts a mapping)")
    group.add_argument(
        "--mapping",
        action=Once,
        metavar="FILE",
        help="a TOML file, or mimic-iv, mimic-iv-meds or yaib; the options below override it",
    )
    for flag, kind, shape, use in (
        ("--column", pair, "YOURS=OURS", "map a name, as in Pulse=HR"),
        ("--unit", pair, "NAME=UNIT", "convert, as in Creatinine=umol/L or ICULOS=min"),
        ("--ignore", str, "NAME", "pass over a column"),
        ("--missing", str, "[NAME=]VALUE", "a value that means not measured"),
        ("--sex", pair, "SEX=CODE", "the codes for female and for male"),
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
