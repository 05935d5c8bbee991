"""The Sequential Organ Failure Assessment, each hour.

Vincent et al., Intensive Care Medicine 22:707-710, 1996. Each of six organs scores 0 to 4 by its worst value of the
last 24 hours, by the time of collection. The hours begin a day before admission.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from sepsiscast.labels.gcs import glasgow_coma_scale
from sepsiscast.labels.oxygenation import pao2_fio2, ventilated
from sepsiscast.labels.pressure import mean_pressure
from sepsiscast.labels.urine import daily_urine
from sepsiscast.labels.vasopressors import hourly_rates
from sepsiscast.records.timeline import LOOK_BACK, Events, Timeline, hour_containing

ORGANS = ("respiration", "coagulation", "liver", "cardiovascular", "cns", "renal")
UNSCORED = -1
_WINDOW = 24
_LEAD_IN = 2 * _WINDOW  # Rows before hour 1: a day of values, after an empty day that keeps the stays apart.


class Criterion(NamedTuple):
    organ: str
    name: str
    events: Events
    points: np.ndarray


def _count(conditions: Iterable[np.ndarray]) -> np.ndarray:
    return np.add.reduce(list(conditions), dtype=np.int8)


def _criteria(timeline: Timeline, as_mimic_code: bool) -> Iterator[Criterion]:
    def results(name: str) -> Events:
        events = timeline.unordered(name)
        return events.take(events.tag >= 0) if as_mimic_code else events

    def below(organ: str, name: str, events: Events, *limits: float) -> Criterion:
        return Criterion(organ, name, events, _count(events.value < limit for limit in limits))

    def at_least(organ: str, name: str, events: Events, *limits: float) -> Criterion:
        return Criterion(organ, name, events, _count(events.value >= limit for limit in limits))

    ratios = pao2_fio2(timeline)
    supported = ventilated(timeline, ratios)
    yield below("respiration", "PaO2/FiO2", ratios.take(~supported), 400, 300)
    yield below("respiration", "ventilated PaO2/FiO2", ratios.take(supported), 400, 300, 200, 100)
    yield below("coagulation", "platelets", results("Platelets"), 150, 100, 50, 20)
    yield at_least("liver", "bilirubin", results("Bilirubin_total"), 1.2, 2, 6, 12)
    yield below("cardiovascular", "MAP", mean_pressure(timeline), 70)
    for drug, least, limits in (
        ("Dobutamine", 2, ()),
        ("Dopamine", 2, (5, 15)),
        ("Epinephrine", 3, (0.1,)),
        ("Norepinephrine", 3, (0.1,)),
    ):
        rates = hourly_rates(timeline, drug)
        points = sum((rates.value > limit for limit in limits), np.full(len(rates.value), least, dtype=np.int8))
        yield Criterion("cardiovascular", drug.lower(), rates, points)
    yield below("cns", "GCS", glasgow_coma_scale(timeline), 15, 13, 10, 6)
    yield at_least("renal", "creatinine", results("Creatinine"), 1.2, 2, 3.5, 5)
    yield below("renal", "urine a day", daily_urine(timeline, across_gaps=as_mimic_code), 500, 500, 500, 200)


class Sofa:
    """`points` has shape (organs, rows). A row is the hour `hour` of the stay `stay`.

    `as_mimic_code` passes over results that are tied to no hospital admission, and takes uncharted urine for none.
    """

    def __init__(self, timeline: Timeline, as_mimic_code: bool = False) -> None:
        lengths = hour_containing(timeline.leaves) + _LEAD_IN
        self._firsts = np.cumsum(lengths) - lengths
        self.stay = np.repeat(np.arange(len(lengths)), lengths)
        self.hour = np.arange(len(self.stay)) - self._firsts[self.stay] - _LEAD_IN + 1
        self._criteria = []
        hourly = np.full((len(ORGANS), len(self.stay)), UNSCORED, dtype=np.int8)
        for criterion in _criteria(timeline, as_mimic_code):
            at, stay = criterion.events.at, criterion.events.stay
            hours = hour_containing(at)
            inside = (at > -LOOK_BACK) & (hours <= lengths[stay] - _LEAD_IN)
            rows = self.row(stay, hours)
            np.maximum.at(hourly[ORGANS.index(criterion.organ)], rows[inside], criterion.points[inside])
            self._criteria.append((criterion, np.where(inside, rows, -_WINDOW)))
        self.points = _over_last(_WINDOW, np.maximum, hourly)
        self.points[:, self.hour <= -_WINDOW] = UNSCORED

    def row(self, stay: np.ndarray, hour: np.ndarray) -> np.ndarray:
        return self._firsts[stay] + _LEAD_IN - 1 + hour

    @property
    def total(self) -> np.ndarray:
        return np.maximum(self.points, 0).sum(axis=0, dtype=np.int8)

    def stays_scored(self) -> np.ndarray:
        """Shape (organs,): in how many stays each was ever scored."""
        return (np.maximum.reduceat(self.points, self._firsts, axis=1) > UNSCORED).sum(axis=1)

    def rises(self) -> np.ndarray:
        """Shape (rows,): in an hour in which the score goes up, how far it is above its lowest of 24 hours; else 0.

        An organ starts from 0, as Sepsis-3 allows. While it goes unmeasured it neither improves nor worsens, or else
        a test that is repeated after 25 hours would pass for new damage.
        """
        total = np.zeros(len(self.stay), dtype=np.int8)
        before_any = self.hour <= -_WINDOW
        for points in self.points:
            measured = np.flatnonzero((points > UNSCORED) | before_any)
            total += np.repeat(np.maximum(points[measured], 0), np.diff(measured, append=len(points)))
        went_up = np.diff(total, prepend=0) > 0
        return np.where(went_up, total - _over_last(_WINDOW + 1, np.minimum, total), 0)

    def grounds(self, rows: np.ndarray) -> list[str]:
        """For each of these rows, the value behind each organ's points, in words."""
        found: list[dict[str, str]] = [{} for _ in rows]
        for criterion, counted in self._criteria:
            order = np.argsort(counted, kind="stable")
            spans = np.searchsorted(counted[order], [rows - _WINDOW, rows], side="right").T
            points = self.points[ORGANS.index(criterion.organ), rows]
            for place in np.flatnonzero(points > 0):
                window = order[slice(*spans[place])]
                if len(values := criterion.events.value[window[criterion.points[window] == points[place]]]):
                    found[place].setdefault(criterion.organ, f"{criterion.name} {round(values[-1], 3):g}")
        return ["; ".join(organs.values()) for organs in found]


def _over_last(rows: int, extreme: Callable[..., np.ndarray], values: np.ndarray) -> np.ndarray:
    """The maximum or minimum of each row and those before it, by doubling the reach."""
    values, reach = values.copy(), 1
    while reach < rows:
        step = min(reach, rows - reach)
        values[..., step:] = extreme(values[..., step:], values[..., :-step])
        reach += step
    return values
