"""Matching a header to the variables that are wanted, and to the stay, the person and the site."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sepsiscast.errors import SepsiscastError, Setting, all_of
from sepsiscast.reading.numbers import NumberRule
from sepsiscast.records.number_rules import number_rule
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.names import DECLARED, OURS, SYNONYM, UNCLEAR, Match, is_urea, lookalike
from sepsiscast.schema.plain import plain
from sepsiscast.schema.units import Conversion, known_conversion, units_in_words
from sepsiscast.schema.variables import LABEL, ONSET, VITALS, Schema

# From the narrowest: an ICU stay lies within an admission, which belongs to a patient.
_IDENTIFIERS = tuple(
    re.compile(f"({names})(id|no|nr|num|number|key)?")
    for names in (
        "stay|icustay|patientunitstay",
        "encounter|(admission|hadm|record|case|visit)(?=.)",
        "patient|pid|(pt|pat)(?=.)",
        "subject|person|mrn|uniquepid",
    )
)
_PATIENT = 2
_SITES = ("site", "siteid", "hospital", "hospitalid")
_MAY_IDENTIFY = re.compile(r"patient|subject|person|stay|encounter|visit|admission|episode|case|csn|id$")
_NEVER_IDENTIFIES = re.compile(r"date|day|time|shift|note|comment|unit|ward|bed|nurse|caregiver|phase")


@dataclass(frozen=True, eq=False)
class Wanted:
    """What to look for in a header."""

    schema: Schema
    mapping: Mapping
    required: tuple[tuple[str, ...], ...]  # Of each group, a header must have one.
    optional: frozenset[str] = frozenset()  # Read where they are, and otherwise left out without a word.
    quiet: tuple[str, ...] = ()  # No lookalike is offered for these.
    counts_measurements: bool = False  # As in `Needs`.

    def is_name(self, cell: str) -> bool:
        return not cell.strip()[:1].isdigit() and bool(cell) and _is_name(cell, self)


class Found(NamedTuple):
    column: str
    rank: int
    unit: str | None  # If one is declared.


@dataclass(frozen=True)
class Columns:
    """Where things are in one header."""

    wanted: Wanted
    found: dict[str, Found]
    stay: str | None
    subject: str | None
    site: str | None
    kept: dict[str, str]
    unused: tuple[str, ...]
    may_name_stays: tuple[str, ...]  # Unused columns to watch, where none is known to name the stay.

    @functools.cached_property
    def schema(self) -> Schema:
        absent = self.wanted.optional - self.found.keys()
        return Schema(tuple(variable for variable in self.wanted.schema if variable.name not in absent))

    @functools.cached_property
    def conversions(self) -> dict[str, Conversion]:
        units = {name: found.unit for name, found in self.found.items() if found.unit is not None}
        return {name: known_conversion(self.schema[name], unit) for name, unit in units.items()}

    @property
    def onset_unit(self) -> Conversion:
        """The clock's, unless it has its own."""
        return self.conversions.get(ONSET) or self.conversions.get("ICULOS", Conversion())

    @functools.cached_property
    def rules(self) -> dict[str, NumberRule]:
        """By column."""
        conversions = self.conversions | {ONSET: self.onset_unit}
        return {
            found.column: number_rule(self.schema[name], self.wanted.mapping, conversions.get(name))
            for name, found in self.found.items()
        }

    @property
    def read(self) -> list[str]:
        texts = (self.stay, self.subject, self.site, *self.kept.values(), *self.may_name_stays)
        return list(dict.fromkeys([*self.rules, *(column for column in texts if column is not None)]))


@functools.lru_cache(maxsize=4096)
def _is_name(cell: str, wanted: Wanted) -> bool:
    if wanted.mapping.match(cell, wanted.schema):
        return True
    return identifier_level(cell) is not None or bool(lookalike(cell, wanted.mapping.known))


def identifier_level(column: str) -> int | None:
    return next((level for level, names in enumerate(_IDENTIFIERS) if names.fullmatch(plain(column))), None)


@functools.lru_cache(maxsize=64)
def match_columns(header: tuple[str, ...], wanted: Wanted, is_one_stay: bool = False) -> Columns:
    """Refuses, all at once, whatever leaves a column in doubt. `is_one_stay` says that a file's name is its stay's."""
    mapping, problems = wanted.mapping, list[SepsiscastError]()
    names = [column for column in header if column and not mapping.ignores(column)]
    chosen = (mapping.patient_column, mapping.subject_column, mapping.site_column)
    stay, subject, site = (_named(name, header, problems) for name in chosen)
    kept = {name: column for name in mapping.kept if (column := _named(name, header, problems))}
    matches = [(column, mapping.match(column, wanted.schema)) for column in names if column not in (stay, subject)]
    found = dict(_settle([(column, match) for column, match in matches if match], wanted, problems))
    unknown = [column for column, match in matches if not match and column != site]

    levels = {column: level for column in unknown if (level := identifier_level(column)) is not None}
    if not stay and levels:
        stay, *rivals = [column for column, level in levels.items() if level == min(levels.values())]
        if rivals and not is_one_stay:
            rivalry = f"{stay!r} and {rivals[0]!r} could each name the ICU stay. Choose one, as with "
            problems.append(SepsiscastError(rivalry, Setting("patient_column", stay, likely=True), "."))
    narrowest = max(_PATIENT - 1, -1 if is_one_stay else identifier_level(stay or "") or 0)
    subject = subject or max(
        (name for name in levels if levels[name] > narrowest), key=levels.__getitem__, default=None
    )
    site = site or next((column for column in unknown if plain(column) in _SITES), None)
    stay = stay or next((column for column in unknown if plain(column) == "id" and not is_one_stay), None)
    unknown = [column for column in unknown if column not in (stay, subject, site, *kept.values(), *levels)]

    problems += _lookalikes(unknown, found, wanted)
    problems += _absences(found, wanted, [setting.value for problem in problems for setting in problem.settings])
    if problems:
        raise all_of(problems)
    beaten = [column for column, match in matches if match and match.variable.name in found.keys() | {"GCS"}]
    taken = {entry.column for entry in found.values()}
    watched = [] if stay or is_one_stay else [column for column in unknown if _may_identify(column, header)]
    unused = tuple(column for column in header if column in (*unknown, *beaten) and column not in taken)
    return Columns(wanted, found, stay, subject, site, kept, unused, tuple(watched))


