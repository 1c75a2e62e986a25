"""Processes for the formats whose parsers hold the GIL."""

import signal
import threading
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass

from docclust.parallel import job_count
from docclust.read.parts import Batch
from docclust.read.storage import File
from docclust.records import Document, Part

_WORTHWHILE_SECONDS = 1.5  # of parsing; starting the processes takes about a third of that
_FEW = 8  # documents, which are quicker read here than sent away
_pool_lock = threading.Lock()


@dataclass(frozen=True)
class Offloaded:
    part: Part
    workers: int

    def read(self, only: Sequence[int] | None = None) -> list[Document]:
        return self.part.read(only)


def offload(parts: list[Part]) -> list[Part]:
    """Mark the slow parts for `load`, if there are enough of them to repay starting processes."""
    seconds = [getattr(part, "seconds", 0) for part in parts]
    workers = min(job_count(), sum(map(bool, seconds)))
    if workers < 2 or sum(seconds) < _WORTHWHILE_SECONDS:
        return parts
    return [Offloaded(part, workers) if slow else part for part, slow in zip(parts, seconds, strict=True)]


def load(part: Part, only: Sequence[int] | None = None) -> list[Document]:
    """`part.read(only)`, in another process where that is quicker. Threads may call it at once."""
    if not isinstance(part, Offloaded) or (only is not None and len(only) < _FEW):
        return part.read(only)
    from joblib.externals.loky import get_reusable_executor

    try:
        with _pool_lock:
            pool = get_reusable_executor(part.workers, initializer=_leave_interrupts_to_parent)
            reading = pool.submit(part.part.read, only)
        return reading.result()
    except BrokenExecutor:
        if not isinstance(part.part, Batch):
            return part.read(only)
        return _one_by_one(part.part, range(len(part.part)) if only is None else only)


def _leave_interrupts_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _one_by_one(batch: Batch, positions: Sequence[int]) -> list[Document]:
    """After a worker has died, find the file that killed it, if any did, and keep the rest."""
    from joblib.externals.loky import ProcessPoolExecutor

    documents: list[Document] = []
    while len(documents) < len(positions):
        with ProcessPoolExecutor(1, initializer=_leave_interrupts_to_parent) as pool:
            try:
                for position in positions[len(documents) :]:
                    documents += pool.submit(batch.read, [position]).result()
            except BrokenExecutor:
                documents.append(_crashed(batch.items[positions[len(documents)]]))
    return documents


def _crashed(item: File | Document) -> Document:
    if not isinstance(item, File):
        return item
    problem = f"{item.name}: its parser crashed or ran out of memory"
    return Document(item.name, url=item.url, path=item.path, label=item.label, problem=problem)
