"""Reading a large source for the sake of one stay."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from sepsiscast.loading.readers import Batch
from sepsiscast.loading.sources import Source
from sepsiscast.reading.folders import even_sample, stem_of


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
