"""The part of a mapping that describes events: their tables, their codes and their clock."""

import re
import zoneinfo
from dataclasses import dataclass, field
from typing import Any, TypeVar, get_type_hints

from sepsiscast.errors import SepsiscastError
from sepsiscast.schema.shapes import check_settings

DAY_FIRST, MONTH_FIRST = "day-first", "month-first"
MEDS_COLUMNS = ("subject_id", "time", "code")  # Every shard has these.
Section = TypeVar("Section")


@dataclass(frozen=True)
class Code:
    """What one of a site's codes stands for."""

    variable: str = ""  # Empty for a code to pass over.
    unit: str = ""  # For rows that give none.
    units: dict[str, str] = field(default_factory=dict)  # The site's spelling -> one that is known.
    values: dict[str, float] = field(default_factory=dict)  # Words -> numbers.
    otherwise: float | None = None  # For any other words.


@dataclass(frozen=True)
class StaysTable:
    """A column that is not named here is looked for under its usual name."""

    file: str = "stays"
    join: dict[str, str] = field(default_factory=dict)  # Another table -> the column that both have.
    stay: str = ""
    subject: str = ""
    site: str = ""
    admitted: str = ""
    discharged: str = ""
    hospital_admitted: str = ""
    born: str = ""
    age_year: str = ""  # The year in which the age held, if not that of admission.
    care_unit: str = ""


@dataclass(frozen=True)
class EventsTable:
    """Of several columns, a row's first filled one counts; those of `code` are joined by spaces."""

    file: str = "events"
    optional: bool = False
    stay: tuple[str, ...] = ()
    subject: tuple[str, ...] = ()
    time: tuple[str, ...] = ()
    date: tuple[str, ...] = ()  # For the rows that have no time.
    available: tuple[str, ...] = ()
    end: tuple[str, ...] = ()
    code: tuple[str, ...] = ()
    value: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    unit: tuple[str, ...] = ()
    route: tuple[str, ...] = ()
    sample: tuple[str, ...] = ()
    description: tuple[str, ...] = ()
    admission: tuple[str, ...] = ()  # The hospital admission's number: mimic-code scores no result that lacks one.
    wide: tuple[str, ...] = ()  # Columns of values, whose names are their codes.
    otherwise: str = ""  # What a row is if the mapping has no entry for its code, or it has no code.
    split: dict[str, str] = field(default_factory=dict)  # A code with values such as 120/80 -> "SBP/DBP".
    skip: dict[str, str] = field(default_factory=dict)  # A column -> a pattern for the rows to leave out.


@dataclass(frozen=True)
class MedsCodes:
    """Patterns for the codes that make up a stay. `item` and `unit` pick those parts out of any other code."""

    admitted: str = "^ICU_ADMISSION"
    discharged: str = "^ICU_DISCHARGE"
    hospital_admitted: str = "^HOSPITAL_ADMISSION"
    gender: str = "^(?:GENDER|SEX)/+(.+)"
    stay_column: str = "icustay_id"
    item: str = ""
    unit: str = ""


@dataclass(frozen=True)
class FhirEncounters:
    icu: str = r"(?i)\b[a-z]{0,2}icu\b|\bccu\b|intensive care|critical care"


@dataclass(frozen=True)
class HourlyFiles:
    """An hourly table that was split into several files."""

    files: tuple[str, ...] = ()
    stay: str = ""
    time: str = ""  # A duration, or hours, since admission; it is 0 in the first hour.


@dataclass(frozen=True)
class Layout:
    time_zone: str = ""
    time_format: str = ""
    date_order: str = ""
    stays: StaysTable = StaysTable()
    events: tuple[EventsTable, ...] = (EventsTable(),)
    codes: dict[str, Code] = field(default_factory=dict)
    patterns: dict[str, Code] = field(default_factory=dict)
    drugs: dict[str, Code] = field(default_factory=dict)  # Patterns for the rows that have a route.
    meds: MedsCodes = MedsCodes()
    fhir: FhirEncounters = FhirEncounters()
    hourly: HourlyFiles = HourlyFiles()

    @property
    def names_tables(self) -> bool:
        return self.stays.file != StaysTable.file or [table.file for table in self.events] != [EventsTable.file]


_CLOCK_KEYS = ("time_zone", "time_format", "date_order")
_CODE_KEYS = ("codes", "patterns", "drugs")
# As a mapping file holds them. What a section holds is checked with that section.
SHAPES: dict[str, Any] = dict.fromkeys(get_type_hints(Layout), dict) | dict.fromkeys(_CLOCK_KEYS, str)
SHAPES["events"] |= list


def parse_layout(settings: dict[str, Any]) -> Layout:
    """From those keys of a mapping file that have one of the SHAPES."""
    parsed = dict(settings)
    sections = {"stays": StaysTable, "meds": MedsCodes, "fhir": FhirEncounters, "hourly": HourlyFiles}
    for key in sections.keys() & settings.keys():
        parsed[key] = _section(sections[key], settings[key], f"[{key}]")
    if tables := parsed.pop("events", None):
        listed = tables if isinstance(tables, list) else [tables]
        parsed["events"] = tuple(_section(EventsTable, table, "[[events]]") for table in listed)
    for key in settings.keys() & _CODE_KEYS:
        parsed[key] = {code: _code(entry, f"[{key}] {code!r}") for code, entry in settings[key].items()}
    layout = Layout(**parsed)
    _check(layout)
    return layout


def _code(entry: Any, where: str) -> Code:
    code = _section(Code, {"variable": entry} if isinstance(entry, str) else entry, where)
    if isinstance(entry, dict) and entry and "variable" not in entry:
        raise SepsiscastError(f'{where} does not say what it is. Add our name for it, as in variable = "HR".')
    return code


def _section(kind: type[Section], given: Any, where: str) -> Section:
    """A list of columns may be one name, and may hold numbers."""
    shapes = get_type_hints(kind)
    lists = {key for key, shape in shapes.items() if shape == tuple[str, ...]}
    check_settings(given, shapes | dict.fromkeys(lists, str | list[str | float]), where)
    listed = {key: [given[key]] if isinstance(given[key], str) else given[key] for key in lists & given.keys()}
    return kind(**given | {key: tuple(map(str, names)) for key, names in listed.items()})


def _check(layout: Layout) -> None:
    if layout.date_order not in ("", DAY_FIRST, MONTH_FIRST):
        raise SepsiscastError(f'date_order is "{DAY_FIRST}" or "{MONTH_FIRST}", not {layout.date_order!r}.')
    if layout.time_zone and layout.time_zone not in zoneinfo.available_timezones():
        raise SepsiscastError(f'time_zone {layout.time_zone!r} is unknown. Give a name such as "America/Chicago".')
    skipped = [pattern for table in layout.events for pattern in table.skip.values()]
    for pattern in (*layout.patterns, *layout.drugs, *skipped, *vars(layout.meds).values(), layout.fhir.icu):
        try:
            re.compile(pattern)
        except re.error as error:
            raise SepsiscastError(f"{pattern!r} is not a regular expression: {error}.") from error
