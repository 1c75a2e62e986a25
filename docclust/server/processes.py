"""Running the worker, and ending it with all that it has started."""

import asyncio
import json
import logging
import os
import sys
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


def _end_tree(pid: int) -> None:
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for member in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                member.terminate()


async def work(task: dict[str, Any], scratch: Path, watch: Callable[[dict[str, Any]], None]) -> Any:
    """The task's result. Its temporary files go in `scratch`, and cancelling the call ends the process."""
    process = await asyncio.create_subprocess_exec(
        *COMMAND,
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        env=os.environ | {"TMPDIR": str(scratch)},
        limit=256 * MB,
    )
    assert process.stdin and process.stdout
    last: dict[str, Any] = {}
    try:
        with suppress(psutil.Error):
            psutil.Process(process.pid).nice(_LOW_PRIORITY)
        process.stdin.write(json.dumps(task).encode())
        process.stdin.close()
        while (line := await process.stdout.readline()).endswith(b"\n"):
            last = json.loads(line)
            if "progress" not in last:
                break
            watch(last["progress"])
    finally:
        if process.returncode is None:
            _end_tree(process.pid)
        await process.wait()
    if "result" in last:
        return last["result"]
    if "error" in last:
        raise InputError(last["error"].replace(f"{scratch}{os.sep}", ""))
    _log.error("A job's process failed: %s", last.get("fault") or f"exit code {process.returncode}")
    raise InputError("the work stopped unexpectedly: a file may be damaged, or too large for the server's memory")
