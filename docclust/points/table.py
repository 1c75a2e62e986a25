"""From any table that docclust reads to named rows of numbers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from os import PathLike
from typing import Any

import numpy as np

from docclust.errors import InputError, UsageError
from docclust.notices import notify
from docclust.points.numerals import decimal_mark, is_number, number, numbers, unclear_cell
from docclust.read import ReadOptions, read_table
from docclust.read.cells import IDS, as_name, folded, is_blank

_SERIALS = {"stt", "tt", "so thu tu", "no", "nr", "index", "row", "column 1", "unnamed 0", ""}
_ABSENT = {"na", "n/a", "#n/a", "nan", "null", "none", "-", "?"}
_JUDGED_CELLS = 100


@dataclass(frozen=True)
class Points:
    names: list[str]
    columns: list[str]
    values: np.ndarray  # float64 (rows, columns), all finite


def read_points(
    source: str | PathLike[str],
    *,
    columns: Sequence[str] = (),
    id_field: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
) -> Points:
    """Take the numeric `columns` (default: all), with `id_field` or the first text column as the rows' names."""
    header, rows = read_table(source, ReadOptions(id_field=id_field, sheet=sheet))
    cells = {name: [row[at] for row in rows] for at, name in enumerate(header)}
    named = _column(id_field, header) if id_field else None
    used = list(dict.fromkeys(_column(name, header) for name in columns))
    if not used:
        used = [name for name in header if name != named and _holds_measures(name, cells[name])]
    if not used:
        raise InputError(f"{source} has no column of numbers; its columns are {_listing(header)}")
    spare = [name for name in header if name not in used]
    named = named or min(spare, key=lambda name: _holds_numbers(cells[name]), default=None)
    if not columns and (left_out := [name for name in spare if name != named]):
        notify(f"Columns left out, as they hold no measurements: {_listing(left_out)}. To choose, use --columns.")
    given = map(as_name, cells[named]) if named else [""] * len(rows)
    names = [name or str(row) for row, name in enumerate(given, 1)]
    taken = {name: cells[name] for name in used}
    return Points(names, used, _values(taken, names, decimal))


def _listing(names: Sequence[str]) -> str:
    return ", ".join(names[:12]) + (", ..." if len(names) > 12 else "")


def _column(asked: str, header: list[str]) -> str:
    matches = [asked] if asked in header else [name for name in header if folded(name) == folded(asked)]
    if len(matches) != 1:
        raise UsageError(f"there is no column {asked!r}; the columns are {_listing(header)}")
    return matches[0]


def _interleaved(cells: Sequence[Any]) -> Iterator[Any]:
    """Every cell, starting with a few from all along the column."""
    step = len(cells) // _JUDGED_CELLS + 1
    return chain.from_iterable(cells[first::step] for first in range(step))


def _holds_numbers(cells: Sequence[Any]) -> bool:
    """At least half of what is filled in, so that a slip in one cell is reported and does not drop the column."""
    filled = (cell for cell in _interleaved(cells) if not is_blank(cell) and as_name(cell).lower() not in _ABSENT)
    judged = list(islice(filled, _JUDGED_CELLS))
    return bool(judged) and 2 * sum(map(is_number, judged)) >= len(judged)


def _holds_measures(name: str, cells: Sequence[Any]) -> bool:
    header = folded(name)
    if header in IDS or header.endswith(" id") or not _holds_numbers(cells):
        return False
    counted = [as_name(cell) for cell in cells if is_number(cell)] if header in _SERIALS else []
    return not any(counted == [str(n) for n in range(first, first + len(counted))] for first in (0, 1) if counted)


def _values(cells: Mapping[str, Sequence[Any]], names: list[str], decimal: str | None) -> np.ndarray:
    marks = {column: decimal or decimal_mark(cells[column]) for column in cells}
    shown = set(marks.values()) - {None}
    shared = shown.pop() if len(shown) == 1 else None
    values = np.column_stack([_parsed(cells[column], marks[column] or shared, column, names) for column in cells])
    if len(faults := np.argwhere(~np.isfinite(values))):
        row, column = faults[0][0], list(cells)[faults[0][1]]
        cell = cells[column][row]
        what = "the cell is empty" if is_blank(cell) else f"{as_name(cell)[:40]!r} is not a number"
        if is_number(cell):
            what = f"{as_name(cell)!r} has another decimal mark than expected"
        more = f" ({len(faults):,} such cells in all)" if len(faults) > 1 else ""
        raise InputError(f"{_place(row, column, names)}: {what}{more}; mend it, or choose other --columns")
    return values


def _parsed(cells: Sequence[Any], mark: str | None, column: str, names: list[str]) -> np.ndarray:
    if mark is None and (row := unclear_cell(cells)) is not None:
        raise InputError(
            f"{_place(row, column, names)}: {cells[row]!r} may be {number(cells[row], '.'):g} or "
            f"{number(cells[row], ','):g}; give --decimal point or --decimal comma"
        )
    return numbers(cells, mark or ".")


def _place(row: int, column: str, names: list[str]) -> str:
    name = "" if names[row] == str(row + 1) else f" ({names[row][:40]})"
    return f"row {row + 1}{name}, column {column}"
