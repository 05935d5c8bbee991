"""The features that a model names, and the one step that computes them for training and for all scoring."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from sepsiscast.compiled import compiled
from sepsiscast.errors import SepsiscastError
from sepsiscast.featurising import bedside, care, variables, vitals, window
from sepsiscast.featurising.description import Feature
from sepsiscast.schema.variables import CHALLENGE, Needs, Schema

LONGEST_WINDOW = 168
DISTINCT = "distinct_"  # Opens the name of a feature for which a value counts only when it changes.
_CLOCK = CHALLENGE.index("ICULOS")
_SEEN, _HOUR, _VITALS = range(3)  # A state opens with the hours that it has seen, and the last one's ICULOS.
_BEDSIDE = _VITALS + vitals.STATE
_CARE = _BEDSIDE + bedside.STATE
_BANKS = _CARE + care.STATE
_WINDOW = _VITALS  # The paper's window has the rest of the state to itself.


@dataclass(frozen=True)
class FeatureSet:
    """Named features: of the paper's window of so many hours or, with `window=None`, of the other families.

    `schema` is the challenge's variables in their order, and then a site's own.
    """

    names: tuple[str, ...]
    window: int | None = None
    schema: Schema = CHALLENGE

    def __post_init__(self) -> None:
        if self.window is not None and (type(self.window) is not int or not 1 <= self.window <= LONGEST_WINDOW):
            raise SepsiscastError(f"The window must be from 1 to {LONGEST_WINDOW} hours.")
        if not self._known.keys() >= set(self.names):
            raise SepsiscastError("The model uses features that this release does not compute.")

    @staticmethod
    def where(
        wanted: Callable[[Feature], bool] = lambda _: True,
        *,
        is_distinct: bool = False,
        window: int | None = None,
        schema: Schema = CHALLENGE,
    ) -> "FeatureSet":
        FeatureSet((), window)  # Refuses a bad window before its features are listed.
        features = _layout(schema, window).values()
        return FeatureSet(tuple(DISTINCT * is_distinct + one.name for one in features if wanted(one)), window, schema)

    def widened(self, schema: Schema) -> "FeatureSet":
        """With the general features of those variables of `schema` that are new to it, after its own."""

        def is_new(feature: Feature) -> bool:
            return feature.variables[0] not in self.schema and feature.group != "history"

        schema = self.schema.plus(schema.variables)
        more = FeatureSet.where(is_new, is_distinct=self.is_distinct, window=self.window, schema=schema)
        return replace(more, names=self.names + more.names)

    @functools.cached_property
    def is_distinct(self) -> bool:
        return not self.window and any(name.startswith(DISTINCT) for name in self.names)

    @property
    def needs(self) -> Needs:
        return Needs(self.schema, counts_measurements=not self.is_distinct)

    @property
    def size(self) -> int:
        return len(self.names)

    @functools.cached_property
    def described(self) -> list[Feature]:
        return [self._known[name][1]._replace(name=name) for name in self.names]

    def new_state(self) -> np.ndarray:
        if self.window:
            return np.zeros(_WINDOW + 2 * self.window * len(self.schema))
        return np.zeros(_BANKS + variables.state_size(self.schema))

    def extract(
        self,
        stand_ins: np.ndarray,
        state: np.ndarray,
        rows: np.ndarray,
        starts: np.ndarray,
        kept: np.ndarray | None = None,
    ) -> np.ndarray:
        """Shape (kept rows, features). `starts` marks each stay's first row, and `kept` the wanted rows."""
        kept = np.ones(len(rows), dtype=bool) if kept is None else kept
        return _run(*self._plan, stand_ins, state, rows, starts, kept)

    def advance(self, stand_ins: np.ndarray, state: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Shape (1, features): the last row's features, for rows that continue the state's stay."""
        return _run(*self._plan, stand_ins, state, rows, *_only_last(len(rows)))

    @functools.cached_property
    def _known(self) -> dict[str, tuple[int, Feature]]:
        layout = _layout(self.schema, self.window).items() if self.names else ()
        return {DISTINCT * self.is_distinct + feature.name: (place, feature) for place, feature in layout}

    @functools.cached_property
    def _plan(self) -> tuple[np.ndarray, bool, bool, bool]:
        places = np.array([self._known[name][0] for name in self.names], dtype=np.uint32)
        has_vitals = any(feature.group == "vitals" for feature in self.described)
        return places, self.window is not None, self.is_distinct, has_vitals


@functools.lru_cache(maxsize=8)
def _layout(schema: Schema, hours: int | None) -> dict[int, Feature]:
    """Every feature that there is, by its place in the state."""
    if hours:
        families = {_WINDOW: window.describe(schema, hours)}
    else:
        families = {
            _BANKS: variables.describe(schema),
            _VITALS: vitals.FEATURES,
            _BEDSIDE: bedside.FEATURES,
            _CARE: care.FEATURES,
        }
    return {first + place: feature for first, family in families.items() for place, feature in family.items()}


@functools.lru_cache(maxsize=4)
def _only_last(count: int) -> tuple[np.ndarray, np.ndarray]:
    return np.zeros(count, dtype=bool), np.arange(count) == count - 1


@compiled
def _run(
    places: np.ndarray,
    is_window: bool,
    is_distinct: bool,
    has_vitals: bool,
    stand_ins: np.ndarray,
    state: np.ndarray,
    rows: np.ndarray,
    starts: np.ndarray,
    kept: np.ndarray,
) -> np.ndarray:
    features, written = np.empty((kept.sum(), len(places)), np.float32), 0
    row = np.empty(len(stand_ins))
    # Each view is taken once, as taking one costs an atomic count.
    own_window, own_vitals, own_bedside, own_care = state[_WINDOW:], state[_VITALS:], state[_BEDSIDE:], state[_CARE:]
    banks = state[_BANKS:]
    for index in range(len(rows)):
        if starts[index]:
            state[:] = 0
        hour = int(rows[index, _CLOCK])
        for now in range(int(state[_HOUR]) + 1 if state[_SEEN] else hour, hour + 1):
            for column in range(len(row)):  # A skipped hour is one with nothing measured.
                row[column] = rows[index, column] if now == hour else np.nan
            seen, row[_CLOCK] = int(state[_SEEN]), now
            state[_SEEN], state[_HOUR] = seen + 1, now
            if is_window:
                window.step(own_window, seen, row, stand_ins)
                continue
            if not seen:
                variables.begin(banks, row, stand_ins, is_distinct)
            variables.step(banks, row, is_distinct)
            if has_vitals:
                vitals.step(own_vitals, seen, banks)
            bedside.step(own_bedside, seen, banks)
            care.step(own_care, seen, now, banks)
        if kept[index]:
            for column in range(len(places)):
                features[written, column] = state[places[column]]
            written += 1
    return features
