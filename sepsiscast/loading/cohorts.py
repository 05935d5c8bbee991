"""Whole cohorts in memory, for training, reports and the Python API."""

import collections
import functools
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.loading.namesakes import with_namesakes_joined
from sepsiscast.loading.narrowing import narrowed
from sepsiscast.loading.readers import Batch
from sepsiscast.loading.sites import with_sites
from sepsiscast.loading.sources import Files, Source, open_source, refusal
from sepsiscast.records.cohort import Cohort, Findings, concatenate, stay_digests
from sepsiscast.records.evidence import Evidence
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import LABEL, NO_NEEDS, ONSET, Needs
from sepsiscast.workers import Workers

log = logging.getLogger(__name__)

_VALUES_THAT_IDENTIFY = 20  # Two patients can share a few values; they do not share twenty.


def read_all(source: Source, workers: Workers) -> tuple[list[Cohort], Evidence]:
    """A source's parts and their evidence, not yet judged."""
    source.check_distinct()
    cohorts, evidence, work = [], Evidence(), functools.partial(_batches, source.reader)
    for batches in workers.map(work, source.tasks(workers), "Reading", source.count):
        for batch in batches:
            evidence.add(batch.evidence)
            cohorts += [batch.cohort] * bool(len(batch.cohort))
    return cohorts, evidence


def _batches(reader: Callable[[Any], Iterator[Batch]], task: Any) -> list[Batch]:
    return list(reader(task))


def load(source: Source, workers: Workers) -> tuple[Cohort, Evidence]:
    """Any bad file stops it."""
    cohorts, evidence = read_all(source, workers)
    if evidence.refused and not source.problems(evidence):
        raise refusal(evidence.refused)
    findings = source.conclude(evidence)
    if not cohorts:
        raise SepsiscastError(f"{source.origin} holds no stays.")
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


def load_patient(data: Any, patient: str | None, mapping: Mapping, needs: Needs = NO_NEEDS) -> Cohort:
    """One stay: the only one in `data`, or the one named. It has its onset, if the labels can be read."""
    try:
        source = narrowed(open_source(data, mapping, needs, labels=True), patient)
        cohort = load(source, Workers())[0]
    except SepsiscastError:
        source = narrowed(open_source(data, mapping, needs), patient)
        cohort = load(source, Workers())[0]
    if patient is None and len(cohort) > 1:
        count = f"{source.origin} holds {len(cohort):,} patients."
        raise SepsiscastError(count, " Choose one with ", Setting("patient"), ".")
    if patient is not None and str(patient) not in cohort.ids:
        raise SepsiscastError(f"{source.origin} has no patient {patient!r}. Its first is {cohort.ids[0]!r}.")
    return cohort if patient is None else cohort.pick(cohort.ids == str(patient))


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
        if len(cohort) == 1 and cohort.ids[0] == source.name == "data":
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
    _refuse_repeats(cohort)
    return noting_early_onsets(with_namesakes_joined(cohort))


def noting_early_onsets(cohort: Cohort) -> Cohort:
    if not (early := int(cohort.admitted_septic.sum())):
        return cohort
    note = f"{early:,} stay(s) have their onset at or before admission, and are left out of fitting and reports."
    log.warning(note)
    return replace(cohort, findings=cohort.findings.merged(Findings(problems=(note,))))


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


def _refuse_repeats(cohort: Cohort) -> None:
    """A patient on both sides of a split would flatter every figure."""
    by_name = list(zip(cohort.sites, cohort.ids, strict=True))
    is_measured = [variable.is_measured for variable in cohort.schema]
    for keys in (by_name, cohort.digests.tolist()):
        stays_of = collections.defaultdict(list)
        for stay, key in enumerate(keys):
            stays_of[key].append(stay)
        for stays in (stays for stays in stays_of.values() if len(stays) > 1):
            measured = cohort.values[cohort.offsets[stays[0]] : cohort.offsets[stays[0] + 1], is_measured]
            if keys is by_name or np.isfinite(measured).sum() >= _VALUES_THAT_IDENTIFY:
                twins = " and ".join(f"{cohort.ids[stay]!r} in {cohort.sites[stay]}" for stay in stays[:2])
                raise SepsiscastError(f"The same patient is given twice: {twins}.")
