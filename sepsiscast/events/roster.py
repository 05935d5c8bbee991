"""An export's stays, and which of them each event belongs to."""

import collections

import numpy as np
import polars as pl

from sepsiscast.compiled import compiled
from sepsiscast.errors import SepsiscastError
from sepsiscast.events.decoding import Decoded
from sepsiscast.events.distinct import factorised
from sepsiscast.events.stamps import NEVER
from sepsiscast.events.stay_clock import earliest_end, seconds_since, seconds_until_leaving
from sepsiscast.reading.identifiers import as_key
from sepsiscast.records.spans import ranges
from sepsiscast.records.timeline import TREATMENT_REACH, Events

_FAR = 1 << 30  # Seconds: beyond any stay, and within 32 bits.


class Roster:
    """`stays` are the usable rows of a decoded table, and `left_out` counts the others by cause."""

    def __init__(self, decoded: pl.DataFrame, origin: str) -> None:
        distinct = decoded.unique(maintain_order=True)
        self.listed = len(decoded)
        self.left_out = collections.Counter(distinct["cause"].drop_nulls())
        self.left_out["a row that is given twice"] = len(decoded) - len(distinct)
        self.stays = distinct.filter(pl.col("cause").is_null())
        keys = as_key(self.stays["stay"])
        if (twice := keys.is_duplicated()).any():
            raise SepsiscastError(
                f"{origin}: the stay {self.stays['stay'].filter(twice)[0]!r} has two rows that differ. "
                "Give each ICU stay, a readmission too, an identifier of its own."
            )
        self.admitted = self.stays["admitted"].to_numpy(writable=True)
        discharged = self.stays["discharged"].to_numpy()
        self.is_open = discharged == NEVER
        timed = self.stays.select("admitted", subject=as_key(self.stays["subject"]))
        # The service finds the same in SQL, as `Stay.readmitted`.
        following = pl.col("admitted").shift(-1).over("subject", order_by="admitted")
        later = pl.col("following").max().over("subject", "admitted")  # Past any that begin at the same moment.
        readmitted = timed.with_columns(following=following).select(
            pl.when(pl.col("subject").is_not_null()).then(later).fill_null(NEVER)
        )
        self.leaves = seconds_until_leaving(self.admitted, discharged, readmitted.to_series().to_numpy())
        self._of_name = dict(zip(keys, range(len(keys)), strict=True))
        subjects = timed.select("subject").with_row_index().drop_nulls()
        people = subjects.group_by("subject").agg("index")
        self._of_subject = dict(zip(people["subject"], range(len(people)), strict=True))
        self._stays_by_subject = people["index"].explode().to_numpy()
        self._counts = np.append(people["index"].list.len().to_numpy().astype(np.int64), 0)  # The last is for -1.
        self._firsts = np.cumsum(self._counts) - self._counts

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
        stays = _positions(frame, "stay", self._of_name)
        rows = np.flatnonzero(usable & (stays >= 0))
        stays, nameless = stays[rows], np.flatnonzero(usable & (stays < 0))
        if len(nameless):
            subject = _positions(frame, "subject", self._of_subject)[nameless]
            counts = self._counts[subject]
            rows = np.append(rows, np.repeat(nameless, counts))
            stays = np.append(stays, self._stays_by_subject[ranges(self._firsts[subject], counts)].astype(np.int32))
            nameless = nameless[counts == 0]
        times, reach = (decoded.time, decoded.available, decoded.end), (is_treatment * TREATMENT_REACH)
        rows, stays, seconds = _within_reach(rows, stays, times, decoded.concept, reach, self.admitted, self.leaves)
        at, known, until = seconds
        return (
            Events(stays, decoded.concept[rows], at, known, until, decoded.tag[rows], decoded.value[rows]),
            rows,
            nameless,
        )


@compiled
def _within_reach(
    rows: np.ndarray,
    stays: np.ndarray,
    times: tuple[np.ndarray, ...],
    concepts: np.ndarray,
    reach: np.ndarray,
    admitted: np.ndarray,
    leaves: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Those pairs of a row and a stay that are near in time, and their `times` as seconds since admission."""
    seconds, kept = np.empty((len(times), len(rows)), np.int32), 0
    for pair in range(len(rows)):
        row, stay = rows[pair], stays[pair]
        for which in range(len(times)):
            since = np.int64(seconds_since(times[which][row], admitted[stay]))
            seconds[which, kept] = np.minimum(np.maximum(since, -_FAR), _FAR)
        rows[kept], stays[kept], beyond = row, stay, reach[concepts[row]]
        kept += seconds[-1, kept] >= earliest_end(beyond) and seconds[0, kept] <= leaves[stay] + beyond
    return rows[:kept], stays[:kept], seconds[:, :kept]


def _positions(frame: pl.DataFrame, column: str, known: dict[str, int]) -> np.ndarray:
    """Where each row's identifier is among those that are known, or -1."""
    if column not in frame.columns or not known:
        return np.full(len(frame), -1, dtype=np.int32)
    distinct, of_row = factorised(frame[[column]])
    return np.array([known.get(key, -1) for key in as_key(distinct[column]).to_list()], dtype=np.int32)[of_row]
