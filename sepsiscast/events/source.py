"""An export of events, read in two passes: shard by shard, and then stay by stay."""

import contextlib
import functools
import logging
import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from sepsiscast.errors import SepsiscastError, all_of
from sepsiscast.events import checks
from sepsiscast.events.built_in_advice import built_in_advice
from sepsiscast.events.codebook import Codebook
from sepsiscast.events.date_order import proven_date_order
from sepsiscast.events.exports import open_export
from sepsiscast.events.label_gaps import label_gaps, why_unlabelled
from sepsiscast.events.losses import losses, lost, stays_left_out
from sepsiscast.events.parts import DUPLICATES, SEPTIC, SUSPECTED, CohortBuilder
from sepsiscast.events.roster import Roster
from sepsiscast.events.runs import StayRun, runs_of
from sepsiscast.events.scanning import scan
from sepsiscast.events.shards import Export
from sepsiscast.events.spool import spool_folder
from sepsiscast.events.stays import decode_stays
from sepsiscast.events.tally import EventTally
from sepsiscast.events.times import DateOrderError
from sepsiscast.records.cohort import Cohort
from sepsiscast.records.findings import Findings
from sepsiscast.records.pressures import pressure_problems
from sepsiscast.schema.concepts import GCS_PARTS
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.units import Conversion
from sepsiscast.schema.variables import GCS, NO_NEEDS, Needs
from sepsiscast.workers import Workers

log = logging.getLogger(__name__)
Result = TypeVar("Result")
_FEW_SHARDS = 8


class ScannedExport:
    """An export after the first pass. Its events wait in `folder`."""

    def __init__(self, export: Export, origin: str, book: Codebook, workers: Workers, folder: str) -> None:
        self.origin, self.book, self._workers = origin, book, workers
        self.roster = roster = Roster(decode_stays(export.stays, book), origin)
        if not len(roster):
            left_out = ", ".join(f"{count:,} with {cause}" for cause, count in roster.left_out.items() if count)
            advice = f" {checks.TIME_ADVICE}" * ("time" in left_out)
            raise SepsiscastError(f"{origin} has no stay that can be used: {left_out or 'the table is empty'}.{advice}")
        self.tally = EventTally.empty(roster, book)
        helped = workers.threads > 1 and len(export.shards) < _FEW_SHARDS  # One of them may hold nearly everything.
        work = functools.partial(scan, roster=roster, book=book, folder=folder, helped=helped)
        for tally in workers.map(work, export.shards, "Reading events", len(export.shards)):
            self.tally.add(tally)
        leaves = np.where(roster.is_open, np.maximum(self.tally.last_measured, 1), roster.leaves)
        stays = roster.stays.with_columns(leaves=leaves * self.tally.is_measured)
        self.why_unlabelled = why_unlabelled(book, roster, self.tally)
        self.runs = list(runs_of(stays, self.tally.events, self.tally.pieces))

    def builder(self, *, labels: bool) -> CohortBuilder:
        book = self.book
        has_gcs = self.tally.has(book, GCS.name) or all(self.tally.has(book, part.name) for part in GCS_PARTS)
        is_zoned = True in self.tally.clocks or self.roster.stays["zoned"].any()
        return CohortBuilder(
            book.concepts,
            book.schema.plus([GCS] * has_gcs),
            book.layout.time_zone or "UTC" * is_zoned,
            book.mapping.sepsis if labels and not self.why_unlabelled else None,
        )

    def left_out(self, counts: Counter[str]) -> dict[str, int]:
        return dict(lost(self.tally, counts[DUPLICATES]).most_common())

    def map(self, work: Callable[[StayRun], Result]) -> Iterator[Result]:
        return self._workers.map(work, self.runs, "Making hours", len(self.runs))

    def problems(self, counts: Counter[str] | None = None) -> list[SepsiscastError]:
        """Some show only in the hours, by the `counts` of every part."""
        advice = built_in_advice(Path(self.origin)) if not self.book.layout.codes else []
        found = [*checks.problems(self.book, self.roster, self.tally, advice), *pressure_problems(counts or Counter())]
        return [problem.at(self.origin) for problem in found]

    def refuse_problems(self, counts: Counter[str] | None = None) -> None:
        if problems := self.problems(counts):
            raise all_of(problems)

    def findings(self, counts: Counter[str], *, labels: bool) -> Findings:
        """`counts` are those of every part."""
        kept = int(self.tally.is_measured.sum())
        left_out = stays_left_out(self.roster, self.tally)
        flow = [("ICU stays in the export", self.roster.listed)]
        flow += [(f"left out for {cause}", count) for cause, count in left_out.items()]
        flow += [("stays with hourly rows", kept)]
        if sepsis := self.builder(labels=labels).sepsis:
            flow += [("with suspicion of infection", counts[SUSPECTED])]
            flow += [(f"with sepsis, by the {sepsis} definition", counts[SEPTIC])]
        notes = losses(self.book, self.roster, self.tally, counts)
        if labels:
            notes += [self.why_unlabelled] if self.why_unlabelled else label_gaps(self.book, self.tally, counts)
        meanings = (self.book.meaning(kind) for kind, cause in self.tally.rows if not cause)
        others = {each.concept for each in meanings if (each.scale, each.offset) != Conversion()}
        converted = [self.book.concepts.names[concept] for concept in sorted(others)]
        return Findings(flow=tuple(flow), problems=tuple(notes), converted=tuple(converted))

    def conclude(self, counts: Counter[str], *, labels: bool) -> Findings:
        self.refuse_problems(counts)
        findings = self.findings(counts, labels=labels)
        for note in findings.problems:
            log.warning(f"{self.origin}: {note}")
        return findings


def origin_of(source: Any) -> str:
    return "the data" if isinstance(source, dict) else os.fspath(source)


@contextlib.contextmanager
def scanned(source: Any, mapping: Mapping, workers: Workers, needs: Needs = NO_NEEDS) -> Iterator[ScannedExport]:
    origin, book = origin_of(source), Codebook(mapping, mapping.schema_for(needs))
    export = open_export(source, book, workers)
    with spool_folder() as folder:
        try:
            result = ScannedExport(export, origin, book, workers, folder)
        except DateOrderError as error:
            layout = replace(mapping.layout, date_order=proven_date_order(export, origin, error, workers))
            result = ScannedExport(
                export, origin, Codebook(replace(mapping, layout=layout), book.schema), workers, folder
            )
        yield result


def event_cohorts(
    source: Any, mapping: Mapping, workers: Workers, needs: Needs = NO_NEEDS, *, labels: bool = True
) -> Iterator[Cohort]:
    """Runs of whole stays. The last carries the findings for all."""
    with scanned(source, mapping, workers, needs) as export:
        export.refuse_problems()
        counts: Counter[str] = Counter()
        for number, part in enumerate(export.map(export.builder(labels=labels)), 1):
            counts.update(part.counts)
            is_last = number == len(export.runs)
            yield replace(part.cohort, findings=export.conclude(counts, labels=labels)) if is_last else part.cohort
