"""Far-off cells in a workbook. Its reader holds each sheet's whole rectangle, so one stray cell can cost gigabytes.

Wide gaps are closed before the reader sees them; where the format makes that hard, the workbook is refused.
"""

import io
import re
import struct
from collections.abc import Iterable
from itertools import product
from string import ascii_uppercase
from zipfile import ZipFile

from docclust.read.limits import Unreadable

_CHEAP_CELLS = 4_000_000  # at 64 bytes each
_WIDEST_GAP = 50  # narrower gaps are kept, and with them the table's own line numbers

_EMPTY_CELL = re.compile(rb'<c r="[^<>]*/>')
_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"')
_LATER_COLUMN = re.compile(rb'<c r="([A-Z]{2,3}|[J-Z])')  # than I

# OpenDocument gives a run of like rows or cells once, with a count.
_REST_IS_EMPTY = rb'(?:\s*<table:(?:covered-)?table-cell(?: table:[^<>" ]+"[^"]*")*/>)*+\s*</table:table-row>'
_EMPTY_ROWS = re.compile(rb'rows-repeated="\d{3,}"([^<>]*>%b)' % _REST_IS_EMPTY)
_ROW_RUN = re.compile(rb'rows-repeated="(\d{1,9})"')
_INNER_RUN = re.compile(rb'table-cell [^<>]*columns-repeated="(\d{3,9})"[^<>]*>(?!%b)' % _REST_IS_EMPTY)

# An .xls sheet's DIMENSIONS record: its first row, the one past its last, and the same of columns.
_DIMENSIONS = re.compile(rb"\0\x02\x0e\0(..\0\0..[\0\1]\0.\0.[\0\1])\0\0", re.DOTALL)


def check_xls(workbook: bytes) -> None:
    extents = (struct.unpack("<IIHH", record) for record in _DIMENSIONS.findall(workbook))
    _check(sum(max(bottom - top, 0) * (right - left) for top, bottom, left, right in extents), len(workbook))


def without_gaps(package: ZipFile) -> io.BytesIO | None:
    """A copy of an .xlsx or .ods workbook with its far-off cells drawn in, or None if it has no need of one."""
    names, closed = dict.fromkeys(package.namelist()), {}
    for name in names:
        is_sheet = name.startswith("xl/worksheets/") and name.endswith(".xml")
        if is_sheet and _is_sparse(sheet := package.read(name)):
            closed[name] = _closed_xlsx(sheet)
        elif name == "content.xml":
            closed[name] = _closed_ods(package.read(name))
    if not closed:
        return None
    with ZipFile(copy := io.BytesIO(), "w") as drawn_in:
        for name in names:
            drawn_in.writestr(name, closed.get(name) or package.read(name))
    copy.seek(0)
    return copy


def _is_costly(cells: int, size: int) -> bool:
    """Whether the rectangle is far more than `size` bytes could fill."""
    return cells > max(_CHEAP_CELLS, size // 4)


def _check(cells: int, size: int) -> None:
    if _is_costly(cells, size):
        raise Unreadable(
            f"its far-off cells make it span {cells:,} cells, past the limit of {_CHEAP_CELLS:,} for so little data; "
            "delete them (Ctrl+End goes there), or save it as .xlsx"
        )


def _closed_ods(content: bytes) -> bytes:
    content = _EMPTY_ROWS.sub(rb'rows-repeated="%d"\1' % _WIDEST_GAP, content)
    rows = content.count(b"</table:table-row>") + sum(map(int, _ROW_RUN.findall(content)))
    _check(rows * max(map(int, _INNER_RUN.findall(content)), default=1), len(content))
    return content


def _is_sparse(sheet: bytes) -> bool:
    """By its cells, since programs that stream a sheet do not state its extent."""
    last = _CELL.match(sheet, max(sheet.rfind(b'<c r="'), 0))
    columns = max(map(_column, {b"I", *_LATER_COLUMN.findall(sheet)}))
    return bool(last and _is_costly(columns * int(last[2]), len(sheet)))


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _closed_xlsx(sheet: bytes) -> bytes:
    filled = _EMPTY_CELL.sub(b"", sheet)
    places = _CELL.findall(filled)
    if len(places) != filled.count(b"<c ") + filled.count(b"<c>"):  # some cells are placed by their order
        return sheet
    columns, rows = _closer(_column(letters) for letters, _ in places), _closer(int(row) for _, row in places)
    names = ["".join(name).encode() for size in range(4) for name in product(ascii_uppercase, repeat=size)]
    return _CELL.sub(lambda cell: b'<c r="%b%d"' % (names[columns[_column(cell[1])]], rows[int(cell[2])]), filled)


def _closer(numbers: Iterable[int]) -> dict[int, int]:
    moved, before, now = {}, 0, 0
    for number in sorted(set(numbers)):
        now += min(number - before, _WIDEST_GAP)
        moved[number], before = now, number
    return moved
