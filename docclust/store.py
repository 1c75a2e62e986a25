"""Where each part's work is kept between the stages of a run."""

import ctypes
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from scipy.sparse import issparse

from docclust.parallel import thread_map
from docclust.read.storage import Spool

A = TypeVar("A")
R = TypeVar("R")

_ITEMS_SHARE = 0.25  # of the limit; the rest is for the sample, the fit and the result rows
_DEFAULT_SHARE = 0.5  # of the memory that is available
_ALWAYS_AFFORDABLE = 200 << 20


class Store(Protocol):
    """Holds one item for each part: first the part itself, then its block of words, then its vectors.

    Functions are picklable and pure. Each gets an item and that item's argument; results come in the items' order.
    """

    def fill(self, items: Sequence[Any]) -> None: ...

    def map(self, function: Callable[[Any, A], R], arguments: Sequence[A]) -> Iterator[R]: ...

    def advance(self, function: Callable[[Any, A], tuple[Any, R]], arguments: Sequence[A]) -> Iterator[R]:
        """Like `map`, for a function that also returns, first, what is to be kept in the item's place."""


class _Spilled(NamedTuple):
    path: Path


def _size(item: Any) -> int:
    return item.data.nbytes + item.indices.nbytes + item.indptr.nbytes if issparse(item) else sys.getsizeof(item)


def release_freed_memory() -> None:
    """glibc keeps what each thread has freed for that thread, here a third of a run's memory."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


class LocalStore:
    """Works in threads. Items wait on disk once they pass their share of `memory` bytes."""

    def __init__(self, memory: int | None = None) -> None:
        self._memory, self._spool = memory, Spool()
        self._items: list[Any] = []
        self._sizes: list[int] = []

    @cached_property
    def _room(self) -> float:
        if self._memory is not None:
            return _ITEMS_SHARE * self._memory
        import psutil

        return _ITEMS_SHARE * _DEFAULT_SHARE * psutil.virtual_memory().available

    def fill(self, items: Sequence[Any]) -> None:
        self._items, self._sizes = list(items), [0] * len(items)

    def _item(self, place: int) -> Any:
        item = self._items[place]
        return pickle.loads(item.path.read_bytes()) if isinstance(item, _Spilled) else item

    def map(self, function: Callable[[Any, A], R], arguments: Sequence[A]) -> Iterator[R]:
        return thread_map(lambda place: function(self._item(place), arguments[place]), range(len(self._items)))

    def advance(self, function: Callable[[Any, A], tuple[Any, R]], arguments: Sequence[A]) -> Iterator[R]:
        held = sum(self._sizes)
        for place, (item, result) in enumerate(self.map(function, arguments)):
            if isinstance(old := self._items[place], _Spilled):
                old.path.unlink()
            held, size = held - self._sizes[place], _size(item)
            if (self._memory is None and held + size < _ALWAYS_AFFORDABLE) or held + size <= self._room:
                self._items[place], self._sizes[place], held = item, size, held + size
            else:
                path = self._spool.write([pickle.dumps(item, pickle.HIGHEST_PROTOCOL)])
                self._items[place], self._sizes[place] = _Spilled(path), 0
            yield result
        if len(self._items) > 1:
            release_freed_memory()

    def close(self) -> None:
        self._items = []
        self._spool.close()
