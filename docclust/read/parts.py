"""Plans, and the gathering of files and rows into parts of an even size."""

import pickle
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import IO, Any, Self, TypeVar

from docclust.read.decoding import encodable
from docclust.read.limits import MB, PART_DOCUMENTS, reason
from docclust.read.options import ReadOptions
from docclust.read.registry import FORMATS
from docclust.read.storage import File, Spool, open_location, read_bytes, read_member
from docclust.records import PART_BYTES, Document, Part

T = TypeVar("T")
Opener = Callable[[str], IO[bytes]]

PART_SECONDS = 0.15  # of parsing in one part, so that a slow format still spreads over the cores
_HELD_BYTES = 16 * MB  # of rows that a plan keeps in memory; the rest are spooled
_PACKING_RATIO = 4
# Threads that open small files at once spend longer passing the GIL between them than reading.
_SMALL_FILES = threading.Lock()
_SMALL_SECONDS = 0.0005  # of parsing, for each file


@dataclass
class Plan:
    """The parts of some sources, in input order. Keep the plan for as long as its parts are read."""

    parts: list[Part]
    paths: list[str] = field(default_factory=list, repr=False)
    spool: Spool = field(default_factory=Spool, repr=False)
    options: ReadOptions = field(default_factory=ReadOptions, repr=False)
    sources: Sequence[str | Path] | None = field(default=None, repr=False)  # files and folders as absolute paths

    @cached_property
    def inputs(self) -> list[Path]:
        """The files on disk that are read."""
        return [Path(path) for path in self.paths]

    def close(self) -> None:
        self.spool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def pick(items: Sequence[T], only: Sequence[int] | None) -> Sequence[T]:
    return items if only is None else [items[position] for position in only]


def _bytes_of(file: File, limit: int, container: Opener) -> bytes:
    if file.record is not None:
        return FORMATS[".warc"].module.payload(container(file.location), file.record, limit)
    if file.member and not file.packing:
        return read_member(container(file.location), file.member, limit)
    return read_bytes(file, limit)


def _read_file(file: File, options: ReadOptions, container: Opener) -> Document:
    format_ = FORMATS[file.suffix]
    try:
        data = _bytes_of(file, format_.limit, container)
        text, title, url = format_.module.parse(data, options) if data else ("", "", "")
    except ImportError:
        raise
    except Exception as error:  # parsers fail in their own ways, and no file may stop the run
        return Document(file.name, "", "", file.url, file.path, file.label, problem=f"{file.name}: {reason(error)}")
    return Document(file.name, text, title, file.url or url, file.path, file.label)


@dataclass(frozen=True)
class Batch:
    """Files still to be read, and rows that already are."""

    items: Sequence[File | Document] = field(repr=False)
    options: ReadOptions
    seconds: float = 0

    def __len__(self) -> int:
        return len(self.items)

    def read(self, only: Sequence[int] | None = None) -> list[Document]:
        items = pick(self.items, only)
        small_files = self.seconds < _SMALL_SECONDS * len(self) and any(
            isinstance(item, File) and "://" not in item.location for item in items[:1]
        )
        with _SMALL_FILES if small_files else nullcontext(), ExitStack() as held:

            @lru_cache(1)
            def container(location: str) -> IO[bytes]:
                """A zip or crawl stays open for the files that follow in it."""
                stream = open_location(location)
                held.close()
                return held.enter_context(stream)

            return [_read_file(item, self.options, container) if isinstance(item, File) else item for item in items]


@dataclass(frozen=True)
class Spooled:
    """A batch that waits in the plan's own private folder."""

    path: Path

    def read(self, only: Sequence[int] | None = None) -> list[Document]:
        return pickle.loads(self.path.read_bytes()).read(only)


class Batcher:
    def __init__(self, options: ReadOptions, spool: Spool | None = None) -> None:
        self._options, self._spool = options, spool
        self._parts: list[Part] = []
        self._items: list[File | Document] = []
        self._bytes = self._row_bytes = self._held = 0
        self._seconds = 0.0
        self.count = 0  # of items and parts, to tell whether a source gave any

    def add_file(self, file: File) -> None:
        size = file.size * _PACKING_RATIO if file.packing else file.size
        seconds = FORMATS[file.suffix].seconds(size)
        self._seconds += seconds
        self._add(file, 0 if seconds else size)

    def add_row(self, row: Document) -> None:
        cells = sum(len(cell) if isinstance(cell, str) else 8 for cell in row.fields.values()) if row.fields else 0
        size = max(len(row.text), cells)
        self._row_bytes += size
        self._add(row, size)

    def add_part(self, part: Part) -> None:
        self._flush()
        self._parts.append(part)
        self.count += 1

    def finish(self) -> list[Part]:
        self._flush()
        return self._parts

    def _add(self, item: File | Document, size: int) -> None:
        self._items.append(item)
        self._bytes += size
        self.count += 1
        if self._bytes >= PART_BYTES or self._seconds >= PART_SECONDS or len(self._items) >= PART_DOCUMENTS:
            self._flush()

    def _flush(self) -> None:
        if not self._items:
            return
        part: Part = Batch(self._items, self._options, self._seconds)
        self._held += self._row_bytes
        if self._spool and self._row_bytes > PART_BYTES // 100 and self._held > _HELD_BYTES:
            part = Spooled(self._spool.write([pickle.dumps(part, pickle.HIGHEST_PROTOCOL)]))
        self._parts.append(part)
        self._items, self._bytes, self._row_bytes, self._seconds = [], 0, 0, 0.0


def plan_texts(items: Iterable[Any]) -> Plan:
    """A plan of strings or ready documents. Ids are positions, from 0; anything else is a row with no text."""
    batcher = Batcher(ReadOptions())
    for position, item in enumerate(items):
        if isinstance(item, Document):
            batcher.add_row(item._replace(text=encodable(item.text), title=encodable(item.title)))
        else:
            batcher.add_row(Document(str(position), encodable(str(item)) if isinstance(item, str) else ""))
    return Plan(batcher.finish())
