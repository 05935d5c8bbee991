"""Matching a header to the columns that a command needs."""

import difflib
import re
import shlex
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sepsiscast.errors import RecordError
from sepsiscast.schema.mapping import Mapping, plain
from sepsiscast.schema.variables import ALARM, LABEL, NAMES, ONSET, PROBABILITY, SYNONYMS, VITALS


class Schema(NamedTuple):
    """The numeric columns to read, and groups of them of which a header must have at least one."""

    names: tuple[str, ...]
    needs: tuple[tuple[str, ...], ...]


RECORDS = Schema(NAMES, (("ICULOS",), VITALS))
RECORDS_WITH_LABELS = Schema((*NAMES, LABEL, ONSET), RECORDS.needs)
LABELS = Schema(("ICULOS", LABEL, ONSET), ((LABEL, ONSET),))
PREDICTIONS = Schema(("ICULOS", PROBABILITY, ALARM), ((PROBABILITY,), (ALARM,)))

_PATIENT_NAMES = (
    "patient patientid pid ptid patid subject subjectid stay stayid icustayid patientunitstayid "
    "encounter encounterid admissionid hadmid recordid caseid mrn"
).split()
_SITE_NAMES = ["site", "siteid", "hospital", "hospitalid"]


class Columns(NamedTuple):
    """Where things are in a header. `found` maps a position in the header to one in the schema."""

    header: tuple[str, ...]
    schema: Schema
    found: dict[int, int]
    patients: tuple[int, ...]  # Every column that could identify the patient.
    site: int | None
    patient_is_guess: bool  # A bare "id" may just as well number the rows.

    @property
    def present(self) -> frozenset[str]:
        return frozenset(self.schema.names[index] for index in self.found.values())


def match_columns(header: Sequence[str], schema: Schema, declared: Mapping) -> Columns:
    header = tuple(name.strip() for name in header)
    found: dict[int, int] = {}
    for position, column in enumerate(header):
        if (name := declared.meaning(column)) in schema.names:
            if schema.names.index(name) in found.values():
                twins = " and ".join(repr(other) for other in header if declared.meaning(other) == name)
                raise RecordError(f"{name} is given twice, as {twins}. Remove or rename one.")
            found[position] = schema.names.index(name)

    patients = _positions(header, declared, declared.patient_column, _PATIENT_NAMES)
    guessed = () if patients else _positions(header, declared, None, ["id"])
    sites = _positions(header, declared, declared.site_column, _SITE_NAMES)
    columns = Columns(header, schema, found, patients or guessed, sites[0] if sites else None, bool(guessed))

    absent = [name for name in schema.names if name not in columns.present]
    if columns.present & {LABEL, ONSET}:
        absent = [name for name in absent if name not in (LABEL, ONSET)]
    if schema.names[0] == "ICULOS":  # Labels and predictions can do without the clock.
        absent = [name for name in absent if name != "ICULOS"]
    taken = {*columns.patients, *sites}
    unknown = [
        column
        for position, column in enumerate(header)
        if position not in taken and not declared.meaning(column) and not declared.ignores(column)
    ]
    _refuse_lookalikes(unknown, absent)
    for group in schema.needs:
        if not columns.present.intersection(group):
            what = "vital-sign columns (HR, Temp, SBP, ...)" if group == VITALS else " or ".join(group) + " column"
            raise RecordError(f"there is no {what}. Map another name to ours with --column YOURS={group[0]}.")
    return columns


def _positions(header: Sequence[str], declared: Mapping, chosen: str | None, usual: list[str]) -> tuple[int, ...]:
    wanted = [plain(chosen)] if chosen else usual
    positions = tuple(
        position for position, name in enumerate(header) if plain(name) in wanted and not declared.ignores(name)
    )
    if chosen and not positions:
        raise RecordError(f"there is no column named {chosen!r}.")
    return positions


def lookalike(column: str, candidates: Iterable[str]) -> str | None:
    """The variable that an unknown name probably means: a synonym, a near spelling, or a name plus a unit."""
    spellings = {spelling: name for name in candidates for spelling in (plain(name), *SYNONYMS[name])}
    words = re.findall(r"[^\W_]+", column.casefold())[:8]
    stems = ["".join(words[:count]) for count in range(len(words), 0, -1)]
    for index, stem in enumerate(stems):
        # "Sepsis_note" and "time_zone" start with a synonym, and are no more than extra columns.
        if stem in spellings and (index == 0 or spellings[stem] in NAMES):
            return spellings[stem]
    if words and len(words[-1]) > 1 and plain(spellings.get(words[-1], "")) == words[-1]:
        return spellings[words[-1]]  # As in "lab_lactate".
    long_enough = [spelling for spelling in spellings if len(spelling) > 3]
    near = difflib.get_close_matches(plain(column)[:64], long_enough, n=1, cutoff=0.8)
    return spellings[near[0]] if near else None


def _refuse_lookalikes(unknown: list[str], absent: list[str]) -> None:
    guesses = {column: name for column in unknown if absent and (name := lookalike(column, absent))}
    if guesses:
        looks = ", ".join(f"{column!r} looks like {name}" for column, name in guesses.items())
        options = " ".join(f"--column {shlex.quote(f'{column}={name}')}" for column, name in guesses.items())
        raise RecordError(f"column {looks}. Map with {options}, or pass over a column with --ignore NAME.")
