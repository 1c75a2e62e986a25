"""One clustering of a job's files. It is done once the topics are known; its outputs are written after that."""

import asyncio
import shutil
from pathlib import Path
from typing import Any

from fastapi import HTTPException

from docclust.errors import InputError
from docclust.server.processes import Spare, work
from docclust.server.worker import OUTPUTS


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.state = "queued"
        self.progress: dict[str, Any] | None = None
        self.result: dict[str, Any] | None = None
        self.error: str | None = None
        self.ended = asyncio.Event()
        self._settled = {name: asyncio.Event() for name in OUTPUTS}  # it is written, or never will be

    async def carry_out(self, task: dict[str, Any], turn: asyncio.Semaphore, spare: Spare) -> None:
        def on_news(progress: Any = None, summary: Any = None, written: str | None = None) -> None:
            self.progress = progress
            if summary:
                self.state, self.result = "done", summary
                spare.prepare()  # writing leaves a core free
            if written:
                self._settled[written].set()

        try:
            async with turn:
                self.state = "running"
                self.folder.mkdir()
                self.result = await work(await spare.take(), task, self.folder, on_news)
        except InputError as error:
            self.error = str(error)
        except OSError as error:
            self.error = f"the server cannot start the work: {error.strerror}"
        finally:
            self.progress = None
            if not self.result:
                self.state = "failed"
                self.discard()
                spare.prepare()
            for event in (self.ended, *self._settled.values()):
                event.set()

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    async def output(self, name: str) -> Path:
        """Waits for one that is still being written."""
        await self._settled[name].wait()
        if not (self.folder / name).exists():
            raise HTTPException(409, self.error or "the job was closed, or run again")
        return self.folder / name
