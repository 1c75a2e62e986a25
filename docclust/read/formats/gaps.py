"""Closing the gaps in an .xlsx sheet. Its reader holds the whole rectangle, so one far-off cell costs gigabytes."""

import io
import re
import zipfile
from collections.abc import Iterable
from itertools import product
from string import ascii_uppercase

_CHEAP_CELLS = 1_000_000
_WIDEST_GAP = 50  # narrower gaps are kept, and with them the table's own line numbers
_EXTENT = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,7})"')
_EMPTY_CELL = re.compile(rb'<c r="[^<>]*/>')
_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"')


def without_gaps(package: zipfile.ZipFile) -> io.BytesIO | None:
    """A copy of the workbook with its far-off cells drawn in, or None if it has no need of one."""
    sparse = {member.filename for member in package.infolist() if _is_sparse(package, member)}
    if not sparse:
        return None
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as drawn_in:
        for name in dict.fromkeys(package.namelist()):
            drawn_in.writestr(name, _drawn_in(package.read(name)) if name in sparse else package.read(name))
    copy.seek(0)
    return copy


def _is_sparse(package: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    """Whether it is a sheet that spans more cells than it has bytes."""
    if not (member.filename.startswith("xl/worksheets/") and member.filename.endswith(".xml")):
        return False
    with package.open(member) as sheet:
        extent = _EXTENT.search(sheet.read(4096))
    return bool(extent and _column(extent[1]) * int(extent[2]) > max(_CHEAP_CELLS, member.file_size))


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _drawn_in(sheet: bytes) -> bytes:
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
