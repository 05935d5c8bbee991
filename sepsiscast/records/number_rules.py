"""What a variable's cells may hold besides plain numbers."""

import math

from sepsiscast.reading.numbers import NumberRule, as_word
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.units import Conversion, units_of
from sepsiscast.schema.variables import FEMALE, MALE, Variable

_YES_OR_NO = dict.fromkeys(("true", "t", "yes", "y"), 1.0) | dict.fromkeys(("false", "f", "no", "n"), 0.0)
_SEXES = dict.fromkeys(("f", "female", "false"), FEMALE) | dict.fromkeys(("m", "male", "true"), MALE)
_SEXES |= dict.fromkeys(("u", "unknown", "other"), math.nan)


def number_rule(variable: Variable, mapping: Mapping, conversion: Conversion | None = None) -> NumberRule:
    words = dict(_SEXES if variable.name == "Gender" else _YES_OR_NO if variable.is_flag else {})
    if variable.kind == "lab" and math.isinf(variable.high):  # A site's own variable may be a yes or a no.
        words |= _YES_OR_NO
    recoded: dict[float, float] = {}
    meanings = dict.fromkeys(mapping.missing_for(variable), math.nan)
    if variable.name == "Gender" and mapping.sex:
        recoded = {0: math.nan, 1: math.nan}
        meanings |= {code: _SEXES[sex] for sex, codes in mapping.sex.items() for code in codes}
    for text, meaning in meanings.items():
        try:
            recoded[float(text)] = meaning
        except ValueError:
            words[as_word(text)] = meaning
    largest = max(variable.high / abs(unit.scale) for unit in units_of(variable).values())
    return NumberRule(
        words,
        recoded,
        mapping.decimal,
        reaches_thousands=largest >= 1000,
        takes_bounds=variable.is_measured or variable.name == "Age",
        was_typed=variable.kind != "answer",
        per_hour=1 / abs((conversion or Conversion()).scale) if variable.unit == "h" else None,
    )
