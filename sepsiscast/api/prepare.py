"""Events to an hourly table, with its labels."""

import contextlib
import dataclasses
import functools
import os
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.events.kinds import is_events
from sepsiscast.schema.mapping import Mapping, MappingChoice, resolve_mapping
from sepsiscast.schema.variables import ONSET
from sepsiscast.workers import Workers
from sepsiscast.writing.files import check_replaceable
from sepsiscast.writing.tables import TABLE_SUFFIXES, column_names, table_writer

if TYPE_CHECKING:
    import polars as pl

    from sepsiscast.events.parts import Builder, Run

PathLike = str | os.PathLike[str]
_HOURLY_OPENING = ["patient", "subject", "ICULOS", "time"]
_EVIDENCE_OPENING = ["patient", "subject", ONSET, "admitted"]


class Prepared(NamedTuple):
    table: "pl.DataFrame | None"  # None where it went to a file.
    evidence: "pl.DataFrame | None"  # A row for each onset, where that was asked for and there are labels.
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
    """The hourly table of an export of events: written to `path` in flat memory, or else returned.

    `evidence` asks for the grounds of each onset, and may be a file to write them to.
    """
    import polars as pl

    from sepsiscast.events.source import scanned

    chosen = resolve_mapping(mapping)
    if sepsis:
        chosen = dataclasses.replace(chosen, sepsis=sepsis)
    _check_source(data, chosen)
    evidence_path = None if isinstance(evidence, bool) else evidence
    _check_targets(path, evidence_path)
    tables: list[pl.DataFrame] = []
    grounds, counts, hours = [], Counter[str](), 0
    with contextlib.ExitStack() as stack:
        append = stack.enter_context(table_writer(Path(path))) if path else tables.append
        export = stack.enter_context(scanned(data, chosen, Workers(jobs, scheduler)))
        export.refuse_problems()
        builder = dataclasses.replace(export.builder(labels=True), with_evidence=bool(evidence))
        if evidence_path and not builder.sepsis:
            raise SepsiscastError(f"{export.origin}: {export.why_unlabelled} So it has no ", Setting("evidence"), ".")
        has_sites = bool(export.roster.stays["site"].count())
        for table, found, part_counts in export.map(functools.partial(_hourly, builder=builder, has_sites=has_sites)):
            append(table)
            grounds.append(found)
            counts.update(part_counts)
            hours += len(table)
        findings = export.conclude(counts, labels=True)
        onsets = pl.concat(grounds) if evidence and builder.sepsis else None
        if evidence_path and onsets is not None:
            stack.enter_context(table_writer(Path(evidence_path)))(onsets)
    return Prepared(pl.concat(tables) if tables else None, onsets, dict(findings.flow), export.left_out(counts), hours)


def _check_source(data: Any, mapping: Mapping) -> None:
    if isinstance(data, str | os.PathLike) and not os.path.exists(data):
        raise SepsiscastError(f"{data} does not exist.")
    if not is_events(data, mapping):
        raise SepsiscastError(
            f"{data if isinstance(data, str | os.PathLike) else 'The data'} holds no events. Give a folder with the "
            "tables `stays` and `events`, a MEDS dataset or FHIR files, or describe other tables with ",
            Setting("mapping"),
            ". Hourly records need no preparing.",
        )


def _check_targets(table: PathLike | None, evidence: PathLike | None) -> None:
    if table and evidence and Path(table).resolve() == Path(evidence).resolve():
        raise SepsiscastError(f"{table} cannot hold both the hours and the evidence.")
    for path, what, opening in (
        (table, "a prepared table", _HOURLY_OPENING),
        (evidence, "evidence", _EVIDENCE_OPENING),
    ):
        if path:
            if Path(path).suffix.lower() not in TABLE_SUFFIXES:
                raise SepsiscastError(f"{path}: give a name that ends in .csv, .tsv or .parquet.")
            check_replaceable(Path(path), what, functools.partial(_opens_with, names=opening))


def _opens_with(path: Path, names: list[str]) -> bool:
    return column_names(path)[: len(names)] == names


def _hourly(run: "Run", builder: "Builder", has_sites: bool) -> tuple["pl.DataFrame", Any, Counter[str]]:
    import polars as pl

    from sepsiscast.events.stamps import hour_ends

    cohort, counts, evidence = builder(run)

    def each_hour(of_stay: Any) -> pl.Series:
        return pl.Series(of_stay).gather(cohort.stay_of_row)

    subjects = cohort.ids if cohort.subjects is None else np.where(cohort.subjects == "", cohort.ids, cohort.subjects)
    opening = (each_hour(cohort.ids.tolist()), each_hour(subjects.tolist()), cohort.hours, hour_ends(cohort))
    columns = dict(zip(_HOURLY_OPENING, opening, strict=True))
    if has_sites:
        columns["site"] = each_hour(cohort.sites.tolist())
    for name, values in zip(cohort.schema.names, cohort.values.T, strict=True):
        columns.setdefault(name, pl.Series(values, nan_to_null=True))
    columns[ONSET] = each_hour(pl.Series(cohort.onsets, nan_to_null=True).cast(pl.Int32))
    return pl.DataFrame(columns), evidence, counts
