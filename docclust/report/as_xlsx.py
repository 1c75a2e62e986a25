"""A workbook with a sheet of clusters and a sheet of documents."""

import math
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from docclust.errors import InputError
from docclust.notices import notify, tracked
from docclust.read.decoding import encodable
from docclust.report import summary
from docclust.report.rows import Rows, as_text
from docclust.result import Result

_CELL_UNITS = 32_767  # of UTF-16
_WAS_CUT = -2  # as XlsxWriter says it
_MEASURED_ROWS = 200  # for the widths of the columns
_WIDEST_COLUMN = 80
_COLUMNS = 16_384
_EXACT = 10**15  # Excel keeps fifteen digits
_TIMES = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss", timedelta: "[h]:mm:ss"}


def _is_exact(cell: Any) -> bool:
    """Whether Excel can hold this number, date or time as one."""
    if isinstance(cell, float):
        return math.isfinite(cell)
    if isinstance(cell, Decimal):
        return cell.is_finite() and len(cell.as_tuple().digits) <= 15
    if isinstance(cell, int):
        return abs(cell) < _EXACT
    return type(cell) in _TIMES and getattr(cell, "year", 1900) >= 1900 and not getattr(cell, "tzinfo", None)


class _Writer:
    def __init__(self, workbook: Workbook) -> None:
        self.workbook, self.cut = workbook, 0
        self.heading = workbook.add_format({"bold": True, "font_color": "#FFFFFF", "bg_color": "#24406B"})
        self.left = workbook.add_format({"align": "left"})  # so that numbers stand under their heading
        self.times = {kind: workbook.add_format({"num_format": code, "align": "left"}) for kind, code in _TIMES.items()}

    def _cell(self, sheet: Any, row: int, column: int, cell: Any, style: Any = None) -> None:
        if isinstance(cell, str) or not _is_exact(cell):
            if text := as_text(cell):
                self.cut += sheet.write_string(row, column, encodable(text), style) == _WAS_CUT
        elif isinstance(cell, bool):
            sheet.write_boolean(row, column, cell)
        elif type(cell) in _TIMES:
            sheet.write_datetime(row, column, cell, self.times[type(cell)])
        else:
            sheet.write_number(row, column, cell)

    def sheet(self, name: str, header: Sequence[str], rows: Iterator[Sequence[Any]]) -> None:
        sheet, top = self.workbook.add_worksheet(name), list(islice(rows, _MEASURED_ROWS))
        for column, heading in enumerate(header):
            longest = max(len(as_text(cells[column])) for cells in top)
            sheet.set_column(column, column, min(max(len(heading) + 4, longest + 2), _WIDEST_COLUMN), self.left)
            self._cell(sheet, 0, column, heading, self.heading)
        for row, cells in enumerate(chain(top, rows), 1):
            for column, cell in enumerate(cells):
                if cell is not None:
                    self._cell(sheet, row, column, cell)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, row, len(header) - 1)


def _clusters(result: Result) -> Iterator[dict[str, Any]]:
    titles = result.documents.catalog.titles
    for parent in result.clusters:
        for cluster in (parent, *parent.subclusters):
            typical = summary.typical_rows(result, cluster)
            yield {
                "cluster": parent.id,
                "subcluster": None if cluster is parent else cluster.id,
                "label": cluster.label,
                "size": cluster.size,
                "distinct": cluster.distinct,
                "language": cluster.language,
                "cohesion": round(cluster.cohesion, 3),
                "terms": ", ".join(term.term for term in cluster.terms),
                "representative": cluster.representative,
                "typical": titles[typical[0][0]] if typical else None,
            }


def write_workbook(result: Result, path: Path) -> None:
    table, clusters = Rows(result), list(_clusters(result))
    if len(table.header) > _COLUMNS:
        raise InputError(f"the table has more than the {_COLUMNS:,} columns that a workbook holds; write CSV instead")
    header = [name for name in clusters[0] if any(cluster[name] is not None for cluster in clusters)]
    with TemporaryDirectory(prefix="docclust-", ignore_cleanup_errors=True) as scratch:
        workbook = Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        workbook.set_properties({"author": "docclust"})
        writer = _Writer(workbook)
        writer.sheet("Clusters", header, ([cluster[name] for name in header] for cluster in clusters))
        parts = tracked("Writing the workbook", table, len(result.plan.parts))
        writer.sheet("Documents", table.header, chain.from_iterable(parts))
        try:
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None
    if writer.cut:
        cells = "1 cell was" if writer.cut == 1 else f"{writer.cut:,} cells were"
        notify(f"{cells} cut to the {_CELL_UNITS:,} characters that Excel allows; a .csv file keeps all the text.")
