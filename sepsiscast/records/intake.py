"""From stays as written to a `Cohort` in our units, with the evidence by which its source will be judged."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.records.cleaning import Cleaner
from sepsiscast.records.clock import put_in_time_order
from sepsiscast.records.clock_signs import clock_signs
from sepsiscast.records.cohort import Cohort
from sepsiscast.records.columns import Wanted
from sepsiscast.records.evidence import Evidence, tallies_of
from sepsiscast.records.label_signs import label_signs
from sepsiscast.records.labels import has_label_values, onsets_of
from sepsiscast.records.pressures import pressure_signs
from sepsiscast.records.sense import odd_stays
from sepsiscast.records.stays import RawStays
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import BUILT_IN, GCS, LABEL, ONSET, VITALS, Needs, Schema


class Intake(NamedTuple):
    cohort: Cohort
    evidence: Evidence
    odd_stays: Iterator[tuple[int, SepsiscastError]] = iter(())


def wanted_records(mapping: Mapping, needs: Needs, *, labels: bool) -> Wanted:
    """With labels comes GCS, where there is one, for the bedside scores that a model is held against."""
    schema = mapping.schema_for(needs)
    own = [(variable.name,) for variable in mapping.variables if variable.name not in needs.schema]
    extras = [
        variable for variable in (GCS, BUILT_IN[LABEL], BUILT_IN[ONSET]) if labels and variable.name not in schema
    ]
    required, optional = (("ICULOS",), VITALS, *own), frozenset(variable.name for variable in extras)
    return Wanted(schema.plus(extras), mapping, required, optional, counts_measurements=needs.counts_measurements)


def take_records(stays: RawStays) -> Intake:
    put_in_time_order(stays)
    schema = Schema(tuple(variable for variable in stays.columns.schema if variable.kind != "outcome"))
    cleaner = Cleaner(schema, stays.columns.conversions)
    values, counts, examples = cleaner.clean(stays.numbers[: len(schema)], stays.offsets)
    cohort, evidence = as_cohort(stays, values, schema)
    tallies = tallies_of(schema, len(values), counts, examples)
    evidence.tallies = {name: tally for name, tally in tallies.items() if name not in stays.columns.wanted.optional}
    evidence.signs += clock_signs(stays) + pressure_signs(cohort)
    return Intake(cohort, evidence, odd_stays(schema, counts, stays.columns, cohort.lengths))


def as_cohort(
    stays: RawStays, values: np.ndarray, schema: Schema, *, label_may_fall: bool = False
) -> tuple[Cohort, Evidence]:
    """Stays in time order. Until the whole source is known, an onset column counts as labels, and a site is ""."""
    columns, count = stays.columns, len(stays.ids)
    onsets = onsets_of(stays, label_may_fall=label_may_fall)
    is_in_order = (stays.input_rows[1:] > stays.input_rows[:-1]).all()
    cohort = Cohort(
        values,
        stays.offsets,
        np.array(stays.ids, dtype=object),
        np.where(sites == "", "unknown", sites)
        if (sites := stays.texts.get(columns.site or "")) is not None
        else np.full(count, "", object),
        onsets,
        labelled=ONSET in columns.found or has_label_values(stays),
        input_rows=stays.input_rows[: 0 if is_in_order else None],
        schema=schema,
        subjects=stays.texts.get(columns.subject or ""),
        details={name: stays.texts[column] for name, column in columns.kept.items()},
    )
    absent, unused = set(schema.names) - columns.found.keys(), dict.fromkeys(columns.unused)
    evidence = Evidence(count, len(values), {}, dict(columns.found), absent, unused, +stays.bounded)
    if cohort.labelled:
        evidence.signs += label_signs(stays, onsets)
    return cohort, evidence
