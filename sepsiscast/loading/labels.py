"""The labels that predictions are held against."""

from typing import Any, NamedTuple

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.kinds import is_events
from sepsiscast.loading.cohorts import load, load_cohort, noting_early_onsets
from sepsiscast.loading.opening import open_table_or_files
from sepsiscast.records.clock import put_in_time_order
from sepsiscast.records.cohort import Cohort
from sepsiscast.records.columns import Wanted
from sepsiscast.records.intake import Intake, as_cohort
from sepsiscast.records.stays import RawStays
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import BUILT_IN, LABEL, ONSET, Schema
from sepsiscast.workers import Workers

_LABELS = Schema(tuple(BUILT_IN[name] for name in ("ICULOS", LABEL, ONSET)))


class Labels(NamedTuple):
    cohort: Cohort
    origin: str
    has_clock: bool
    has_onsets: bool  # If not, each is taken from the first positive label.

    @property
    def rows(self) -> np.ndarray:
        return self.cohort.labels if self.has_onsets else self.cohort.column(LABEL) == 1


def load_labels(data: Any, mapping: Mapping, workers: Workers) -> Labels:
    """Only the clock and the labels are read, so the official scorer's files will do."""
    if is_events(data, mapping):
        return Labels(load_cohort([data], mapping, workers, need_labels=True), "the data", True, True)
    source = open_table_or_files(data, Wanted(_LABELS, mapping, ((LABEL, ONSET),), quiet=("ICULOS",)), _take_labels)
    cohort, evidence = load(source, workers)
    if not cohort.labelled:
        raise SepsiscastError(f"{source.origin} has no labels: its {LABEL} or {ONSET} column is empty.")
    return Labels(
        noting_early_onsets(cohort), source.origin, "ICULOS" in evidence.found, bool(evidence.signs["onsets given"])
    )


def _take_labels(stays: RawStays) -> Intake:
    put_in_time_order(stays)
    return Intake(*as_cohort(stays, stays.numbers.T, _LABELS, label_may_fall=True))
