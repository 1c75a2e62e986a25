"""From a grid of cells, as people lay it out, to named rows."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat, zip_longest
from statistics import median_high
from typing import Any

from docclust.notices import notify
from docclust.read import cells
from docclust.read.cells import Broken, Record, as_name, folded, is_blank, is_numeric, mentions
from docclust.read.footer import Row, without_footer
from docclust.read.options import ReadOptions

_TOP_ROWS = 60


def is_header_name(cell: Any, options: ReadOptions) -> bool:
    asked = (*options.text_fields, options.id_field, options.label_field)
    name = folded(cell) if isinstance(cell, str) else ""
    return name in cells.KNOWN or name in [folded(field) for field in asked if field]


def named_rows(rows: Iterable[Row], options: ReadOptions, table: str) -> Iterator[Record]:
    """Rows under their header's names, without blank rows, blank columns, or what stands above and below the table."""
    filled = (row for row in rows if not all(map(is_blank, row[1])))
    top = list(islice(filled, _TOP_ROWS))
    if not top:
        return
    grid = [row for _, row in top]
    at = _header_position(grid, options)
    if at:
        notify(f"{table}: the table starts on line {top[at][0]}; what stands above it was left out.")
    header = list(grid[at])
    if _is_data(header, grid[at + 1 :], options):
        notify(f"{table} seems to have no header, so its columns are called column 1, column 2 and so on.")
        header = [""] * max(map(len, grid))
    else:
        at += 1
        if at < len(grid) and _is_lower_tier(grid[at], header, options):
            pairs = zip_longest(header, grid[at], fillvalue="")
            header, at = [upper if is_blank(lower) else lower for upper, lower in pairs], at + 1
        if at < len(grid) and _numbers_the_columns(grid[at]):
            at += 1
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


def _is_lower_tier(row: Sequence[Any], header: Sequence[Any], options: ReadOptions) -> bool:
    """Names, half or more of them familiar, some of them under the blank that a merged cell leaves."""
    filled = [(cell, upper) for cell, upper in zip(row, header, strict=False) if not is_blank(cell)]
    named = 2 * sum(is_header_name(cell, options) for cell, _ in filled) >= len(filled) > 1
    named = named and not any(is_numeric(cell) or len(cell.split()) > 4 for cell, _ in filled)
    return named and any(is_blank(upper) for _, upper in filled)


def _numbers_the_columns(row: Sequence[Any]) -> bool:
    """Official forms put (1), (2), (3) under the header."""
    filled = [as_name(cell) for cell in row if not is_blank(cell)]
    return len(filled) > 1 and filled == [f"({number})" for number in range(1, len(filled) + 1)]


def _header_position(grid: list[Sequence[Any]], options: ReadOptions) -> int:
    """The first row that is as wide as the table, or nearly so and with a familiar name in it."""
    filled = [[cell for cell in row if not is_blank(cell)] for row in grid]
    usual = median_high(map(len, filled))
    if usual == 1:  # one column, or one that is filled: width tells little
        marked = (at for at, row in enumerate(filled[:6]) if len(row) > 1 or is_header_name(row[0], options))
        return next(marked, 0)
    for at, row in enumerate(filled):
        if len(row) >= usual:
            lacks_a_name = at > 0 and 2 * len(filled[at - 1]) > usual and _is_data(grid[at], grid[at + 1 :], options)
            return at - lacks_a_name
        if not any(map(is_numeric, row)) and len(grid[at]) >= usual:
            unnamed_index = len(row) == usual - 1 and is_blank(grid[at][0])
            familiar = any(is_header_name(cell, options) and not cell.endswith(":") for cell in row)
            if (unnamed_index and (familiar or len(row) > 1)) or (familiar and 2 * len(row) > usual):
                return at
    return 0


def _is_data(first: Sequence[Any], rest: list[Sequence[Any]], options: ReadOptions) -> bool:
    """Whether the would-be header is only the first row of a table that has none."""
    filled = [cell for cell in first if not is_blank(cell)]
    if any(is_header_name(cell, options) for cell in filled):
        return False
    numbers = [as_name(cell) for cell in filled if is_numeric(cell)]
    if numbers:
        years = all(number.isdecimal() and 1900 <= int(number) <= 2100 for number in numbers)
        return not years and numbers != [str(position) for position in range(max(len(numbers), 3))]
    if any(is_numeric(cell) for row in rest[:1] for cell in row if not is_blank(cell)):
        return False
    # A sentence is a document, unless it reads as a survey's question or names its column.
    return len(filled) <= 2 and any(
        len(cell.split()) > 3
        and not cell.rstrip().endswith(("?", ":"))
        and not (len(cell.split()) <= 8 and mentions(cell, cells.BODIES | cells.TITLES))
        for cell in filled
    )


def _unique_names(header: Sequence[Any]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = as_name(cell) or f"column {number}"
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return list(names)
