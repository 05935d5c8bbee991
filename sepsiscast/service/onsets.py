"""A pilot's labels from a table: each stay's onset, or an empty cell for no sepsis."""

from dataclasses import replace
from typing import Any

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.loading.labels import load_labels
from sepsiscast.records.cohort import Cohort
from sepsiscast.records.labels import is_far_from_stay
from sepsiscast.records.timeline import HOUR, TREATMENT_REACH
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import ONSET
from sepsiscast.workers import Workers

_REACH = TREATMENT_REACH / HOUR  # A pilot holds whole stays, so no onset lies further out than its treatment can.


def with_onsets(cohort: Cohort, table: Any, mapping: Mapping, workers: Workers) -> Cohort:
    """A stay that the table does not list has no known outcome, and is left out."""
    labels = load_labels(table, Mapping(missing=mapping.missing, decimal=mapping.decimal), workers)
    onset_of = dict(zip(labels.cohort.ids, labels.cohort.onsets.tolist(), strict=True))
    listed = np.array([name in onset_of for name in cohort.ids])
    if not listed.any():
        raise SepsiscastError(f"{labels.origin} lists none of the pilot's stays, such as {cohort.ids[0]!r}.")
    onsets = np.array([onset_of.get(name, np.nan) for name in cohort.ids])
    if not listed.all() and not np.isnan(onsets[listed]).any():
        raise SepsiscastError(
            f"{labels.origin} lists only septic stays, so the others may be well or unreviewed. "
            f"List each stay with no sepsis too, with an empty {ONSET}."
        )
    if (far := is_far_from_stay(onsets, cohort.last_hours, _REACH) & (onsets > 0)).any():
        raise SepsiscastError(
            f"{labels.origin}: the onset of {cohort.ids[far][0]!r}, {onsets[far][0]:g}, is long after its stay. "
            f"{ONSET} is in hours since admission, and empty for a stay with no sepsis."
        )
    unlisted = ("left out for having no row among the labels", int((~listed).sum()))
    findings = replace(cohort.findings, flow=(*cohort.findings.flow, unlisted))
    return replace(cohort, onsets=onsets, labelled=True, findings=findings).pick(listed)
