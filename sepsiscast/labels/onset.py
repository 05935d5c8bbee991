"""The onset of Sepsis-3: the earlier of suspicion and organ damage, where the two lie close enough together.

`challenge` follows Reyna et al., Critical Care Medicine 48:210-217, 2020: a rise of two SOFA points within 24 hours,
from 24 hours before suspicion to 12 after. `mimic-code` follows that project's `sepsis3`: a score of two or more in
the ICU, from 48 hours before suspicion to 24 after.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sepsiscast.labels.sofa import Sofa
from sepsiscast.labels.suspicion import Suspicions, challenge_suspicions, mimic_code_suspicions
from sepsiscast.records.spans import starts_of_runs
from sepsiscast.records.timeline import HOUR, Events, Timeline, hour_containing, moments
from sepsiscast.schema.concepts import ANTIBIOTICS, BLOOD_CULTURE, CULTURES, INTRAVENOUS


class Definition(NamedTuple):
    antibiotics: tuple[str, ...]
    cultures: tuple[str, ...]
    pairing: Callable[[Events, Events, np.ndarray], Suspicions]  # Of those drugs and cultures, given when stays end.
    damaged: Callable[[Sofa], np.ndarray]
    hours_before: int
    hours_after: int
    as_mimic_code: bool = False  # See `Sofa`.
    needs_whole_course: bool = False  # Of antibiotics, which may go on after discharge.

    def suspicions(self, timeline: Timeline) -> Suspicions:
        return self.pairing(timeline.of(*self.antibiotics), timeline.of(*self.cultures), timeline.leaves)


DEFINITIONS = {
    "challenge": Definition(
        (INTRAVENOUS,),
        (BLOOD_CULTURE,),
        challenge_suspicions,
        lambda sofa: sofa.rises() >= 2,
        24,
        12,
        needs_whole_course=True,
    ),
    "mimic-code": Definition(
        ANTIBIOTICS,
        CULTURES,
        mimic_code_suspicions,
        lambda sofa: (sofa.total >= 2) & (sofa.hour > 0),
        48,
        24,
        as_mimic_code=True,
    ),
}


class Cases(NamedTuple):
    """One entry for each septic stay."""

    suspicion: Suspicions
    damage: np.ndarray  # A row of the SOFA scores.
    at: np.ndarray  # The onset, in seconds since admission.

    @property
    def onset(self) -> np.ndarray:
        """The hour in which it falls."""
        return hour_containing(self.at)


def find_cases(definition: Definition, suspicions: Suspicions, sofa: Sofa) -> Cases:
    damaged = np.flatnonzero(definition.damaged(sofa))
    times = moments(sofa.stay[damaged], sofa.hour[damaged] * HOUR)
    suspected = moments(suspicions.stay, suspicions.at)
    first = np.searchsorted(times, suspected - definition.hours_before * HOUR)
    met = np.flatnonzero(np.append(times, np.iinfo(np.int64).max)[first] <= suspected + definition.hours_after * HOUR)
    met = met[np.argsort(suspected[met], kind="stable")]
    met = met[starts_of_runs(suspicions.stay[met])]
    earliest, damage = Suspicions(*(column[met] for column in suspicions)), damaged[first[met]]
    return Cases(earliest, damage, np.minimum(earliest.at, sofa.hour[damage] * HOUR))
