"""Things worth telling the user that are not results: notices and progress."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Watcher = Callable[[str, int, int | None], None]  # stage, steps done, steps in all

log = logging.getLogger("docclust")
_collected: ContextVar[tuple[list[str], ...]] = ContextVar("notices", default=())
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def notify(message: str) -> None:
    log.warning(message)
    for notices in _collected.get():
        notices.append(message)


@contextmanager
def collecting() -> Iterator[list[str]]:
    """Gather the notices given inside the block, so that a result can carry them."""
    notices: list[str] = []
    token = _collected.set((*_collected.get(), notices))
    try:
        yield notices
    finally:
        _collected.reset(token)


@contextmanager
def watching(watcher: Watcher | None) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def progress(stage: str, done: int = 0, total: int | None = None) -> None:
    if watcher := _watcher.get():
        watcher(stage, done, total)


def tracked(stage: str, steps: Iterable[T], total: int | None) -> Iterator[T]:
    progress(stage, 0, total)
    for done, step in enumerate(steps, 1):
        progress(stage, done, total)
        yield step
