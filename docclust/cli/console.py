"""Standard error for progress and notices; standard output for results."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from docclust.notices import log, watching
from docclust.printable import one_line

_PATIENCE = 1.0  # seconds; a shorter run shows no progress
_LOG_INTERVAL = 10.0  # seconds between progress lines when standard error is a file


class _Messages(logging.Handler):
    """Notices on lines of their own, above one line of progress that is redrawn in place."""

    def __init__(self) -> None:
        super().__init__()
        self.live = sys.stderr.isatty()
        self.due = time.monotonic() + (_PATIENCE if self.live else 3 * _PATIENCE)
        self.drawn = 0

    def emit(self, record: logging.LogRecord) -> None:
        self.erase()
        print(one_line(record.getMessage()), file=sys.stderr)

    def erase(self) -> None:
        if self.drawn:
            print(" " * self.drawn, end="\r", file=sys.stderr, flush=True)
            self.drawn = 0

    def show_progress(self, stage: str, done: int, total: int | None) -> None:
        if time.monotonic() < self.due:
            return
        line = f"{stage} {done / total:.0%}" if total else f"{stage}..."
        if self.live:
            print(line.ljust(self.drawn), end="\r", file=sys.stderr, flush=True)
            self.drawn = len(line)
        else:
            print(line, file=sys.stderr)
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
    print(f"docclust: {one_line(message)}", file=sys.stderr)


def write_data(data: bytes | Iterable[bytes]) -> None:
    """Print JSON, CSV or Markdown as UTF-8, whatever the console's encoding."""
    sys.stdout.flush()
    sys.stdout.buffer.writelines([data] if isinstance(data, bytes) else data)
    sys.stdout.buffer.flush()
