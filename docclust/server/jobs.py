"""Uploads, each kept for a while under an address that cannot be guessed. Only the event loop touches them."""

import asyncio
import secrets
import shutil
import tempfile
import time
from collections.abc import AsyncIterator, Coroutine
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from fastapi import HTTPException

from docclust.errors import InputError
from docclust.read.limits import MB
from docclust.server.limits import Limits, Places, busy
from docclust.server.processes import Spare, start, work
from docclust.server.runs import Run

_PREFIX = "docclust-job-"
_GONE = "there is no such job; it may have been closed, or have expired"


def remove_abandoned() -> None:
    """The expired jobs of a server that was killed."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > Limits.job_seconds:
                shutil.rmtree(folder)


class Stored(NamedTuple):
    path: Path
    size: int


class Job:
    def __init__(self, seconds: float) -> None:
        self.id = secrets.token_urlsafe(24)
        self.directory = tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True)  # also goes at exit
        self.folder = Path(self.directory.name)
        self.expires = time.time() + seconds
        self.files: dict[str, Stored] = {}
        self.size = 0  # bytes on disk, those still arriving included
        self.run: Run | None = None  # the latest
        self.tasks: set[asyncio.Task[Any]] = set()
        self._run_task: asyncio.Task[None] | None = None
        self._numbers = count()

    def new_path(self) -> Path:
        """The sender's names never reach the file system."""
        return self.folder / str(next(self._numbers))

    def start(self, steps: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """Work that ends when the job does."""
        task = asyncio.create_task(steps)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
        return task

    async def finish(self, steps: Coroutine[Any, Any, Any]) -> Any:
        task = self.start(steps)
        await asyncio.wait([task])
        if task.cancelled():
            raise HTTPException(404, _GONE)
        return task.result()

    def check_idle(self) -> None:
        if self.run and self.run.state in ("queued", "running"):
            raise HTTPException(409, "the job is being clustered; wait for that to end")

    def start_run(self, choices: dict[str, Any], turn: asyncio.Semaphore, spare: Spare) -> None:
        self.check_idle()
        task, former, former_task = {"stored": self.stored(), "choices": choices}, self.run, self._run_task
        run = self.run = Run(self.new_path())

        async def steps() -> None:
            if former and former_task:
                former_task.cancel()  # it may still be writing
                await former.ended.wait()
                former.discard()
            await run.carry_out(task, turn, spare)

        self._run_task = self.start(steps())

    def stored(self) -> dict[str, str]:
        if not self.files:
            raise InputError("the job has no files; upload some first")
        return {name: str(file.path) for name, file in self.files.items()}


class Jobs:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._jobs: dict[str, Job] = {}
        self._closing: set[asyncio.Task[None]] = set()
        self._transfers = Places(limits.requests, "too many uploads are arriving")
        self._waiting = Places(limits.jobs, "too many tables are waiting to be opened")
        # One run uses every core; looking into a table does not wait for it.
        self._running, self._looking = asyncio.Semaphore(1), asyncio.Semaphore(2)
        self._spare = Spare()

    def open(self) -> Job:
        if len(self._jobs) >= self.limits.jobs:
            raise busy(f"{len(self._jobs)} jobs are open, which is the limit")
        job = Job(self.limits.job_seconds)
        self._jobs[job.id] = job
        job.start(self._expire(job))
        self._spare.prepare()  # not sooner: a server that only groups never needs it
        return job

    def get(self, id_: str) -> Job:
        if id_ not in self._jobs:
            raise HTTPException(404, _GONE)
        return self._jobs[id_]

    async def _expire(self, job: Job) -> None:
        while (left := job.expires - time.time()) > 0:  # by the wall clock, which runs on while a laptop sleeps
            await asyncio.sleep(min(left, 10))
        self.close(job)

    def close(self, job: Job) -> asyncio.Task[None]:
        async def remove() -> None:
            for task in job.tasks:
                task.cancel()
            await asyncio.gather(*job.tasks, return_exceptions=True)
            await asyncio.to_thread(job.directory.cleanup)

        del self._jobs[job.id]
        removal = asyncio.create_task(remove())
        self._closing.add(removal)
        removal.add_done_callback(self._closing.discard)
        return removal

    async def close_all(self) -> None:
        for job in list(self._jobs.values()):
            self.close(job)
        await asyncio.gather(*self._closing)
        await self._spare.close()

    def too_large(self) -> HTTPException:
        return HTTPException(413, f"the upload is over the limit of {self.limits.upload_bytes / MB:,g} MB")

    async def receive(self, job: Job, name: str, pieces: AsyncIterator[bytes]) -> None:
        """Keep a file whole or not at all, in place of any other of its name."""
        if name not in job.files and len(job.files) >= self.limits.files:
            raise HTTPException(413, f"the upload is over the limit of {self.limits.files:,} files; zip them")
        path, size = job.new_path(), 0
        unwanted: Stored | None = None
        try:
            with self._transfers.taken(), path.open("wb") as file:
                async for piece in pieces:
                    size += len(piece)
                    job.size += len(piece)
                    self._check_room(job)
                    file.write(piece)  # a piece is small, and goes only as far as the system's cache
            if job.run and job.run.state == "done" and name in job.files:
                await job.run.ended.wait()  # the outputs are written from the file that this replaces
            job.check_idle()
        except BaseException as error:
            unwanted = Stored(path, size)
            if isinstance(error, OSError):
                raise HTTPException(507, f"the server cannot store the file: {error.strerror}") from error
            raise
        else:
            unwanted, job.files[name] = job.files.get(name), Stored(path, size)
        finally:
            if unwanted:
                job.size -= unwanted.size
                with suppress(OSError):
                    unwanted.path.unlink()

    def _check_room(self, job: Job) -> None:
        if job.size > self.limits.upload_bytes:
            raise self.too_large()
        if sum(other.size for other in self._jobs.values()) > self.limits.disk_bytes:
            raise busy("the server holds as many uploads as it may")

    async def describe_table(self, job: Job, sheet: str | None) -> dict[str, Any] | None:
        with self._waiting.taken():
            async with self._looking:
                task = {"stored": job.stored(), "sheet": sheet}
                return await work(await start("table"), task, job.folder)

    def run(self, job: Job, choices: dict[str, Any]) -> None:
        job.start_run(choices, self._running, self._spare)
