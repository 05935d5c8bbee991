"""Urine output over 24 hours.

As in mimic-code's `urine_output_rate`: each volume covers the time since the one before it. The volumes of the
last 23 hours are scaled to a day, but only if they cover 22 to 30 hours. Bladder irrigation is subtracted.
"""

import numpy as np

from sepsiscast.records.timeline import DAY, HOUR, Events, Timeline, joined, starts_of_runs

_WINDOW = 23 * HOUR
_LEAST_COVERED, _MOST_COVERED = 22 * HOUR, 30 * HOUR


def daily_urine(timeline: Timeline) -> Events:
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
    return charted._replace(value=daily).take((covered >= _LEAST_COVERED) & (covered <= _MOST_COVERED))
