"""Whole cohorts in memory, for training, reports and the Python API."""

import logging
import operator
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.loading.namesakes import with_namesakes_joined
from sepsiscast.loading.opening import Files, open_source
from sepsiscast.loading.refusals import refusal
from sepsiscast.loading.repeats import refuse_repeats
from sepsiscast.loading.sites import with_sites
from sepsiscast.loading.sources import UNNAMED, Source
from sepsiscast.records.cohort import Cohort, concatenate
from sepsiscast.records.digests import stay_digests
from sepsiscast.records.evidence import Evidence
from sepsiscast.records.findings import Findings
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import LABEL, NO_NEEDS, ONSET, Needs
from sepsiscast.workers import Workers

log = logging.getLogger(__name__)


def read_all(source: Source, workers: Workers) -> tuple[list[Cohort], Evidence]:
    """A source's parts and their evidence, not yet judged."""
    source.check_distinct()
    evidence = Evidence()
    return list(source.answers(operator.attrgetter("cohort"), workers, evidence, "Reading")), evidence


def load(source: Source, workers: Workers) -> tuple[Cohort, Evidence]:
    """Any bad file stops it."""
    cohorts, evidence = read_all(source, workers)
    if evidence.refused and not source.problems(evidence):
        raise refusal(evidence.refused)
    findings = source.conclude(evidence)
    source.check_any_stay(evidence)
    unlabelled = [cohort.ids[0] for cohort in cohorts if not cohort.labelled]
    if 0 < len(unlabelled) < len(cohorts):
        raise SepsiscastError(f"{source.origin}: {unlabelled[0]!r} has no labels, while other records have.")
    return as_one(cohorts, evidence, findings), evidence


def as_one(cohorts: Sequence[Cohort], evidence: Evidence, findings: Findings) -> Cohort:
    """The parts that `read_all` gave."""
    cohort = concatenate(cohorts)
    return replace(cohort, findings=findings, labelled=cohort.labelled and not _has_no_outcomes(evidence))


def _has_no_outcomes(evidence: Evidence) -> bool:
    """Whether all that it has for labels is an empty column of onsets."""
    return ONSET in evidence.found and not evidence.signs["onsets"] and not evidence.signs["stays with label values"]


def load_source(data: Any, mapping: Mapping, workers: Workers, needs: Needs = NO_NEEDS) -> Cohort:
    """One source, to be scored: its labels are not read."""
    return load(open_source(data, mapping, needs), workers)[0]


def sources_of(data: Any) -> list[Any]:
    return list(data) if isinstance(data, list | tuple) else [data]


def load_cohort(
    sources: Sequence[Any], mapping: Mapping, workers: Workers, *, need_labels: bool, needs: Needs = NO_NEEDS
) -> Cohort:
    """Every source as one cohort, with its labels, sites and digests."""
    if not sources:
        raise SepsiscastError("No data was given.")
    cohorts, opened, is_waiting = [], _opened(sources, mapping, needs), []
    for number, source in enumerate(opened):
        cohort, evidence = load(source, workers)
        if len(cohort) == 1 and cohort.ids[0] == source.name == UNNAMED:
            cohort = replace(cohort, ids=np.array([str(number)], dtype=object))
        cohorts.append(cohort)
        is_waiting.append(len(cohort) == 1 and _has_no_outcomes(evidence))  # Well, if other patients have onsets.
    labelled = [source.origin for source, cohort in zip(opened, cohorts, strict=True) if cohort.labelled]
    for source, cohort, waits in zip(opened, cohorts, is_waiting, strict=True):
        if not cohort.labelled and labelled and not waits:
            raise SepsiscastError(f"{source.origin} has no labels, while {labelled[0]} has.")
        if need_labels and not labelled:
            advice = f"fill a {LABEL} or a {ONSET} column, or, with events, export cultures and antibiotics"
            raise SepsiscastError(f"{source.origin} has no labels: {advice}.")
    cohort = concatenate(with_sites(cohorts, opened))
    details = cohort.details | {
        name: _as_numbers(cohort.details[name]) for name in mapping.kept if name in cohort.details
    }
    cohort = replace(cohort, labelled=bool(labelled), digests=stay_digests(cohort), details=details)
    refuse_repeats(cohort)
    return noting_early_onsets(with_namesakes_joined(cohort))


def warned(cohort: Cohort, problems: Sequence[str]) -> Cohort:
    """Say each problem now, and keep it for a report."""
    for problem in problems:
        log.warning(problem)
    return replace(cohort, findings=cohort.findings.merged(Findings(problems=tuple(problems))))


def noting_early_onsets(cohort: Cohort) -> Cohort:
    if not (early := int(cohort.admitted_septic.sum())):
        return cohort
    note = f"{early:,} stay(s) have their onset at or before admission, and are left out of fitting and reports."
    return warned(cohort, [note])


def _opened(sources: Sequence[Any], mapping: Mapping, needs: Needs) -> list[Source]:
    """One-patient files that are given one by one are read, and judged, together."""
    opened = [open_source(source, mapping, needs, labels=True) for source in sources]
    singles = [source.origin for source in opened if source.paths and not source.is_folder]
    if len(singles) < 2:
        return opened
    together = open_source(Files(map(os.path.abspath, singles)), mapping, needs, labels=True)
    return [together, *(source for source in opened if source.is_folder or not source.paths)]


def _as_numbers(texts: np.ndarray) -> np.ndarray:
    """If they all are."""
    try:
        return np.where(texts == "", "nan", texts).astype(float) if texts.dtype == object else texts
    except (ValueError, TypeError):
        return texts
