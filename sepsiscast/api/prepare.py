"""Any records as one hourly table: events with the labels that are derived from them."""

import contextlib
import dataclasses
import os
from pathlib import Path
from typing import Any

import polars as pl

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.hourly_table import is_hourly_header
from sepsiscast.events.onset_evidence import is_evidence_header
from sepsiscast.loading.preparing import Prepared, prepare_hours
from sepsiscast.schema.mapping import Mapping, MappingChoice, resolve_mapping
from sepsiscast.workers import Workers
from sepsiscast.writing.tables import check_table_path, table_writer

PathLike = str | os.PathLike[str]


def prepare(
    data: Any,
    path: PathLike | None = None,
    *,
    evidence: PathLike | bool = False,
    sepsis: str | None = None,
    mapping: MappingChoice = None,
    declared: Mapping | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Prepared:
    """The hourly table of an export: written to `path`, from events in flat memory, or else returned.

    `evidence` asks for the grounds of each onset, and may be a file to write them to.
    """
    chosen, workers = resolve_mapping(mapping, declared), Workers(jobs, scheduler)
    chosen = dataclasses.replace(chosen, sepsis=sepsis) if sepsis else chosen
    evidence_path = None if isinstance(evidence, bool) else evidence
    _check_targets(data, path, evidence_path)
    tables: list[pl.DataFrame] = []
    with contextlib.ExitStack() as stack:
        append = stack.enter_context(table_writer(Path(path))) if path else tables.append
        prepared = prepare_hours(data, chosen, workers, append, bool(evidence))
        if evidence_path and prepared.evidence is not None:
            stack.enter_context(table_writer(Path(evidence_path)))(prepared.evidence)
    return prepared._replace(table=pl.concat(tables) if tables else None)


def _check_targets(data: Any, table: PathLike | None, evidence: PathLike | None) -> None:
    paths = [Path(path).resolve() for path in (data, table, evidence) if isinstance(path, str | os.PathLike)]
    if len(set(paths)) < len(paths):
        raise SepsiscastError("The data, the hourly table and the evidence must each have a path of their own.")
    for path, what, is_ours in (
        (table, "a prepared table", is_hourly_header),
        (evidence, "evidence", is_evidence_header),
    ):
        if path:
            check_table_path(Path(path), what, is_ours)
