"""Times as people write them, to microseconds since 1970: in UTC where a zone or an offset is known."""

import functools
import re
from typing import NamedTuple

import numpy as np
import polars as pl

from sepsiscast.errors import SepsiscastError
from sepsiscast.events.stamps import DAY_US, HOUR_US, NEVER
from sepsiscast.reading.identifiers import as_text
from sepsiscast.records.spans import starts_of_runs
from sepsiscast.schema.layout import DAY_FIRST, MONTH_FIRST, Layout

_DATES = (
    (r"\d{4}([-/.])\d\d?([-/.])\d\d?", "%Y{}%m{}%d"),
    (r"\d{8}", "%Y%m%d"),
    (r"\d{4}([-/ ])[A-Za-z]{3,9}([-/ ])\d\d?", "%Y{}%B{}%d"),
    (r"\d\d?([-/.])\d\d?([-/.])\d{4}", "%1{}%2{}%Y"),
    (r"\d\d?([-/.])\d\d?([-/.])\d\d", "%1{}%2{}%y"),
    (r"\d\d?([-/ ]?)[A-Za-z]{3,9}([-/ ]?)\d{4}", "%d{}%B{}%Y"),
    (r"\d\d?([-/ ]?)[A-Za-z]{3,9}([-/ ]?)\d\d", "%d{}%B{}%y"),
    (r"[A-Za-z]{3,9}( +)\d\d?(,? )\d{4}", "%B{}%d{}%Y"),
)
_CLOCK = re.compile(
    r"(?P<gap>[-T:_]|,? +|)(?:\d\d?(?P<mark>[:.])|\d\d)\d\d(?P<seconds>[:.]?\d\d(?P<fraction>\.\d+)?)?"
    r"(?P<noon> ?[AaPp][Mm])?(?P<offset> ?(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?))?"
)
_TIDYING = {
    r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +|\[[\w/+-]+\]$": "",  # A weekday, or a zone's name after its offset.
    r"(?i)([ap])\.m\.": "${1}m",
    r"(:\d\d),(\d)": "${1}.${2}",
    " at ": " ",
}
_ORDER_OF_FORMAT = {"%d%m": DAY_FIRST, "%m%d": MONTH_FIRST}
_END_OF_DAY = r"([ T])24(:?00(:00)?([ Z+-]|$))"
DAY_AND_MONTH = r"^[\sA-Za-z,]*(\d\d?)[-/.](\d\d?)[-/.]\d\d"
_EARLIEST = np.datetime64("1800-01-01", "us").astype(np.int64)
_SPAN, _FEW_SPANS = 365 * DAY_US, 30  # A zone's changes are looked up for about a year at a time.
_MOST_SHAPES = 64  # Real columns have a few. Free text has thousands, and none of them is a time.


class DateOrderError(SepsiscastError):
    """Dates such as 03/04/2024, with nothing yet to say which number is the day."""

    def __init__(self, example: str) -> None:
        super().__init__(example)

    def __str__(self) -> str:
        return (
            f"The day and the month of {self.args[0]!r} could be either way round. "
            f'In the mapping, set date_order = "{DAY_FIRST}" or "{MONTH_FIRST}".'
        )


class Times(NamedTuple):
    """Each of shape (rows,)."""

    micros: np.ndarray
    zoned: np.ndarray  # Whether it is a true instant, and not just what some clock showed.
    date_only: np.ndarray
    unreadable: np.ndarray  # Something was written, but it is no time.

    def latest(self) -> np.ndarray:
        """A bare date may be as late as that day's last moment."""
        return self.micros + self.date_only * (DAY_US - 1) if self.date_only.any() else self.micros

    def are_zoned(self) -> np.ndarray:
        return self.zoned & (self.micros != NEVER)

    def are_unzoned(self) -> np.ndarray:
        return ~self.zoned & ~self.date_only & (self.micros != NEVER)


def no_times(size: int) -> Times:
    return Times(np.full(size, NEVER), *np.zeros((3, size), dtype=bool))


def read_times(column: pl.Series, layout: Layout) -> Times:
    times = no_times(len(column))
    if column.null_count() == len(column):
        return times
    if column.dtype in (pl.Datetime, pl.Date):
        times.micros[:] = column.dt.epoch("us").fill_null(NEVER).to_numpy()
        times.zoned[:], times.date_only[:] = bool(getattr(column.dtype, "time_zone", None)), column.dtype == pl.Date
    else:
        _read_text(column if column.dtype == pl.String else as_text(column), layout, times)
    np.logical_and(times.date_only, times.micros != NEVER, out=times.date_only)
    if layout.time_zone and (local := ~times.zoned & (times.micros != NEVER)).any():
        rows = slice(None) if local.all() else np.flatnonzero(local)
        times.micros[rows], times.zoned[rows] = _to_utc(times.micros[rows], layout.time_zone), True
    return times


