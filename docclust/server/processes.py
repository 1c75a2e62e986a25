"""Running the worker, and ending it with all that it has started."""

import asyncio
import json
import logging
import os
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from docclust.errors import InputError
from docclust.read.limits import MB

# -P: a module in the folder that the server was started in must not shadow ours.
COMMAND = [sys.executable, "-P", "-m", "docclust.server.worker"]
_LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10)
_log = logging.getLogger("uvicorn.error")


async def start(kind: str) -> Process:
    """A worker that gets ready for one task of this kind, `table` or `cluster`."""
    process = await asyncio.create_subprocess_exec(
        *COMMAND, kind, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, limit=256 * MB
    )
    with suppress(psutil.Error):
        psutil.Process(process.pid).nice(_LOW_PRIORITY)
    return process


async def _end(process: Process) -> None:
    if process.returncode is None:
        with suppress(psutil.Error):
            root = psutil.Process(process.pid)
            for member in (root, *root.children(recursive=True)):
                with suppress(psutil.Error):
                    member.terminate()
    await process.wait()


async def work(
    process: Process, task: dict[str, Any], scratch: Path, on_news: Callable[..., None] | None = None
) -> Any:
    """The task's result. Its temporary files go in `scratch`, and cancelling the call ends the process."""
    assert process.stdin and process.stdout
    last: dict[str, Any] = {}
    try:
        process.stdin.write(json.dumps(task | {"scratch": str(scratch)}).encode())
        process.stdin.close()
        while (line := await process.stdout.readline()).endswith(b"\n"):
            last = json.loads(line)
            if last.keys() & {"result", "error", "fault"}:
                break
            if on_news:
                on_news(**last)
    finally:
        await _end(process)
    if "result" in last:
        return last["result"]
    if "error" in last:
        raise InputError(last["error"].replace(f"{scratch}{os.sep}", ""))
    _log.error("A job's process failed: %s", last.get("fault") or f"exit code {process.returncode}")
    raise InputError("the work stopped unexpectedly: a file may be damaged, or too large for the server's memory")


class Spare:
    """The next run's worker, started early, since loading takes far longer than a small run. It has seen no upload."""

    def __init__(self) -> None:
        self._starting: asyncio.Task[Process] | None = None

    def prepare(self) -> asyncio.Task[Process]:
        starting = self._starting
        if not starting or (starting.done() and (starting.exception() or starting.result().returncode is not None)):
            starting = self._starting = asyncio.create_task(start("cluster"))
        return starting

    async def take(self) -> Process:
        """For one caller at a time. If that is cancelled, the worker stays for the next."""
        process = await asyncio.shield(self.prepare())
        self._starting = None
        return process

    async def close(self) -> None:
        if self._starting:
            with suppress(OSError):
                await _end(await self._starting)
