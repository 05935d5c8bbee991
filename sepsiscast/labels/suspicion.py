"""Suspicion of infection: a culture, and an antibiotic up to 72 hours after it or 24 hours before it.

Seymour et al., JAMA 315:762-774, 2016. Suspicion dates from the earlier of the two.
"""

from typing import NamedTuple

import numpy as np

from sepsiscast.records.spans import starts_of_runs
from sepsiscast.records.timeline import DAY, HOUR, Events

_ANTIBIOTIC_AFTER_CULTURE = 72 * HOUR
_CULTURE_AFTER_ANTIBIOTIC = 24 * HOUR
_COURSE = 72 * HOUR
_LONGEST_PAUSE = 36 * HOUR  # A daily dose that is given late does not end a course.


class Suspicions(NamedTuple):
    """Each of shape (suspicions,), in seconds since admission."""

    stay: np.ndarray
    antibiotic: np.ndarray
    culture: np.ndarray

    @property
    def at(self) -> np.ndarray:
        return np.minimum(self.antibiotic, self.culture)


def challenge_suspicions(doses: Events, cultures: Events, _leaves: np.ndarray) -> Suspicions:
    """From a drug's first dose, if drugs then go on for 72 hours."""
    starts, ends = doses.moments(), doses.moments(doses.until)
    begins_course = _after_pause(starts, ends)
    course_ends = np.maximum.reduceat(ends, np.flatnonzero(begins_course))[np.cumsum(begins_course) - 1]
    by_drug = np.lexsort((starts, doses.tag, doses.stay))
    regrouped = doses.take(by_drug)
    regrouped = regrouped._replace(stay=np.cumsum(starts_of_runs(regrouped.stay, regrouped.tag)))
    begins_drug = np.empty(len(starts), dtype=bool)
    begins_drug[by_drug] = _after_pause(regrouped.moments(), regrouped.moments(regrouped.until))
    return _paired(doses.take(begins_drug & (course_ends - starts >= _COURSE)), cultures)


def mimic_code_suspicions(doses: Events, cultures: Events, leaves: np.ndarray) -> Suspicions:
    """From any drug that is started in the ICU, however briefly."""
    return _paired(doses.take((doses.at >= 0) & (doses.at < leaves[doses.stay])), cultures)


def _after_pause(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    pauses = np.ones(len(starts), dtype=bool)
    pauses[1:] = starts[1:] - np.maximum.accumulate(ends)[:-1] > _LONGEST_PAUSE
    return pauses


def _paired(drugs: Events, cultures: Events) -> Suspicions:
    """Each drug with the earliest culture in reach.

    One that has only a date may be from any hour of it. It gives way to one of that day that preceded the drug.
    """
    given, has_time = drugs.moments(), cultures.until == cultures.at
    timed, dated = (_earliest_in_reach(given, cultures.take(which)) for which in (has_time, ~has_time))
    drawn = np.where((timed <= given) & (timed - DAY < dated), timed, np.minimum(timed, dated))
    paired = drawn <= given + _CULTURE_AFTER_ANTIBIOTIC
    return Suspicions(drugs.stay[paired], drugs.at[paired], (drugs.at + drawn - given)[paired])


def _earliest_in_reach(given: np.ndarray, cultures: Events) -> np.ndarray:
    first = np.searchsorted(np.maximum.accumulate(cultures.moments(cultures.until)), given - _ANTIBIOTIC_AFTER_CULTURE)
    return np.append(cultures.moments(), 1 << 62)[first]
