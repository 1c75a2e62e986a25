"""JSON Lines."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

import msgspec

from docclust.read.cells import Broken, Record
from docclust.read.decoding import decode, encodable, stream_encoding, text_lines
from docclust.read.limits import TEXT_BYTES
from docclust.read.options import ReadOptions
from docclust.read.storage import File, open_location


def records(file: File, options: ReadOptions) -> Iterator[Record]:
    with open_location(file.location) as stream:
        if stream_encoding(stream) == "utf-8":
            lines = iter(partial(stream.readline, TEXT_BYTES), b"")
        else:
            lines = (line.encode() for line in text_lines(stream))
        for number, line in enumerate(lines, 1):
            if line.removeprefix(b"\xef\xbb\xbf").strip():
                yield parse_line(line, number)


def parse_line(line: bytes, number: int) -> Record:
    try:
        return as_record(loads(line))
    except json.JSONDecodeError as error:
        return Broken(f"line {number} is not valid JSON ({error.msg}: column {error.pos + 1})")
    except (RecursionError, ValueError):
        return Broken(f"line {number} is nested about 1,000 levels deep, or holds too long a number")


def loads(data: bytes) -> Any:
    try:
        return msgspec.json.decode(data)
    except (msgspec.DecodeError, UnicodeDecodeError):
        # Python's own json writes NaN and halves of emoji, which the fast parser refuses.
        lenient = json.loads(decode(data), strict=False, parse_constant=lambda _: None)
        return json.loads(encodable(json.dumps(lenient, ensure_ascii=False)))


def as_record(value: Any) -> Record:
    if isinstance(value, list):
        return {f"column {number}": cell for number, cell in enumerate(value, 1)}
    return value if isinstance(value, dict) else {"text": value}
