"""The labelled cohort that fits draw on. It travels to a cluster as paths, never as records."""

import threading
import uuid
from collections.abc import Callable
from typing import Any

from sepsiscast.errors import SepsiscastError
from sepsiscast.records.cohort import Cohort

_loading = threading.Lock()
_on_this_worker: dict[str, Cohort] = {}


class SharedCohort:
    """`read_again` gives the same cohort on a cluster's worker."""

    def __init__(self, cohort: Cohort, read_again: Callable[[], Cohort] | None = None) -> None:
        self._cohort: Cohort | None = cohort
        self._read_again, self._token = read_again, uuid.uuid4().hex
        self._digest = int(cohort.digests.sum())

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | ({"_cohort": None} if self._read_again else {})

    @property
    def cohort(self) -> Cohort:
        if self._cohort is None:
            with _loading:
                if self._token not in _on_this_worker:
                    _on_this_worker.clear()
                    _on_this_worker[self._token] = self._read_the_same()
                self._cohort = _on_this_worker[self._token]
        return self._cohort

    def _read_the_same(self) -> Cohort:
        assert self._read_again
        cohort = self._read_again()
        if int(cohort.digests.sum()) != self._digest:
            raise SepsiscastError("A worker reads other records at these paths. Use storage that all of them share.")
        return cohort
