"""An export's stays, and which of them each event belongs to."""

import collections

import numpy as np
import polars as pl

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.decoding import Decoded, as_key, factorised
from sepsiscast.events.hours import seconds_since
from sepsiscast.events.times import NEVER
from sepsiscast.records.timeline import DAY, HOUR, Events
from sepsiscast.schema.variables import LAST_HOUR

_TREATMENT_REACH = 7 * DAY  # A culture, and then a whole course of antibiotics, can lie this far outside a stay.
_FAR = 1 << 30  # Seconds: beyond any stay, and within 32 bits.


class Roster:
    """`stays` are the usable rows of a decoded table, and `left_out` counts the others by cause."""

    def __init__(self, decoded: pl.DataFrame, origin: str) -> None:
        distinct = decoded.unique(maintain_order=True)
        self.listed = len(decoded)
        self.left_out = collections.Counter(distinct["cause"].drop_nulls())
        self.left_out["a row that is given twice"] = len(decoded) - len(distinct)
        self.stays = distinct.filter(pl.col("cause").is_null())
        self._keys = as_key(self.stays["stay"])
        if (twice := self._keys.is_duplicated()).any():
            raise SepsiscastError(
                f"{origin}: the stay {self.stays['stay'].filter(twice)[0]!r} has two rows that differ. "
                "Give each ICU stay, a readmission too, an identifier of its own."
            )
        self.admitted = self.stays["admitted"].to_numpy()
        self.is_open = self.stays["discharged"].to_numpy() == NEVER
        following = pl.col("admitted").shift(-1).over("subject", order_by="admitted")
        readmitted = self.stays.select(pl.when(pl.col("subject").is_not_null()).then(following).fill_null(NEVER))
        ends = np.where(self.is_open, readmitted.to_series().to_numpy(), self.stays["discharged"].to_numpy())
        seconds = np.where(ends > self.admitted, seconds_since(ends, self.admitted), LAST_HOUR * HOUR)
        self.leaves = np.minimum(seconds, LAST_HOUR * HOUR)  # At the latest, for a stay with no discharge.
        people = (
            as_key(self.stays["subject"])
            .to_frame("subject")
            .with_row_index()
            .drop_nulls()
            .group_by("subject")
            .agg("index")
        )
        self._subjects, self._stays_by_subject = people["subject"], people["index"].explode().to_numpy()
        self._counts = np.append(people["index"].list.len().to_numpy().astype(np.int64), 0)  # The last is for -1.

    def __len__(self) -> int:
        return len(self.stays)

    def place(
        self, frame: pl.DataFrame, decoded: Decoded, is_treatment: np.ndarray
    ) -> tuple[Events, np.ndarray, np.ndarray]:
        """The usable events that are in reach of a stay; the row of each; and the rows that name no known stay.

        A row is of the stay that it names or, failing that, of any of its subject's stays. `is_treatment` says of
        each concept whether it reaches beyond a stay's own hours.
        """
        usable = decoded.cause == 0
        stay = _positions(frame, "stay", self._keys)
        rows = np.flatnonzero(usable & (stay >= 0))
        stay, nameless = stay[rows], np.flatnonzero(usable & (stay < 0))
        if len(nameless):
            subject = _positions(frame, "subject", self._subjects)[nameless]
            counts = self._counts[subject]
            nth = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
            firsts = np.repeat((np.cumsum(self._counts) - self._counts)[subject], counts)
            rows = np.append(rows, np.repeat(nameless, counts))
            stay = np.append(stay, self._stays_by_subject[firsts + nth].astype(np.int32))
            nameless = nameless[counts == 0]
        admitted, concept = self.admitted[stay], decoded.concept[rows]
        at = _seconds(decoded.time[rows], admitted)
        known, until = at.copy(), at.copy()
        for seconds, times in ((known, decoded.available), (until, decoded.end)):
            later = np.flatnonzero((times != decoded.time)[rows])
            seconds[later] = _seconds(times[rows[later]], admitted[later])
        reach = (is_treatment * _TREATMENT_REACH)[concept]
        events = Events(stay, concept, at, known, until, decoded.tag[rows], decoded.value[rows])
        if not (near := (until >= -DAY - reach) & (at <= self.leaves[stay] + reach)).all():
            kept = np.flatnonzero(near)
            events, rows = events.take(kept), rows[kept]
        return events, rows, nameless


def _seconds(micros: np.ndarray, admitted: np.ndarray) -> np.ndarray:
    return np.clip(seconds_since(micros, admitted), -_FAR, _FAR).astype(np.int32)


def _positions(frame: pl.DataFrame, column: str, identifiers: pl.Series) -> np.ndarray:
    """Where each row's identifier is among `identifiers`, or -1."""
    if column not in frame.columns or identifiers.is_empty():
        return np.full(len(frame), -1, dtype=np.int32)
    runs = frame[column].rle().struct.unnest()  # A stay's rows are often together.
    distinct, of_run = factorised(runs.select("value"))
    positions = pl.int_range(len(identifiers), dtype=pl.Int32, eager=True)
    named = as_key(distinct["value"])
    present = identifiers.is_in(named.implode())  # Far fewer than all of them, as a rule.
    found = named.replace_strict(identifiers.filter(present), positions.filter(present), default=-1)
    return np.repeat(found.to_numpy()[of_run], runs["len"].to_numpy())
