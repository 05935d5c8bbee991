"""A run of stays, from their events to a cohort with its labels."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from sepsiscast.events.hours import hourly_values, with_stay_columns
from sepsiscast.events.onset_evidence import onset_evidence
from sepsiscast.events.runs import StayRun
from sepsiscast.events.stay_clock import counts_in_stay
from sepsiscast.events.stays import KEPT
from sepsiscast.labels.onset import DEFINITIONS, find_cases
from sepsiscast.labels.sofa import ORGANS, Sofa
from sepsiscast.records import timeline
from sepsiscast.records.cohort import ADMITTED, FIRST_ANTIBIOTIC, ZONE, Cohort
from sepsiscast.records.pressures import pressure_signs
from sepsiscast.records.timeline import Timeline, hour_containing
from sepsiscast.schema.concepts import ANTIBIOTICS
from sepsiscast.schema.variables import Schema

DUPLICATES, SUSPECTED, SEPTIC, SEPTIC_ON_ADMISSION = "duplicate", "suspected", "septic", "septic on admission"


class Part(NamedTuple):
    cohort: Cohort
    counts: Counter[str]  # Of duplicates; and of stays by their labels, their scored organs and their pressures.
    evidence: pl.DataFrame | None = None


@dataclass(frozen=True)
class CohortBuilder:
    concepts: Schema
    schema: Schema
    zone: str
    sepsis: str | None  # The definition, or None for no labels.
    with_evidence: bool = False

    def __call__(self, run: StayRun) -> Part:
        stays, events = run.events()
        leaves = stays["leaves"].to_numpy()
        lasts = hour_containing(leaves)
        firsts = np.ones_like(lasts)
        counting = counts_in_stay(events.at, events.known, leaves[events.stay])
        hourly = events.take(np.flatnonzero(counting))
        values, duplicates = hourly_values(hourly, self.concepts, len(self.schema), firsts, lasts)
        counts = Counter({DUPLICATES: duplicates})

        history = Timeline(events, self.concepts.names, leaves)
        onsets, evidence = np.full(len(stays), np.nan), None
        if self.sepsis:
            definition = DEFINITIONS[self.sepsis]
            sofa, suspicions = Sofa(history, definition.as_mimic_code), definition.suspicions(history)
            cases = find_cases(definition, suspicions, sofa)
            onsets[cases.suspicion.stay] = cases.onset
            counts.update(dict(zip(ORGANS, sofa.stays_scored().tolist(), strict=True)))
            counts.update({SUSPECTED: len(np.unique(suspicions.stay)), SEPTIC: len(cases.onset)})
            evidence = onset_evidence(stays, cases, sofa, self.zone) if self.with_evidence else None

        details = {name.removeprefix(KEPT): _objects(stays[name]) for name in stays.columns if name.startswith(KEPT)}
        details[ADMITTED] = stays["admitted"].to_numpy().astype("datetime64[us]")
        details[ZONE] = np.full(len(stays), self.zone, dtype=object)
        details[FIRST_ANTIBIOTIC] = _first_antibiotic(history)
        cohort = Cohort(
            values=with_stay_columns(values, self.schema, stays, firsts, lasts),
            offsets=np.append(0, np.cumsum(lasts)),
            ids=_objects(stays["stay"]),
            sites=_objects(stays["site"]),
            onsets=onsets,
            labelled=bool(self.sepsis),
            schema=self.schema,
            subjects=_objects(stays["subject"]),
            details=details,
        )
        counts[SEPTIC_ON_ADMISSION] = int(cohort.admitted_septic.sum())
        counts.update(pressure_signs(cohort))
        return Part(cohort, counts, evidence)


def _objects(texts: pl.Series) -> np.ndarray:
    return np.array(texts.fill_null("").to_list(), dtype=object)


def _first_antibiotic(history: Timeline) -> np.ndarray:
    """In hours since admission, among those given from a day before it up to discharge."""
    doses = history.unordered(*ANTIBIOTICS)
    doses = doses.take((doses.until >= -timeline.LOOK_BACK) & (doses.at <= history.leaves[doses.stay]))
    first = np.full(len(history.leaves), np.nan)
    np.fmin.at(first, doses.stay, doses.at / timeline.HOUR)
    return first
