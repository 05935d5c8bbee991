"""Finding, from a cohort's lengths of stay alone, whether its records were cut off.

A cut-off shows as a day in which records end far faster than in the day after it. Real discharges change
smoothly from one day to the next, so for untruncated stays nothing is found.
"""

from dataclasses import dataclass

import numpy as np

from sepsiscast.records.cohort import Cohort

_DAY = 24  # Whole days cancel the daily rhythm of discharges.
_NATURAL_RATIO = 2.0  # Records may end this many times faster than a day later, without a cut-off.


@dataclass(frozen=True)
class Cutoff:
    """At each hour, the log of how many times more patients there would be without the cut-off."""

    hours: tuple[float, ...] = (0.0,)
    log_shortfalls: tuple[float, ...] = (0.0,)

    def at(self, hours: np.ndarray) -> np.ndarray:
        return np.interp(hours, self.hours, self.log_shortfalls)

    def top(self, share: float) -> "Cutoff":
        """The last `share` of the shortfall to build up. Taking that from the odds caps what the clock adds."""
        allowed = (1 - share) * self.log_shortfalls[-1]
        return Cutoff(self.hours, tuple(max(shortfall - allowed, 0.0) for shortfall in self.log_shortfalls))


def find_cutoff(last_hours: np.ndarray) -> Cutoff:
    """`last_hours`, shape (stays,), is the ICULOS of each stay's last row."""
    ends = np.bincount(last_hours, minlength=last_hours.max() + _DAY + 1)
    remaining = len(last_hours) - np.cumsum(ends)  # After each hour.
    cuts = np.flatnonzero(remaining > 0)[_DAY:]
    if not len(cuts):
        return Cutoff()
    hours_at_risk = np.append(0, np.cumsum(remaining))
    ended_next_day = remaining[cuts] - remaining[cuts + _DAY]
    # An upper confidence bound, so that chance in a small cohort does not pass for a cut-off.
    rate = (ended_next_day + 2 * np.sqrt(ended_next_day) + 4) / (hours_at_risk[cuts + _DAY] - hours_at_risk[cuts])
    excess = np.log(remaining[cuts - _DAY] / remaining[cuts]) - _NATURAL_RATIO * rate * _DAY
    best = int(excess.argmax())
    if excess[best] <= 0:
        return Cutoff()
    hours = np.arange(cuts[best] - _DAY, cuts[best] + 1)
    so_far = np.log(remaining[hours[0]] / remaining[hours]) - _NATURAL_RATIO * rate[best] * (hours - hours[0])
    shortfalls = np.maximum.accumulate(np.clip(so_far, 0, excess[best]))
    # Records that end at an hour are missing from the next one on.
    return Cutoff(tuple((hours + 1.0).tolist()), tuple(shortfalls.tolist()))


def cutoff_of(cohort: Cohort, stays: np.ndarray) -> Cutoff:
    return find_cutoff(cohort.hours[cohort.offsets[1:] - 1][stays])
