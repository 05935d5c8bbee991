"""What an event's code, unit and route stand for."""

import difflib
import functools
import re
import tomllib
from dataclasses import replace
from importlib import resources
from typing import NamedTuple

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.routes import by_route
from sepsiscast.reading.identifiers import key_of
from sepsiscast.reading.numbers import NumberRule
from sepsiscast.records.cleaning import Cleaner
from sepsiscast.records.number_rules import number_rule
from sepsiscast.schema import units
from sepsiscast.schema.concepts import (
    ANTIBIOTICS,
    GCS_PARTS,
    LABEL_CONCEPTS,
    TREATMENTS,
    VASOPRESSORS,
    YES_OR_NO,
    is_own,
    whole_body,
)
from sepsiscast.schema.layout import Code, Layout, parse_layout
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.names import UNCLEAR, Match, is_urea, stated_unit, unit_under_name
from sepsiscast.schema.plain import plain
from sepsiscast.schema.variables import GCS, Schema, Variable

UNMAPPED, PASSED_OVER, UNKNOWN_UNIT = "unmapped code", "code to pass over", "unknown unit"
OF_THE_STAY = "fact that belongs in the table of stays"
OUR_CODE = "sepsiscast:"  # Before one of our names, it keeps any mapping from changing it.
NO_CONCEPT = -1

_LOINC_PREFIX = re.compile(r"(?i)^(https?://)?loinc(\.org)?\W+")
_ANSWERS = {"on": 1.0, "arterial": 1.0, "off": 0.0, "venous": 0.0}  # Besides yes and no.
_MOST_REMEMBERED = 100_000


class Written(NamedTuple):
    """What a row says about itself, apart from its time and its value."""

    code: str | None = None
    unit: str | None = None
    route: str | None = None
    aliases: str | None = None  # Its other codes, a line each.
    description: str | None = None
    otherwise: str | None = None  # What its table's rows are, where the mapping says no more.

    @property
    def words(self) -> str:
        return f"{self.code} {self.description or ''}"


class Meaning(NamedTuple):
    concept: int = NO_CONCEPT
    cause: str | None = None  # Why its rows cannot be used.
    scale: float = 1.0
    offset: float = 0.0
    unit_is_stated: bool = False
    entry: Code = Code()


@functools.cache
def standard() -> Layout:
    text = resources.files("sepsiscast.schema").joinpath("mappings/standard.toml").read_text(encoding="utf-8")
    return parse_layout(tomllib.loads(text))


