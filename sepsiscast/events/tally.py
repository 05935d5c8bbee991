"""`EventTally`: what the shards of an export held, added up so that it can be judged as a whole."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sepsiscast.events.codebook import Codebook, Written
from sepsiscast.events.roster import Roster
from sepsiscast.events.spool import Piece
from sepsiscast.schema.concepts import TREATMENTS

NO_SUCH_STAY, NO_STAY_THEN = "unknown stay or subject", "outside any stay"
TOO_LATE = "available only after discharge"
DELAYED, TREATED_LATER = "available after its time", "an antibiotic after discharge"
_SAMPLE = 20_000  # Values of each code that has no unit, by which its unit is checked.
NEVER_MEASURED = np.iinfo(np.int32).min
Unitless = tuple[str | None, int]  # A code, and its concept.


class Sample(NamedTuple):
    values: np.ndarray
    stays: np.ndarray


@dataclass
class EventTally:
    """What some shards held."""

    events: np.ndarray  # (stays,) how many were set down.
    treated: np.ndarray  # (stays, TREATMENTS) whether there is one.
    last_measured: np.ndarray  # (stays,) in seconds since admission.
    concepts: np.ndarray  # (concepts,) how many were set down.
    rows: Counter[tuple[Written, str | None]] = field(default_factory=Counter)  # By kind, and cause of loss.
    clocks: dict[bool, str] = field(default_factory=dict)  # A shard with zoned times, and one with unzoned ones.
    unreadable_time: str = ""  # An example.
    samples: dict[Unitless, Sample] = field(default_factory=dict)
    signs: set[str] = field(default_factory=set)  # Which of DELAYED and TREATED_LATER some event shows.
    pieces: list[Piece] = field(default_factory=list)

    @classmethod
    def empty(cls, roster: Roster, book: Codebook) -> "EventTally":
        never = np.full(len(roster), NEVER_MEASURED, dtype=np.int32)
        treated = np.zeros((len(roster), len(TREATMENTS)), dtype=bool)
        return cls(np.zeros(len(roster), np.int64), treated, never, np.zeros(len(book.concepts), np.int64))

    @property
    def is_measured(self) -> np.ndarray:
        return self.last_measured > NEVER_MEASURED

    def add(self, other: "EventTally") -> None:
        self.events += other.events
        self.treated |= other.treated
        self.signs |= other.signs
        self.last_measured = np.maximum(self.last_measured, other.last_measured)
        self.concepts += other.concepts
        self.rows.update(other.rows)
        self.clocks = other.clocks | self.clocks
        self.unreadable_time = self.unreadable_time or other.unreadable_time
        self.pieces += other.pieces
        for kind, sample in other.samples.items():
            self.add_sample(kind, sample)

    def has(self, book: Codebook, *concepts: str) -> bool:
        return any(self.concepts[book.concepts.index(name)] for name in concepts)

    def wants_sample(self, kind: Unitless) -> bool:
        return kind not in self.samples or len(self.samples[kind].values) < _SAMPLE

    def add_sample(self, kind: Unitless, sample: Sample) -> None:
        if self.wants_sample(kind):
            both = zip(self.samples.get(kind, Sample(np.zeros(0), np.zeros(0, int))), sample, strict=True)
            self.samples[kind] = Sample(*(np.append(old, new[:_SAMPLE]) for old, new in both))

    def by_cause(self) -> Counter[str | None]:
        causes: Counter[str | None] = Counter()
        for (_, cause), count in self.rows.items():
            causes[cause] += count
        return causes
