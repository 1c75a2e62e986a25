"""How much one server takes on, and how it refuses the rest."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from fastapi import HTTPException, Request

from docclust.parallel import using_jobs
from docclust.read.limits import MB

T = TypeVar("T")

_SMALL_BYTES = 256 << 10  # about a thousand results
_LARGE_WAITING = 8
_BYTES_PER_MARK = 8  # results have more, even with their embeddings
_SEARCH_THREADS = 8  # a search of the web mostly waits


@dataclass(frozen=True)
class Limits:
    body_bytes: int = 16 * MB
    documents: int = 10_000  # in one request to group
    requests: int = 128  # being received, waiting or at work
    upload_bytes: int = 1024 * MB  # in one job
    files: int = 100_000  # in one job
    jobs: int = 64
    job_seconds: float = 3600
    silence_seconds: float = 30  # in the middle of a body

    @property
    def disk_bytes(self) -> int:
        """For the uploads of all the jobs."""
        return 4 * self.upload_bytes

    def check_documents(self, count: int) -> None:
        if count > self.documents:
            raise HTTPException(413, f"{count:,} documents are over the limit of {self.documents:,}; send fewer")

    def check_marks(self, body: bytes) -> None:
        """Parsing holds up every other request, and takes its time by the value, not by the byte."""
        most = max(self.body_bytes, Limits.body_bytes) // _BYTES_PER_MARK
        if len(body) > most and sum(map(body.count, b"{[,:")) > most:
            raise HTTPException(413, f"the body has over {most:,} brackets, commas and colons; send only the text")


def busy(cause: str) -> HTTPException:
    return HTTPException(503, f"{cause}; try again shortly", {"Retry-After": "1"})


async def body_pieces(request: Request, most: int, refusal: HTTPException, patience: float) -> AsyncIterator[bytes]:
    """A body that says it is too long is refused unread."""
    if int(request.headers.get("content-length", 0)) > most:
        raise refusal
    pieces, size = request.stream(), 0
    while True:
        try:
            async with asyncio.timeout(patience):
                piece = await anext(pieces, None)
        except TimeoutError:
            raise HTTPException(408, "the body stopped arriving", {"Connection": "close"}) from None
        if piece is None:
            return
        size += len(piece)
        if size > most:
            raise refusal
        yield piece


async def whole_body(request: Request, most: int, refusal: HTTPException, patience: float) -> bytes:
    return b"".join([piece async for piece in body_pieces(request, most, refusal, patience)])


class Places:
    """Counts requests, and refuses those past the last place. Only the event loop touches it."""

    def __init__(self, count: int, cause: str) -> None:
        self._free, self._cause = count, cause

    @contextmanager
    def taken(self) -> Iterator[None]:
        if not self._free:
            raise busy(self._cause)
        self._free -= 1
        try:
            yield
        finally:
            self._free += 1


class Lane:
    """Threads with a queue of their own, so that one kind of request never waits behind another."""

    def __init__(self, threads: int, places: int, kind: str) -> None:
        self._pool = ThreadPoolExecutor(threads)
        self._places = Places(places, f"too many {kind} are waiting")

    async def run(self, work: Callable[[], T]) -> T:
        def on_one_core() -> T:
            with using_jobs(1):
                return work()

        with self._places.taken():
            return await asyncio.wrap_future(self._pool.submit(on_one_core))

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)


class Desk:
    """Where requests to group are let in and queued."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.places = Places(limits.requests, "too many requests are waiting")
        # Grouping mostly holds the GIL, so a second thread in a lane would only slow the first.
        self.small = Lane(1, limits.requests, "requests")
        self.large = Lane(1, _LARGE_WAITING, "large requests")
        self.patterned = Lane(1, limits.requests, "requests with regular expressions")
        self.searches = Lane(_SEARCH_THREADS, limits.requests, "searches")

    async def answer(self, request: Request, work: Callable[[bytes], T]) -> T:
        """Receive the body, and work on it away from the event loop."""
        most = self.limits.body_bytes
        refusal = HTTPException(413, f"the body is over the limit of {most / MB:g} MB; send fewer or shorter documents")

        def checked_work(body: bytes) -> T:
            self.limits.check_marks(body)
            return work(body)

        with self.places.taken():
            body = await whole_body(request, most, refusal, self.limits.silence_seconds)
            lane = self.large if len(body) > _SMALL_BYTES else self.patterned if b'"regexp"' in body else self.small
            return await lane.run(lambda: checked_work(body))

    def close(self) -> None:
        for lane in (self.small, self.large, self.patterned, self.searches):
            lane.close()
