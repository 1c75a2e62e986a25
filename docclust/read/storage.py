"""Where bytes are: on disk, behind an fsspec URL, inside a zip, or in a plan's temporary folder."""

import gzip
import lzma
import os
import shutil
import struct
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import IO, Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipExtFile, ZipInfo

from docclust.errors import InputError
from docclust.read.limits import MB, Unreadable, too_large, unpacked_limit

UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open}
_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0)


class File(NamedTuple):
    name: str  # its id, and how the ids inside it start
    location: str  # an absolute path or an fsspec URL; for a member, the archive's
    size: int
    suffix: str  # its key in the registry
    packing: str = ""  # a key of UNPACKERS
    path: str = ""  # set when it is the user's own file on disk
    label: str | None = None
    url: str = ""
    member: ZipInfo | None = None
    record: int | None = None  # where in a crawl it starts


def open_location(location: str, buffering: int = -1) -> IO[bytes]:
    if "://" in location:
        import fsspec

        filesystem, path = fsspec.core.url_to_fs(location)
        return filesystem.open(path, "rb")
    return Path(location).open("rb", buffering)


def _open_member(archive: IO[bytes], member: ZipInfo) -> ZipExtFile:
    """Go straight to the member: ZipFile would read the whole directory again for each part."""
    if member.flag_bits & 1:
        raise Unreadable("encrypted; unpack the zip with its password first")
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise Unreadable("packed by a method other than Deflate; unpack the zip first")
    archive.seek(member.header_offset)
    header = archive.read(30)
    if len(header) < 30 or not header.startswith(b"PK\3\4"):
        raise Unreadable("the zip is damaged here")
    archive.seek(sum(struct.unpack("<HH", header[26:])), 1)
    return ZipExtFile(archive, "r", member)


@contextmanager
def opened(file: File) -> Iterator[IO[bytes]]:
    """The file's own bytes, unpacked."""
    with ExitStack() as stack:
        stream: Any = stack.enter_context(open_location(file.location))
        if file.member:
            stream = stack.enter_context(_open_member(stream, file.member))
        if file.packing:
            stream = stack.enter_context(UNPACKERS[file.packing](stream))
        yield stream


def chunks(stream: IO[bytes], limit: int | None = None) -> Iterator[bytes]:
    size = 0
    # read1 hands over what precedes a cut in compressed data; read would lose it.
    for chunk in iter(partial(getattr(stream, "read1", stream.read), MB), b""):
        size += len(chunk)
        if limit and size > limit:
            raise too_large(limit, "unpacks to more than")
        yield chunk


def read_bytes(file: File, limit: int) -> bytes:
    if file.size > limit:
        raise too_large(limit)
    if not (file.member or file.packing or "://" in file.location):
        # Three system calls where `open` makes seven, each of which hands the GIL to another thread.
        descriptor = os.open(file.location, _READING)
        try:
            data = os.read(descriptor, file.size + 1)
        finally:
            os.close(descriptor)
        if len(data) == file.size:
            return data
    with opened(file) as stream:
        return b"".join(chunks(stream, limit))


def read_member(archive: IO[bytes], member: ZipInfo, limit: int) -> bytes:
    if member.file_size > limit:
        raise too_large(limit)
    return _open_member(archive, member).read(member.file_size + 1)


def read_head(file: File, size: int) -> bytes:
    with opened(file) as stream:
        return stream.read(size)


class Spool:
    """A private temporary folder, made on first use and removed with its last user or at exit."""

    def __init__(self) -> None:
        self._folder: Path | None = None
        self._numbers = count()
        self._lock = threading.Lock()
        self._removal: weakref.finalize | None = None

    def write(self, pieces: Iterable[bytes]) -> Path:
        with self._lock, self._reporting():
            if self._folder is None:
                self._folder = Path(tempfile.mkdtemp(prefix="docclust-"))
                self._removal = weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
            path = self._folder / str(next(self._numbers))
            target = path.open("wb")
        try:
            for piece in pieces:  # an error here is the source's, not the spool's
                with self._reporting():
                    target.write(piece)
        finally:
            with self._reporting():
                target.close()
        return path

    def holding(self, file: File, pieces: Iterable[bytes]) -> File:
        """The same file, with `pieces` as its bytes."""
        path = self.write(pieces)
        return file._replace(location=str(path), size=path.stat().st_size, packing="", member=None)

    def unpacked(self, file: File) -> File:
        if not file.packing:
            return file
        with opened(file) as stream:
            return self.holding(file, chunks(stream, unpacked_limit(file.size)))

    def close(self) -> None:
        if self._removal:
            self._removal()

    @staticmethod
    @contextmanager
    def _reporting() -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"cannot write temporary files: {error.strerror}; free some space or set TMPDIR"
            ) from error
