"""LightGBM's own contributions, summed by clinical variable and put in words."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import lightgbm
import numpy as np

from sepsiscast.errors import SepsiscastError, require
from sepsiscast.model.model import Model
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.variables import CLOCK, MEASUREMENTS, NAMES, VARIABLES
from sepsiscast.scoring.batch import score_cohort

_WORDS = {"Gender": ("female", "male"), "Unit1": ("no", "medical ICU"), "Unit2": ("no", "surgical ICU")}


class Driver(NamedTuple):
    variable: str
    kind: str  # "value", "measuring" (when and how often it was measured) or "stay length"
    contribution: float  # To the log odds of the risk.
    text: str


@dataclass(frozen=True)
class Explanation:
    """`baseline` and the drivers' contributions add up to the log odds of `risk`."""

    patient: str
    hour: int
    why_this_hour: str
    risk: float
    threshold: float
    alarm: bool
    baseline: float
    drivers: list[Driver]  # Largest first, whichever its sign.
    stay: Cohort = field(repr=False)
    risks: np.ndarray = field(repr=False)  # For each row of the stay.

    def plot(self, path: str | os.PathLike[str]) -> None:
        """Write a PNG of the risk, the threshold, the alarms and the leading variables over the stay."""
        require("matplotlib", "report")
        from sepsiscast.reporting.stay_plot import write_stay_plot

        write_stay_plot(self, Path(path))

    def describe(self, top: int = 10) -> str:
        verdict = "above" if self.alarm else "not above"
        rest = sum(driver.contribution for driver in self.drivers[top:])
        total = self.baseline + sum(driver.contribution for driver in self.drivers)
        lines = [
            f"Patient {self.patient!r}, hour {self.hour} ({self.why_this_hour}): "
            f"risk {self.risk:.2%}, {verdict} the threshold of {self.threshold:.2%}.",
            "Contributions to the log odds; + raises the risk:",
            *(f"{driver.contribution:+7.2f}  {driver.text}" for driver in self.drivers[:top]),
            f"{rest:+7.2f}  everything else",
            f"{self.baseline:+7.2f}  baseline",
            f"{total:+7.2f}  in all",
        ]
        return "\n".join(lines)

    __str__ = describe


def explain_stay(model: Model, stay: Cohort, hour: int | None) -> Explanation:
    risks, alarms = score_cohort(model, stay)
    if hour is None:
        row, why = (
            (int(alarms.argmax()), "the first alarm") if alarms.any() else (int(risks.argmax()), "the highest risk")
        )
    elif hour in stay.hours:
        row, why = int(np.searchsorted(stay.hours, hour)), "as asked"
    else:
        raise SepsiscastError(f"There is no row for hour {hour}. ICULOS runs from {stay.hours[0]} to {stay.hours[-1]}.")
    hour, calibration = int(stay.hours[row]), model.calibration
    by_feature, expected = _contributions(model, stay.values[: row + 1])
    sums: dict[tuple[str, bool], float] = {}
    for feature, contribution in zip(model.features.described, by_feature * calibration.slope, strict=True):
        for name in feature.variables:
            key = name, feature.is_measuring
            sums[key] = sums.get(key, 0) + float(contribution) / len(feature.variables)
    drivers = [
        Driver(name, "measuring" if is_measuring else "value", total, _words(stay, row, name, is_measuring))
        for (name, is_measuring), total in sums.items()
        if total
    ]
    if term := calibration.slope * float(calibration.stay_term(stay.hours[row])):
        drivers.append(Driver("ICULOS", "stay length", term, f"Stay-length term at hour {hour}"))
    drivers.sort(key=lambda driver: -abs(driver.contribution))
    baseline = calibration.slope * expected + calibration.intercept
    return Explanation(
        stay.ids[0], hour, why, float(risks[row]), model.threshold, bool(alarms[row]), baseline, drivers, stay, risks
    )


def _contributions(model: Model, rows: np.ndarray) -> tuple[np.ndarray, float]:
    """Each feature's share of the last row's raw score, and the score that the trees expect."""
    features = model.features.advance(model.means, model.features.new_state(), rows)
    total = np.zeros(model.features.size + 1)
    for text, weight in zip(model.boosters, model.weights, strict=True):
        try:
            total += weight * np.asarray(lightgbm.Booster(model_str=text).predict(features, pred_contrib=True))[0]
        except lightgbm.basic.LightGBMError as error:
            raise SepsiscastError(f"LightGBM cannot read this model's trees: {error}") from error
    return total[:-1], float(total[-1])


def _words(stay: Cohort, row: int, name: str, is_measuring: bool) -> str:
    column = NAMES.index(name)
    measured = np.flatnonzero(~np.isnan(stay.values[: row + 1, column]))
    if not len(measured):
        return f"{name} not measured so far" if is_measuring else f"{name} unknown, so taken as typical"
    value, ages = stay.values[measured[-1], column], stay.hours[row] - stay.hours[measured]
    when = f"{ages[-1]} h ago" if ages[-1] else "this hour"
    if is_measuring:
        return f"The measuring of {name}: in {np.count_nonzero(ages < 24)} of the last 24 h, last {when}"
    if name in _WORDS:
        return f"{name}: {_WORDS[name][int(value)]}"
    if column == CLOCK:
        return f"Hour {value:g} in the ICU"
    reading = f"{name} {value:.4g} {VARIABLES[column].unit}".strip().removesuffix(" fraction")
    return f"{reading}, measured {when}" if column < MEASUREMENTS else reading
