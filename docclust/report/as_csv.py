"""CSV, a part at a time."""

import csv
import io
from collections.abc import Iterator
from itertools import chain

from docclust.printable import csv_cell
from docclust.report.rows import Rows, as_text
from docclust.result import Result


def csv_pieces(result: Result) -> Iterator[bytes]:
    table = Rows(result)
    for rows in chain([[table.header]], table):
        text = io.StringIO()
        csv.writer(text).writerows([csv_cell(as_text(cell)) for cell in row] for row in rows)
        yield text.getvalue().encode(errors="replace")
