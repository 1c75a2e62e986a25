"""Standard error for progress and notices; standard output for results."""

import errno
import logging
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

from docclust.errors import InputError
from docclust.notices import log, watching
from docclust.printable import one_line

_PATIENCE = 1.0  # seconds; a shorter run shows no progress
_LOG_INTERVAL = 10.0  # seconds between progress lines when standard error is a file


def _abandon(stream: TextIO) -> None:
    """Send the rest to nowhere, or Python would fail again when it flushes the stream at exit."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, stream.fileno())
    os.close(nowhere)


def _tell(line: str, end: str = "\n") -> None:
    """A message that cannot be shown must not cost the run."""
    if sys.stderr:
        try:
            print(line, end=end, file=sys.stderr, flush=True)
        except OSError:
            _abandon(sys.stderr)


class _Messages(logging.Handler):
    """Notices on lines of their own, above one line of progress that is redrawn in place."""

    def __init__(self) -> None:
        super().__init__()
        self.live = bool(sys.stderr) and sys.stderr.isatty()
        self.due = time.monotonic() + (_PATIENCE if self.live else 3 * _PATIENCE)
        self.drawn = 0

    def emit(self, record: logging.LogRecord) -> None:
        self.erase()
        _tell(one_line(record.getMessage()))

    def erase(self) -> None:
        if self.drawn:
            _tell(" " * self.drawn, end="\r")
            self.drawn = 0

    def show_progress(self, stage: str, done: int, total: int | None) -> None:
        if time.monotonic() < self.due:
            return
        line = f"{stage} {done / total:.0%}" if total else f"{stage}..."
        if self.live:
            _tell(line.ljust(self.drawn), end="\r")
            self.drawn = len(line)
        else:
            _tell(line)
            self.due = time.monotonic() + _LOG_INTERVAL


@contextmanager
def reporting(quiet: bool) -> Iterator[None]:
    """Show the library's notices and progress while the block runs."""
    messages = _Messages()
    level = log.level
    log.setLevel(logging.ERROR if quiet else logging.INFO)
    log.addHandler(messages)
    try:
        with watching((lambda *_: None) if quiet else messages.show_progress):
            yield
    finally:
        messages.erase()
        log.removeHandler(messages)
        log.setLevel(level)


def complain(message: str) -> None:
    _tell(f"docclust: {one_line(message)}")


def _sent(step: Callable[..., object], *piece: bytes) -> bool:
    """False once the reader has left, as `head` does, which is no fault."""
    try:
        step(*piece)
    except OSError as error:
        _abandon(sys.stdout)
        if error.errno in (errno.EPIPE, errno.EINVAL):  # Windows gives the second
            return False
        raise InputError(f"cannot write to standard output: {error.strerror}") from error
    return True


def write_data(data: bytes | Iterable[bytes]) -> None:
    """Print bytes as they are, whatever the console's encoding."""
    pieces = [data] if isinstance(data, bytes) else data
    if sys.stdout and _sent(sys.stdout.flush) and all(_sent(sys.stdout.buffer.write, piece) for piece in pieces):
        _sent(sys.stdout.buffer.flush)


def shows_unicode() -> bool:
    return not sys.stdout or sys.stdout.encoding.lower().replace("-", "").startswith("utf8")


def shows_colour() -> bool:
    # Windows' older console prints the codes as they are; its newer terminals name themselves.
    understood = os.name != "nt" or "WT_SESSION" in os.environ or "TERM_PROGRAM" in os.environ
    wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return understood and wanted and bool(sys.stdout) and sys.stdout.isatty()
