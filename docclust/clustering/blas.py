"""Keeping BLAS's own threads out of the way of ours."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController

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
