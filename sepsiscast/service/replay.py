"""Playing an export into a running service, an hour of every stay at a time, as if all were admitted together."""

import time
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

import polars as pl
from tqdm import tqdm

from sepsiscast.events.codebook import OUR_CODE
from sepsiscast.events.plain_form import plain_tables
from sepsiscast.events.stamps import HOUR_US
from sepsiscast.events.stay_clock import hour_at
from sepsiscast.events.stays import declared_conversion
from sepsiscast.records.timeline import HOUR
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import CHALLENGE, FEMALE, MALE
from sepsiscast.service.client import Client

_BEDS = 1000
_EVENTS_A_REQUEST = 5000
_SHIFTED_TO = datetime(2020, 1, 1, tzinfo=UTC)  # A fixed day, so that a second replay repeats the first.
_LABORATORY = [variable.name for variable in CHALLENGE if variable.is_blood_test]
_FIELDS = ("id", "stay", "time", "available", "end", "code", "value", "unit", "sample")
_TIMES = pl.selectors.datetime()
# What happens in one hour, in order. A result of an earlier hour comes once the hour before this one has closed.
_ON_TIME, _LATE, _DISCHARGE, _AFTER_DISCHARGE = range(4)


@dataclass
class Played:
    stays: int
    days_moved: int
    events: int = 0
    late: int = 0
    alerts: int = 0
    refused: Counter[str] = field(default_factory=Counter)


def replay(
    source: Any, client: Client, mapping: Mapping, *, delay_minutes: int = 0, speed: int | None = None
) -> Played:
    """Laboratory results are sent `delay_minutes` late. `speed` is a multiple of real time."""
    client.ask("GET", "/alerts?after=0")  # A wrong address or token shows before the export is read.
    stays, events, days = _in_the_past(*plain_tables(source, mapping))
    stays = _as_the_server_reads(stays, mapping)
    events = events.with_columns(id=pl.format("replay/{}/{}", "stay", pl.int_range(pl.len()).over("stay")))
    played = Played(len(stays), days)
    with tqdm(total=len(events), desc="Replaying", unit=" events", disable=None, leave=False) as progress:
        for ward in stays.iter_slices(_BEDS):
            _admit(ward, client)
            started = time.monotonic()
            for (hour, phase), step in _steps(ward, events, delay_minutes).group_by(
                "hour", "phase", maintain_order=True
            ):
                if speed:
                    time.sleep(max(started + hour * HOUR / speed - time.monotonic(), 0))
                if phase == _DISCHARGE:
                    for name, discharged in step.select("stay", "time").rows():
                        client.put_stay(name, {"discharged": discharged})
                    continue
                for batch in step.select(_FIELDS).iter_slices(_EVENTS_A_REQUEST):
                    receipt = client.ask("POST", "/events", batch.to_dicts())
                    played.events += receipt["accepted"]
                    played.refused.update(note["error"] for note in receipt["refused"])
                played.late += len(step) * (phase != _ON_TIME)
                progress.update(len(step))
    played.alerts = _alerts_for(set(stays["stay"]), client)
    return played


def _in_the_past(stays: pl.DataFrame, events: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame, int]:
    """De-identified exports are often dated a century ahead. Every time moves by the same whole number of days."""
    stays, events = (table.with_columns(_TIMES.dt.convert_time_zone("UTC")) for table in (stays, events))
    last = max(table.select(pl.max_horizontal(_TIMES.max())).item() for table in (stays, events))
    days = (last - _SHIFTED_TO).days + 1 if last > datetime.now(UTC) else 0
    stays, events = (table.with_columns(_TIMES - timedelta(days)) for table in (stays, events))
    return stays, events, days


def _as_text(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(_TIMES.dt.to_string("%Y-%m-%dT%H:%M:%S%.6f%:z"))


def _as_the_server_reads(stays: pl.DataFrame, mapping: Mapping) -> pl.DataFrame:
    """A stay's fields carry no unit, so the server's mapping would be applied to them a second time.

    Ours go as words and times, which no mapping changes. A site's own go back into the mapping's units.
    """
    if "Gender" in stays.columns:
        stays = stays.with_columns(pl.col("Gender").replace_strict([FEMALE, MALE], ["female", "male"], default=None))
    if "HospAdmTime" in stays.columns:
        since = (pl.col("HospAdmTime") * HOUR_US).round().cast(pl.Int64).cast(pl.Duration("us"))
        stays = stays.with_columns(hospital_admitted=pl.col("admitted") + since).drop("HospAdmTime")
    for variable in mapping.variables:
        if variable.name in stays.columns:
            scale, offset = declared_conversion(variable, mapping)
            stays = stays.with_columns((pl.col(variable.name) - offset) / scale)
    return stays


def _admit(stays: pl.DataFrame, client: Client) -> None:
    for row in _as_text(stays.drop("discharged")).iter_rows(named=True):
        client.put_stay(row["stay"], row)


def _steps(stays: pl.DataFrame, events: pl.DataFrame, delay_minutes: int) -> pl.DataFrame:
    """The stays' events and discharges, in order, each with the `hour` and `phase` in which it is sent."""

    def hour_of(moment: pl.Expr) -> pl.Expr:
        return hour_at(moment.dt.epoch("us"), pl.col("admitted").dt.epoch("us")).clip(1)

    delay = pl.duration(minutes=pl.col("code").is_in(_LABORATORY) * delay_minutes)
    sent = events.join(stays.select("stay", "admitted", "discharged"), "stay").with_columns(
        own=hour_of(pl.col("available")), due=hour_of(pl.col("available") + delay), last=hour_of(pl.col("discharged"))
    )
    is_late = pl.col("due") > pl.col("own")
    is_after = (pl.col("available") + delay > pl.col("discharged")).fill_null(False)
    # Only a measurement moves a replayed stay's clock. Sent before one, a late result would seem to be on time.
    ticks = sent.filter(~is_late & ~is_after, pl.col("code").is_in(CHALLENGE.names)).select("stay", tick="own").unique()
    sent = sent.sort("due").join_asof(
        ticks.sort("tick"), left_on="due", right_on="tick", by="stay", strategy="forward", check_sortedness=False
    )
    is_after |= is_late & pl.col("tick").is_null() & pl.col("last").is_not_null()
    sent = sent.with_columns(
        hour=pl.when(is_after).then("last").when(is_late).then(pl.coalesce("tick", "due")).otherwise("due"),
        phase=pl.when(is_after).then(_AFTER_DISCHARGE).when(is_late).then(_LATE).otherwise(_ON_TIME),
    )
    leaving = stays.drop_nulls("discharged").select(
        "stay", time="discharged", hour=hour_of(pl.col("discharged")), phase=_DISCHARGE
    )
    sent = sent.select(*_FIELDS, "hour", "phase").with_columns(code=OUR_CODE + pl.col("code"))
    steps = pl.concat([sent, leaving], how="diagonal")
    return _as_text(steps.sort("hour", "phase", "stay", "time"))


def _alerts_for(stays: set[str], client: Client) -> int:
    count, after = 0, 0
    while alerts := client.ask("GET", f"/alerts?after={after}")["alerts"]:
        count, after = count + sum(alert["stay"] in stays for alert in alerts), alerts[-1]["id"]
    return count
