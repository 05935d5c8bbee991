"""Everything that a report says, as plain data. The page and its JSON are both made from this."""

import math
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.evaluation import curves
from sepsiscast.evaluation.alarms import burden, detection, false_alarms_by_hour
from sepsiscast.evaluation.baselines import score_baselines
from sepsiscast.evaluation.profile import profile
from sepsiscast.evaluation.subgroups import subgroups
from sepsiscast.evaluation.summary import Scored
from sepsiscast.version import __version__
from sepsiscast.workers import Workers

FORMAT = "sepsiscast-report"
NOTICE = "Research software, not a medical device."
FEWEST_IN_A_GROUP = 10
_ALARMED_SHARES = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4)


class Subject(NamedTuple):
    """What is being reported on."""

    name: str
    threshold: float | None = None
    trained_on_stays: int | None = None  # How many of these stays the model has seen; None where unknown.
    training_profile: dict[str, Any] | None = None
    is_held_out: bool = False  # Then each fold has a threshold of its own, and `threshold` is their mean.


def report_numbers(scored: Scored, subject: Subject, workers: Workers) -> dict[str, Any]:
    scored = scored.where(scored.cohort.counted_rows(scored.utility.late))
    cohort = scored.cohort
    if not len(cohort):
        raise SepsiscastError("Every hour of these records is long after onset, so there is nothing to report.")
    has_outcomes = bool(cohort.labels.any() and not cohort.septic.all() and (scored.gamma > 0).any())
    threshold = _implied_threshold(scored) if subject.threshold is None else subject.threshold
    numbers = {
        "format": FORMAT,
        "notice": NOTICE,
        "version": __version__,
        "subject": subject.name,
        "trained_on_stays": subject.trained_on_stays,
        "is_held_out": subject.is_held_out,
        "threshold": threshold,
        "utility_settings": asdict(scored.utility),
        "stays": len(cohort),
        "hours": len(cohort.values),
        "septic": int(cohort.septic.sum()) if cohort.labelled else None,
        "burden": burden(scored),
        "alarms_by_hour": false_alarms_by_hour(scored),
        "thresholds": _threshold_table(scored, threshold, has_outcomes),
        "subgroups": _subgroup_table(scored, workers),
        "profile": profile(cohort),
        "training_profile": subject.training_profile,
    }
    if has_outcomes:
        numbers |= _with_outcomes(scored, workers)
    return dict(_plain(numbers))


def _with_outcomes(scored: Scored, workers: Workers) -> dict[str, Any]:
    baselines = score_baselines(scored.cohort, scored.utility)
    return {
        "summary": scored.summary(),
        "detection": detection(scored),
        "baselines": {name: baseline.summary() for name, baseline in baselines.items()},
        "calibration": curves.calibration_curve(scored),
        "score_over_time": curves.score_over_time(scored),
        "operating_points": curves.operating_points(scored),
        "scores_at_onset": curves.scores_at_onset(scored),
        "rise_before_onset": curves.rise_before_onset(scored),
    }


def _implied_threshold(scored: Scored) -> float | None:
    """The one threshold that explains these alarms, if there is one."""
    quiet, alarmed = scored.risks[~scored.alarms], scored.risks[scored.alarms]
    return float(quiet.max()) if len(quiet) and len(alarmed) and quiet.max() < alarmed.min() else None


def _threshold_table(scored: Scored, current: float | None, has_outcomes: bool) -> list[dict[str, Any]]:
    levels = {float(f"{level:.3g}") for level in np.quantile(scored.risks, 1 - np.array(_ALARMED_SHARES))}
    table = []
    for threshold in sorted(levels | ({current} if current is not None else set())):
        at = scored if threshold == current else replace(scored, alarms=scored.risks > threshold)
        row = {"threshold": threshold, "is_current": threshold == current, "burden": burden(at)}
        table.append(row | {"detection": detection(at) if has_outcomes else None})
    return table


def _subgroup_table(scored: Scored, workers: Workers) -> list[dict[str, Any]]:
    groups = subgroups(scored.cohort)
    figures = workers.local.map(lambda group: _group(scored.pick(group[2])), groups, "Subgroups", len(groups))
    return [{"kind": kind, "name": name} | group for (kind, name, _), group in zip(groups, figures, strict=True)]


def _group(scored: Scored) -> dict[str, Any]:
    cohort, septic = scored.cohort, int(scored.cohort.septic.sum())
    is_enough = min(septic, len(cohort) - septic) >= FEWEST_IN_A_GROUP
    return {
        "stays": len(cohort),
        "septic": septic if cohort.labelled else None,
        "burden": burden(scored) if len(cohort) >= 2 * FEWEST_IN_A_GROUP else None,
        "summary": scored.summary() if is_enough else None,
        "detection": detection(scored) if is_enough else None,
        "mean_risk": scored.risks.mean() if is_enough else None,
        "prevalence": cohort.labels.mean() if is_enough else None,
    }


def _plain(value: Any) -> Any:
    """As JSON holds it, with null for a number that is undefined."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
