"""Recognising docclust's own outputs, so that a second run on a folder does not cluster the first one's report."""

import io
import os
import re
import zipfile
from contextlib import suppress
from pathlib import Path

from docclust.read.limits import FILE_BYTES, READ_ERRORS
from docclust.read.storage import File, open_location, read_bytes, read_head

FOLDER_MARK = ".docclust-output"  # a file in each folder that --copy-to made
MODEL_SUFFIX = ".docclust"

_SMALLEST_REPORT = 20_000  # bytes, which its script alone exceeds; smaller pages need not be opened
_ADDED_COLUMNS = b",".join(b"(?:docclust_)*" + name for name in b"cluster label similarity status reason".split())
_MARKS = {
    ".html": re.compile(rb'.{0,500}?<meta name="generator" content="docclust">', re.DOTALL),
    ".md": re.compile(rb"<!-- docclust -->"),
    ".json": re.compile(rb'\{\s*"docclust":'),
    # Excel may save it again with semicolons. A quoted header cell may hold a line break.
    ".csv": re.compile(rb'(?:[^"\n]|"[^"]*")*?' + _ADDED_COLUMNS.replace(b",", b"[,;]") + rb"\r?(?:\n|\Z)"),
}
_MARKS |= {".htm": _MARKS[".html"], ".markdown": _MARKS[".md"]}


def _is_printed_to(file: File) -> bool:
    """The shell makes the file of `> folder/out.csv` before the folder is listed."""
    with suppress(OSError):
        return any(os.path.samestat(Path(file.path).stat(), os.fstat(stream)) for stream in (1, 2))
    return False


def is_own_output(file: File) -> bool:
    if file.path and not file.size and _is_printed_to(file):
        return True
    if file.suffix in (".html", ".htm") and file.size < _SMALLEST_REPORT and not file.packing:
        return False
    try:
        if file.suffix in _MARKS:
            return bool(_MARKS[file.suffix].match(read_head(file, 16_384 if file.suffix == ".csv" else 600)))
        if file.suffix == ".xlsx":
            packed = file.member or file.packing
            with (
                io.BytesIO(read_bytes(file, FILE_BYTES)) if packed else open_location(file.location) as stream,
                zipfile.ZipFile(stream) as workbook,
                workbook.open("docProps/core.xml") as properties,
            ):
                return b"<dc:creator>docclust<" in properties.read(4096)
    except (*READ_ERRORS, KeyError, RuntimeError):
        return False  # its reader will say what is wrong
    return file.suffix == MODEL_SUFFIX
