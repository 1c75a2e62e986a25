"""Writing files whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copymode

from docclust.errors import InputError, UsageError


def _draft_beside(path: Path) -> Path:
    return path.with_name(f".docclust-{os.urandom(6).hex()}{path.suffix}")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only if the block succeeds."""
    target = path.resolve()
    draft = _draft_beside(target)
    try:
        draft.touch()
        if target.exists():
            copymode(target, draft)
        yield draft
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        if draft.exists():
            draft.unlink()


def check_writable(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before the long work, an output that cannot be written or that would replace an input."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder; name a file to write")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise UsageError(f"{path} is also an input; write to another file")
    draft = _draft_beside(path.resolve())
    try:
        draft.touch()
        draft.unlink()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}; choose another place") from error
