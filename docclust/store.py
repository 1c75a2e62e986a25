"""Where each part's work is kept between the stages of a run."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol, TypeVar

from docclust.parallel import thread_map

A = TypeVar("A")
R = TypeVar("R")


class Store(Protocol):
    """Holds one item for each part: first the part itself, then its block of words, then its vectors.

    Functions are picklable and pure. Each gets an item and that item's argument; results come in the items' order.
    """

    def fill(self, items: Sequence[Any]) -> None: ...

    def map(self, function: Callable[[Any, A], R], arguments: Sequence[A]) -> Iterator[R]: ...

    def advance(self, function: Callable[[Any, A], tuple[Any, R]], arguments: Sequence[A]) -> Iterator[R]:
        """Like `map`, for a function that also returns, first, what is to be kept in the item's place."""


class MemoryStore:
    def __init__(self) -> None:
        self._items: list[Any] = []

    def fill(self, items: Sequence[Any]) -> None:
        self._items = list(items)

    def map(self, function: Callable[[Any, A], R], arguments: Sequence[A]) -> Iterator[R]:
        return thread_map(lambda place: function(self._items[place], arguments[place]), range(len(self._items)))

    def advance(self, function: Callable[[Any, A], tuple[Any, R]], arguments: Sequence[A]) -> Iterator[R]:
        for place, (item, result) in enumerate(self.map(function, arguments)):
            self._items[place] = item
            yield result
