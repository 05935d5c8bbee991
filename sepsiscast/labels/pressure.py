"""Mean arterial pressure. As in mimic-code's `vitalsign`, a line's and a cuff's readings of one moment are averaged."""

import numpy as np

from sepsiscast.records.spans import starts_of_runs
from sepsiscast.records.timeline import Events, Timeline


def mean_pressure(timeline: Timeline) -> Events:
    readings = timeline.unordered("MAP")
    if (np.diff(readings.moments()) > 0).all():
        return readings
    readings = timeline.of("MAP")
    firsts = np.flatnonzero(starts_of_runs(readings.moments()))
    means = np.add.reduceat(readings.value, firsts) / np.diff(firsts, append=len(readings.value))
    return readings.take(firsts)._replace(value=means)
