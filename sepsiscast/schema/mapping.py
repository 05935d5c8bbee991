"""What a user says about an export: its column names and units."""

import functools
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.records import units
from sepsiscast.schema.variables import NAMES, SYNONYMS, Variable


def plain(name: str) -> str:
    """A column name without its case, spacing and punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


_KNOWN = {plain(name): name for name in SYNONYMS}


@dataclass(eq=False)
class Mapping:
    """
    columns: your name -> ours, as in {"HeartRate": "HR"}.
    units: variable -> the unit that you give it in, as in {"Creatinine": "umol/L"}.
    ignore: columns to pass over.
    patient_column, site_column: these columns' names, where they are not the usual ones.
    """

    columns: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    ignore: Sequence[str] = ()
    patient_column: str | None = None
    site_column: str | None = None
    variables: Sequence[Variable] = ()  # A site's own, beyond the 40.
    sepsis: str = "challenge"
    kept: Sequence[str] = ()  # Columns to carry for each stay.

    def __post_init__(self) -> None:
        self._meanings = dict(_KNOWN)
        for theirs, ours in self.columns.items():
            if plain(ours) not in _KNOWN:
                raise SepsiscastError(
                    f"--column {theirs}={ours}: {ours!r} is not one of our names. Put your name first, "
                    f"as in HeartRate=HR. Ours are: {', '.join(SYNONYMS)}."
                )
            self._meanings[plain(theirs)] = _KNOWN[plain(ours)]
        self._ignored = {plain(name) for name in ([self.ignore] if isinstance(self.ignore, str) else self.ignore)}
        given, self.units = self.units, {}
        self.factors = np.ones(len(NAMES))
        for column, unit in given.items():
            name = self._meanings.get(plain(column))
            if name is None or name not in NAMES:
                raise SepsiscastError(f"--unit {column}={unit}: {column!r} is not one of the 40 variables.")
            self.units[name] = unit
            self.factors[NAMES.index(name)] = units.factor(name, unit)

    def ignores(self, column: str) -> bool:
        return plain(column) in self._ignored

    @functools.lru_cache(maxsize=1024)  # noqa: B019 (a live feed repeats the same few names)
    def meaning(self, column: str) -> str | None:
        """Our name for a column, if it has one."""
        return None if self.ignores(column) else self._meanings.get(plain(column))


Declarations = Mapping
MappingChoice = Mapping | str | os.PathLike[str] | None


def resolve_mapping(mapping: MappingChoice = None, declared: Mapping | None = None) -> Mapping:
    return declared or (mapping if isinstance(mapping, Mapping) else Mapping())
