"""Which variable a column's name means, or may mean."""

import difflib
import functools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sepsiscast.schema.concepts import is_own
from sepsiscast.schema.plain import plain
from sepsiscast.schema.units import conversion, spelling, units_of
from sepsiscast.schema.variables import Schema, Variable

DECLARED, OURS, SYNONYM = range(3)  # How a name was matched, from the surest.
UNCLEAR = "?"  # As a unit, it converts to nothing.
# Words that leave the analyte what it is. "Ionised", "urine" or "A1c" would make it another.
_QUALIFIERS = frozenset(
    "value val result level lab labs vital vitals measured serum plasma blood arterial art invasive noninvasive "
    "nibp mean median avg average min max first last raw num x y mg mmol umol meq g iu u dl l ml ul 1 2".split()
)
_CONCENTRATION = re.compile(r"[^\s(\[]+/\w?l\b", re.IGNORECASE)
_SHORTEST_TYPO = 6  # One letter parts PaO2 from PaCO2, and ALT from AST.


class Match(NamedTuple):
    variable: Variable
    rank: int
    unit: str | None = None  # If the name states one, as "Temp (F)" does.


@functools.lru_cache(maxsize=64)
def _meanings(schema: Schema) -> dict[str, Match]:
    synonyms = {synonym: Match(variable, SYNONYM) for variable in schema for synonym in variable.synonyms}
    return synonyms | {plain(variable.name): Match(variable, OURS) for variable in schema}


def match_name(column: str, schema: Schema) -> Match | None:
    """The variable that a name can only mean: ours, a synonym, or either with one of its units."""
    meanings = _meanings(schema)
    for stem, rest in _splits(column):
        if found := meanings.get(stem):
            if not rest:
                return found
            if unit := _unit_spelled(rest, found.variable):
                return found._replace(unit=unit, rank=found.rank if stem == plain(column) else SYNONYM)
    return None


def stated_unit(name: str, variable: Variable, *, is_code: bool = False) -> str | None:
    """The unit in which a mapped name ends, or UNCLEAR if it seems to state one that is not known.

    A site's own variable may come in any unit, so there any brackets may hold one. A code's last letter is no unit.
    """
    endings = [rest for _, rest in _splits(name) if rest and not (is_code and re.fullmatch(r"[ _,-]*\w", rest))]
    if known := next(filter(None, (_unit_spelled(ending, variable) for ending in reversed(endings))), None):
        return known
    seems_to = _CONCENTRATION.search(name) or (is_own(variable) and re.search(r"[(\[]", name))
    return UNCLEAR if seems_to and variable.unit else None


def is_urea(variable: Variable, name: str) -> bool:
    """Urea is read as BUN, but weighs 2.14 times the nitrogen in it. So it needs its unit."""
    says_urea = variable.name == "BUN" and re.search(r"urea(?![\W_]*n(itrogen|\b|_))", name, re.IGNORECASE)
    return bool(says_urea) and "bun" not in plain(name)


def unit_under_name(variable: Variable, name: str, unit: str | None) -> str | None:
    """Under a name that says urea, a unit of BUN measures urea."""
    is_of_urea = unit and is_urea(variable, name) and conversion(variable, f"{unit} urea")
    return f"{unit} urea" if is_of_urea else unit


def lookalike(column: str, variables: Iterable[Variable]) -> Variable | None:
    """The variable that an unknown name may mean: a hint, a name with a harmless word or two, or a slip of the pen."""
    words, whole = re.findall(r"[^\W_]+", column.casefold())[:12], plain(column)[:64]
    cores = {
        "".join(words[start:end])
        for end in range(1, len(words) + 1)
        for start in range(end)
        if _QUALIFIERS.issuperset(words[:start] + words[end:])
    }
    stems = {stem: rest for stem, rest in _splits(column) if re.match(r"\s*[(\[]", rest)}
    for variable in variables:
        sure = (plain(variable.name), *variable.synonyms)
        if whole in variable.hints or any(_is_slip(whole, name) for name in sure):
            return variable
        if variable.kind in ("outcome", "answer"):  # "Sepsis_level" is no more than an extra column.
            continue
        for name in (*sure, *variable.hints):
            in_brackets = stems.get(name, "")
            if (name in cores and len(name) > 1) or "/" in in_brackets or _unit_spelled(in_brackets, variable):
                return variable
    return None


def _splits(column: str) -> Iterator[tuple[str, str]]:
    """Each way to part a name after a word, from the longest stem: its plain stem, and the rest as written."""
    for word in reversed(list(re.finditer(r"[^\W_]+", column[:200]))[:12]):
        yield plain(column[: word.end()]), column[word.end() :].rstrip(" _.:*")


def _unit_spelled(text: str, variable: Variable) -> str | None:
    """Headers also write a unit without its punctuation, as in Creatinine_umol_L."""
    if (text := text.strip(" _,-")).isdigit():  # SpO2_1 is a first probe, though UCUM writes a fraction as 1.
        return None
    if variable.unit and conversion(variable, text):
        return next(unit for unit in units_of(variable) if conversion(variable, unit) == conversion(variable, text))
    bare = plain(spelling(text))
    return next((unit for unit in units_of(variable) if bare and plain(spelling(unit)) == bare), None)


def _is_slip(written: str, name: str) -> bool:
    if len(written) < _SHORTEST_TYPO or abs(len(written) - len(name)) > 1:
        return False
    return sorted(written) == sorted(name) or difflib.SequenceMatcher(None, written, name).ratio() >= 0.9
