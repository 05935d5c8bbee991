"""A silent pilot, read from the service's database: its events as a cohort, and its risks and alerts as issued."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.cells import value_columns
from sepsiscast.events.decoding import EVENT_TIMES
from sepsiscast.events.stay_clock import hour_at
from sepsiscast.loading.cohorts import load_cohort, load_source, warned
from sepsiscast.model.policy import AlertPolicy
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.layout import EventsTable, StaysTable
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import NO_NEEDS, Needs
from sepsiscast.service import clock, database
from sepsiscast.service.event_rows import instants
from sepsiscast.service.onsets import with_onsets
from sepsiscast.service.stay_rows import stays_table
from sepsiscast.service.store import FIRST_STAY, KEYED_FIELDS, Issued, KeyedEvent, Stay, Store
from sepsiscast.workers import Workers
from sepsiscast.writing.tables import table_writer

_ROWS_AT_ONCE = 100_000
_LOG_TYPES = {name: pl.Float64 if name == "probability" else pl.Int64 for name in Issued._fields}


class Pilot(NamedTuple):
    """The arrays have shape (hours,). Where no risk was issued in time, it is NaN, with no alarm."""

    cohort: Cohort
    risks: np.ndarray
    alarms: np.ndarray
    alerts: np.ndarray
    models: list[tuple[str, str, AlertPolicy]]  # The name, digest and policy of each, in the order of first use.


def load_pilot(path: Any, mapping: Mapping, workers: Workers, labels: Any = None, needs: Needs = NO_NEEDS) -> Pilot:
    """`mapping` is the server's. Labels come from the events, unless `labels` is a table of onsets."""
    plain_layout = replace(mapping.layout, stays=StaysTable(), events=(EventsTable(),))
    mapping = replace(mapping, layout=plain_layout, patient_column=None, site_column=None, subject_column=None)
    with tempfile.TemporaryDirectory(prefix="sepsiscast-pilot-") as folder:
        events = Path(folder) / "events.parquet"
        with database.opened(Path(path)) as connection:
            connection.execute("BEGIN")  # One moment's view, while a server goes on writing.
            store = Store(connection)
            stays, models, log = store.all_stays(), store.models(), _log(store)
            if log.is_empty():
                raise SepsiscastError(
                    f"{path} holds no risk that was issued. Events that come after their stay's discharge issue none."
                )
            _write_events(store, stays, events)
            delayed = store.events_delayed(clock.HOUR_US)
        tables = {"stays": stays_table(stays, mapping.decimal), "events": events}
        if labels is None:
            cohort = load_cohort([tables], mapping, workers, need_labels=False, needs=needs)
        else:
            cohort = with_onsets(load_source(tables, mapping, workers, needs), labels, mapping, workers)
    log = _on_rows(log, stays, cohort)
    risks, alarms, alerts = _as_issued(log, len(cohort.values))
    used = [models[key] for key in log["model"].unique(maintain_order=True)]
    issuers = [(name, digest, AlertPolicy(**policy)) for name, digest, policy in used]
    return Pilot(warned(cohort, _caveats(cohort, stays, log, *delayed)), risks, alarms, alerts, issuers)


def _log(store: Store) -> pl.DataFrame:
    """With `counts_at`: when each entry was issued or, in a replay, when it would have been."""
    cursor, parts = store.all_risks(), [pl.DataFrame(schema=_LOG_TYPES)]
    while rows := cursor.fetchmany(_ROWS_AT_ONCE):
        parts.append(pl.DataFrame(rows, _LOG_TYPES, orient="row"))
    replayed = pl.col("time") < pl.lit(store.first(FIRST_STAY), pl.Int64)
    live = pl.max_horizontal("time", pl.col("issued") - clock.SKEW)
    counts_at = pl.when(replayed).then(pl.col("time") + pl.col("revised") * clock.HOUR_US).otherwise(live)
    return pl.concat(parts).with_columns(replayed=replayed, counts_at=counts_at)


def _write_events(store: Store, stays: list[Stay], path: Path) -> None:
    """On disk, since a year of a hospital's events may not fit in memory."""
    names, cursor = {stay.key: stay.stay for stay in stays}, store.all_events()
    with table_writer(path) as append:
        append(_plain_events([], names))
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            append(_plain_events(rows, names))


def _plain_events(rows: list[KeyedEvent], names: dict[int, str]) -> pl.DataFrame:
    columns = {name: [row[at] for row in rows] for at, name in enumerate(KEYED_FIELDS) if name not in ("key", "id")}
    columns["stay"] = [names.get(key) for key in columns["stay"]]
    times = [instants(name, columns.pop(name)) for name in EVENT_TIMES]
    values = value_columns(columns.pop("value"))
    return pl.DataFrame([*times, *values, *(pl.Series(name, texts, pl.String) for name, texts in columns.items())])


def _on_rows(log: pl.DataFrame, stays: list[Stay], cohort: Cohort) -> pl.DataFrame:
    """Add the cohort's `row` at which each entry counts, and whether it was issued before the stay's rows end."""
    places = pl.DataFrame({"name": cohort.ids.tolist(), "first": cohort.offsets[:-1], "hours": cohort.lengths})
    keys = pl.DataFrame(
        [(stay.key, stay.stay, stay.admitted) for stay in stays], ["stay", "name", "admitted"], orient="row"
    )
    hour = hour_at(pl.col("counts_at"), pl.col("admitted"))
    log = log.join(keys.join(places, "name"), "stay", maintain_order="left")
    return log.with_columns(row=pl.col("first") + hour.clip(1, pl.col("hours")) - 1, in_time=hour <= pl.col("hours"))


def _as_issued(log: pl.DataFrame, hours: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """An hour has the newest risk that was issued during it. An alert that came after the stay counts in its last."""
    risks, alarms, alerts = np.full(hours, np.nan), np.zeros(hours, bool), np.zeros(hours, bool)
    newest = log.filter("in_time").sort("time", maintain_order=True).unique("row", keep="last")
    risks[newest["row"].to_numpy()] = newest["probability"].to_numpy()
    alarms[newest["row"].to_numpy()] = newest["alarm"].to_numpy()
    alerts[log.filter(pl.col("alert") == 1)["row"].to_numpy()] = True
    return risks, alarms | alerts, alerts


def _caveats(cohort: Cohort, stays: list[Stay], log: pl.DataFrame, delayed: int, events: int) -> list[str]:
    notes = []
    if delayed:
        notes.append(
            f"{delayed:,} of {events:,} events reached the service over an hour late. "
            "A model or score that is worked out afterwards sees them sooner than the pilot did."
        )
    if still_in := len({stay.stay for stay in stays if stay.discharged is None}.intersection(cohort.ids)):
        notes.append(f"{still_in:,} of the {len(cohort):,} stays have not ended, so their outcome may yet change.")
    closed = log.filter(pl.col("revised") == 0)
    if replayed := int(closed["replayed"].sum()):
        notes.append(
            f"{replayed:,} of the {len(closed):,} scored hours ended before the service began, and were replayed. "
            "They count at their own time, though nobody could have seen them then."
        )
    return notes
