"""`Study`: the labelled cohort that fits draw on. It travels to a cluster as paths, never as records."""

import os
import threading
import uuid
from collections.abc import Sequence
from typing import Any

from sepsiscast.errors import SepsiscastError
from sepsiscast.loading.cohorts import load_cohort
from sepsiscast.records.cohort import Cohort
from sepsiscast.schema.mapping import Mapping
from sepsiscast.utility import Utility
from sepsiscast.workers import Workers

_loading = threading.Lock()
_on_this_worker: dict[str, Cohort] = {}


class Study:
    def __init__(self, cohort: Cohort, reload: tuple[list[str], Mapping, float] | None = None) -> None:
        self._cohort: Cohort | None = cohort
        self._reload, self._token = reload, uuid.uuid4().hex
        self._digest = int(cohort.digests.sum())

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | ({"_cohort": None} if self._reload else {})

    @property
    def cohort(self) -> Cohort:
        if self._cohort is None:
            with _loading:
                if self._token not in _on_this_worker:
                    _on_this_worker.clear()
                    _on_this_worker[self._token] = self._read_again()
                self._cohort = _on_this_worker[self._token]
        return self._cohort

    def _read_again(self) -> Cohort:
        assert self._reload
        cohort = _load(*self._reload, Workers(1))
        if int(cohort.digests.sum()) != self._digest:
            raise SepsiscastError("A worker reads other records at these paths. Use storage that all of them share.")
        return cohort


def load_study(sources: Sequence[Any], declared: Mapping, utility: Utility, workers: Workers) -> Study:
    cohort = _load(sources, declared, utility.late, workers.local)
    if not workers.scheduler:
        return Study(cohort)
    return Study(cohort, ([os.path.abspath(source) for source in sources], declared, utility.late))


def _load(sources: Sequence[Any], declared: Mapping, late: float, workers: Workers) -> Cohort:
    cohort = load_cohort(sources, declared, workers, need_labels=True)
    return cohort.where(cohort.counted_rows(late))
