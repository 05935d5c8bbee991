"""`Cohort`: many stays as one array and offsets."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from sepsiscast.records.findings import Findings
from sepsiscast.schema.variables import CHALLENGE, HOURS_KEPT_AFTER_ONSET, LABEL_LEAD, Schema

# Keys of `Cohort.details`, which holds users' columns too. Theirs called "admitted" is the same fact.
ADMITTED, FIRST_ANTIBIOTIC, ZONE = "admitted", "#first antibiotic", "#zone"


@dataclass(frozen=True, eq=False)
class Cohort:
    values: np.ndarray  # (hours, variables), cleaned; a stay's rows are adjacent and in time order.
    offsets: np.ndarray  # (stays + 1,); stay i is rows offsets[i] to offsets[i + 1].
    ids: np.ndarray  # (stays,) of str
    sites: np.ndarray  # (stays,) of str
    onsets: np.ndarray  # (stays,) on the ICULOS clock; NaN for no sepsis, or where there are no labels.
    labelled: bool = True
    input_rows: np.ndarray = field(default_factory=lambda: np.zeros(0, int))  # (hours,) if the input had another order.
    digests: np.ndarray = field(default_factory=lambda: np.zeros(0, "<u8"))  # Of whole records, once loaded.
    schema: Schema = CHALLENGE
    subjects: np.ndarray | None = None  # (stays,) the person behind each stay; "" where that is unknown.
    details: dict[str, np.ndarray] = field(default_factory=dict)  # Each of shape (stays,).
    findings: Findings = field(default_factory=Findings)

    def __len__(self) -> int:
        return len(self.ids)

    def column(self, name: str) -> np.ndarray:
        return self.values[:, self.schema.index(name)]

    def values_of(self, stay: int) -> np.ndarray:
        return self.values[self.offsets[stay] : self.offsets[stay + 1]]

    def first_values(self, name: str) -> np.ndarray:
        """Shape (stays,): a variable's first value in each stay; NaN where it has none."""
        values, firsts = self.column(name), np.full(len(self), np.nan)
        rows = np.flatnonzero(~np.isnan(values))
        rows = rows[np.diff(self.stay_of_row[rows], prepend=-1) > 0]
        firsts[self.stay_of_row[rows]] = values[rows]
        return firsts

    def values_for(self, schema: Schema) -> np.ndarray:
        """The values in another schema's columns. A variable that this cohort lacks was never measured."""
        if schema.names == self.schema.names:
            return self.values
        if schema.names == self.schema.names[: len(schema)]:
            return np.ascontiguousarray(self.values[:, : len(schema)])
        values = np.full((len(self.values), len(schema)), np.nan)
        for column, name in enumerate(schema.names):
            if name in self.schema:
                values[:, column] = self.column(name)
        return values

    @functools.cached_property
    def people(self) -> np.ndarray:
        """Shape (stays,): each stay's person, numbered from 0 without gaps."""
        if self.subjects is None:
            return np.arange(len(self))
        number_of: dict[object, int] = {}
        keys = (subject or (stay,) for stay, subject in enumerate(self.subjects.tolist()))
        return np.array([number_of.setdefault(key, len(number_of)) for key in keys], dtype=int)

    def people_among(self, stays: np.ndarray) -> int:
        return int(np.count_nonzero(np.bincount(self.people[stays])))

    @property
    def input_order(self) -> np.ndarray:
        """Indexing an array of shape (hours,) with this puts it in the order that the rows were given."""
        return np.argsort(self.input_rows, kind="stable") if len(self.input_rows) else np.arange(len(self.values))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @property
    def last_hours(self) -> np.ndarray:
        """Shape (stays,): the ICULOS of each stay's last row."""
        return self.hours[self.offsets[1:] - 1]

    @property
    def spans(self) -> np.ndarray:
        """Each stay's hours from its first row to its last, skipped ones included."""
        return self.last_hours - self.hours[self.offsets[:-1]] + 1

    @functools.cached_property
    def stay_of_row(self) -> np.ndarray:
        return np.repeat(np.arange(len(self)), self.lengths)

    @functools.cached_property
    def hours(self) -> np.ndarray:
        return self.column("ICULOS").astype(np.int64)

    @functools.cached_property
    def starts(self) -> np.ndarray:
        """Shape (hours,): whether a row is the first of its stay."""
        starts = np.zeros(len(self.values), dtype=bool)
        starts[self.offsets[:-1]] = True
        return starts

    @property
    def septic(self) -> np.ndarray:
        return ~np.isnan(self.onsets)

    @property
    def septic_count(self) -> int | None:
        return int(self.septic.sum()) if self.labelled else None

    @property
    def admitted_septic(self) -> np.ndarray:
        return self.onsets <= 0

    @property
    def foreseeable_rows(self) -> np.ndarray:
        """Shape (hours,): all but those of stays that were septic on admission."""
        return ~self.admitted_septic[self.stay_of_row]

    @functools.cached_property
    def after_onset(self) -> np.ndarray:
        return self.hours - self.onsets[self.stay_of_row]

    @property
    def labels(self) -> np.ndarray:
        return self.after_onset >= -LABEL_LEAD

    @property
    def admissions(self) -> np.ndarray | None:
        """Shape (stays,): when each began, if any came from events."""
        admitted = self.details.get(ADMITTED)
        return admitted if admitted is not None and admitted.dtype.kind == "M" else None

    @property
    def site_names(self) -> list[str]:
        return list(dict.fromkeys(self.sites))

    @functools.cached_property
    def site_numbers(self) -> np.ndarray:
        """Shape (stays,): each stay's place in `site_names`."""
        number_of = {site: number for number, site in enumerate(self.site_names)}
        return np.array([number_of[site] for site in self.sites], dtype=int)

    @functools.cached_property
    def totals(self) -> tuple[np.ndarray, np.ndarray]:
        """Both of shape (stays, variables): the sum of each variable's measurements, and their number."""
        sums, counts = [], []
        for part in self.parts(1 << 13):
            measured = ~np.isnan(part.values)
            sums.append(np.add.reduceat(np.where(measured, part.values, 0), part.offsets[:-1]))
            counts.append(np.add.reduceat(measured, part.offsets[:-1], dtype=int))
        return np.concatenate(sums), np.concatenate(counts)

    def per_stay(self, amounts: np.ndarray) -> np.ndarray:
        """Sum a quantity of shape (hours,) within each stay."""
        return np.bincount(self.stay_of_row, amounts, len(self))

    def where(self, rows: np.ndarray) -> "Cohort":
        """The rows that a mask picks. A stay left with none is dropped."""
        if rows.all():
            return self
        lengths = self.per_stay(rows).astype(int)
        kept = lengths > 0
        offsets = np.append(0, np.cumsum(lengths[kept]))
        return self._taking(rows, kept, offsets)

    def _taking(self, rows: np.ndarray | slice, stays: np.ndarray | slice, offsets: np.ndarray) -> "Cohort":
        return replace(
            self,
            values=self.values[rows],
            offsets=offsets,
            ids=self.ids[stays],
            sites=self.sites[stays],
            onsets=self.onsets[stays],
            input_rows=self.input_rows[rows] if len(self.input_rows) else self.input_rows,
            digests=self.digests[stays] if len(self.digests) else self.digests,
            subjects=None if self.subjects is None else self.subjects[stays],
            details={name: values[stays] for name, values in self.details.items()},
        )

    def pick(self, stays: np.ndarray) -> "Cohort":
        """The stays that a mask picks."""
        return self.where(stays[self.stay_of_row])

    def counted_rows(self, late: float = HOURS_KEPT_AFTER_ONSET) -> np.ndarray:
        """The rows that count in fitting and reports: no warning is of use long after onset, or if it came first."""
        return ~(self.after_onset > hours_counted_after_onset(late)) & self.foreseeable_rows

    def parts(self, rows_each: int) -> Iterator["Cohort"]:
        """Consecutive runs of whole stays, of about this many rows each, sharing this cohort's memory."""
        cuts = np.unique(np.searchsorted(self.offsets, [*range(0, len(self.values), rows_each), len(self.values)]))
        for first, end in itertools.pairwise(cuts):
            offsets = self.offsets[first : end + 1]
            yield self._taking(slice(offsets[0], offsets[-1]), slice(first, end), offsets - offsets[0])


