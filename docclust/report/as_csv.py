"""CSV, a part at a time."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from docclust.printable import csv_cell
from docclust.report.rows import Rows, as_text
from docclust.result import Result

_NUMBERS = (int, float)


def _safe(column: Sequence[Any]) -> list[Any]:
    """The CSV writer itself is quickest with numbers and blanks."""
    return [
        cell if cell is None or (isinstance(cell, _NUMBERS) and cell == cell) else csv_cell(as_text(cell))
        for cell in column
    ]


def csv_pieces(result: Result) -> Iterator[bytes]:
    table = Rows(result)
    header: list[Sequence[Any]] = [[name] for name in table.header]
    for columns in chain([header], table):
        text = io.StringIO()
        csv.writer(text).writerows(zip(*map(_safe, columns), strict=True))
        yield text.getvalue().encode(errors="replace")
