"""LightGBM's own contributions (TreeSHAP), summed by clinical variable and sorted into three groups."""

import collections
import functools
from typing import NamedTuple

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.explaining.charts import Chart, charts_of
from sepsiscast.explaining.words import background_words, measuring_words, title_of, value_words
from sepsiscast.featurising.description import Feature
from sepsiscast.model.model import Model
from sepsiscast.openmp import lightgbm

GROUPS = {"patient": "What the patient shows", "watching": "How they are being watched", "background": "Background"}
_PANELS = {frozenset({"lab"}): "Laboratory tests", frozenset({"vital"}): "Vital signs"}

Source = tuple[str, tuple[str, ...]]  # A group, and the variables that a driver is about.


class Driver(NamedTuple):
    variable: str  # Or the name of a panel of them.
    group: str  # A key of GROUPS.
    contribution: float  # To the log odds of the risk.
    text: str


def drivers_of(model: Model, stay: np.ndarray, row: int, is_filled: bool = False) -> tuple[float, list[Driver]]:
    """The baseline and the drivers, largest first, that add up to the log odds of one row of a stay.

    `stay` has the columns of the model's schema. `is_filled` says that their export fills its gaps.
    """
    charts = charts_of(model.schema, stay, row, is_filled)
    baseline, shares = _shares(model, stay[: row + 1], charts)
    return baseline, [_driver(model, charts, *share) for share in shares]


def raising_drivers(model: Model, rows: np.ndarray, most: int) -> list[Driver]:
    """Those that most raise the risk of the last of a stay's rows. Wording no others is far quicker."""
    charts = charts_of(model.schema, rows, len(rows) - 1)
    raising = [(source, amount) for source, amount in _shares(model, rows, charts)[1] if amount > 0]
    return [_driver(model, charts, *share) for share in raising[:most]]


def _shares(model: Model, rows: np.ndarray, charts: dict[str, Chart]) -> tuple[float, list[tuple[Source, float]]]:
    """The baseline of the last row's log odds, and what each source adds to it, largest first."""
    calibration, (by_feature, expected) = model.calibration, _contributions(model, rows)
    sums: dict[Source, float] = collections.defaultdict(float)
    sums["background", ("ICULOS",)] = float(calibration.stay_term(charts["ICULOS"].values[-1]))
    for feature, contribution in zip(model.features.described, by_feature.tolist(), strict=True):
        sources = _sources(feature, charts) if contribution else []
        for source in sources:
            sums[source] += contribution / len(sources)
    shares = [(source, calibration.slope * total) for source, total in sums.items() if total]
    return calibration.slope * expected + calibration.intercept, sorted(shares, key=lambda share: -abs(share[1]))


def _sources(feature: Feature, charts: dict[str, Chart]) -> list[Source]:
    """The drivers that share a feature's contribution.

    A variable that was never measured shows nothing about the patient, whatever stood in for it.
    """
    names = feature.variables
    background = [name for name in names if charts[name].variable.kind in ("fixed", "clock")]
    if len(background) == len(names):
        return [("background", (name,)) for name in names]
    if feature.is_measuring:
        return [("watching", names)]
    shown = [name for name in names if len(charts[name].values) and name not in background]
    return [("patient", (name,)) for name in shown] or [("watching", (name,)) for name in names]


def _driver(model: Model, all_charts: dict[str, Chart], source: Source, contribution: float) -> Driver:
    group, charts = source[0], [all_charts[name] for name in source[1]]
    name, title = charts[0].variable.name, title_of(charts[0].variable)
    if len(charts) > 1:
        name = title = _PANELS.get(frozenset(chart.variable.kind for chart in charts), "Measurements")
    if group == "watching":
        return Driver(name, group, contribution, measuring_words(title, charts, model.needs.counts_measurements))
    return Driver(name, group, contribution, (value_words if group == "patient" else background_words)(charts[0]))


def _contributions(model: Model, rows: np.ndarray) -> tuple[np.ndarray, float]:
    """Each feature's share of the last row's raw score, and the score that the trees expect."""
    features = model.features.advance(model.stand_ins, model.features.new_state(), rows)
    total = np.zeros(model.features.size + 1)
    for booster, weight in zip(_opened(model.boosters), model.weights, strict=True):
        total += weight * np.asarray(booster.predict(features, pred_contrib=True, num_threads=1))[0]
    return total[:-1], float(total[-1])


@functools.lru_cache(maxsize=4)
def _opened(boosters: tuple[str, ...]) -> list[lightgbm.Booster]:
    try:
        return [lightgbm.Booster(model_str=text) for text in boosters]
    except lightgbm.basic.LightGBMError as error:
        raise SepsiscastError(f"LightGBM cannot read this model's trees: {error}") from error
