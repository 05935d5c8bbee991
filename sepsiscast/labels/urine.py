"""Urine output over 24 hours.

As in mimic-code's `urine_output_rate`: each volume covers the time since the one before it. The volumes of the
last 23 hours are scaled to a day, but only if they cover 22 to 30 hours. Bladder irrigation is subtracted.

One hour's urine after a day with no charting would then pass for anuria. So, unless `across_gaps`, a volume is not
scored if it follows a pause of over 12 hours that is also four times the interval before or after it.
"""

import numpy as np

from sepsiscast.records.spans import starts_of_runs
from sepsiscast.records.timeline import DAY, HOUR, Events, Timeline, joined

_WINDOW = 23 * HOUR
_LEAST_COVERED, _MOST_COVERED = 22 * HOUR, 30 * HOUR
_GAP, _TIMES_USUAL = 12 * HOUR, 4


def daily_urine(timeline: Timeline, *, across_gaps: bool) -> Events:
    irrigant = timeline.of("Irrigant")
    volumes = joined([timeline.of("Urine"), irrigant._replace(value=-irrigant.value)])
    volumes = volumes.take(np.argsort(volumes.moments(), kind="stable"))
    firsts = np.flatnonzero(starts_of_runs(volumes.moments()))
    # In whole microlitres, so that a stay's sums do not depend on the stays before it.
    so_far = np.append(0, np.cumsum(np.add.reduceat(np.rint(volumes.value * 1000).astype(np.int64), firsts)))
    charted = volumes.take(firsts)
    covers_from = np.where(starts_of_runs(charted.stay), np.minimum(charted.at, 0), np.roll(charted.at, 1))
    oldest = np.searchsorted(charted.moments(), charted.moments() - _WINDOW)
    covered = charted.at - covers_from[oldest]
    daily = (so_far[1:] - so_far[oldest]) / 1000 * DAY / np.maximum(covered, 1)
    is_scored = (covered >= _LEAST_COVERED) & (covered <= _MOST_COVERED)
    if not across_gaps:
        gaps = np.append(0, np.cumsum(_follows_gap(charted, charted.at - covers_from)))
        is_scored &= gaps[1:] == gaps[oldest]
    return charted._replace(value=daily).take(is_scored)


def _follows_gap(charted: Events, pauses: np.ndarray) -> np.ndarray:
    intervals = np.where(starts_of_runs(charted.stay), np.inf, pauses)  # A stay's first pause is no interval.
    beside = np.pad(intervals, 1, constant_values=np.inf)
    before = np.where(np.isinf(intervals), np.inf, beside[:-2])
    return (pauses > _GAP) & (pauses >= _TIMES_USUAL * np.minimum(before, beside[2:]))
