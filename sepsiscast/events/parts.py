"""A run of stays, from their events to a cohort with its labels."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from sepsiscast.events.hours import counts_in_stay, hourly_values, with_stay_columns
from sepsiscast.events.runs import StayRun
from sepsiscast.events.stamps import as_datetimes
from sepsiscast.events.stays import KEPT
from sepsiscast.events.times import HOUR, SECOND
from sepsiscast.labels.onset import DEFINITIONS, Cases, find_cases
from sepsiscast.labels.sofa import ORGANS, Sofa
from sepsiscast.records import timeline
from sepsiscast.records.cohort import ADMITTED, FIRST_ANTIBIOTIC, ZONE, Cohort
from sepsiscast.records.timeline import Timeline, hour_containing
from sepsiscast.schema.concepts import ANTIBIOTICS
from sepsiscast.schema.variables import ONSET, Schema

DUPLICATES, SUSPECTED, SEPTIC, SEPTIC_ON_ADMISSION = "duplicate", "suspected", "septic", "septic on admission"


class Part(NamedTuple):
    cohort: Cohort
    counts: Counter[str]  # Of duplicates, of stays by their labels, and of the stays in which each organ is scored.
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
            counts[SEPTIC_ON_ADMISSION] = int((cases.onset <= 0).sum())
            evidence = self._evidence(stays, cases, sofa) if self.with_evidence else None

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
        return Part(cohort, counts, evidence)

    def _evidence(self, stays: pl.DataFrame, cases: Cases, sofa: Sofa) -> pl.DataFrame:
        septic = stays[cases.suspicion.stay]
        admitted = septic["admitted"].to_numpy()
        after_admission = {
            "suspicion_time": cases.suspicion.at.astype(np.int64) * SECOND,
            "antibiotic_time": cases.suspicion.antibiotic.astype(np.int64) * SECOND,
            "culture_time": cases.suspicion.culture.astype(np.int64) * SECOND,
            "sofa_time": sofa.hour[cases.damage] * HOUR,
        }
        onset = np.minimum(after_admission["suspicion_time"], after_admission["sofa_time"])
        times = {"admitted": 0, "onset_time": onset} | after_admission
        return pl.DataFrame(
            {"patient": septic["stay"], "subject": septic["subject"], ONSET: cases.onset}
            | {name: as_datetimes(admitted + since, self.zone) for name, since in times.items()}
            | {"sofa": sofa.total[cases.damage], "sofa_rise": sofa.rises()[cases.damage]}
            | {
                organ: pl.Series(points).replace(-1, None)
                for organ, points in zip(ORGANS, sofa.points[:, cases.damage], strict=True)
            }
            | {"grounds": pl.Series(sofa.grounds(cases.damage), dtype=pl.String)}
        )


def _objects(texts: pl.Series) -> np.ndarray:
    return np.array(texts.fill_null("").to_list(), dtype=object)


def _first_antibiotic(history: Timeline) -> np.ndarray:
    """In hours since admission, among those given from a day before it up to discharge."""
    doses = history.unordered(*ANTIBIOTICS)
    doses = doses.take((doses.until >= -timeline.DAY) & (doses.at <= history.leaves[doses.stay]))
    first = np.full(len(history.leaves), np.nan)
    np.fmin.at(first, doses.stay, doses.at / timeline.HOUR)
    return first