def hours_counted_after_onset(late: float) -> float:
    return max(late, HOURS_KEPT_AFTER_ONSET)


def concatenate(cohorts: Sequence[Cohort]) -> Cohort:
    """One after another. A variable or a detail that only some have is missing from the others."""
    if len(cohorts) == 1:
        return cohorts[0]
    schema = functools.reduce(Schema.plus, (cohort.schema for cohort in cohorts))

    def joined(field_of: Callable[[Cohort], np.ndarray]) -> np.ndarray:
        return np.concatenate(list(map(field_of, cohorts)))

    def everyones(parts: list[np.ndarray | None]) -> np.ndarray:
        dtype = np.result_type(*(part for part in parts if part is not None))
        blank = {"f": np.nan, "M": "NaT"}.get(dtype.kind, "")
        pairs = zip(cohorts, parts, strict=True)
        return np.concatenate([np.full(len(cohort), blank, dtype) if part is None else part for cohort, part in pairs])

    input_rows, lengths = np.zeros(0, int), [len(cohort.values) for cohort in cohorts]
    if any(len(cohort.input_rows) for cohort in cohorts):
        firsts = np.repeat(np.cumsum([0, *lengths[:-1]]), lengths)
        input_rows = joined(lambda cohort: np.argsort(cohort.input_order)) + firsts
    subjects = [cohort.subjects for cohort in cohorts]
    details = dict.fromkeys(name for cohort in cohorts for name in cohort.details)
    return Cohort(
        joined(lambda cohort: cohort.values_for(schema)),
        np.append(0, np.cumsum(joined(lambda cohort: cohort.lengths))),
        joined(lambda cohort: cohort.ids),
        joined(lambda cohort: cohort.sites),
        joined(lambda cohort: cohort.onsets),
        all(cohort.labelled for cohort in cohorts),
        input_rows,
        joined(lambda cohort: cohort.digests)
        if all(len(each.digests) == len(each) for each in cohorts)
        else np.zeros(0, "<u8"),
        schema,
        None if all(each is None for each in subjects) else everyones(subjects),
        {name: everyones([cohort.details.get(name) for cohort in cohorts]) for name in details},
        functools.reduce(Findings.merged, {id(cohort.findings): cohort.findings for cohort in cohorts}.values()),
    )
