"""Threads for kernels that release the GIL. Results come in input order, so the thread count never shows."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from itertools import chain, islice
from numbers import Integral
from typing import TypeVar

from docclust.errors import UsageError

T = TypeVar("T")
R = TypeVar("R")

_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)


def job_count() -> int:
    """How many cores the current call may use."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return _jobs.get() or usable or 1


@contextmanager
def using_jobs(jobs: int | None) -> Iterator[None]:
    """Limit the cores used inside the block. None keeps the present limit; -1, as in scikit-learn, lifts it."""
    if jobs is not None and not (isinstance(jobs, Integral) and (jobs >= 1 or jobs == -1)):
        raise UsageError(f"jobs is {jobs!r}; give 1 or more, or leave it out to use every core")
    token = _jobs.set(None if jobs == -1 else jobs or _jobs.get())
    try:
        yield
    finally:
        _jobs.reset(token)


def thread_map(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, on the usable cores, and only a few items ahead of the reader. Nested calls run in their thread."""
    jobs, rest = job_count(), iter(items)
    first = list(islice(rest, 2))
    if jobs == 1 or len(first) < 2:
        yield from map(function, chain(first, rest))
        return

    def alone(item: T) -> R:
        _jobs.set(1)
        return function(item)

    pool = ThreadPoolExecutor(jobs)
    pending: deque[Future[R]] = deque()
    try:
        for item in chain(first, rest):
            pending.append(pool.submit(copy_context().run, alone, item))
            if len(pending) > 2 * jobs:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def spans(count: int, size: int) -> list[tuple[int, int]]:
    """Cut `range(count)` by the data alone, never by the number of threads."""
    return [(start, min(start + size, count)) for start in range(0, count, size)]