class Codebook:
    """`concepts` is the schema, then GCS, then what only labels need."""

    def __init__(self, mapping: Mapping, schema: Schema) -> None:
        self.mapping, self.layout, self.schema = mapping, mapping.layout, schema
        self.concepts = Schema(tuple(map(_as_labels_need_it, schema.variables))).plus([GCS, *LABEL_CONCEPTS])
        self.cleaner = Cleaner(self.concepts)
        # Shape (concepts,): whether an hour's row takes it in.
        self.is_hourly = np.arange(len(self.concepts)) < len(schema)
        self.is_hourly[[self.concepts.index(part.name) for part in GCS_PARTS if GCS.name in schema]] = True
        rules = [_rule(variable, mapping) for variable in self.concepts]
        self.rules = [rule for place, rule in enumerate(rules) if rule not in rules[:place]]
        self.rule_of = [self.rules.index(rule) for rule in rules]
        timed = [variable for variable in self.concepts if variable.is_measured]
        self._measured = {plain(variable.name): variable.name for variable in timed}
        names = (*mapping.columns, *self._measured, *(name for variable in timed for name in variable.synonyms))
        self._beginnings = tuple(map(plain, names))
        self._loinc = {code: Code(variable.name) for variable in timed for code in variable.loinc} | standard().codes
        self._codes = {code.strip().casefold(): entry for code, entry in self.layout.codes.items()}
        self._meanings: dict[Written, Meaning] = {}
        entries = (*self.layout.codes.values(), *self.layout.patterns.values(), *self.layout.drugs.values())
        for name in sorted({entry.variable for entry in entries} | {table.otherwise for table in self.layout.events}):
            if self._is_of_the_stay(name):
                raise SepsiscastError(f"The mapping gives a code the meaning {name!r}, a {OF_THE_STAY}.")
            if name and not self._our_name(name):
                near = "".join(
                    f" Is it {close}?" for close in difflib.get_close_matches(name, self._measured.values(), 1)
                )
                raise SepsiscastError(
                    f"The mapping gives a code the meaning {name!r}, which is not one of our names.{near} "
                    "A variable of your own must be declared."
                )

    def rule_for(self, name: str) -> NumberRule:
        return self.rules[self.rule_of[self.concepts.index(name)]]

    def meaning(self, written: Written) -> Meaning:
        if (meaning := self._meanings.get(written)) is None:
            if len(self._meanings) > _MOST_REMEMBERED:
                self._meanings.clear()
            meaning = self._meanings[written] = self._work_out(written)
        return meaning

    def _is_of_the_stay(self, name: str) -> bool:
        return name in self.schema and self.schema[name].kind == "fixed"

    def _our_name(self, name: str) -> str | None:
        if name.startswith(OUR_CODE):
            return self._measured.get(plain(name.removeprefix(OUR_CODE)))
        found = self._match(name)
        return self._measured.get(plain(found.variable.name)) if found else None

    def _match(self, name: str) -> Match | None:
        """Most of an export's thousands of codes do not even begin as a name of ours does."""
        return self.mapping.match(name, self.concepts) if plain(name).startswith(self._beginnings) else None

    def _work_out(self, written: Written) -> Meaning:
        written = Written(*((text or "").strip() or None for text in written))
        entry = self._entry(written)
        if entry is None:
            return Meaning(cause=OF_THE_STAY if self._is_of_the_stay(written.code or "") else UNMAPPED)
        name = by_route(self._our_name(entry.variable), written.route, written.words)
        if name is None:
            return Meaning(cause=PASSED_OVER)
        unit = self._unit(self.concepts[name], entry, written)
        if not unit and is_urea(self.concepts[name], written.words):
            return Meaning(self.concepts.index(name), UNKNOWN_UNIT, entry=entry)
        if not unit or name in (*TREATMENTS, *YES_OR_NO):
            return Meaning(self.concepts.index(name), entry=entry)
        for candidate in (name, whole_body(name)) if name in VASOPRESSORS else (name,):
            variable = self.concepts[candidate]
            if conversion := (1.0, 0.0) if has_no_unit(variable) else units.conversion(variable, unit):
                return Meaning(self.concepts.index(candidate), None, *conversion, True, entry)
        return Meaning(self.concepts.index(name), UNKNOWN_UNIT, entry=entry)

    def _unit(self, variable: Variable, entry: Code, written: Written) -> str | None:
        """The row's own, or else the one that is declared for its code or its variable."""
        code = written.code or ""
        in_name = found.unit if (found := self._match(code)) else stated_unit(code, variable, is_code=True)
        _, is_meds, last = code.rpartition("//")  # As in LAB//50912//mg/dL.
        if is_meds and last and units.conversion(variable, last):
            in_name = last
        elif in_name == UNCLEAR and variable.name in VASOPRESSORS:  # That is the strength of the bag.
            in_name = None
        unit: str | None = entry.units.get(written.unit or "", written.unit) or entry.unit
        unit = unit or self.mapping.unit_of(variable, code, in_name)
        return unit_under_name(variable, written.words, unit)

    def _entry(self, written: Written) -> Code | None:
        codes = [code for code in (written.code, *(written.aliases or "").splitlines()) if code]
        words = [text for text in (written.code, written.description) if text]
        if written.code and written.code.startswith(OUR_CODE):
            return Code(written.code)
        if written.code and self.mapping.ignores(written.code):
            return Code()
        for code in codes:  # A table of numbers that has a gap in it is often saved with "220045.0".
            if entry := self._codes.get(code.casefold()) or self._codes.get(key_of(code)):
                return entry
        if entry := matching(self.layout.patterns, words):
            return entry
        if written.otherwise:
            return Code(written.otherwise)
        name = self._our_name(written.code or "")
        if written.route and name not in (*ANTIBIOTICS, *VASOPRESSORS):  # A drug called "Potassium" is no result.
            return matching(self.layout.drugs, words) or matching(standard().drugs, words)
        known = (self._loinc.get(_LOINC_PREFIX.sub("", code)) for code in codes)
        return Code(name) if name else next(filter(None, known), None)


def has_no_unit(variable: Variable) -> bool:
    """Whether it is a site's own variable, whose unit was not declared."""
    return not variable.unit and is_own(variable)


def _rule(variable: Variable, mapping: Mapping) -> NumberRule:
    rule = number_rule(variable, mapping)
    return replace(rule, words=_ANSWERS | rule.words) if variable.name in YES_OR_NO else rule


def matching(patterns: dict[str, Code], words: list[str]) -> Code | None:
    return next((entry for pattern, entry in patterns.items() if any(re.search(pattern, text) for text in words)), None)


def _as_labels_need_it(variable: Variable) -> Variable:
    """A site's own variable may be one that labels read, such as PaO2. It then has their unit and range."""
    concept = next((concept for concept in LABEL_CONCEPTS if plain(concept.name) == plain(variable.name)), variable)
    if variable.unit and units.spelling(variable.unit) != units.spelling(concept.unit):
        raise SepsiscastError(f"Events give {concept.name} in {concept.unit}. Declare it so, or under another name.")
    return concept._replace(kind=variable.kind)
