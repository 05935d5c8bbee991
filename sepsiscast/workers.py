"""Where work runs: on this process's threads, or on a Dask cluster."""

import contextlib
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import TypeVar

from sepsiscast.errors import SepsiscastError, require

Task = TypeVar("Task")
Result = TypeVar("Result")

_CONNECT_SECONDS = 5
_WAIT_FOR_WORKER_SECONDS = 20


@dataclass(frozen=True)
class Workers:
    """`jobs` threads (default: every core that the process may use), or the cluster behind `scheduler`."""

    jobs: int | None = None
    scheduler: str | None = None

    @property
    def threads(self) -> int:
        import joblib

        return self.jobs or joblib.cpu_count()  # joblib counts CPU affinity and a container's quota.

    @property
    def local(self) -> "Workers":
        """The same threads with no cluster, for work on what is already in this process's memory."""
        return Workers(self.jobs)

    def map(
        self, work: Callable[[Task], Result], tasks: Iterable[Task], title: str, total: int | None = None
    ) -> Iterator[Result]:
        """Results in the tasks' order. Only a few tasks are drawn ahead, which bounds memory."""
        if total == 1 and not self.scheduler:  # Importing joblib would cost more than a small job does.
            yield from map(work, tasks)
            return
        import joblib

        with self._backend():
            run = joblib.Parallel(return_as="generator", batch_size=1)
            results = run(joblib.delayed(work)(task) for task in tasks)
            if sys.stderr.isatty():
                from tqdm import tqdm

                results = tqdm(results, desc=title, total=total, unit="part", leave=False, delay=0.5)
            yield from results

    @contextlib.contextmanager
    def _backend(self) -> Iterator[None]:
        import joblib

        if not self.scheduler:
            with joblib.parallel_config("threading", n_jobs=self.threads):
                yield
            return
        require("distributed", "cluster")
        from distributed import Client, KilledWorker

        try:
            client = Client(self.scheduler, timeout=_CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise SepsiscastError(
                f"No Dask scheduler answers at {self.scheduler}. Start one with `dask scheduler`."
            ) from error
        with client:
            try:
                client.wait_for_workers(1, timeout=_WAIT_FOR_WORKER_SECONDS)
            except TimeoutError as error:
                raise SepsiscastError(
                    f"The scheduler has no worker. Start one with `dask worker {self.scheduler}`."
                ) from error
            try:
                with joblib.parallel_config("dask", n_jobs=-1):
                    yield
            except (CancelledError, ImportError, KilledWorker, RuntimeError) as error:
                raise SepsiscastError(
                    f"The cluster failed ({error!r}). Check that it is up, and has this release of sepsiscast."
                ) from error
