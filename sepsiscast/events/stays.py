"""Rows of a `stays` table, as written, to instants and to the values that hold for a whole stay."""

import re
import unicodedata

import numpy as np
import polars as pl

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.events.codebook import Codebook
from sepsiscast.events.decoding import times_of
from sepsiscast.events.stamps import HOUR_US, NEVER, as_datetimes
from sepsiscast.reading.identifiers import as_text
from sepsiscast.reading.numbers import MARK, read_series
from sepsiscast.records.cleaning import converted
from sepsiscast.records.columns import column_unit
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.units import Conversion, is_converted, known_conversion
from sepsiscast.schema.variables import CHALLENGE, GCS, LAST_HOUR, Variable

STAY_TIMES = ("admitted", "discharged", "hospital_admitted")
STAY_COLUMNS = ("stay", "subject", "site", *STAY_TIMES, "born", "age_year", "care_unit")
KEPT = "kept: "  # Before the name of a column that is only carried along.
AS_WRITTEN = "as written: "
_MEDICAL, _SURGICAL = re.compile(r"(?i)\bmicu\b|\bmedical\b"), re.compile(r"(?i)\bsicu\b|\bsurgical\b")
_NOT_YET = np.datetime64("2999-01-01", "us").astype(np.int64)  # Warehouses write 9999-12-31 for "still in".


def stay_variables(book: Codebook) -> list[Variable]:
    """Those that a stays table may give: the fixed ones, and a site's own."""
    own = [variable for variable in book.schema.variables if variable.name not in (*CHALLENGE.names, GCS.name)]
    return [variable for variable in CHALLENGE.variables if variable.kind == "fixed"] + own


def decode_stays(frame: pl.DataFrame, book: Codebook) -> pl.DataFrame:
    """The same rows. Times are microseconds, or NEVER. `cause` says why a row is no use, and is null otherwise."""
    admitted, discharged, hospital, born = (times_of(frame, name, book) for name in (*STAY_TIMES, "born"))
    leaves = np.where(discharged.micros >= _NOT_YET, NEVER, discharged.latest())
    texts = {name: _text(frame, name) for name in ("stay", "subject", "site")}
    has_left = leaves != NEVER
    faults = {
        "no identifier": texts["stay"].is_null().to_numpy(),
        "an unreadable time": admitted.unreadable | discharged.unreadable,
        "no time of admission": (admitted.micros == NEVER) | admitted.date_only,
        "a discharge that is not after admission": has_left & (leaves <= admitted.micros),
        f"a length above the limit of {LAST_HOUR:,} hours": has_left & (leaves - admitted.micros > LAST_HOUR * HOUR_US),
    }
    causes = np.select(list(faults.values()), list(faults), "")

    derived = _care_units(_text(frame, "care_unit")) | {"Age": _years_between(born.micros, admitted.micros)}
    derived["HospAdmTime"] = np.where(hospital.micros == NEVER, np.nan, (hospital.micros - admitted.micros) / HOUR_US)
    derived["Age"] = np.where(born.unreadable, np.inf, derived["Age"])
    derived["HospAdmTime"][hospital.unreadable] = np.inf
    values = {}
    for variable in stay_variables(book):
        if variable.name not in frame.columns and variable.name not in derived:
            continue
        concept, numbers = book.concepts.index(variable.name), np.full(len(frame), np.nan)
        if variable.name in frame.columns:
            read = read_series(frame[variable.name], book.rule_for(variable.name), frame.get_column(MARK, default=None))
            scale, offset = declared_conversion(variable, book.mapping)
            numbers = np.where(read.unreadable, np.inf, converted(read.values, scale, offset))  # inf is impossible.
        if variable.name == "Age" and "age_year" in frame.columns:
            year = _text(frame, "age_year").cast(pl.Float64, strict=False).to_numpy()
            numbers = numbers + as_datetimes(admitted.micros).dt.year().to_numpy() - year
        numbers = np.where(np.isnan(numbers), derived.get(variable.name, np.nan), numbers)
        concepts, stated = np.full(len(frame), concept), np.ones(len(frame), dtype=bool)
        values[variable.name] = book.cleaner.clean_values(numbers.copy(), concepts, stated)
        values[AS_WRITTEN + variable.name] = numbers

    clocks = (admitted, discharged, hospital)
    return pl.DataFrame(
        texts
        | {
            "admitted": admitted.micros,
            "discharged": leaves,
            "cause": pl.Series([cause or None for cause in causes.tolist()], dtype=pl.String),
        }
        | {"zoned": np.logical_or.reduce([times.are_zoned() for times in clocks])}
        | {"unzoned": np.logical_or.reduce([times.are_unzoned() for times in clocks])}
        | values
        | {name: _text(frame, name) for name in frame.columns if name.startswith(KEPT)}
    )


def _text(frame: pl.DataFrame, name: str) -> pl.Series:
    return as_text(frame[name]) if name in frame.columns else pl.Series(dtype=pl.String).clear(len(frame))


def _care_units(names: pl.Series) -> dict[str, np.ndarray]:
    """As in the challenge, both are unknown for any unit but a medical or a surgical ICU."""
    texts = [unicodedata.normalize("NFKC", name or "") for name in names.to_list()]
    medical, surgical = (np.array([bool(kind.search(text)) for text in texts]) for kind in (_MEDICAL, _SURGICAL))
    return {
        name: np.where(medical != surgical, flag, np.nan) for name, flag in (("Unit1", medical), ("Unit2", surgical))
    }


def _years_between(born: np.ndarray, admitted: np.ndarray) -> np.ndarray:
    def as_number(micros: np.ndarray) -> pl.Series:
        dates = as_datetimes(micros).dt
        return dates.year() * 10_000 + dates.month().cast(pl.Int32) * 100 + dates.day()

    if (born == NEVER).all():
        return np.full(len(born), np.nan)
    return ((as_number(admitted) - as_number(born)) // 10_000).cast(pl.Float64).to_numpy()


def stay_variable_in(field: str, book: Codebook) -> str | None:
    """Our name for a field of a stay. One such as Age_months is about to lose its unit, so that must be declared."""
    found = book.mapping.match(field, book.schema)
    if not found or found.variable.name not in (variable.name for variable in stay_variables(book)):
        return None
    variable, unit = found.variable, column_unit(field, found, book.mapping)
    if unit and is_converted(variable, unit) and not book.mapping.unit_of(variable):
        raise SepsiscastError(f"{field!r} is in {unit}. Say so with ", Setting("units", unit, variable.name), ".")
    return variable.name


def declared_conversion(variable: Variable, mapping: Mapping) -> Conversion:
    return known_conversion(variable, mapping.unit_of(variable) or variable.unit)
