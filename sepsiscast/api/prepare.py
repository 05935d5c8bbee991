"""Any records as one hourly table: events with the labels that are derived from them."""

import contextlib
import dataclasses
import functools
import os
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.events.hourly_table import OPENING, hourly_table
from sepsiscast.events.kinds import is_events
from sepsiscast.events.parts import SEPTIC_ON_ADMISSION, CohortBuilder
from sepsiscast.events.runs import StayRun
from sepsiscast.events.source import origin_of, scanned
from sepsiscast.forks import check_not_forked
from sepsiscast.loading.cohorts import load_cohort
from sepsiscast.schema.mapping import Mapping, MappingChoice, resolve_mapping
from sepsiscast.schema.variables import NAMES, ONSET
from sepsiscast.workers import Workers
from sepsiscast.writing.tables import Append, check_table_path, column_names, table_writer

PathLike = str | os.PathLike[str]


class Prepared(NamedTuple):
    table: pl.DataFrame | None  # None where it went to a file.
    evidence: pl.DataFrame | None  # A row for each onset, where that was asked for.
    flow: dict[str, int]  # Stays, at each step.
    left_out: dict[str, int]  # Events, by cause.
    hours: int


def prepare(
    data: Any,
    path: PathLike | None = None,
    *,
    evidence: PathLike | bool = False,
    sepsis: str | None = None,
    mapping: MappingChoice = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Prepared:
    """The hourly table of an export: written to `path`, from events in flat memory, or else returned.

    `evidence` asks for the grounds of each onset, and may be a file to write them to.
    """
    check_not_forked()
    chosen, workers = resolve_mapping(mapping), Workers(jobs, scheduler)
    chosen = dataclasses.replace(chosen, sepsis=sepsis) if sepsis else chosen
    evidence_path = None if isinstance(evidence, bool) else evidence
    _check_targets(data, path, evidence_path)
    tables: list[pl.DataFrame] = []
    with contextlib.ExitStack() as stack:
        append = stack.enter_context(table_writer(Path(path))) if path else tables.append
        route = _from_events if is_events(data, chosen) else _from_hours
        prepared = route(data, chosen, workers, append, bool(evidence))
        if evidence_path and prepared.evidence is not None:
            stack.enter_context(table_writer(Path(evidence_path)))(prepared.evidence)
    return prepared._replace(table=pl.concat(tables) if tables else None)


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


def _check_targets(data: Any, table: PathLike | None, evidence: PathLike | None) -> None:
    paths = [Path(path).resolve() for path in (data, table, evidence) if isinstance(path, str | os.PathLike)]
    if len(set(paths)) < len(paths):
        raise SepsiscastError("The data, the hourly table and the evidence must each have a path of their own.")
    for path, what, is_ours in ((table, "a prepared table", _is_prepared), (evidence, "evidence", _is_evidence)):
        if path:
            check_table_path(Path(path), what, is_ours)


def _is_prepared(path: Path) -> bool:
    names = column_names(path)
    return names[:3] == OPENING[:3] and names[-1] == ONSET and set(NAMES) <= set(names)


def _is_evidence(path: Path) -> bool:
    return column_names(path)[:4] == ["patient", "subject", ONSET, "admitted"]
