"""Reading only a little of a large source: one stay, or a sample."""

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from sepsiscast.errors import SepsiscastError, Setting
from sepsiscast.loading.cohorts import as_one, load, read_all
from sepsiscast.loading.opening import open_source
from sepsiscast.loading.readers import Batch
from sepsiscast.loading.sources import Source
from sepsiscast.reading.folders import even_sample, stem_of
from sepsiscast.records.cohort import Cohort
from sepsiscast.records.verdict import findings_in
from sepsiscast.schema.mapping import Mapping
from sepsiscast.schema.variables import NO_NEEDS, Needs
from sepsiscast.workers import Workers


def load_patient(data: Any, patient: str | None, mapping: Mapping, needs: Needs = NO_NEEDS) -> Cohort:
    """One stay: the only one in `data`, or the one named."""
    patient = None if patient is None else str(patient)
    return _with_any_labels(functools.partial(_one_stay, patient), data, mapping, needs)


def load_sample(data: Any, mapping: Mapping) -> Cohort:
    """A few hundred of a folder's files, or any other source's first stays. Their sense is not judged."""
    return _with_any_labels(_some_stays, data, mapping, NO_NEEDS)


def _with_any_labels(read: Callable[[Source], Cohort], data: Any, mapping: Mapping, needs: Needs) -> Cohort:
    """Labels that cannot be read are done without."""
    try:
        return read(open_source(data, mapping, needs, labels=True))
    except SepsiscastError:
        return read(open_source(data, mapping, needs))


def _some_stays(source: Source) -> Cohort:
    tasks = (source := _with_few_files(source)).tasks
    first_task = replace(source, tasks=lambda workers: itertools.islice(tasks(workers), 1), count=1)
    cohorts, evidence = read_all(first_task, Workers(1))
    source.check_any_stay(evidence)
    return as_one(cohorts, evidence, findings_in(evidence))


def _one_stay(patient: str | None, source: Source) -> Cohort:
    """Other stays are still read, since it takes many to show a wrong unit."""
    if patient is not None:
        source = replace(_with_few_files(source, patient), reader=functools.partial(_keeping, source.reader, patient))
    cohort = load(source, Workers())[0]
    if patient is None and len(cohort) > 1:
        count = f"{source.origin} holds {len(cohort):,} patients."
        raise SepsiscastError(count, " Choose one with ", Setting("patient"), ".")
    if patient is not None and patient not in cohort.ids:
        raise SepsiscastError(f"{source.origin} has no patient {patient!r}. Its first is {cohort.ids[0]!r}.")
    return cohort if patient is None else cohort.pick(cohort.ids == patient)


def _with_few_files(source: Source, patient: str | None = None) -> Source:
    """They are one task, which has the patient's file too."""
    if not source.is_folder:
        return source
    theirs = [path for path in source.paths if stem_of(path) == patient] if patient else []
    paths = sorted({*even_sample(source.paths), *theirs})
    origin = source.origin + " (a sample)" * (len(paths) < len(source.paths))
    return replace(source, origin=origin, tasks=lambda _: [paths], count=1, paths=paths)


def _keeping(reader: Callable[[Any], Iterator[Batch]], patient: str, task: Any) -> Iterator[Batch]:
    """Each batch's first stay is kept too, to show what identifiers look like. Another's bad file is no matter."""
    for cohort, evidence, _ in reader(task):
        evidence.refused = {path: cause for path, cause in evidence.refused.items() if stem_of(path) == patient}
        kept = (cohort.ids == patient) | (cohort.ids == cohort.ids[:1])
        yield Batch(cohort.pick(kept) if len(cohort) else cohort, evidence)
