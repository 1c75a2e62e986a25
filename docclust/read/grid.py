"""From a grid of cells, as people lay it out, to named rows."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from typing import Any

from docclust.notices import notify
from docclust.read.cells import Broken, Record, as_name, is_blank
from docclust.read.footer import Row, without_footer
from docclust.read.header import find_header
from docclust.read.options import ReadOptions

_TOP_ROWS = 60


def named_rows(rows: Iterable[Row], options: ReadOptions, table: str) -> Iterator[Record]:
    """Rows under their header's names, without blank rows, blank columns, or what stands above and below the table."""
    filled = (row for row in rows if not all(map(is_blank, row[1])))
    top = list(islice(filled, _TOP_ROWS))
    if not top:
        return
    grid = [row for _, row in top]
    header, start, end, at = find_header(grid, options)
    if start:
        notify(f"{table}: the table starts on line {top[start][0]}; what stands above it was left out.")
    for line, _ in top[end:at]:
        notify(f"{table}: left out line {line} as part of the header.")
    if header is None:
        notify(f"{table} seems to have no header, so its columns are called column 1, column 2 and so on.")
        header = [""] * max(map(len, grid))
    names = _unique_names(header)
    used = [
        not is_blank(cell) or any(len(row) > column and not is_blank(row[column]) for row in grid[at:])
        for column, cell in enumerate(header)
    ]
    spare = [name for name, is_used in zip(names, used, strict=True) if not is_used]
    for line, row in without_footer(chain(top[at:], filled), sum(used), table):
        if row == header and len(names) > 1:  # repeated on each page, or where exports were pasted together
            continue
        record = dict(zip(names, row if len(row) >= len(names) else chain(row, repeat("")), strict=False))
        for name in spare:
            if is_blank(record[name]):
                del record[name]
        if len(row) > len(names) and not all(map(is_blank, row[len(names) :])):
            record |= {f"column {number}": cell for number, cell in enumerate(row[len(names) :], len(names) + 1)}
            yield Broken(f"line {line} has {len(row)} cells under {len(names)} headers; quote its text", record)
        else:
            yield record


def _unique_names(header: Sequence[Any]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = as_name(cell) or f"column {number}"
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return list(names)
