"""Threads for short, repeated rounds that call BLAS. `parallel.thread_map` takes longer to start than such a round."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from docclust.parallel import job_count, using_jobs

T = TypeVar("T")
R = TypeVar("R")

_limits: list[Any] = []
_limit_lock = Lock()


@cache
def _blas() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  # the BLAS that kernels call must be loaded to be found

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Hold BLAS to one thread until the last caller leaves: its own spin after each product, and fight ours."""
    with _limit_lock:
        _limits.append(None if _limits else _blas().limit(limits=1))
    try:
        yield
    finally:
        with _limit_lock:
            if limit := _limits.pop():
                limit.restore_original_limits()


@cache
def _helpers(count: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count)


def map_blocks(function: Callable[[T], R], blocks: list[T]) -> list[R]:
    """Results in the blocks' order. The caller works too, so it never waits for a helper that is busy elsewhere."""
    if len(blocks) < 2 or (jobs := job_count()) == 1:
        return list(map(function, blocks))
    waiting, results = deque(enumerate(blocks)), {}

    def work() -> None:
        with using_jobs(1):
            while True:
                try:
                    at, block = waiting.popleft()
                except IndexError:
                    return
                results[at] = function(block)

    with single_threaded_blas():
        helping = [_helpers(jobs - 1).submit(work) for _ in range(min(jobs, len(blocks)) - 1)]
        try:
            work()
        finally:
            waiting.clear()
            for helper in helping:
                if not helper.cancel():
                    helper.result()
    return [results[at] for at in range(len(blocks))]
