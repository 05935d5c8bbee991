"""A committee's two questions: is it better than no alerts, and better than NEWS at the same alert load?"""

from typing import NamedTuple

from sepsiscast.evaluation.alerts import AlertCounts, alert_values
from sepsiscast.evaluation.comparison import Difference, difference
from sepsiscast.evaluation.contenders import Contender
from sepsiscast.evaluation.intervals import Estimate, ratio, resampled_ratios
from sepsiscast.evaluation.privacy import FEWEST_PEOPLE, has_enough_outcomes

_OPENINGS = {
    "better": "Better than",
    "worse": "Worse than",
    "not shown": "Not shown to be better than",
    "unknown": "These records cannot tell whether it is better than",
}
_NEWS_NEEDS = ("HR", "O2Sat", "Temp", "SBP", "Resp")


class Verdict(NamedTuple):
    result: str  # A key of _OPENINGS.
    headline: str
    evidence: str
    gain: Difference


def against_no_alerts(contender: Contender, window: float) -> Verdict:
    cohort = contender.cohort
    gain = difference(resampled_ratios(*contender.scored.utility_terms(), cohort.people), has_enough_outcomes(cohort))
    evidence = (
        f"With timely alarms weighed against false ones, hour by hour, its utility is {gain.estimate}, "
        "where silence scores 0 and perfection 1."
    )
    caught = contender.counts(window).caught
    if gain.value > 0 and not ratio(caught, cohort.septic, cohort.people).low > 0:  # Staff would see only the alerts.
        few = f"But its alerts come in time for {caught.sum() or 'none'} of the {cohort.septic.sum():,} septic stays."
        gain, evidence = gain._replace(shown=False), f"{evidence} {few}"
    return _verdict(contender, "no alerts", gain, evidence)


def against_news(contender: Contender, news: AlertCounts, window: float) -> Verdict:
    """`news` is what NEWS gives at this contender's load."""
    cohort, own = contender.cohort, contender.counts(window)
    lead = resampled_ratios(own.caught.astype(float) - news.caught, cohort.septic, cohort.people)
    gain, (ours, theirs) = (
        difference(lead, has_enough_outcomes(cohort)),
        (alert_values(cohort, each) for each in (own, news)),
    )
    points = Estimate(*(100 * number for number in gain.estimate))
    evidence = (
        f"At {ours['load']:.1f} alerts per 100 patient-days, it alerts in the {window:g} hours before onset for "
        f"{own.caught.sum():,} of {cohort.septic.sum():,} septic stays ({ours['sensitivity']:.0%}). NEWS does so for "
        f"{theirs['sensitivity']:.0%}. The difference is {points:+.1f} percentage points."
    )
    doubt = None
    if lacking := [name for name in _NEWS_NEEDS if not cohort.totals[1][:, cohort.schema.index(name)].any()]:
        doubt = f"NEWS needs {', '.join(lacking)}, which these records lack."
    elif theirs["load"] < 0.99 * ours["load"]:
        doubt = "No cut-off of NEWS gives so many alerts."
    return _verdict(contender, "NEWS at the same alert load", gain, evidence, doubt)


def _verdict(contender: Contender, rival: str, gain: Difference, evidence: str, doubt: str | None = None) -> Verdict:
    result = "not shown" if not gain.shown else "better" if gain.value > 0 else "worse"
    if not has_enough_outcomes(contender.cohort):
        result, doubt = "unknown", f"A verdict needs {FEWEST_PEOPLE} people with sepsis, and as many without."
    elif result == "better" and contender.is_flattered:
        result, doubt = "unknown", "The model was trained on them."
    elif doubt and result != "worse":
        result = "unknown"
    ending = ": here it does worse, within chance." if result == "not shown" and gain.value < 0 else "."
    return Verdict(result, f"{_OPENINGS[result]} {rival}{ending}", f"{doubt or ''} {evidence}".lstrip(), gain)
