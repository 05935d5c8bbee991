"""`Mapping`: all that a site says about its export."""

import functools
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.schema.layout import Layout
from sepsiscast.schema.names import DECLARED, Match, match_name, stated_unit, unit_under_name
from sepsiscast.schema.plain import plain
from sepsiscast.schema.shapes import fits
from sepsiscast.schema.units import is_converted, known_conversion
from sepsiscast.schema.variables import BUILT_IN, CHALLENGE, GCS, Needs, Schema, Variable

SEPSIS_DEFINITIONS = ("challenge", "mimic-code")
EVERY_VARIABLE = "all"  # A key of `missing`.
DECIMAL_ADVICE = ("Declare the decimal mark with ", Setting("decimal", "."), " or ", Setting("decimal", ","))
SEX_EXAMPLE = (Setting("sex", "2", "female"), " with ", Setting("sex", "1", "male"))


@dataclass(eq=False)
class Mapping:
    """docs/input.md describes each field, under the name that it has in a mapping file too."""

    columns: dict[str, str] = field(default_factory=dict)  # Their name -> ours.
    units: dict[str, str] = field(default_factory=dict)  # A variable, by either name -> their unit.
    ignore: Sequence[str] = ()
    patient_column: str | None = None
    site_column: str | None = None
    subject_column: str | None = None
    missing: Any = field(default_factory=dict)  # Values that mean "not measured": a list, or one for each variable.
    sex: dict[str, Any] = field(default_factory=dict)  # "female" and "male" -> their codes.
    decimal: str | None = None
    variables: Sequence[Variable] = ()  # A site's own, beyond the 40.
    kept: Sequence[str] = ()  # Columns to carry for each stay.
    sepsis: str = ""  # The first of SEPSIS_DEFINITIONS, unless it is given.
    layout: Layout = field(default_factory=Layout)

    def __post_init__(self) -> None:
        for name, table in (("columns", self.columns), ("units", self.units)):
            if not fits(table, dict[str, str]):
                raise SepsiscastError(Setting(name), " must be a dictionary from text to text.")
        self._names_sepsis, self.sepsis = bool(self.sepsis), self.sepsis or SEPSIS_DEFINITIONS[0]
        self.ignore, self.kept = _listed(self.ignore), _listed(self.kept)
        missing = self.missing if isinstance(self.missing, dict) else {EVERY_VARIABLE: self.missing}
        self.missing = {name: _listed(values) for name, values in missing.items()}
        self.sex = {sex.lower(): _listed(codes) for sex, codes in self.sex.items()}
        listed = [self.variables] if isinstance(self.variables, str | Variable) else self.variables
        self.variables = tuple({plain(own.name): own for own in map(_own_variable, listed)}.values())
        self.known = Schema(tuple(self.variables)).plus(BUILT_IN)
        self._ours = {plain(theirs): ours for theirs, ours in self.columns.items()}
        self._ignored = set(map(plain, self.ignore))
        self._check()

    def _check(self) -> None:
        for name, unit in self.units.items():
            if found := self.match(name):
                known_conversion(found.variable, unit)
        if self.sex and (set(self.sex) != {"female", "male"} or set(self.sex["female"]) & set(self.sex["male"])):
            raise SepsiscastError("Give a code for each sex, and not the same, as in ", *SEX_EXAMPLE, ".")
        if self.decimal not in (None, ".", ","):
            raise SepsiscastError(Setting("decimal"), f' is "." or ",", not {self.decimal!r}.')
        if self.sepsis not in SEPSIS_DEFINITIONS:
            raise SepsiscastError(Setting("sepsis"), f" is {' or '.join(SEPSIS_DEFINITIONS)}, not {self.sepsis!r}.")

    def schema_for(self, needs: Needs) -> Schema:
        """What to read for a model. Refuses a setting for a variable that neither the model nor the site has."""
        schema = Schema(tuple(map(self._with_our_units, needs.schema))).plus(self.variables)
        known = schema.plus(BUILT_IN)
        for theirs, ours in self.columns.items():
            if ours not in known:
                raise SepsiscastError(
                    Setting("columns", ours, theirs),
                    f": {ours!r} is not one of our names. Put your name first, as in ",
                    Setting("columns", "HR", "Pulse"),
                    f". Ours are: {', '.join(known.names)}.",
                )
        for setting, names in (("units", self.units), ("missing", self.missing.keys() - {EVERY_VARIABLE})):
            for name in names:
                if not self.match(name, known):
                    raise SepsiscastError(Setting(setting), f" names {name!r}, which is not one of the variables.")
        return schema

    def _with_our_units(self, learned: Variable) -> Variable:
        """A model's variable keeps its own unit and range, and the site may say how to convert others."""
        own = next((own for own in self.variables if plain(own.name) == plain(learned.name)), learned)
        if own.unit and learned.unit and is_converted(learned, own.unit):
            raise SepsiscastError(f"The model takes {own.name} in {learned.unit}, and the mapping in {own.unit}.")
        return learned._replace(conversions=tuple(dict.fromkeys((*learned.conversions, *own.conversions))))

    def ignores(self, column: str) -> bool:
        return plain(column) in self._ignored

    def match(self, column: str, schema: Schema | None = None) -> Match | None:
        """The variable that a column holds. `schema` may add a model's own to those that are known here."""
        known = _joined(schema, self.known) if schema else self.known
        if ours := self._ours.get(plain(column)):
            variable = known[ours] if ours in known else None
            return variable and Match(variable, DECLARED, stated_unit(column, variable))
        return match_name(column, known)

    def meaning(self, column: str, schema: Schema | None = None) -> str | None:
        """Our name for a column, if it has one and is not ignored."""
        found = None if self.ignores(column) else self.match(column, schema)
        return found.variable.name if found else None

    def unit_of(self, variable: Variable, column: str = "", stated: str | None = None) -> str | None:
        """The unit that is declared for a variable, or else `stated` in its column's name."""
        name, unit = column, stated
        for key, declared in self.units.items():
            if self._is_about(key, variable):
                name, unit = key, declared
        return unit_under_name(variable, name, unit)

    def missing_for(self, variable: Variable) -> list[str]:
        """What means missing in this variable, besides what does in EVERY_VARIABLE."""
        return [value for key, listed in self.missing.items() if self._is_about(key, variable) for value in listed]

    def _is_about(self, key: str, variable: Variable) -> bool:
        found = self.match(key, Schema((variable,)))
        return found is not None and found.variable.name == variable.name

    def overridden(self, other: "Mapping") -> "Mapping":
        """With whatever `other` sets. Lists and tables are merged, and `other` wins."""
        usual, changes = Mapping(), {}
        for name in (key.name for key in fields(self)):
            if (theirs := getattr(other, name)) != getattr(usual, name):
                changes[name] = theirs
        targets, mapped = set(map(plain, other.columns.values())), set(map(plain, other.columns))
        columns = {theirs: ours for theirs, ours in self.columns.items() if plain(ours) not in targets}
        missing = {name: [*self.missing.get(name, []), *values] for name, values in other.missing.items()}
        changes |= {
            "columns": columns | other.columns,
            "units": {name: unit for name, unit in self.units.items() if name not in other.units} | other.units,
            "ignore": [*(name for name in self.ignore if plain(name) not in mapped), *other.ignore],
            "missing": self.missing | missing,
            "variables": [*self.variables, *filter(self._adds_to, other.variables)],
            "kept": [*self.kept, *other.kept],
            "sepsis": (other if other._names_sepsis else self).sepsis,
        }
        return replace(self, **changes)

    def _adds_to(self, variable: Variable) -> bool:
        """A bare name does not undo the unit and range that a file gave."""
        return variable != _own_variable(variable.name) or all(own.name != variable.name for own in self.variables)


