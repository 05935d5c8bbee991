"""Any source as hourly tables, handed over a part at a time."""

import dataclasses
import functools
from collections import Counter
from typing import Any, NamedTuple

import polars as pl

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.events.hourly_table import hourly_table
from sepsiscast.events.kinds import is_events
from sepsiscast.events.parts import SEPTIC_ON_ADMISSION, CohortBuilder
from sepsiscast.events.runs import StayRun
from sepsiscast.events.source import origin_of, scanned
from sepsiscast.forks import check_not_forked
from sepsiscast.loading.cohorts import load_cohort
from sepsiscast.schema.mapping import Mapping
from sepsiscast.workers import Workers
from sepsiscast.writing.tables import Append


class Prepared(NamedTuple):
    table: pl.DataFrame | None  # None where it went to a file.
    evidence: pl.DataFrame | None  # A row for each onset, where that was asked for.
    flow: dict[str, int]  # Stays, at each step.
    left_out: dict[str, int]  # Events, by cause.
    hours: int


def prepare_hours(data: Any, mapping: Mapping, workers: Workers, append: Append, with_evidence: bool) -> Prepared:
    check_not_forked()
    return (_from_events if is_events(data, mapping) else _from_hours)(data, mapping, workers, append, with_evidence)


def _from_events(data: Any, mapping: Mapping, workers: Workers, append: Append, with_evidence: bool) -> Prepared:
    grounds, counts, hours = [], Counter[str](), 0
    with scanned(data, mapping, workers) as export:
        export.refuse_problems()
        if with_evidence and export.why_unlabelled:
            raise SepsiscastError(f"{origin_of(data)}: {export.why_unlabelled} So it has no ", Setting("evidence"), ".")
        builder = dataclasses.replace(export.builder(labels=True), with_evidence=with_evidence)
        work = functools.partial(_part, builder=builder, with_sites=bool(export.roster.stays["site"].count()))
        for table, found, part_counts in export.map(work):
            append(table)
            grounds.append(found)
            counts.update(part_counts)
            hours += len(table)
    flow = dict(export.conclude(counts, labels=True).flow)
    if builder.sepsis:
        flow["of which at or before admission"] = counts[SEPTIC_ON_ADMISSION]
    return Prepared(None, pl.concat(grounds) if with_evidence else None, flow, export.left_out(counts), hours)


def _part(run: StayRun, builder: CohortBuilder, with_sites: bool) -> tuple[pl.DataFrame, Any, Counter[str]]:
    cohort, counts, evidence = builder(run)
    return hourly_table(cohort, with_sites=with_sites), evidence, counts


def _from_hours(data: Any, mapping: Mapping, workers: Workers, append: Append, with_evidence: bool) -> Prepared:
    """Records that are hourly already are only put in our names and units, and keep their own labels."""
    cohort = load_cohort([data], mapping, workers, need_labels=False)
    if with_evidence:
        raise SepsiscastError(
            "Labels are derived only from events, so hourly records have no ", Setting("evidence"), "."
        )
    append(hourly_table(cohort, with_sites=len(cohort.site_names) > 1))
    flow = {"stays with hourly rows": len(cohort)} | (
        {"with sepsis": int(cohort.septic.sum())} if cohort.labelled else {}
    )
    return Prepared(None, None, flow, {}, len(cohort.hours))
