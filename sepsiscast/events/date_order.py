"""Whether an export puts the day or the month first."""

from collections import Counter

import polars as pl

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.decoding import TIME_ROLES
from sepsiscast.events.shards import Export, Shard
from sepsiscast.events.stays import STAY_TIMES
from sepsiscast.events.times import DAY_AND_MONTH, DateOrderError
from sepsiscast.schema.layout import DAY_FIRST, MONTH_FIRST
from sepsiscast.workers import Workers


def proven_date_order(export: Export, origin: str, doubt: DateOrderError, workers: Workers) -> str:
    """One export has one order of day and month, which any day above 12 shows."""
    orders = _orders_in(export.stays).union(
        *workers.map(_orders_of, export.shards, "Reading dates", len(export.shards))
    )
    if len(orders) > 1:
        raise SepsiscastError(f"{origin}: some dates put the day first, and others the month. Export them alike.")
    if not orders:
        raise SepsiscastError(f"{origin}: {doubt}") from doubt
    return orders.pop()


def _orders_of(shard: Shard) -> set[str]:
    return set().union(*map(_orders_in, shard.frames(Counter())))


def _orders_in(frame: pl.DataFrame) -> set[str]:
    dated = (*STAY_TIMES, "born", *TIME_ROLES)
    return set().union(*(date_orders(frame[name]) for name in dated if name in frame.columns))


def date_orders(column: pl.Series) -> set[str]:
    """The orders that a column's dates prove, by a number above 12."""
    if column.dtype != pl.String:
        return set()
    numbers = column.str.extract_groups(DAY_AND_MONTH).struct.unnest().cast(pl.Int16)
    first, second = (place > 12 for place in numbers)
    proofs = {DAY_FIRST: first & ~second, MONTH_FIRST: second & ~first}
    return {order for order, proof in proofs.items() if proof.any()}
