"""Where work runs: on this process's threads, or on a Dask cluster."""

import collections
import contextlib
import functools
import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from sepsiscast.errors import SepsiscastError, require

Task = TypeVar("Task")
Result = TypeVar("Result")
Submit = Callable[[Callable[[], Any]], Any]  # Starts a call, and gives its future.

_TASKS_AHEAD = 2  # For each thread.
_CONNECT_SECONDS = 5
_WAIT_FOR_WORKER_SECONDS = 20
_CGROUP = Path("/sys/fs/cgroup")
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])  # Versions 2 and 1.


class ClusterError(SepsiscastError):
    """The cluster cannot do the work."""


@dataclass(frozen=True)
class Workers:
    """`jobs` threads (default: every core that the process may use), or the cluster behind `scheduler`."""

    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise SepsiscastError(f"The number of jobs must be 1 or more, not {self.jobs}.")

    @property
    def threads(self) -> int:
        return self.jobs or _usable_cores()

    @property
    def local(self) -> "Workers":
        """The same threads with no cluster, for work on what is already in this process's memory."""
        return Workers(self.jobs)

    def map(
        self, work: Callable[[Task], Result], tasks: Iterable[Task], title: str, total: int | None = None
    ) -> Iterator[Result]:
        """Results in the tasks' order. Two tasks a thread are drawn ahead of the caller, which bounds memory."""
        with _cluster(self.scheduler) if self.scheduler else _pool(self.threads) as (submit, threads):
            futures = (submit(functools.partial(work, task)) for task in tasks)
            results = _in_order(futures, _TASKS_AHEAD * threads)
            if total != 1 and sys.stderr and not sys.stderr.closed and sys.stderr.isatty():
                from tqdm import tqdm

                results = tqdm(results, desc=title, total=total, unit="part", leave=False, delay=0.5)
            yield from results


def _in_order(futures: Iterator[Any], most_waiting: int) -> Iterator[Any]:
    waiting: collections.deque[Any] = collections.deque()
    for future in futures:
        waiting.append(future)
        if len(waiting) > most_waiting:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def _usable_cores() -> int:
    """Those that the process may run on, within its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in _QUOTA_FILES:
        with contextlib.suppress(OSError, ValueError):  # No quota is written as "max" or -1.
            quota, period = map(int, " ".join((_CGROUP / name).read_text() for name in names).split())
            cores = min(cores, math.ceil(quota / period)) if quota > 0 else cores
    return cores


@contextlib.contextmanager
def _pool(threads: int) -> Iterator[tuple[Submit, int]]:
    """The threads are new each time, so a forked child never waits on OpenMP threads that were its parent's."""
    pool = ThreadPoolExecutor(threads)
    try:
        yield pool.submit, threads
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # An interrupt does not wait for a long fit.


@contextlib.contextmanager
def _cluster(scheduler: str) -> Iterator[tuple[Submit, int]]:
    require("distributed", "cluster")
    import dask
    from distributed import Client, KilledWorker

    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise ClusterError(f"No Dask scheduler answers at {scheduler}. Start one with `dask scheduler`.") from error
    # A table's rows travel inside its tasks, on purpose.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        try:
            client.wait_for_workers(1, timeout=_WAIT_FOR_WORKER_SECONDS)
        except TimeoutError as error:
            raise ClusterError(f"The scheduler has no worker. Start one with `dask worker {scheduler}`.") from error
        try:
            yield functools.partial(client.submit, pure=False), sum(client.nthreads().values())
        except (CancelledError, ImportError, KilledWorker, RuntimeError) as error:
            raise ClusterError(
                f"The cluster failed ({error!r}). Check that it is up, and has this release of sepsiscast."
            ) from error