@functools.lru_cache(maxsize=256)
def _joined(first: Schema, second: Schema) -> Schema:
    return first.plus(second)


def _listed(given: Any) -> list[str]:
    return list(dict.fromkeys(map(str, given if isinstance(given, list | tuple | set) else [given])))


def _own_variable(given: Variable | str) -> Variable:
    variable = Variable(given) if isinstance(given, str) else given
    if not plain(variable.name) or not variable.has_range:
        raise SepsiscastError(f"The variable {variable.name!r} needs a name, and a range from low to high.")
    if not all(map(math.isfinite, variable.normal or ())):
        raise SepsiscastError(f"The normal range of {variable.name!r} needs a number at each end.")
    if variable == Variable(variable.name) and plain(variable.name) == plain(GCS.name):
        return GCS
    for taken in (name for name in BUILT_IN.names if name != GCS.name and plain(name) == plain(variable.name)):
        what = "is read already" if taken in CHALLENGE else "is an outcome, and a model must not learn from it"
        raise SepsiscastError(f"{variable.name!r} cannot be a variable of your own: {taken} {what}.")
    return variable


Declarations = Mapping
MappingChoice = Mapping | str | os.PathLike[str] | None


def resolve_mapping(mapping: MappingChoice = None, declared: Mapping | None = None) -> Mapping:
    """A mapping, the name of a built-in one or a file, overridden by `declared`."""
    if not isinstance(declared, Mapping | None):
        raise SepsiscastError(Setting("declared"), " must be a sepsiscast.Mapping.")
    if mapping is None:
        return declared or Mapping()
    if not isinstance(mapping, Mapping):
        from sepsiscast.schema.mapping_file import read_settings

        try:
            mapping = functools.reduce(Mapping.overridden, (Mapping(**each) for each in read_settings(mapping)))
        except SepsiscastError as error:
            raise error.at(mapping) from error
    return mapping.overridden(declared) if declared else mapping
