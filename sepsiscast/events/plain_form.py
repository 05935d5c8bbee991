"""Any export as `stays` and `events` that need no mapping, and give the same hours."""

from typing import Any

import polars as pl

from sepsiscast.events.runs import StayRun
from sepsiscast.events.source import scanned
from sepsiscast.events.stamps import as_datetimes, datetimes_after
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import NO_NEEDS, Needs
from sepsiscast.workers import Workers


def plain_tables(source: Any, mapping: Mapping, needs: Needs = NO_NEEDS) -> tuple[pl.DataFrame, pl.DataFrame]:
    with scanned(source, mapping, Workers(), needs) as export:
        export.refuse_problems()
        concepts, zone = export.book.concepts, export.builder(labels=False).zone
        names, units = pl.Series(concepts.names), pl.Series([variable.unit or None for variable in concepts])
        all_stays, all_events = [], []
        for stays, events in map(StayRun.events, export.runs):
            admitted = stays["admitted"].to_numpy()[events.stay]
            time, available, end = (datetimes_after(admitted, column, zone) for column in events[2:5])
            rows = {"stay": stays["stay"].gather(events.stay), "time": time, "code": names.gather(events.concept)}
            rows |= {"value": pl.Series(events.value), "unit": units.gather(events.concept), "available": available}
            rows |= {
                "end": end.set(pl.Series(events.until == events.at), None),
                "sample": pl.Series(events.tag).cast(pl.String),
            }
            all_events.append(pl.DataFrame(rows))
            all_stays.append(stays)
    stays = pl.concat(all_stays)
    times = [as_datetimes(stays[name].to_numpy(), zone).alias(name) for name in ("admitted", "discharged")]
    fixed = [pl.col(name).fill_nan(None) for name in concepts.names if name in stays.columns]
    return stays.select("stay", "subject", "site", *times, *fixed), pl.concat(all_events)
