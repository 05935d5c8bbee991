"""The numbers behind the paper's five figures."""

from typing import Any

import numpy as np

from sepsiscast.evaluation.alarms import lead_times
from sepsiscast.evaluation.intervals import divide
from sepsiscast.evaluation.metrics import areas
from sepsiscast.evaluation.privacy import are_enough
from sepsiscast.evaluation.summary import Scored
from sepsiscast.model.policy import AlertPolicy
from sepsiscast.thresholds import sweep
from sepsiscast.utility import attainable_gain

HOURS_EARLIER = 15
_HOURS_SHOWN = np.arange(-48, 4)
_POINTS = 100
_BINS = 24


def _means(scored: Scored, rows: np.ndarray, places: np.ndarray) -> np.ndarray:
    """These rows' mean risk at each place. Where few people have one it is NaN, or it would trace someone's own."""
    cohort, places, size = scored.cohort, places[rows], len(_HOURS_SHOWN)
    is_there = np.zeros((size, len(cohort)), dtype=bool)
    is_there[places, cohort.stay_of_row[rows]] = True
    counts = [stays.sum() * are_enough(cohort, stays) for stays in is_there]
    return divide(np.bincount(places, scored.risks[rows], size), np.array(counts))


def score_over_time(scored: Scored) -> dict[str, Any]:
    """Figure 1. Time runs to the onset or, for a non-septic patient, to the record's end."""
    cohort = scored.cohort
    zero = np.where(cohort.septic, np.ceil(cohort.onsets), cohort.last_hours).astype(int)
    place = cohort.hours - zero[cohort.stay_of_row] - _HOURS_SHOWN[0]
    shown, septic = (place >= 0) & (place < len(_HOURS_SHOWN)), cohort.septic[cohort.stay_of_row]
    groups = {"septic": shown & septic, "non_septic": shown & ~septic}
    means = {name: _means(scored, rows, place) for name, rows in groups.items()}
    return {"hours": _HOURS_SHOWN, **means}


def operating_points(scored: Scored) -> dict[str, Any]:
    """Figures 2 and 4: patient-level rates, utility and detection time as the threshold falls."""
    cohort, septic = scored.cohort, scored.cohort.septic
    peaks = np.maximum.reduceat(scored.risks, cohort.offsets[:-1])
    levels, gains = sweep(scored.risks, scored.gamma)
    best = levels[gains.argmax()]
    passing = np.unique([best, levels[-1], *np.quantile(peaks, np.linspace(0, 1, _POINTS), method="lower")])[::-1]
    policies, cases = [AlertPolicy(np.nextafter(level, -np.inf)) for level in passing], scored.pick(septic)
    alarmed = np.array([policy.alarms(peaks) for policy in policies])
    leads = [lead_times(cases.cohort, policy.alarms(cases.risks)) for policy in policies]
    return {
        "threshold": passing,
        "false_positive_rate": alarmed[:, ~septic].mean(axis=1),
        "sensitivity": alarmed[:, septic].mean(axis=1),
        "utility": gains[np.searchsorted(-levels, -passing)] / attainable_gain(scored.gamma).sum(),
        "median_lead_hours": [np.median(lead) if len(lead) else np.nan for lead in leads],
        "best": int(np.argmax(passing == best)),
        "patient_auroc": areas(septic, peaks)[0],
    }


def _score_at(scored: Scored, after_onset: int) -> np.ndarray:
    """Shape (stays,): the score that many hours after onset; NaN where there is no such row."""
    rows = np.floor(scored.cohort.after_onset) == after_onset
    scores = np.full(len(scored.cohort), np.nan)
    scores[scored.cohort.stay_of_row[rows]] = scored.risks[rows]
    return scores


def scores_at_onset(scored: Scored) -> dict[str, Any]:
    """Figure 3: at onset, against one random hour from as many non-septic patients."""
    cohort, random = scored.cohort, np.random.default_rng(0)
    at_onset = _score_at(scored, 0)
    at_onset = at_onset[~np.isnan(at_onset)]
    others = random.permutation(np.flatnonzero(~cohort.septic))[: len(at_onset)]
    at_random = scored.risks[cohort.offsets[others] + random.integers(cohort.lengths[others])]
    edges = np.histogram_bin_edges(np.append(at_onset, at_random), _BINS)
    return {"edges": edges, "septic": np.histogram(at_onset, edges)[0], "non_septic": np.histogram(at_random, edges)[0]}


def rise_before_onset(scored: Scored) -> dict[str, Any]:
    """Figure 5: the score at onset minus the score 15 hours before."""
    rises = _score_at(scored, 0) - _score_at(scored, -HOURS_EARLIER)
    rises = rises[~np.isnan(rises)]
    reach = np.abs(rises).max(initial=1e-6)
    counts, edges = np.histogram(rises, _BINS, (-reach, reach))
    return {"edges": edges, "counts": counts, "patients": len(rises), "higher_earlier": int((rises < 0).sum())}
