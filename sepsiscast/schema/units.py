"""Units as UCUM and as people spell them."""

import functools
import re
import unicodedata
from typing import NamedTuple

from sepsiscast.errors import SepsiscastError
from sepsiscast.schema.concepts import is_own
from sepsiscast.schema.variables import Variable

_SAME = {
    "permin": "bpm /min 1/min /minute beats/min beats/minute beatsperminute breaths/min breaths/minute "
    "breathsperminute insp/min resp/min br/min b/min count/min rpm breath/min beat/min beatspermin "
    "breathspermin",
    "c": "cel celsius centigrade oc",
    "f": "fahrenheit of",
    "k": "kelvin",
    "%": "percent pct vol%",
    "fraction": "1 l/l ratio",
    "mmhg": "torr",
    "iu/l": "u/l units/l unit/l intunit/l intunits/l",
    "g/dl": "gm/dl g% gm% g/100ml",
    "mg/dl": "mg% mg/100ml",
    "mmol/l": "mm mmole/l",
    "meq/l": "mval/l",
    "10^9/l": "gpt/l",
    "10^3/ul": "k/ul k/mm3 k/cmm k/cumm thous/ul 10^3/mm3 1000/ul 1000/mm3 thou/ul thousand/ul",
    "/ul": "1/ul /mm3 /cumm cells/ul cells/mm3",
    "s": "sec secs second seconds",
    "min": "mins minute minutes",
    "h": "hr hrs hour hours",
    "d": "day days",
    "years": "a y yr yrs year",
}
_USUAL = {other: usual for usual, others in _SAME.items() for other in others.split()}
_NO_UNIT = {"", "fraction", "ph", "phunits", "unit", "units", "score", "points"}


class Conversion(NamedTuple):
    """Ours is theirs times `scale`, plus `offset`."""

    scale: float = 1.0
    offset: float = 0.0


@functools.lru_cache(maxsize=4096)
def spelling(unit: str) -> str:
    """One form for the many in which a unit is written.

    >>> [spelling(unit) for unit in ("mm[Hg]", "10*3/uL", "x10E3/mcL", "[degF]", "{beats}/min")]
    ['mmhg', '10^3/ul', '10^3/ul', 'f', 'permin']
    """
    text = unit.replace("10\N{SUPERSCRIPT THREE}", "10^3").replace("10\N{SUPERSCRIPT NINE}", "10^9")
    text = unicodedata.normalize("NFKC", text.replace("\N{MASCULINE ORDINAL INDICATOR}", "")).casefold()
    text = re.sub(r"\{.*?\}|deg(rees?)?|[\s\[\]()_°.]", "", text)
    text = re.sub(r"\N{GREEK SMALL LETTER MU}|micro|mc(?=[gl]|mol)", "u", text)
    text = re.sub(r"^[x*\N{MULTIPLICATION SIGN}]?10(\^|\*+|e)?([39])/", r"10^\2/", text)
    text = re.sub(r"/h(r|our)$", "/h", text)
    return _USUAL.get(text, text)


def units_of(variable: Variable) -> dict[str, Conversion]:
    """Our unit first."""
    return {variable.unit: Conversion()} | {unit: Conversion(*rest) for unit, *rest in variable.conversions}


def conversion(variable: Variable, unit: str) -> Conversion | None:
    """From `unit` to ours, or None if it is not one of this variable's."""
    if not variable.unit and spelling(unit) in _NO_UNIT:
        return Conversion()
    return next((found for known, found in units_of(variable).items() if spelling(known) == spelling(unit)), None)


def is_converted(variable: Variable, unit: str) -> bool:
    """Whether it is more than another spelling of ours."""
    return conversion(variable, unit) != Conversion()


def known_conversion(variable: Variable, unit: str) -> Conversion:
    if found := conversion(variable, unit):
        return found
    raise SepsiscastError(f"{variable.name} cannot be given in {unit!r}. {units_in_words(variable)}")


def units_in_words(variable: Variable) -> str:
    known = ", ".join(filter(None, units_of(variable)))
    if not known:
        return "It has no unit."
    convert = f' To convert another, put units = {{ "YOURS" = FACTOR }} under [variables.{variable.name}] in a mapping.'
    return f"Its units are: {known}." + convert * is_own(variable)
