from dataclasses import replace

import numpy as np
import pytest

from examples.synthetic import make_stays
from sepsiscast import Utility
from sepsiscast.evaluation.alerts import alerts_under
from sepsiscast.evaluation.contenders import Contender
from sepsiscast.evaluation.summary import Scored
from sepsiscast.model.policy import AlertPolicy
from tests.helpers import blank_stay, cohort_of

POLICY = AlertPolicy(0.1, hold=1, snooze=12, rise=3)


@pytest.fixture(scope="session")
def by_hand():
    """Four days. Two patients have onset at hour 21; the first is caught, and the third gets false alarms."""
    cohort = cohort_of([blank_stay(24, 15), blank_stay(24, 15), blank_stay(24), blank_stay(24)])
    risks = np.full((4, 24), 0.1)
    risks[0, [5, 14, 15]] = 0.9  # Hours 6, 15 and 16.
    risks[1, 20] = 0.3
    risks[2, [0, 1, 23]] = 0.7
    return Scored(cohort, risks.ravel(), risks.ravel() > 0.5, Utility())


@pytest.fixture(scope="session")
def cohort():
    """300 stays of 200 people."""
    return replace(cohort_of(make_stays(300, seed=4, septic_every=4)), subjects=(np.arange(300) % 200).astype(str))


def noisy(cohort, name="noisy", signal=2.0, seed=0):
    """A contender whose errors are shared within a person."""
    random = np.random.default_rng(seed)
    own = random.normal(size=len(cohort))[cohort.people][cohort.stay_of_row]
    risks = 1 / (1 + np.exp(4 - signal * cohort.labels - own - random.normal(size=len(own))))
    scored = Scored(cohort, risks, POLICY.alarms(risks), Utility())
    return Contender(name, scored, alerts_under(POLICY, cohort, risks), POLICY, POLICY.threshold)


def plain_bootstrap(cohort, figure, draws=300):
    """The 95% interval of `figure(times each stay is drawn)`, with a seed and a method of its own."""
    random, people = np.random.default_rng(1), cohort.people.max() + 1
    times = random.multinomial(people, np.full(people, 1 / people), draws)[:, cohort.people]
    return np.quantile([figure(each) for each in times], [0.025, 0.975])


def agrees(estimate, interval):
    """Two bootstraps of a few hundred draws agree to about an eighth of the interval's width."""
    return (estimate.low, estimate.high) == pytest.approx(tuple(interval), abs=np.ptp(interval) / 8)
