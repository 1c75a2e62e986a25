"""Bytes to text."""

import io
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from functools import partial
from os import PathLike
from pathlib import Path
from typing import IO

from docclust.errors import InputError
from docclust.read.limits import MB, READ_ERRORS, TEXT_BYTES, Unreadable, reason, too_large

_ENCODINGS = frozenset({"utf-8", "utf-16le", "utf-16be", "windows-1258", "windows-1252"})
_SURROGATE = re.compile("[\ud800-\udfff]")
_LOST_LETTER = re.compile(r"\w{0,4}\?+\w{1,4}")
_CONTROL = re.compile("[\x00-\x07\x0e-\x19]")


def is_utf8(data: bytes) -> bool:
    """A stray or cut-off byte does not make a Vietnamese file Windows-1252."""
    text = data.decode("utf-8", "replace")
    return "\ufffd" not in text or 4 * (text.count("\ufffd") - data.count("\ufffd".encode())) <= len(data) - len(text)


def encoding_of(data: bytes) -> str:
    if not data.startswith((b"\xff\xfe", b"\xfe\xff")) and is_utf8(data):
        return "utf-8"
    from turbohtml.detect import Detection, detect

    return (detect(data, Detection(allowed=_ENCODINGS)).encoding or "utf-8").lower()


def decode(data: bytes) -> str:
    """UTF-8, UTF-16, Windows-1258 or Windows-1252, without the byte-order mark."""
    try:
        text = data.decode()
    except UnicodeDecodeError:
        encoding = encoding_of(data)
        text = _composed(data.decode(encoding, "replace"), encoding)
    return text.removeprefix("\ufeff")


def _composed(text: str, encoding: str) -> str:
    # Windows-1258 stores tones as marks of their own.
    return unicodedata.normalize("NFC", text) if encoding == "windows-1258" else text


def refuse_binary(text: str) -> str:
    head = text[:2000]
    if ("\0" in head or "\1" in head or "\2" in head) and 50 * len(_CONTROL.findall(head)) > max(len(head), 50):
        raise Unreadable("binary data, not text (or UTF-16 without its byte-order mark)")
    return text


def has_lost_letters(texts: Iterable[str]) -> bool:
    """Excel's plain CSV has `gi?m` for `giảm`, unless Windows is set to Vietnamese."""
    words = [word for text in texts for word in text[:500].split()]
    return sum(bool(_LOST_LETTER.fullmatch(word)) for word in words) > max(len(words) / 20, 2)


def stream_encoding(stream: IO[bytes]) -> str:
    """Judged on the first megabyte that is not plain ASCII."""
    stream.seek(0)
    sample = next((chunk for chunk in iter(partial(stream.read, MB), b"") if not chunk.isascii()), b"")
    stream.seek(0)
    return encoding_of(sample)


def text_lines(stream: IO[bytes]) -> Iterator[str]:
    """The lines of a seekable stream, with their ends."""
    encoding = stream_encoding(stream)
    with io.TextIOWrapper(stream, encoding, "replace", newline="") as text:
        for number, line in enumerate(iter(partial(text.readline, TEXT_BYTES), ""), 1):
            if len(line) == TEXT_BYTES:
                raise too_large(TEXT_BYTES, f"line {number} is longer than")
            # Files that were joined end to end have a byte-order mark at the start of each.
            yield _composed((refuse_binary(line) if number == 1 else line).removeprefix("\ufeff"), encoding)


def encodable(text: str) -> str:
    """Replace lone surrogates, which UTF-8 cannot hold."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


def read_text(source: str | PathLike[str]) -> str:
    """The text of a file, or of standard input for `-`."""
    try:
        return refuse_binary(decode(sys.stdin.buffer.read() if str(source) == "-" else Path(source).read_bytes()))
    except READ_ERRORS as error:
        raise InputError(f"cannot read {source}: {reason(error)}") from error
