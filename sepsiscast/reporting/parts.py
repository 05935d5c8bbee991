"""The parts of a report that concern one contender, and those that concern the bedside scores."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from sepsiscast.evaluation import curves
from sepsiscast.evaluation.alarms import burden, false_alarms_by_hour
from sepsiscast.evaluation.alerts import AlertCounts, alert_estimates, alert_values, warning_hours
from sepsiscast.evaluation.baselines import SCORES, has_gcs
from sepsiscast.evaluation.budget import steps_around
from sepsiscast.evaluation.calibration import calibration
from sepsiscast.evaluation.contenders import Contender, alert_rule, rule_beside
from sepsiscast.evaluation.intervals import Estimate, resampled_ratios, share_estimate
from sepsiscast.evaluation.net_benefit import decision_thresholds, net_benefit
from sepsiscast.evaluation.privacy import are_enough, has_enough_outcomes
from sepsiscast.evaluation.profile import quartiles
from sepsiscast.evaluation.subgroups import onset_bands
from sepsiscast.evaluation.summary import Scored
from sepsiscast.evaluation.verdict import against_news, against_no_alerts
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.variables import Schema
from sepsiscast.utility import normalised_utility

Group = tuple[str, str, np.ndarray]

_ALARMED_SHARES = np.array([0.002, 0.005, 0.01, 0.02, 0.035, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6])


def alert_numbers(contender: Contender, window: float) -> dict[str, Any]:
    """What can be said with outcomes or without."""
    scored, cohort, counts = contender.scored, contender.cohort, contender.counts(window)
    alerts = alert_estimates(cohort, counts)
    return {
        "subject": contender.name,
        "about": contender.about,
        "threshold": contender.threshold,
        "policy": {key: value for key, value in asdict(contender.policy).items() if key != "threshold"},
        "alert_rule": alert_rule(contender.policy),
        "trained_on_stays": contender.trained_on_stays,
        "alerts": alerts if scored.has_outcomes else {"load": alerts["load"]},
        "load_in_all_hours": contender.load_in_all_hours,
        "alerted_stays": counts.alerted.mean(),
        "burden": burden(scored),
        "alarms_by_hour": false_alarms_by_hour(scored),
        "thresholds": _threshold_table(contender, window),
    }


def outcome_numbers(contender: Contender, news_points: Scored, window: float) -> dict[str, Any]:
    scored, cohort, counts = contender.scored, contender.cohort, contender.counts(window)
    rule = rule_beside(contender, "NEWS", news_points)
    news, steps = (
        rule.counts_at_load(contender.load, window),
        steps_around(cohort, news_points.risks, rule.policy, contender.load),
    )
    leads = warning_hours(cohort, contender.alerts, window)
    return {
        "verdict": {"no_alerts": against_no_alerts(contender, window), "news": against_news(contender, news, window)},
        "caught": int(counts.caught.sum()),
        "warning_hours": quartiles(leads) if are_enough(cohort, counts.caught) else None,
        "news_at_equal_load": alert_estimates(cohort, news),
        "news_cut_offs": sorted(math.floor(step.threshold) + 1 for step in steps),
        "by_onset": [
            {"hours": hours, "septic": stays.sum()}
            | {name: _caught_among(cohort, each, stays) for name, each in (("sensitivity", counts), ("news", news))}
            for hours, stays in onset_bands(cohort).items()
        ],
        "summary": scored.summary(),
        "calibration": calibration(scored),
        "net_benefit": net_benefit(cohort.labels, scored.risks, decision_thresholds(cohort.labels)),
        "score_over_time": curves.score_over_time(scored),
        "operating_points": curves.operating_points(scored),
        "scores_at_onset": curves.scores_at_onset(scored),
        "rise_before_onset": curves.rise_before_onset(scored),
    }


def _caught_among(cohort: Cohort, counts: AlertCounts, stays: np.ndarray) -> Estimate:
    people, each = cohort.people[stays], np.ones(stays.sum())
    return share_estimate(resampled_ratios(counts.caught[stays], each, people), each, people)


def rule_numbers(first: Contender, rules: dict[str, Scored], window: float) -> dict[str, Any]:
    """The bedside scores alert under the first contender's snooze."""
    cohort, labels = first.cohort, first.cohort.labels
    bedside = {name: rule_beside(first, name, rules[name]) for name in SCORES}
    thresholds = decision_thresholds(labels)
    return {
        "uses_gcs": has_gcs(cohort),
        "baselines": {name: rule.summary() for name, rule in rules.items()},
        "bedside": {
            name: {
                "alerts": alert_estimates(cohort, rule.counts(window)),
                "thresholds": _threshold_rows(rule, map(rule.at, range(int(rule.scored.risks.max()))), window),
            }
            for name, rule in bedside.items()
        },
        "decision_curve": {
            "thresholds": thresholds,
            "always": net_benefit(labels, np.ones(len(labels)), thresholds),
            "NEWS": net_benefit(labels, rules["NEWS"].alarms.astype(float), thresholds),
        },
    }


def _threshold_table(contender: Contender, window: float) -> list[dict[str, Any]]:
    levels = {float(f"{level:.3g}") for level in np.quantile(contender.scored.risks, 1 - _ALARMED_SHARES)}
    if contender.threshold is not None:
        levels.discard(float(f"{contender.threshold:.3g}"))
    rows = _threshold_rows(contender, itertools.chain([contender], map(contender.at, levels)), window)
    return sorted(rows, key=lambda row: (row["alarmed_hours"], -(row["threshold"] or 0)))


def _threshold_rows(current: Contender, versions: Iterable[Contender], window: float) -> list[dict[str, Any]]:
    """A row for each version of `current`, whose utility's terms serve them all."""
    rows = []
    for each in versions:
        alarms, counts = each.scored.alarms, each.counts(window)
        values = alert_values(each.cohort, counts)
        row = {"threshold": each.threshold, "is_current": each is current, "alarmed_hours": alarms.mean()}
        row |= {"alerted_stays": counts.alerted.mean(), "load": values["load"]}
        if current.scored.has_outcomes:
            row |= values | {"utility": normalised_utility(current.scored.gamma, alarms)}
        rows.append(row)
    return rows


def subgroup_numbers(contender: Contender, groups: list[Group], window: float) -> dict[str, Any]:
    cohort, counts = contender.cohort, contender.counts(window)
    clock = Schema((cohort.schema["ICULOS"],))  # No other variable is needed, and each group would copy them.
    scored = replace(contender.scored, cohort=replace(cohort, values=cohort.values_for(clock), schema=clock))
    return {"subgroups": [_group(scored, counts, group) for group in groups]}


def _group(scored: Scored, counts: AlertCounts, group: Group) -> dict[str, Any]:
    kind, name, stays = group
    row: dict[str, Any] = {"kind": kind, "name": name, "stays": stays.sum(), "summary": None}
    if not are_enough(scored.cohort, stays):
        return row
    scored, counts = scored.pick(stays), counts.pick(stays)
    cohort, alerts = scored.cohort, alert_estimates(scored.cohort, counts)
    row |= {"septic": cohort.septic_count, "alerted_stays": counts.alerted.mean()}
    if not has_enough_outcomes(cohort):
        return row | {"alerts": {"load": alerts["load"]}}
    risks = {"mean_risk": scored.risks.mean(), "prevalence": cohort.labels.mean()}
    return row | {"alerts": alerts, "summary": scored.summary()} | risks
