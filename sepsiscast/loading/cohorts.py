"""Whole cohorts in memory, for training, reports and the Python API."""

import collections
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.records.cohort import Cohort, concatenate, stay_digests
from sepsiscast.records.columns import RECORDS, RECORDS_WITH_LABELS, Schema
from sepsiscast.records.intake import Tally, to_cohort
from sepsiscast.records.sources import origin_of, read_stays
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import LABEL, MEASUREMENTS, NO_NEEDS, ONSET, Needs
from sepsiscast.workers import Workers

_VALUES_THAT_IDENTIFY = 20  # Two patients can share a few values; they do not share twenty.


def load_source(source: Any, mapping: Mapping, workers: Workers, needs: Needs = NO_NEEDS) -> Cohort:
    return _load(source, RECORDS, mapping, workers)


def _load(source: Any, schema: Schema, declared: Mapping, workers: Workers) -> Cohort:
    cohorts, tally = [], Tally()
    unlabelled = None
    for stays in read_stays(source, schema, declared, workers):
        cohort, part_tally = to_cohort(stays, declared)
        tally.add(part_tally)
        cohorts.append(cohort)
        unlabelled = unlabelled or (None if cohort.labelled else stays.describe(0))
    if unlabelled and any(cohort.labelled for cohort in cohorts):
        raise SepsiscastError(f"{unlabelled} has no labels, while other records have.")
    tally.conclude(origin_of(source), declared)
    return concatenate(cohorts)


def load_patient(source: Any, patient: str | None, declared: Mapping, needs: Needs = NO_NEEDS) -> Cohort:
    """One stay: the only one in `source`, or the one named."""
    cohort = _load(source, RECORDS, declared, Workers())
    if patient is None and len(cohort) > 1:
        raise SepsiscastError(f"{origin_of(source)} holds {len(cohort):,} patients. Choose one with --patient.")
    if patient is not None and patient not in cohort.ids:
        raise SepsiscastError(f"{origin_of(source)} has no patient {patient!r}. Its first is {cohort.ids[0]!r}.")
    return cohort if patient is None else cohort.pick(cohort.ids == patient)


def load_cohort(
    sources: Sequence[Any], declared: Mapping, workers: Workers, *, need_labels: bool, needs: Needs = NO_NEEDS
) -> Cohort:
    """Every source as one cohort. Each source is a site, unless it has a site column."""
    if not sources:
        raise SepsiscastError("No data was given.")
    cohorts: list[Cohort] = []
    for number, source in enumerate(sources):
        cohort = _load(source, RECORDS_WITH_LABELS, declared, workers)
        if not cohort.labelled and (need_labels or any(other.labelled for other in cohorts)):
            raise SepsiscastError(f"{origin_of(source)} has no labels: add a {LABEL} or a {ONSET} column.")
        if cohort.labelled and any(not other.labelled for other in cohorts):
            raise SepsiscastError(f"{origin_of(sources[0])} has no labels, while {origin_of(source)} has.")
        if not isinstance(source, str | os.PathLike) and cohort.ids.tolist() == ["data"]:
            cohort = replace(cohort, ids=np.array([str(number)], dtype=object))
        elif cohort.site_names == [name := cohort.sites[0]] and _is_named_after(name, source, cohorts):
            cohort = replace(cohort, sites=np.full(len(cohort), origin_of(source), dtype=object))
        cohorts.append(cohort)
    cohort = concatenate(cohorts)
    cohort = replace(cohort, digests=stay_digests(cohort))
    _refuse_repeats(cohort)
    return cohort


def _is_named_after(site: str, source: Any, earlier: list[Cohort]) -> bool:
    """Whether two folders share a name, as a/train and b/train do, and so need their paths to differ."""
    own_name = os.path.basename(os.path.abspath(origin_of(source)))
    return site in (own_name, own_name.rpartition(".")[0]) and any(site in other.site_names for other in earlier)


def _refuse_repeats(cohort: Cohort) -> None:
    """A patient on both sides of a split would flatter every figure."""
    by_name = list(zip(cohort.sites, cohort.ids, strict=True))
    for keys in (by_name, cohort.digests.tolist()):
        stays_of = collections.defaultdict(list)
        for stay, key in enumerate(keys):
            stays_of[key].append(stay)
        for stays in (stays for stays in stays_of.values() if len(stays) > 1):
            measured = cohort.values[cohort.offsets[stays[0]] : cohort.offsets[stays[0] + 1], :MEASUREMENTS]
            if keys is by_name or np.isfinite(measured).sum() >= _VALUES_THAT_IDENTIFY:
                twins = " and ".join(f"{cohort.ids[stay]!r} in {cohort.sites[stay]}" for stay in stays[:2])
                raise SepsiscastError(f"The same patient is given twice: {twins}.")
