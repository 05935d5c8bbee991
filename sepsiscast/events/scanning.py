"""The pass over one shard: its events are decoded, placed in their stays, counted, and set down."""

import functools
from collections import Counter
from collections.abc import Iterator

import numpy as np
import polars as pl

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.events.codebook import Codebook, Written
from sepsiscast.events.decoding import CAUSES, TIME_ROLES, UNREADABLE_TIME, Decoded, Kinds, decode, kinds_of, times_of
from sepsiscast.events.roster import Roster
from sepsiscast.events.shards import Shard
from sepsiscast.events.spool import set_down
from sepsiscast.events.stay_clock import counts_in_stay
from sepsiscast.events.tally import (
    DELAYED,
    NEVER_MEASURED,
    NO_STAY_THEN,
    NO_SUCH_STAY,
    TOO_LATE,
    TREATED_LATER,
    EventTally,
    Sample,
    Unitless,
)
from sepsiscast.records.timeline import Events, joined
from sepsiscast.schema.concepts import ANTIBIOTICS, TREATMENTS
from sepsiscast.workers import Workers

_CAUSES = (*CAUSES, NO_STAY_THEN, NO_SUCH_STAY, TOO_LATE)
_TOO_MANY_TO_COPY = 0.75  # Where this share of the rows is read, picking them out costs more than parsing the rest.
_BATCH_ROWS = _PIECE_EVENTS = 1 << 18
_MOST_KINDS = 200_000


def scan(shard: Shard, roster: Roster, book: Codebook, folder: str, helped: bool) -> EventTally:
    """If it is `helped`, a second thread works on one batch while this one reads the next."""
    tally, held, left_out = EventTally.empty(roster, book), [], Counter[str]()
    place = functools.partial(_placed, name=shard.name, roster=roster, book=book, tally=tally)
    batches = _in_batches(shard.frames(left_out))
    for placed in Workers(1).map(place, batches, shard.name, total=1) if helped else map(place, batches):
        held += placed
        if sum(len(events.stay) for events in held) >= _PIECE_EVENTS:
            tally.pieces.append(set_down(joined(held), folder))
            held = []
    if held:
        tally.pieces.append(set_down(joined(held), folder))
    tally.rows.update({(Written(), cause): count for cause, count in left_out.items() if count})
    return tally


