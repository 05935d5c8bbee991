"""Everything that a report says, as plain data. The page and its JSON are both made from this."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from sepsiscast.evaluation.alerts import WINDOW_HOURS
from sepsiscast.evaluation.baselines import score_baselines
from sepsiscast.evaluation.comparison import compare_contenders
from sepsiscast.evaluation.contenders import Contender, alert_rule
from sepsiscast.evaluation.differences import differences
from sepsiscast.evaluation.patients import admission_years, patient_table
from sepsiscast.evaluation.profile import profile
from sepsiscast.evaluation.subgroups import subgroups
from sepsiscast.evaluation.summary import Scored
from sepsiscast.model.policy import AlertPolicy
from sepsiscast.reporting import parts
from sepsiscast.version import __version__
from sepsiscast.workers import Workers

FORMAT = "sepsiscast-report"
NOTICE = "Research software, not a medical device."


def report_numbers(
    contenders: Sequence[Contender], window: float, by: Sequence[str], workers: Workers
) -> dict[str, Any]:
    """The cohort's figures and the first contender's. `others` holds the same figures for each further one."""
    first, cohort = contenders[0], contenders[0].cohort
    groups = subgroups(cohort, by)
    rules = score_baselines(cohort, first.scored.utility) if first.scored.has_outcomes else {}
    numbers = {
        "format": FORMAT,
        "notice": NOTICE,
        "version": __version__,
        "problems": cohort.findings.problems,
        "window_hours": window,
        "utility_settings": asdict(first.scored.utility),
    }
    others: list[dict[str, Any]] = [{} for _ in contenders[1:]]
    # Each part is worked out on its own, and then added to the numbers that it belongs to.
    jobs = [(numbers, partial(_cohort_numbers, contenders))]
    for own, contender in zip([numbers, *others], contenders, strict=True):
        jobs.append((own, partial(parts.alert_numbers, contender, window)))
        jobs.append((own, partial(parts.subgroup_numbers, contender, groups, window)))
        if rules:
            jobs.append((own, partial(parts.outcome_numbers, contender, rules["NEWS"], window)))
    if rules:
        jobs.append((numbers, partial(parts.rule_numbers, first, rules, window)))
    if others:
        jobs.append((numbers, partial(_comparison_numbers, contenders, window)))
    for own, part in workers.local.map(lambda job: (job[0], job[1]()), jobs, "Reporting", len(jobs)):
        own.update(part)
    return dict(_plain(numbers | {"others": others}))


def held_out_numbers(
    name: str, scored: Scored, alerts: np.ndarray, policy: AlertPolicy, workers: Workers
) -> dict[str, Any]:
    """The numbers of a report on out-of-fold scores. The policy's threshold is the mean of the folds' own."""
    about = f"each stay is scored by a model that never saw it. The folds' thresholds average {policy.threshold:.3g}."
    contender = Contender(
        name, scored, alerts, policy, policy.threshold, f"{about} {alert_rule(policy)}", trained_on_stays=0
    )
    return report_numbers([contender], WINDOW_HOURS, (), workers)


def _cohort_numbers(contenders: Sequence[Contender]) -> dict[str, Any]:
    trained = next((each for each in contenders if each.training_profile), contenders[0])
    cohort, here = trained.cohort, profile(trained.cohort)
    return {
        "stays": len(cohort),
        "hours": len(cohort.values),
        "septic": cohort.septic_count,
        "flow": cohort.findings.flow,
        "admission_years": admission_years(cohort),
        "patients": patient_table(cohort),
        "profile": here,
        "training_profile": trained.training_profile,
        "training_profile_of": trained.name,
        "variables": differences(cohort, here, trained.training_profile),
    }


def _comparison_numbers(contenders: Sequence[Contender], window: float) -> dict[str, Any]:
    comparison, pairs = compare_contenders(contenders, window), []
    for name, less in comparison.pairs:
        gaps = {key: comparison.difference(key, name, less) for key in comparison.figures[name]}
        pair = {"name": name, "less": less, "conclusion": comparison.conclusion(name, less)}
        pairs.append(pair | {"differences": {key: gap._asdict() | {"word": gap.word} for key, gap in gaps.items()}})
    return {"compared": comparison.figures, "comparisons": pairs}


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
    if isinstance(value, float):
        return value + 0.0 if math.isfinite(value) else None  # Adding zero mends -0.0.
    return value
