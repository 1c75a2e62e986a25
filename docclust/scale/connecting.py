"""Reaching a Dask cluster, or starting one on loopback."""

import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import dask
from distributed import Client, LocalCluster

from docclust.errors import InputError, UsageError
from docclust.parallel import job_count

_CONNECT_SECONDS = 10
_CONFIG = {
    "distributed.admin.large-graph-warning-threshold": "1GB",  # vocabularies and centroids travel with the tasks
    "distributed.scheduler.allowed-failures": 5,
}


def _stop(worker: subprocess.Popen[bytes]) -> None:
    worker.kill()
    worker.wait()


def _start_local(stack: ExitStack, memory: int | None) -> str:
    """Workers are plain subprocesses: Dask's own way of starting them would run the caller's script again."""
    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="docclust-", ignore_cleanup_errors=True))
    stack.enter_context(dask.config.set({"temporary-directory": folder}))
    cluster = LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    )
    address = stack.enter_context(cluster).scheduler_address
    options = f"--host 127.0.0.1 --nthreads 1 --no-nanny --no-dashboard --death-timeout {_CONNECT_SECONDS}".split()
    options += ["--dashboard-address", "127.0.0.1:0", "--local-directory", folder]
    options += ["--memory-limit", str(max(memory // job_count(), 1 << 30)) if memory else "auto"]
    for _ in range(job_count()):
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, *options]
        quiet = subprocess.DEVNULL
        worker = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, env=os.environ | {"TMPDIR": folder})
        stack.callback(_stop, worker)
    return address


@contextmanager
def connect(scheduler: str, memory: int | None) -> Iterator[Client]:
    if scheduler != "local" and ":" not in str(scheduler):
        raise UsageError(f"the scheduler is {scheduler!r}; give `local` or an address such as tcp://HOST:8786")
    with ExitStack() as stack:
        logger = logging.getLogger("distributed")  # it would print tracebacks for faults that we report in a line
        stack.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL + 1)
        stack.enter_context(dask.config.set(_CONFIG))
        address = _start_local(stack, memory) if scheduler == "local" else scheduler
        try:
            client = stack.enter_context(Client(address, timeout=_CONNECT_SECONDS, set_as_default=False))
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(
                f"cannot reach a Dask scheduler at {scheduler} ({error}); check the address and any TLS settings"
            ) from error
        if scheduler == "local":
            try:
                client.wait_for_workers(job_count(), timeout=60)
            except TimeoutError as error:
                raise InputError("the local Dask workers did not start; run without --scheduler") from error
        yield client
