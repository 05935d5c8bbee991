"""PaO2/FiO2, and whether the patient was ventilated.

As in mimic-code's `bg` and `ventilation`: an arterial PaO2 is paired with the latest FiO2 of the 4 hours up to it.
A ventilation status holds until the next one, if that comes within 14 hours. Neither is ever assumed.
"""

import numpy as np

from sepsiscast.records.timeline import HOUR, Events, Timeline, latest

_FIO2_HOLDS = 4 * HOUR
_STATUS_HOLDS = 14 * HOUR


def pao2_fio2(timeline: Timeline) -> Events:
    gases = timeline.of("PaO2")
    gases = gases.take(~_is_venous(gases, timeline.of("ArterialSample")))
    ratios = gases._replace(value=np.round(gases.value / latest(timeline.of("FiO2"), gases, _FIO2_HOLDS), 6))
    return ratios.take(~np.isnan(ratios.value))


def _is_venous(gases: Events, samples: Events) -> np.ndarray:
    """By its specimen's own type or, where specimens are not named, if no sample of that moment was arterial."""

    def specimens(events: Events) -> np.ndarray:
        return events.moments() + 1j * events.tag  # A pair of numbers that `isin` can compare.

    venous = samples.take(samples.value == 0)
    return np.isin(specimens(gases), specimens(venous)) | (latest(samples, gases, 0) == 0)


def ventilated(timeline: Timeline, at: Events) -> np.ndarray:
    """Whether the patient was invasively ventilated at each of these events."""
    statuses = timeline.of("Ventilation")  # Of two at one moment, "ventilated" sorts last, and so prevails.
    starts = statuses.moments()
    following = np.append(starts[1:], starts[-1:])
    holds = (statuses.until == statuses.at) & (following - starts < _STATUS_HOLDS)
    ends = np.where(holds, following, statuses.moments(statuses.until))
    on = statuses.value == 1
    reach = np.append(np.iinfo(np.int64).min, np.maximum.accumulate(ends[on]))
    return reach[np.searchsorted(starts[on], at.moments(), side="right")] >= at.moments()
