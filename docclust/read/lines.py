"""Files with a document on each line, cut into byte ranges that can be read apart."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from docclust.read.cells import Broken
from docclust.read.columns import Columns
from docclust.read.decoding import decode, refuse_binary, stream_encoding, text_lines
from docclust.read.limits import MB, PART_DOCUMENTS, TEXT_BYTES, too_large
from docclust.read.parts import pick
from docclust.read.storage import File, Spool, open_location, read_head
from docclust.records import PART_BYTES, Document


@dataclass(frozen=True)
class LineRange:
    file: File
    prefix: str
    columns: Columns | None  # None for plain lines
    start: int
    size: int  # 0 stands for one line past the limit
    first_line: int
    first_row: int

    def read(self, only: Sequence[int] | None = None) -> list[Document]:
        with open_location(self.file.location) as stream:
            stream.seek(self.start)
            lines = io.BytesIO(stream.read(self.size)).readlines() or [b""]
        filled = [(number, line) for number, line in enumerate(lines, self.first_line) if not line.isspace()]
        rows = list(enumerate(filled, self.first_row))
        if self.columns is None:
            return [self._plain(number, line) for _, (number, line) in pick(rows, only)]
        from docclust.read.formats.jsonl import parse_line as parse

        document = self.columns.document
        return [
            document(parse(line, number) if line else Broken(_too_long(number)), row, self.prefix, self.file)
            for row, (number, line) in pick(rows, only)
        ]

    def _plain(self, number: int, line: bytes) -> Document:
        problem = "" if line else f"{self.file.name}: {_too_long(number)}"
        return Document(f"{self.prefix}{number}", decode(line).strip(), label=self.file.label, problem=problem)


def _too_long(number: int) -> str:
    return str(too_large(TEXT_BYTES, f"line {number} is longer than"))


def as_utf8(file: File, spool: Spool) -> File:
    """The file itself if it is UTF-8 with line feeds, or else such a copy."""
    head = read_head(file, 1 << 16)
    refuse_binary(decode(head))
    with open_location(file.location) as stream:
        if stream_encoding(stream) == "utf-8" and (b"\n" in head or b"\r" not in head):
            return file
        return spool.holding(file, (line.rstrip("\r\n").encode() + b"\n" for line in text_lines(stream)))


def line_ranges(file: File, prefix: str, columns: Columns | None) -> Iterator[LineRange]:
    with open_location(file.location, buffering=MB) as stream:
        start = 3 if stream.read(3) == b"\xef\xbb\xbf" else 0
        stream.seek(start)
        next_line = partial(stream.readline, TEXT_BYTES)
        size, rows, first_line, first_row = 0, 0, 1, 1
        for number, line in enumerate(iter(next_line, b""), 1):
            if len(line) == TEXT_BYTES and not line.endswith(b"\n"):
                if rows:
                    yield LineRange(file, prefix, columns, start, size, first_line, first_row)
                yield LineRange(file, prefix, columns, start, 0, number, first_row + rows)
                while line and not line.endswith(b"\n"):
                    line = stream.readline(MB)
                start, size, rows, first_line, first_row = stream.tell(), 0, 0, number + 1, first_row + rows + 1
                continue
            size += len(line)
            rows += not line.isspace()
            if size >= PART_BYTES or rows >= PART_DOCUMENTS:
                if rows:
                    yield LineRange(file, prefix, columns, start, size, first_line, first_row)
                start, size, rows, first_line, first_row = start + size, 0, 0, number + 1, first_row + rows
        if rows:
            yield LineRange(file, prefix, columns, start, size, first_line, first_row)
