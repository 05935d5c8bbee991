"""What `inspect` shows of an export of events: its problems, and the codes that are not mapped yet."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.codebook import UNMAPPED, Codebook, Written
from sepsiscast.events.source import scanned
from sepsiscast.events.suggestions import likely_treatment, likely_variable
from sepsiscast.events.tally import EventTally
from sepsiscast.records.cohort import Cohort, concatenate
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import NO_NEEDS, Needs
from sepsiscast.workers import Workers

_MOST_CONSIDERED = 5000


class Unmapped(NamedTuple):
    code: str
    rows: int
    units: tuple[str, ...]  # From the commonest.
    description: str
    suggestion: str | None  # A variable whose name and units fit.


class Survey(NamedTuple):
    cohort: Cohort | None  # As read with any likely remedies; None if no stay could be.
    sources: dict[str, tuple[str, str]]  # A variable -> the column or the codes that it is read from, and their units.
    problems: list[SepsiscastError]
    notes: list[str]
    unmapped: list[Unmapped]  # From the commonest.


def survey(source: Any, mapping: Mapping, workers: Workers, needs: Needs = NO_NEEDS) -> Survey:
    with scanned(source, mapping, workers, needs) as export:
        parts = list(export.map(export.builder(labels=True)))
    book, tally = export.book, export.tally
    counts = sum((part.counts for part in parts), Counter[str]())
    findings = export.findings(counts, labels=True)
    cohort = replace(concatenate([part.cohort for part in parts]), findings=findings) if parts else None
    codes: dict[str, dict[str, None]] = defaultdict(dict)
    units: dict[str, dict[str, None]] = defaultdict(dict)
    names = (*book.schema.names, *book.concepts.names[len(book.schema) :])
    for (kind, cause), _ in tally.rows.most_common():
        if cause is None:
            name = names[book.meaning(kind).concept]
            codes[name][kind.code or ""] = units[name][kind.unit or "none"] = None
    sources = {name: (", ".join(codes[name]), ", ".join(units[name])) for name in codes}
    return Survey(cohort, sources, export.problems(counts), list(findings.problems), _unmapped(book, tally))


def _unmapped(book: Codebook, tally: EventTally) -> list[Unmapped]:
    kinds: dict[str, Counter[Written]] = defaultdict(Counter)
    for (kind, cause), count in tally.rows.items():
        if cause == UNMAPPED and kind.code:
            kinds[kind.code][kind] += count
    unmapped = []
    for place, (code, counts) in enumerate(sorted(kinds.items(), key=lambda item: (-item[1].total(), item[0]))):
        ranked = [kind for kind, _ in counts.most_common()]
        units = tuple(dict.fromkeys(kind.unit for kind in ranked if kind.unit))
        description = next((kind.description for kind in ranked if kind.description), "")
        suggestion = likely_treatment(ranked[0])
        if not suggestion and place < _MOST_CONSIDERED and not ranked[0].route:
            suggestion = likely_variable(book, description or code, units)
        unmapped.append(Unmapped(code, counts.total(), units, description, suggestion))
    return unmapped
