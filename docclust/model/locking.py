"""One writer at a time for each model file. Readers need no lock, since the file is replaced in one step."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from docclust.errors import InputError
from docclust.notices import notify


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """The operating system holds the lock, so one left by a crashed run is free. A thread may take it again."""
    from filelock import FileLock, Timeout

    target = path.resolve()
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: its folder does not exist")
    lock = FileLock(target.with_name(f".{target.name}.lock"), is_singleton=True)
    try:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            notify(f"Waiting for another run to finish with {path}.")
            lock.acquire()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    try:
        yield
    finally:
        if lock.lock_counter == 1:
            with suppress(OSError):  # a waiter that gets the lock of a removed file starts again
                Path(lock.lock_file).unlink()
        lock.release()
