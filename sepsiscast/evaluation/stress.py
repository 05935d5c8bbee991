"""Two tests of whether a model reads the clock instead of the patient."""

from collections.abc import Callable

import numpy as np

from sepsiscast.evaluation.intervals import Estimate, ratio
from sepsiscast.evaluation.summary import Scored
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.variables import CHALLENGE_CUT_OFF
from sepsiscast.workers import Workers

LONG_STAY_ROWS = CHALLENGE_CUT_OFF
LONG_STAY_WEIGHT = 30
STRETCHED_ROWS = 120
_FEWEST_ROWS_TO_STRETCH = 24


def long_stay_utility(scored: Scored) -> Estimate:
    """The utility with each non-septic stay of over 60 rows counted 30 times."""
    cohort = scored.cohort
    copies = np.where(~cohort.septic & (cohort.lengths > LONG_STAY_ROWS), LONG_STAY_WEIGHT, 1)
    gain, attainable = scored.utility_terms()
    return ratio(gain * copies, attainable * copies, cohort.people)


def can_stretch(cohort: Cohort) -> np.ndarray:
    return ~cohort.septic & (cohort.lengths >= _FEWEST_ROWS_TO_STRETCH) & (cohort.lengths <= LONG_STAY_ROWS)


def stretched(cohort: Cohort) -> Cohort:
    """Each stay played forwards, backwards, forwards... to 120 rows, while ICULOS runs on."""
    lengths, first = cohort.lengths[:, None], cohort.offsets[:-1, None]
    steps = np.arange(STRETCHED_ROWS)
    phase = steps % (2 * lengths)
    values = cohort.values[(first + np.minimum(phase, 2 * lengths - 1 - phase)).ravel()]
    values[:, cohort.schema.index("ICULOS")] = (cohort.hours[first] + steps).ravel()
    offsets = np.arange(len(cohort) + 1) * STRETCHED_ROWS
    return Cohort(values, offsets, cohort.ids, cohort.sites, cohort.onsets, schema=cohort.schema)


def stretched_alarm_shares(cohort: Cohort, alarms_of: Callable[[Cohort], np.ndarray], workers: Workers) -> np.ndarray:
    """Shape (stays,): the share of stretched rows 61 to 120 that alarm; NaN where a stay does not qualify."""
    shares = np.full(len(cohort), np.nan)
    chosen = can_stretch(cohort)
    if chosen.any():
        parts = list(cohort.pick(chosen).parts(1 << 13))
        answers = workers.local.map(lambda part: alarms_of(stretched(part)), parts, "Stretching", len(parts))
        alarms = np.concatenate(list(answers))
        shares[chosen] = alarms.reshape(-1, STRETCHED_ROWS)[:, LONG_STAY_ROWS:].mean(axis=1)
    return shares


def stretched_alarm_rate(shares: np.ndarray) -> Estimate:
    return ratio(np.nan_to_num(shares), ~np.isnan(shares))
