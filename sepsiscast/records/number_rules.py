"""What a variable's cells may hold besides plain numbers."""

import math

from sepsiscast.reading.numbers import NumberRule, as_word, read_number
from sepsiscast.schema.mapping import EVERY_VARIABLE, Mapping
from sepsiscast.schema.units import Conversion, units_of
from sepsiscast.schema.variables import FEMALE, MALE, Variable

_YES_OR_NO = dict.fromkeys(("true", "t", "yes", "y"), 1.0) | dict.fromkeys(("false", "f", "no", "n"), 0.0)
_SEXES = dict.fromkeys(("f", "female", "false"), FEMALE) | dict.fromkeys(("m", "male", "true"), MALE)
_SEXES |= dict.fromkeys(("u", "unknown", "other"), math.nan)


def number_rule(variable: Variable, mapping: Mapping, conversion: Conversion | None = None) -> NumberRule:
    """Values that mean missing everywhere spare the clock and the flags, and 0 and -1 spare HospAdmTime."""
    words = dict(_SEXES if variable.name == "Gender" else _YES_OR_NO if variable.is_flag else {})
    if variable.kind == "lab" and math.isinf(variable.high):  # A site's own variable may be a yes or a no.
        words |= _YES_OR_NO
    declared = [(text, math.nan) for text in mapping.missing_for(variable)]
    if variable.kind not in ("clock", "answer"):
        spared = (0, 1) if variable.is_flag else (0, -1) if variable.name == "HospAdmTime" else ()
        everywhere = mapping.missing.get(EVERY_VARIABLE, [])
        declared += [(text, math.nan) for text in everywhere if _number_in(text, mapping) not in spared]
    recoded: dict[float, float] = {}
    if variable.name == "Gender" and mapping.sex:
        recoded = {FEMALE: math.nan, MALE: math.nan}
        declared += [(code, _SEXES[sex]) for sex, codes in mapping.sex.items() for code in codes]
    for text, meaning in declared:
        if math.isnan(number := _number_in(text, mapping)):
            words[as_word(text)] = meaning
        else:
            recoded[number] = meaning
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


def _number_in(code: str, mapping: Mapping) -> float:
    """As a cell is read; NaN for a word."""
    try:
        return read_number(code, NumberRule(decimal=mapping.decimal, takes_bounds=False))[0]
    except ValueError:
        return math.nan
