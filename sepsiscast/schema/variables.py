"""Variables and schemas. variables.toml holds the facts about each variable that is built in."""

import functools
import math
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from sepsiscast.schema.plain import plain

_NO_VALUES = (math.inf, -math.inf)


class Telltale(NamedTuple):
    """How a column in an undeclared unit shows."""

    unit: str = ""
    typical: tuple[float, float] = _NO_VALUES
    beyond: tuple[float, float] = _NO_VALUES
    stays: float = math.inf


class Variable(NamedTuple):
    """A site's own variable needs only a name: `Variable("CRP")`, or `Variable("CRP", "mg/L", 0, 1000)`."""

    name: str
    unit: str = ""
    low: float = -math.inf
    high: float = math.inf
    kind: str = "lab"  # "vital", "lab", "fixed" (given once for a stay), "clock", "outcome" or "answer"
    title: str = ""  # As a clinician would say it.
    normal: tuple[float, float] | None = None
    conversions: tuple[tuple[str, float, float], ...] = ()  # Another unit, its scale and its offset.
    guess: str = ""
    is_flag: bool = False
    synonyms: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()
    loinc: tuple[str, ...] = ()
    telltale: Telltale = Telltale()

    @property
    def is_measured(self) -> bool:
        return self.kind in ("vital", "lab")

    @property
    def is_blood_test(self) -> bool:
        """FiO2 is a setting, and a site's own variable may be one."""
        return self.kind == "lab" and bool(self.loinc) and self.name != "FiO2"

    @property
    def has_range(self) -> bool:
        return self.low <= self.high


def variable_from(name: str, entry: dict[str, Any]) -> Variable:
    """From an entry of variables.toml, or of a mapping file."""
    facts = dict(entry)
    facts["low"], facts["high"] = facts.pop("range", (-math.inf, math.inf))
    facts["conversions"] = tuple((unit, *_scale_and_offset(given)) for unit, given in facts.pop("units", {}).items())
    facts["normal"] = tuple(facts["normal"]) if "normal" in facts else None
    for key in ("synonyms", "hints", "loinc"):
        facts[key] = tuple(facts.get(key, "").split())
    telltale = facts.pop("telltale", {})
    spans = {key: tuple(span) for key, span in telltale.items() if isinstance(span, list)}
    return Variable(name, telltale=Telltale(**telltale | spans), **facts)


def _scale_and_offset(given: Any) -> list[float]:
    """Each is a number, or a ratio such as "1/88.42"."""
    ratios = [str(part).partition("/") for part in (given if isinstance(given, list) else (given, 0))]
    scale, offset = (float(above) / float(below or 1) for above, _, below in ratios)
    if not (scale and math.isfinite(scale + offset)):
        raise ValueError(f"{given!r} converts nothing")
    return [scale, offset]


@dataclass(frozen=True)
class Schema:
    """The variables of a cohort or a model, in the order of its columns. Any spelling of a name finds one."""

    variables: tuple[Variable, ...]

    @functools.cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.variables)

    @functools.cached_property
    def _places(self) -> dict[str, int]:
        places = {name: place for place, name in enumerate(self.names)}
        return {plain(name): place for name, place in places.items()} | places

    @property
    def are_measured(self) -> list[bool]:
        return [variable.is_measured for variable in self.variables]

    def __hash__(self) -> int:
        return hash(self.names)

    def __len__(self) -> int:
        return len(self.variables)

    def __iter__(self) -> Iterator[Variable]:
        return iter(self.variables)

    def __contains__(self, name: str) -> bool:
        return plain(name) in self._places

    def __getitem__(self, name: str) -> Variable:
        return self.variables[self.index(name)]

    def index(self, name: str) -> int:
        return self._places[name if name in self._places else plain(name)]

    def plus(self, variables: Iterable[Variable]) -> "Schema":
        """With those variables that it lacks, after its own."""
        new = {plain(variable.name): variable for variable in variables if variable.name not in self}
        return Schema((*self.variables, *new.values())) if new else self


_ENTRIES = tomllib.loads(Path(__file__).with_name("variables.toml").read_text("utf-8"))
BUILT_IN = Schema(tuple(variable_from(name, entry) for name, entry in _ENTRIES.items()))
CHALLENGE = Schema(BUILT_IN.variables[: BUILT_IN.index("ICULOS") + 1])
GCS = BUILT_IN["GCS"]


class Needs(NamedTuple):
    """What a model asks of the records that it scores or learns from."""

    schema: Schema = CHALLENGE
    counts_measurements: bool = False  # Then filled gaps would mislead it, and are refused.


NO_NEEDS = Needs()
NAMES = CHALLENGE.names
WIDTH = len(NAMES)
VITALS = tuple(variable.name for variable in CHALLENGE if variable.kind == "vital")
LAST_HOUR = int(CHALLENGE["ICULOS"].high)

LABEL = "SepsisLabel"
ONSET = "SepsisOnset"
PROBABILITY = "PredictedProbability"
ALARM = "PredictedLabel"
ALERT = "Alert"
FEMALE, MALE = 0.0, 1.0  # As values of Gender.
CHALLENGE_CUT_OFF = 60  # Nearly all of the challenge's non-septic stays end by this hour.
LABEL_LEAD = 6  # The label turns 1 this many hours before onset.
HOURS_KEPT_AFTER_ONSET = 3
