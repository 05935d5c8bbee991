"""What was left out of an export, counted by cause and put in words."""

import re
from collections import Counter, defaultdict

import numpy as np

from sepsiscast.events.codebook import UNKNOWN_UNIT, Codebook, Written
from sepsiscast.events.parts import DUPLICATES
from sepsiscast.events.roster import Roster
from sepsiscast.events.stays import AS_WRITTEN
from sepsiscast.events.tally import DELAYED, EventTally
from sepsiscast.schema.units import units_in_words
from sepsiscast.schema.variables import CHALLENGE, GCS

_MOST_NAMED = 8
_UNIT_LIKE = re.compile(r"(?!.*(\d{5}|\d\D\d+\D\d|[A-Z][a-z]+,? [A-Z][a-z]+$))[^,@]{1,20}")


def listed(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {cause}" for cause, count in counts.most_common() if count)


def by_concept(book: Codebook, tally: EventTally) -> dict[str, Counter[tuple[Written, str | None]]]:
    rows: dict[str, Counter[tuple[Written, str | None]]] = defaultdict(Counter)
    for (kind, cause), count in tally.rows.items():
        if (meaning := book.meaning(kind)).cause in (None, UNKNOWN_UNIT):
            rows[book.concepts.names[meaning.concept]][kind, cause] += count
    return rows


def unknown_units(book: Codebook, name: str, rows: Counter[tuple[Written, str | None]]) -> str:
    unknown: Counter[str] = Counter()
    for (kind, cause), count in rows.items():
        unit = kind.unit or book.meaning(kind).entry.unit
        unknown[f"in {_quoted(unit)}" if unit else 'with none, which its entry can give as unit = "UNIT"'] += count * (
            cause == UNKNOWN_UNIT
        )
    if not unknown.total():
        return ""
    variable = book.concepts[name]
    commonest = listed(Counter(dict(unknown.most_common(_MOST_NAMED))))
    return (
        f"{name} is left out where its unit is unknown: {commonest}. {units_in_words(variable)} If yours is only "
        f'another spelling, say so in the code\'s entry, as in units = {{ yours = "{variable.unit}" }}.'
    )


def _quoted(unit: str) -> str:
    """Notes reach reports, and a row whose columns have slipped may hold anything here."""
    return repr(unit) if _UNIT_LIKE.fullmatch(unit) else "other text"


def lost(tally: EventTally, duplicates: int = 0) -> Counter[str]:
    return Counter({cause: count for cause, count in tally.by_cause().items() if cause}) + Counter(
        {DUPLICATES: duplicates}
    )


def stays_left_out(roster: Roster, tally: EventTally) -> Counter[str]:
    return roster.left_out + Counter({"no measurement": int((~tally.is_measured).sum())})


def losses(book: Codebook, roster: Roster, tally: EventTally, counts: Counter[str]) -> list[str]:
    notes = []
    if stays := stays_left_out(roster, tally):
        causes = ", ".join(f"{count:,} for {cause}" for cause, count in stays.items())
        notes.append(f"Of {roster.listed:,} stays, these are left out: {causes}.")
    if causes := listed(lost(tally, counts[DUPLICATES])):
        notes.append(f"Of {tally.rows.total():,} events, these are left out: {causes}.")
    notes += filter(None, (unknown_units(book, name, rows) for name, rows in by_concept(book, tally).items()))
    blanked: Counter[str] = Counter()
    absent = [variable.name for variable in book.schema if variable.is_measured or variable.kind == "fixed"]
    absent = [name for name in absent if not tally.has(book, name) and name != GCS.name]
    for name in (name for name in book.schema.names if name in roster.stays.columns):
        written, kept = (~np.isnan(roster.stays[column].to_numpy()) for column in (AS_WRITTEN + name, name))
        blanked[f"of {name}"] = int((written & ~kept).sum())
        absent = [other for other in absent if other != name or not kept.any()]
    if blanked.total():
        notes.append(f"These values of stays are unreadable or impossible, and taken as unknown: {listed(blanked)}.")
    if DELAYED not in tally.signs and tally.has(book, *(each.name for each in CHALLENGE if each.is_blood_test)):
        notes.append("No event says when it became available, so scores may see results before the ward could.")
    if absent:
        notes.append(f"Not found, so taken as never measured: {', '.join(absent)}.")
    return notes
