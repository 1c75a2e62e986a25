"""A store whose items live on Dask workers. Dask keeps each item's lineage, so a lost one is made again."""

import pickle
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from uuid import uuid4

from distributed import Client, Future, KilledWorker

from docclust import __version__
from docclust.errors import InputError
from docclust.parallel import drawn_ahead, spans, using_jobs
from docclust.read.parts import Spooled
from docclust.read.storage import File
from docclust.read.workers import Offloaded
from docclust.records import Part

A = TypeVar("A")
R = TypeVar("R")

_AHEAD = 4  # tasks for each worker thread, so that finished results do not pile up
# A task costs the client and the scheduler 4 ms, about as long as a late pass takes over one part.
_MOST_PARTS, _FEWEST_TASKS = 8, 16  # in a task; for each worker thread
_PATIENCE = 30  # seconds without any worker


def _other_version(theirs: str, ours: str) -> InputError:
    return InputError(f"a Dask worker has docclust {theirs}, but this is {ours}; install the same version on all")


class _Unread(NamedTuple):
    part: Part
    files: set[str]  # that it reads and this machine sees. Unchecked, one that a worker missed would be a lost row.

    def opened(self) -> Part:
        if missing := [name for name in self.files if not Path(name).exists()]:
            raise InputError(f"a Dask worker cannot see {min(missing)}; all need the sources at the same path")
        return self.part


def _portable(part: Any) -> _Unread:
    """Workers are processes already, and cannot see this machine's temporary folder."""
    part = part.part if isinstance(part, Offloaded) else part
    part = pickle.loads(part.path.read_bytes()) if isinstance(part, Spooled) else part
    read = [*getattr(part, "items", ()), getattr(part, "file", None)]
    files = {file.location for file in read if isinstance(file, File)}
    return _Unread(part, {name for name in files if Path(name).exists()})


def _step(stage: Any, held: bytes | list[tuple[Any, Any]], arguments: bytes) -> list[Any]:
    """`held` is some parts still to be read, or what the last stage returned for each."""
    function, version = stage
    if version != __version__:  # checked in every task too, since a worker may join at any time
        raise _other_version(__version__, version)
    items = map(_Unread.opened, pickle.loads(held)) if isinstance(held, bytes) else map(itemgetter(0), held)
    with using_jobs(1):
        return list(map(function, items, pickle.loads(arguments)))


def _results(pairs: list[tuple[Any, R]]) -> list[R]:
    return [result for _, result in pairs]


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except KilledWorker as error:
        raise InputError("one block killed several Dask workers in turn; give them more memory") from error
    except (CancelledError, OSError) as error:
        raise InputError(f"the Dask cluster failed: {getattr(error, 'strerror', None) or error}") from error


class DaskStore:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._batches: list[slice] = []  # the parts of each task
        self._items: list[bytes | Future] = []  # one for each batch
        with _explained():
            self._await_workers()
            self._check_versions()

    def _threads(self) -> int:
        return sum(self._client.nthreads().values())

    def _await_workers(self) -> None:
        deadline = time.monotonic() + _PATIENCE
        while not self._threads():
            if time.monotonic() > deadline:
                raise InputError("the Dask scheduler has no workers; start some with `dask worker ADDRESS`")
            time.sleep(0.1)

    def _check_versions(self) -> None:
        def version() -> str:  # local, so that it travels whole to a worker that lacks this module
            try:
                return __import__("docclust").__version__
            except (ImportError, AttributeError):
                return "missing"

        for theirs in self._client.run(version, on_error="ignore").values():
            if theirs != __version__:
                raise _other_version(theirs, __version__)

    def fill(self, items: Sequence[Any]) -> None:
        with _explained():
            size = min(len(items) // (_FEWEST_TASKS * max(self._threads(), 1)) + 1, _MOST_PARTS)
        self._batches = [slice(*span) for span in spans(len(items), size)]
        self._items = [pickle.dumps(list(map(_portable, items[batch]))) for batch in self._batches]

    def _steps(self, function: Callable[[Any, A], Any], arguments: Sequence[A]) -> Iterator[Future]:
        # Pickled, or Dask would search every argument for tasks; submitted, since scattered data is lost for good.
        stage = self._client.submit(pickle.loads, pickle.dumps((function, __version__)), pure=False)
        # Dask times tasks by name. Under one name it would think a quick stage worth moving a block for.
        name = getattr(function, "func", function).__name__.replace("_", "")
        holders = self._client.who_has([item for item in self._items if isinstance(item, Future)] or [stage])
        for item, batch in zip(self._items, self._batches, strict=True):
            near = list(holders.get(item.key, ())) if isinstance(item, Future) else []
            placing = {"workers": near, "allow_other_workers": True} if near else {}  # others, should its holder die
            yield self._client.submit(
                _step, stage, item, pickle.dumps(arguments[batch]), key=f"{name}-{uuid4().hex}", **placing
            )

    def _result(self, future: Future) -> Any:
        while True:
            try:
                return future.result(timeout=5)
            except TimeoutError:
                self._await_workers()

    def _in_order(self, futures: Iterable[Future]) -> Iterator[Any]:
        with _explained():
            for future in drawn_ahead(futures, _AHEAD * max(self._threads(), 1)):
                yield from self._result(future)

    def map(self, function: Callable[[Any, A], R], arguments: Sequence[A]) -> Iterator[R]:
        return self._in_order(self._steps(function, arguments))

    def advance(self, function: Callable[[Any, A], tuple[Any, R]], arguments: Sequence[A]) -> Iterator[R]:
        def results() -> Iterator[Future]:
            for place, pairs in enumerate(self._steps(function, arguments)):
                self._items[place] = pairs
                yield self._client.submit(_results, pairs, pure=False, priority=1)

        return self._in_order(results())
