"""CSV, a part at a time."""

from collections.abc import Iterator

from docclust.printable import csv_text
from docclust.report.rows import Rows, as_text
from docclust.result import Result


def csv_pieces(result: Result) -> Iterator[bytes]:
    table = Rows(result)
    yield csv_text([table.header]).encode(errors="replace")
    for part in table:
        yield csv_text(map(as_text, row) for row in part).encode(errors="replace")
