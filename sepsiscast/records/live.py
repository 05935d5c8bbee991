"""One hour's measurements by name, read by the rules of a table's row."""

import functools
import math
import numbers
from typing import Any, NamedTuple

import numpy as np

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.reading.numbers import NumberRule, as_typed, read_number
from sepsiscast.records.cleaning import clean_value, value_rule
from sepsiscast.records.clock import in_hours
from sepsiscast.records.columns import column_unit
from sepsiscast.records.number_rules import number_rule
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.names import lookalike
from sepsiscast.schema.plain import plain
from sepsiscast.schema.units import Conversion, known_conversion
from sepsiscast.schema.variables import Needs, Schema


class Row(NamedTuple):
    values: np.ndarray  # (variables,) NaN where there is none.
    named: list[int]  # The variables that were named, even with no value.
    converted: dict[str, float]  # Variable -> its value in our unit.
    dropped: list[str]  # Variables whose value was impossible.


class _Field(NamedTuple):
    name: str
    position: int
    numbers: NumberRule
    values: tuple[float, ...]
    scale: float
    is_converted: bool


class RowReader:
    def __init__(self, mapping: Mapping, schema: Schema) -> None:
        self._mapping, self._schema = mapping, Schema(mapping.schema_for(Needs(schema)).variables[: len(schema)])
        self._field = functools.lru_cache(maxsize=1024)(self._find_field)  # A feed repeats the same few names.

    def read(self, measurements: dict[str, Any]) -> Row:
        values, named, converted, dropped = [math.nan] * len(self._schema), [], {}, []
        for key, given in measurements.items():
            if not (field := self._field(key)):
                continue
            name, position, rule, limits, scale, is_converted = field
            if position in named:
                raise SepsiscastError(f"{name} is given twice.")
            named.append(position)
            number = given if type(given) is float and not rule.recoded else _number(given, name, rule)
            if number != number:
                continue
            value, is_guessed = clean_value(in_hours(number, scale) if name == "ICULOS" else number, *limits)
            values[position] = value
            if value != value:
                dropped.append(name)
            elif is_converted or is_guessed:
                converted[name] = float(value)
        return Row(np.array(values), named, converted, dropped)

    def _find_field(self, key: str) -> _Field | None:
        mapping = self._mapping
        if not isinstance(key, str):
            raise SepsiscastError(f"A measurement's name must be text, not {key!r}.")
        if mapping.ignores(key) or plain(key) in map(
            plain, filter(None, (mapping.site_column, mapping.subject_column))
        ):
            return None
        if not (match := mapping.match(key, self._schema)):
            guess = lookalike(key, self._schema)
            raise SepsiscastError(
                f"Unknown name {key[:40]!r}. Map it with ",
                Setting("columns", guess.name if guess else "OURS", key[:40]),
                *(", or pass over it with ", Setting("ignore", key[:40]), "."),
            )
        if (name := match.variable.name) not in self._schema:
            return None
        variable, unit = self._schema[name], column_unit(key, match, mapping)
        declared = None if unit is None else known_conversion(variable, unit)
        rules = number_rule(variable, mapping, declared), value_rule(variable, declared)
        is_converted = declared not in (None, Conversion()) and variable.kind != "clock"
        return _Field(name, self._schema.index(name), *rules, declared.scale if declared else 1, is_converted)


def _number(given: Any, name: str, rule: NumberRule) -> float:
    try:
        if isinstance(given, int | numbers.Real):
            number = float(as_typed(given) if isinstance(given, np.floating) else given)
            return rule.recoded.get(number, number)
        return read_number(str(given)[:64], rule)[0]
    except (ValueError, OverflowError) as error:
        raise SepsiscastError(f"{name}: {error}.") from error
