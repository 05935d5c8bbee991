"""`Evidence`: what the batches of one source showed, added up so that it can be judged as a whole."""

import collections
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.records.cleaning import MEASURED
from sepsiscast.records.columns import Found
from sepsiscast.records.findings import Findings
from sepsiscast.schema.variables import Schema, Variable


@dataclass(frozen=True)
class Tally:
    """One variable's counts. Each array is indexed by the kinds in `cleaning`."""

    variable: Variable
    rows: int
    values: np.ndarray
    votes: np.ndarray  # Stays in which most values are of this kind.
    weights: np.ndarray  # Each stay adds its share, so that one long illness never passes for a cohort.
    example: float  # An impossible value, or NaN.

    def share(self, kind: int) -> float:
        return float(self.weights[kind] / max(self.weights[MEASURED], 1))

    def __add__(self, other: "Tally") -> "Tally":
        sums = self.values + other.values, self.votes + other.votes, self.weights + other.weights
        example = other.example if np.isnan(self.example) else self.example
        return Tally(self.variable, self.rows + other.rows, *sums, example)


def tallies_of(schema: Schema, rows: int, counts: np.ndarray, examples: np.ndarray) -> dict[str, Tally]:
    """From what `Cleaner.clean` gives."""
    measured = counts[..., MEASURED]
    votes = (counts > measured[..., None] // 2).sum(axis=0, dtype=np.int32)
    weights = np.einsum("sv,svk->vk", 1 / np.maximum(measured, 1), counts)
    sums = zip(schema, counts.sum(axis=0), votes, weights, examples, strict=True)
    return {variable.name: Tally(variable, rows, *rest) for variable, *rest in sums}


@dataclass
class Evidence:
    stays: int = 0
    hours: int = 0
    tallies: dict[str, Tally] = field(default_factory=dict)
    found: dict[str, Found] = field(default_factory=dict)
    absent: set[str] = field(default_factory=set)
    unused: dict[str, None] = field(default_factory=dict)  # In the header's order.
    bounded: collections.Counter[str] = field(default_factory=collections.Counter)
    signs: collections.Counter[Any] = field(default_factory=collections.Counter)  # About the clock and the labels.
    odd_stay: SepsiscastError | None = None  # A table's first stay that would be refused alone.
    problems: list[SepsiscastError] = field(default_factory=list)  # Faults that were read past, to list them all.
    refused: dict[str, SepsiscastError] = field(default_factory=dict)  # A folder's bad files, by path.
    findings: Findings = field(default_factory=Findings)  # What was concluded upstream, from events.

    def add(self, other: "Evidence") -> None:
        self.stays += other.stays
        self.hours += other.hours
        for name, tally in other.tallies.items():
            self.tallies[name] = self.tallies[name] + tally if name in self.tallies else tally
        self.found |= other.found
        self.absent |= other.absent
        self.unused |= other.unused
        self.bounded += other.bounded
        self.signs += other.signs
        self.odd_stay = self.odd_stay or other.odd_stay
        self.problems += other.problems
        self.refused |= other.refused
        self.findings = self.findings.merged(other.findings)