def _named(name: str | None, header: Sequence[str], problems: list[SepsiscastError]) -> str | None:
    column = next((column for column in header if name and plain(column) == plain(name)), None)
    if name and column is None:
        problems.append(SepsiscastError(f"there is no column named {name!r}."))
    return column


def _may_identify(column: str, header: Sequence[str]) -> bool:
    name = plain(column)
    return (column == header[0] or bool(_MAY_IDENTIFY.search(name))) and not _NEVER_IDENTIFIES.search(name)


def _settle(
    matches: list[tuple[str, Match]], wanted: Wanted, problems: list[SepsiscastError]
) -> Iterator[tuple[str, Found]]:
    """Each variable's column. A declared name beats ours, and ours a synonym, but "hr" may well be the hour."""
    for variable in wanted.schema:
        name = variable.name
        rivals = sorted((pair for pair in matches if pair[1].variable.name == name), key=lambda pair: pair[1].rank)
        if not rivals:
            continue
        column, match = rivals[0]
        worst = SYNONYM if name == "HR" and match.rank == OURS else match.rank
        if len(rivals) > 1 and rivals[1][1].rank <= worst:
            other = rivals[1][0]
            if name in wanted.optional and variable.is_measured:
                continue
            advice: list[str | Setting] = ["Remove or rename one"]
            if plain(other) != plain(column):
                choice = Setting("ignore", column) if worst == DECLARED else Setting("columns", name, other, True)
                advice = ["Choose one, as with ", choice]
            problems.append(SepsiscastError(f"{name} is given twice, as {column!r} and {other!r}. ", *advice, "."))
        try:
            yield name, Found(column, match.rank, column_unit(column, match, wanted.mapping))
        except SepsiscastError as problem:
            problems.append(problem)


def column_unit(column: str, match: Match, mapping: Mapping) -> str | None:
    """The unit that is declared for a column, or stated in its name."""
    unit = mapping.unit_of(match.variable, column, match.unit)
    if unit is None and is_urea(match.variable, column):
        raise SepsiscastError(
            f"{column!r} needs its unit, since urea weighs 2.14 times the nitrogen that BUN counts. Give ",
            *(Setting("units", "mmol/L", column), " or ", Setting("units", "mg/dL", column)),
            *("; if it is urea nitrogen after all, ", Setting("units", "mg/dL", "BUN")),
            *(". Or pass over it with ", Setting("ignore", column), "."),
        )
    if unit == UNCLEAR:
        advice = Setting("units", "UNIT", match.variable.name)
        known = units_in_words(match.variable)
        raise SepsiscastError(f"{column!r} seems to name a unit that is not known. Give ", advice, f". {known}")
    return unit


def _lookalikes(unknown: list[str], found: dict[str, Found], wanted: Wanted) -> Iterator[SepsiscastError]:
    """A column that may be an absent variable is never passed over without being asked."""
    labels = {LABEL, ONSET}
    settled = {*found, *wanted.quiet, *(wanted.optional - labels), *(labels if found.keys() & labels else ())}
    absent, offered = [variable for variable in wanted.schema if variable.name not in settled], set()
    for column in unknown[:1000]:
        if variable := lookalike(column, absent):
            title = f" ({variable.title})" * (variable.title not in ("", variable.name))
            yield SepsiscastError(
                f"column {column!r} looks like {variable.name}{title}. If it is, map it with ",
                Setting("columns", variable.name, column, likely=variable.name not in offered),
                *("; if not, pass over it with ", Setting("ignore", column), "."),
            )
            offered.add(variable.name)


def _absences(found: dict[str, Found], wanted: Wanted, offered: list[str | None]) -> Iterator[SepsiscastError]:
    for group in wanted.required:
        if not set(group) & {*found, *offered}:
            what = "vital-sign columns (HR, Temp, SBP, ...)" if group == VITALS else " or ".join(group) + " column"
            advice = Setting("columns", group[0], "YOURS")
            yield SepsiscastError(f"there is no {what}. Map another name to ours with ", advice, ".")
