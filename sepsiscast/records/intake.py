"""From stays as read to a `Cohort` in the challenge's units, with a tally of what that took."""

import logging
from dataclasses import dataclass, field

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.records import units
from sepsiscast.records.cleaning import CONVERTED, DROPPED, clean
from sepsiscast.records.cohort import Cohort
from sepsiscast.records.labels import has_labels, onsets_of
from sepsiscast.records.stays import Stays
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import NAMES, WIDTH

log = logging.getLogger(__name__)


@dataclass
class Tally:
    """What was seen across the batches of one source."""

    stays: int = 0
    hours: int = 0
    absent: set[str] = field(default_factory=set)
    changes: np.ndarray = field(default_factory=lambda: np.zeros((2, WIDTH), dtype=np.int64))
    signs: np.ndarray = field(default_factory=lambda: np.zeros((len(units.SIGNS), 2)))

    def add(self, other: "Tally") -> None:
        self.stays += other.stays
        self.hours += other.hours
        self.absent |= other.absent
        self.changes += other.changes
        self.signs += other.signs

    def conclude(self, origin: str, declared: Mapping) -> None:
        """Stop on a column in other units. Otherwise report, once, what was absent, converted or dropped."""
        if foreign := units.first_foreign(self.signs[None], declared.units, each_stay=False):
            raise SepsiscastError(f"{origin}: {foreign[1]}")
        if self.absent:
            absent = ", ".join(name for name in NAMES if name in self.absent)
            log.warning(f"{origin}: no column, so taken as never measured: {absent}.")
        for change, what in (
            (CONVERTED, "values converted from Fahrenheit or per cent"),
            (DROPPED, "impossible values, taken as not measured"),
        ):
            counts = [f"{name} {count:,}" for name, count in zip(NAMES, self.changes[change], strict=True) if count]
            if counts:
                log.warning(f"{origin}: {what}: {', '.join(counts)}.")


def to_cohort(stays: Stays, declared: Mapping) -> tuple[Cohort, Tally]:
    values = np.multiply(stays.numbers[:, :WIDTH], declared.factors, order="C")
    signs = units.count_signs(stays.numbers, stays.offsets)
    if foreign := units.first_foreign(signs, declared.units, each_stay=True):
        raise SepsiscastError(f"{stays.describe(foreign[0])}: {foreign[1]}")
    tally = Tally(len(stays.ids), len(values), set(NAMES) - stays.columns.present)
    tally.signs += signs.sum(axis=0)
    clean(values, tally.changes)
    labelled = has_labels(stays)
    onsets = onsets_of(stays) if labelled else np.full(len(stays.ids), np.nan)
    ids, sites = np.array(stays.ids, dtype=object), np.array(stays.sites, dtype=object)
    return Cohort(values, stays.offsets, ids, sites, onsets, labelled, stays.given), tally