def _in_batches(frames: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Each distinct code and value costs once a batch, so small frames are joined."""
    held: list[pl.DataFrame] = []
    for frame in frames:
        if held and (sum(map(len, held)) >= _BATCH_ROWS or frame.schema != held[0].schema):
            yield pl.concat(held)
            held = []
        held.append(frame)
    if held:
        yield pl.concat(held)


def _placed(frame: pl.DataFrame, name: str, roster: Roster, book: Codebook, tally: EventTally) -> list[Events]:
    if len(tally.rows) > _MOST_KINDS:
        raise SepsiscastError(
            f"{name} is over the limit of {_MOST_KINDS:,} different codes, units and descriptions. One of those "
            "columns seems to hold free text or identifiers: pass over it with ",
            *(Setting("ignore"), "."),
        )
    if frame.is_empty():
        return []
    frame, kinds = _worth_parsing(frame, kinds_of(frame, book), tally)
    if frame.is_empty():
        return []
    decoded = decode(frame, book, kinds)
    events, rows, nameless = roster.place(frame, decoded, np.isin(book.concepts.names, TREATMENTS))
    is_hourly = book.is_hourly[events.concept]
    counts = is_hourly & counts_in_stay(events.at, events.known, roster.leaves[events.stay])

    cause = np.where(decoded.cause == 0, np.int8(_CAUSES.index(NO_STAY_THEN)), decoded.cause)
    cause[nameless] = _CAUSES.index(NO_SUCH_STAY)
    cause[rows] = _CAUSES.index(TOO_LATE)
    cause[rows[counts | ~is_hourly]] = 0
    _count_rows(kinds, cause, tally)
    _note_clocks(frame, decoded, name, book, tally)
    _note_stays(events, counts, roster, book, tally)
    _sample_unitless(frame, kinds, decoded, tally)
    return [events] if len(rows) else []


def _worth_parsing(frame: pl.DataFrame, kinds: Kinds, tally: EventTally) -> tuple[pl.DataFrame, Kinds]:
    """Most of a real export has codes that are not read. Its rows are only counted."""
    counts = np.bincount(kinds.of_row)
    is_read = np.array([not meaning.cause for meaning in kinds.meanings])
    if counts[is_read].sum() > len(frame) * _TOO_MANY_TO_COPY:
        return frame, kinds
    for place in np.flatnonzero(~is_read).tolist():
        tally.rows[kinds.written[place], kinds.meanings[place].cause] += int(counts[place])
    rows = np.flatnonzero(is_read[kinds.of_row])
    return frame.drop(Written._fields, strict=False)[rows], kinds._replace(of_row=kinds.of_row[rows])


def _count_rows(kinds: Kinds, cause: np.ndarray, tally: EventTally) -> None:
    totals = np.bincount(kinds.of_row * len(_CAUSES) + cause)
    for place in np.flatnonzero(totals).tolist():
        tally.rows[kinds.written[place // len(_CAUSES)], _CAUSES[place % len(_CAUSES)]] += int(totals[place])


def _note_clocks(frame: pl.DataFrame, decoded: Decoded, name: str, book: Codebook, tally: EventTally) -> None:
    for zoned, rows in ((True, decoded.zoned), (False, decoded.unzoned)):
        if (rows & (decoded.cause == 0)).any():
            tally.clocks.setdefault(zoned, name)
    if not tally.unreadable_time and (rows := decoded.cause == CAUSES.index(UNREADABLE_TIME)).any():
        row = frame[int(rows.argmax())]
        tally.unreadable_time = next(str(row[0, at]) for at in TIME_ROLES if times_of(row, at, book).unreadable[0])


def _note_stays(events: Events, counts: np.ndarray, roster: Roster, book: Codebook, tally: EventTally) -> None:
    """`counts` says which of the events count in some hour."""
    np.add.at(tally.events, events.stay, 1)
    tally.concepts += (present := np.bincount(events.concept, minlength=len(book.concepts)))
    np.maximum.at(tally.last_measured, events.stay, np.where(counts, events.known, NEVER_MEASURED))
    if (events.known > events.at).any():
        tally.signs.add(DELAYED)
    for column, treatment in enumerate(TREATMENTS):
        if present[concept := book.concepts.index(treatment)]:
            given = events.take(np.flatnonzero(events.concept == concept))
            tally.treated[given.stay, column] = True
            if treatment in ANTIBIOTICS and (given.until > roster.leaves[given.stay]).any():
                tally.signs.add(TREATED_LATER)


def _sample_unitless(frame: pl.DataFrame, kinds: Kinds, decoded: Decoded, tally: EventTally) -> None:
    sampled: dict[Unitless, int] = {}
    places = [
        sampled.setdefault(key, len(sampled))
        if not meaning.cause and not meaning.unit_is_stated and tally.wants_sample(key := (kind.code, meaning.concept))
        else -1
        for kind, meaning in zip(kinds.written, kinds.meanings, strict=True)
    ]
    if not sampled:
        return
    place = kinds.each_row(places, np.int32)
    rows = np.flatnonzero((place >= 0) & ~np.isnan(decoded.as_written))
    rows = rows[np.argsort(place[rows], kind="stable")]
    owners = frame.select(name for name in ("stay", "subject") if name in frame.columns)[rows].hash_rows().to_numpy()
    cuts = np.searchsorted(place[rows], np.arange(1, len(sampled)))
    for key, values, stays in zip(
        sampled, np.split(decoded.as_written[rows], cuts), np.split(owners, cuts), strict=True
    ):
        tally.add_sample(key, Sample(values, stays.view(np.int64)))