def _read_text(texts: pl.Series, layout: Layout, times: Times) -> None:
    """The first value's spelling nearly always serves for all. What it leaves is sorted by its shape."""

    def parse(rows: np.ndarray | slice, some: pl.Series, spelling: str | None) -> None:
        if spelling is None:
            return
        has_offset = bool(re.search("%[#:]?z|%s", spelling))
        instants = some.str.to_datetime(spelling, time_unit="us", strict=False, cache=False)
        parsed = instants.dt.epoch("us").fill_null(NEVER).to_numpy()
        times.micros[rows] = np.where(parsed < _EARLIEST, NEVER, parsed)  # "%Y" would take "24" for the year 24.
        times.zoned[rows] = has_offset or spelling.endswith(("Z", "UTC", "GMT"))
        times.date_only[rows] = not re.search("%[HIsTR]", spelling)

    try:
        parse(slice(None), texts, layout.time_format or _spelling_of(str(texts.first(ignore_nulls=True)), layout))
    except pl.exceptions.PolarsError as error:
        raise SepsiscastError(f"time_format {layout.time_format!r} cannot be used: {error}") from error
    rows = np.flatnonzero((times.micros == NEVER) & texts.is_not_null().to_numpy())
    if not len(rows):
        return
    tidied = as_text(texts.gather(rows))
    for pattern, replacement in _TIDYING.items():
        tidied = tidied.str.replace_all(pattern, replacement)
    rest = pl.DataFrame({"row": rows, "text": tidied.str.replace(_END_OF_DAY, "${1}00${2}")}).drop_nulls()
    shapes = rest.group_by(pl.col("text").str.replace_all("[0-9]", "0").alias("shape")).agg("row", "text")
    shapes = shapes.top_k(_MOST_SHAPES, by=pl.col("row").list.len())
    for places, alike in zip(shapes["row"], shapes["text"], strict=True):
        parse(places.to_numpy(), alike, _spelling_of(alike[0], layout))
    is_read = times.micros[rows] != NEVER
    times.micros[rows[is_read & tidied.str.contains(_END_OF_DAY).fill_null(False).to_numpy()]] += DAY_US
    times.unreadable[rows] = ~is_read & tidied.is_not_null().to_numpy()


def _spelling_of(text: str, layout: Layout) -> str | None:
    for pattern, spelling in _DATES:
        if not (date := re.match(pattern, text)):
            continue
        clock = _CLOCK.fullmatch(text, date.end())
        if date.end() < len(text) and not (clock and (clock["gap"] or not date.groups())):
            continue
        spelling = spelling.format(*date.groups())
        if "%1" in spelling:
            if not (order := layout.date_order or _ORDER_OF_FORMAT.get(re.sub(r"[-/.]", "", layout.time_format)[:4])):
                raise DateOrderError(text)
            first, second = ("%d", "%m") if order == DAY_FIRST else ("%m", "%d")
            spelling = spelling.replace("%1", first).replace("%2", second)
        return spelling + (_clock_spelling(clock) if clock else "")
    return None


def _clock_spelling(clock: re.Match[str]) -> str:
    mark, noon, offset = clock["mark"] or "", clock["noon"] or "", clock["offset"] or ""
    spelling = clock["gap"] + ("%I" if noon else "%H") + mark + "%M"
    spelling += f"{mark}%S" * bool(clock["seconds"]) + "%.f" * bool(clock["fraction"])
    return spelling + re.sub(r"\S+", "%p", noon) + re.sub(r"[+-].*", "%#z", offset)


def _to_utc(local: np.ndarray, zone: str) -> np.ndarray:
    first, last = int(local.min()) // _SPAN, int(local.max()) // _SPAN
    spans = range(first, last + 1) if last - first < _FEW_SPANS else np.unique(local // _SPAN).tolist()
    changes, offsets = np.hstack([_clock_changes(zone, span) for span in spans])
    return local + offsets[np.searchsorted(changes, local, side="right") - 1]


@functools.cache
def _clock_changes(zone: str, span: int) -> np.ndarray:
    """Shape (2, changes): from which local time on to add what, for UTC.

    A time that came twice, or that was skipped, is taken as the later instant, so that nothing is seen early.
    """
    clock = np.arange(span * _SPAN - DAY_US, (span + 1) * _SPAN, HOUR_US // 4)  # Clocks change only on such a quarter.
    shown = pl.Series(clock).cast(pl.Datetime("us"))
    instants = shown.dt.replace_time_zone(zone, ambiguous="latest", non_existent="null").dt.epoch("us")
    offsets = (instants - clock).forward_fill().backward_fill().to_numpy()
    within = np.array([clock, offsets])[:, clock >= span * _SPAN]
    return within[:, starts_of_runs(within[1])]
