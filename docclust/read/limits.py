"""Limits that real input stays well under, and how a refusal is worded."""

import lzma
import zipfile
import zlib

from docclust.errors import InputError

MB = 1 << 20
TEXT_BYTES = 64 * MB  # one text file, page, line or cell
FILE_BYTES = 512 * MB  # one PDF, Word or JSON file, each of which is held whole
DOWNLOAD_BYTES = 64 * MB
ARCHIVE_DEPTH = 3
PART_DOCUMENTS = 20_000


def unpacked_limit(packed: int) -> int:
    """Text shrinks to a third or so, and a spreadsheet's XML to a twentieth."""
    return max(256 * MB, 200 * packed)


class Unreadable(InputError):
    """Why one file, row or page cannot be read. It keeps its row, and the run goes on."""


def too_large(limit: int, what: str = "larger than") -> Unreadable:
    return Unreadable(f"{what} the limit of {limit // MB:,} MB")


READ_ERRORS = (Unreadable, OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def reason(error: Exception) -> str:
    if isinstance(error, Unreadable):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    if isinstance(error, EOFError):
        return "the compressed data is cut off"
    return f"damaged, or not what its name says ({str(error) or type(error).__name__})"
