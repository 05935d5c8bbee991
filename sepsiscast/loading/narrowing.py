"""Reading a large source for the sake of one stay."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.loading.cohorts import load
from sepsiscast.loading.opening import open_source
from sepsiscast.loading.readers import Batch
from sepsiscast.loading.sources import Source
from sepsiscast.reading.folders import even_sample, stem_of
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import NO_NEEDS, Needs
from sepsiscast.workers import Workers


def narrowed(source: Source, patient: str | None) -> Source:
    """It keeps few stays besides the patient's. Others are still read, since it takes many to show a wrong unit."""
    if patient is None:
        return source
    if len(sample := even_sample(source.paths)) < len(source.paths):
        paths = sorted({*sample, *(path for path in source.paths if stem_of(path) == str(patient))})
        source = replace(source, origin=f"{source.origin} (a sample)", tasks=lambda _: [paths], count=1, paths=paths)
    return replace(source, reader=functools.partial(_keeping, source.reader, str(patient)))


def _keeping(reader: Callable[[Any], Iterator[Batch]], patient: str, task: Any) -> Iterator[Batch]:
    """Each batch's first stay is kept too, to show what identifiers look like. Another's bad file is no matter."""
    for cohort, evidence, _ in reader(task):
        evidence.refused = {path: cause for path, cause in evidence.refused.items() if stem_of(path) == patient}
        kept = (cohort.ids == patient) | (cohort.ids == cohort.ids[:1])
        yield Batch(cohort.pick(kept) if len(cohort) else cohort, evidence)


def load_patient(data: Any, patient: str | None, mapping: Mapping, needs: Needs = NO_NEEDS) -> Cohort:
    """One stay: the only one in `data`, or the one named. It has its onset, if the labels can be read."""
    try:
        source = narrowed(open_source(data, mapping, needs, labels=True), patient)
        cohort = load(source, Workers())[0]
    except SepsiscastError:
        source = narrowed(open_source(data, mapping, needs), patient)
        cohort = load(source, Workers())[0]
    if patient is None and len(cohort) > 1:
        count = f"{source.origin} holds {len(cohort):,} patients."
        raise SepsiscastError(count, " Choose one with ", Setting("patient"), ".")
    if patient is not None and str(patient) not in cohort.ids:
        raise SepsiscastError(f"{source.origin} has no patient {patient!r}. Its first is {cohort.ids[0]!r}.")
    return cohort if patient is None else cohort.pick(cohort.ids == str(patient))
