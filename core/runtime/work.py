"""Long work: reporting progress, and using every core.

Workers are threads. The decoder, numba, BLAS, onnxruntime and openSMILE all release the
interpreter lock, so threads scale, and they share one copy of each model.
"""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, suppress
from typing import Any, TypeVar

from tenor.core.errors import TenorError

T = TypeVar("T")
R = TypeVar("R")

Progress = Callable[[str, float, float], None]
"""Takes the stage, the work done and its total (0 if unknown), from any thread.

It may raise `Cancelled`.
"""


class Preparing(str):
    """A stage in which a model is fetched or loaded, before the work itself."""


class Downloading(Preparing):
    """Such a stage that uses the network, which the user is always shown."""


Check = Callable[[], None]
"""Called now and then by long work. It raises `Cancelled` once that is no longer wanted."""


def unchecked() -> None:
    """Never cancel."""


def quiet(stage: str, done: float, total: float) -> None:
    """Ignore progress."""


def cores(jobs: int | None = None) -> int:
    """Return how many cores to use: all that this process may, or at most `jobs`."""
    if jobs is not None and jobs < 1:
        raise TenorError(f"The number of jobs must be 1 or more, not {jobs}.")
    affinity = getattr(os, "sched_getaffinity", None)
    available = len(affinity(0)) if affinity else os.cpu_count() or 1
    return min(jobs or available, available)


def blas_threads(count: int) -> AbstractContextManager[Any]:
    """Limit the threads of each matrix product, so that workers do not fight over cores."""
    from threadpoolctl import threadpool_limits

    limits: AbstractContextManager[Any] = threadpool_limits(count, user_api="blas")
    return limits


def awaited(future: Future[R], check: Check) -> R:
    """Return the result of a thread's future, or of Dask's, calling `check` while it waits."""
    while not future.done():
        check()
        with suppress(TimeoutError):
            future.exception(timeout=0.1)
    return future.result()


def read_ahead(items: Generator[T]) -> Generator[T]:
    """Yield a generator's items, each made on another thread while the one before is in use."""
    with closing(items), ThreadPoolExecutor(1, "tenor-reader") as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item


def in_parallel(work: Callable[[T], R], tasks: Iterable[T], workers: int) -> Generator[R]:
    """Yield `work(task)` in the tasks' order, with only a few tasks started ahead."""
    if workers == 1:
        yield from map(work, tasks)
        return
    pool = ThreadPoolExecutor(workers, "tenor-worker")
    started: deque[Future[R]] = deque()
    try:
        for task in tasks:
            started.append(pool.submit(work, task))
            if len(started) >= 8 * workers:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
