"""Threads for kernels that release the GIL. Results come in input order, so the thread count never shows."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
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
_idle_pools: defaultdict[int, list[ThreadPoolExecutor]] = defaultdict(list)  # by their number of threads
if hasattr(os, "register_at_fork"):  # a forked child has none of their threads
    os.register_at_fork(after_in_child=_idle_pools.clear)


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


@contextmanager
def _pool(threads: int) -> Iterator[ThreadPoolExecutor]:
    """A pool for this call alone. Starting threads costs more than a round of k-means, so it is kept for the next."""
    try:
        pool = _idle_pools[threads].pop()
    except IndexError:
        pool = ThreadPoolExecutor(threads)
    try:
        yield pool
    except BaseException:  # an error, Ctrl-C or a reader that has left: no work may outlive the call
        pool.shutdown(cancel_futures=True)
        raise
    _idle_pools[threads].append(pool)


def _alone(function: Callable[[T], R], item: T) -> R:
    _jobs.set(1)
    return function(item)


def drawn_ahead(items: Iterable[T], count: int) -> Iterator[T]:
    """The same items, each handed on only when `count` more have been drawn. Of futures, that keeps so many at work."""
    drawn: deque[T] = deque()
    for item in items:
        drawn.append(item)
        if len(drawn) > count:
            yield drawn.popleft()
    while drawn:
        yield drawn.popleft()


def thread_map(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, on the usable cores, and only a few items ahead of the reader. Nested calls run in their thread."""
    jobs, rest = job_count(), iter(items)
    first = list(islice(rest, 2))
    if jobs == 1 or len(first) < 2:
        yield from map(function, chain(first, rest))
        return
    with _pool(jobs) as pool:
        futures = (pool.submit(copy_context().run, _alone, function, item) for item in chain(first, rest))
        yield from map(Future.result, drawn_ahead(futures, 2 * jobs))


def thread_list(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """For short, even items, where handing out each would cost too much: each thread, this one too, takes a share."""
    if len(items) < 2 or (jobs := job_count()) == 1:
        return list(map(function, items))

    def work(share: Sequence[T]) -> list[R]:
        return list(map(function, share))

    own, *shares = (items[start:stop] for start, stop in spans(len(items), -(-len(items) // jobs)))
    with _pool(jobs) as pool:
        others = [pool.submit(copy_context().run, _alone, work, share) for share in shares]
        return list(chain(copy_context().run(_alone, work, own), *(other.result() for other in others)))


def spans(count: int, size: int) -> list[tuple[int, int]]:
    """Cut `range(count)` by the data alone, never by the number of threads."""
    return [(start, min(start + size, count)) for start in range(0, count, size)]
