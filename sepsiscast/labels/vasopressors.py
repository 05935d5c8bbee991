"""A vasopressor's rate in micrograms a kilogram a minute, at each hour's end while it runs.

An entry with no end runs until the drug's next entry; the last such entry counts for its own moment only.
"""

import numpy as np

from sepsiscast.records.spans import ranges
from sepsiscast.records.timeline import HOUR, Events, Timeline, joined
from sepsiscast.schema.concepts import whole_body

_UNKNOWN_RATE = 1e-6  # With no weight, all that is known is that the drug runs.


def hourly_rates(timeline: Timeline, drug: str) -> Events:
    whole = timeline.of(whole_body(drug))
    per_kilogram = np.nan_to_num(whole.value / _weights(timeline)[whole.stay], nan=_UNKNOWN_RATE) * (whole.value > 0)
    entries = joined([timeline.of(drug), whole._replace(value=per_kilogram.round(9))])
    entries = entries.take(np.argsort(entries.moments(), kind="stable"))
    is_moment = entries.until == entries.at
    is_followed = np.append(entries.stay[1:] == entries.stay[:-1], False)[: len(is_moment)]
    ends = np.where(is_moment & is_followed, np.roll(entries.at, -1), entries.until)
    running = entries._replace(until=np.minimum(ends, timeline.leaves[entries.stay] + HOUR)).take(entries.value > 0)
    counts = np.maximum(running.until // HOUR - running.at // HOUR, 0)
    hourly = running.take(np.repeat(np.arange(len(counts)), counts))
    hourly = hourly._replace(at=ranges(running.at // HOUR + 1, counts) * HOUR)
    return joined([hourly, entries.take(is_moment & (entries.value > 0))])


def _weights(timeline: Timeline) -> np.ndarray:
    """Shape (stays,): the first weight of each stay, which is the one that drugs are dosed by."""
    weighed = timeline.of("Weight")
    stays, firsts = np.unique(weighed.stay, return_index=True)
    weights = np.full(len(timeline.leaves), np.nan)
    weights[stays] = weighed.value[firsts]
    return weights
