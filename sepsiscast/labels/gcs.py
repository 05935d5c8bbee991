"""The Glasgow Coma Scale, for SOFA.

Parts that were charted together are added up, and a part that was left out costs no points. As in mimic-code's
`gcs`, a patient whose speech cannot be tested for a tube (a verbal score of 0) is not scored: that is sedation.
The tube is taken to be there for 6 hours, unless a verbal score says otherwise.
"""

import numpy as np

from sepsiscast.records.timeline import HOUR, Events, Timeline, joined, latest
from sepsiscast.schema.concepts import GCS_PARTS
from sepsiscast.schema.variables import GCS

_TUBE_HOLDS = 6 * HOUR


def glasgow_coma_scale(timeline: Timeline) -> Events:
    parts = [timeline.unordered(part.name) for part in GCS_PARTS]
    charted = joined(parts)
    times, firsts = np.unique(charted.moments(), return_index=True)
    totals = np.zeros(len(times))
    for part, events in zip(GCS_PARTS, parts, strict=True):
        scores = np.full(len(times), float(part.high))
        np.minimum.at(scores, np.searchsorted(times, events.moments()), events.value)
        totals += scores
    added, speech = charted.take(firsts)._replace(value=totals), timeline.of("GCS_verbal")
    return joined([timeline.unordered(GCS.name), added.take(latest(speech, added, _TUBE_HOLDS) != 0)])
