"""What an unmapped code may stand for. Nothing is read by these guesses."""

import re

from sepsiscast.events.codebook import Codebook, Written, matching, standard
from sepsiscast.schema.concepts import (
    ANTIBIOTICS,
    BLOOD_CULTURE,
    OTHER_CULTURE,
)
from sepsiscast.schema.layout import Code
from sepsiscast.schema.names import lookalike
from sepsiscast.schema.units import conversion

_ABOUT_A_TREATMENT = re.compile(r"(?i)level|trough|peak|random|/volume|suscept|sensitiv|resistan|allerg")


def likely_treatment(written: Written) -> str | None:
    """What an unmapped code with no route seems to be, by its words. Only someone who knows the site can say."""
    words = written.words
    if written.route or _ABOUT_A_TREATMENT.search(words):
        return None
    if re.search(r"(?i)\bculture|\bcx\b", words):
        return BLOOD_CULTURE if re.search(r"(?i)\bblood", words) else OTHER_CULTURE
    if (drug := (matching(standard().drugs, [words]) or Code()).variable) not in ANTIBIOTICS:
        return drug or None
    is_level = "/" in (written.unit or "")
    return None if is_level else ANTIBIOTICS[bool(re.search(r"(?i)\bp\.?o\b|oral|\btab|\bcap", words))]


def likely_variable(book: Codebook, name: str, units: tuple[str, ...]) -> str | None:
    measured = [variable for variable in book.concepts if variable.is_measured]
    found = book.mapping.match(name, book.concepts)
    variable = found.variable if found else lookalike(name, measured)
    fits = variable and variable.is_measured and (not units or conversion(variable, units[0]))
    return variable.name if variable and fits else None
