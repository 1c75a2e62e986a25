"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import IO, Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from docclust.notices import notify
from docclust.read.cells import Record, is_blank
from docclust.read.columns import Unclear, find_name, listed
from docclust.read.footer import Row
from docclust.read.formats.gaps import check_xls, without_gaps
from docclust.read.formats.office import is_compound, open_package
from docclust.read.grid import named_rows
from docclust.read.limits import Unreadable
from docclust.read.options import ReadOptions
from docclust.read.storage import File, open_location


def records(file: File, options: ReadOptions) -> Iterator[Record]:
    with _opened(file) as workbook:
        sheet = _choose_sheet(workbook, options, file.name)
        del workbook
        yield from named_rows(_rows(sheet), options, file.name)


def sheet_names(file: File) -> list[str]:
    """The visible sheets that hold a table."""
    with _opened(file) as workbook:
        return [sheet.name for sheet in _tables(_filled(workbook))]


@contextmanager
def _opened(file: File) -> Iterator[CalamineWorkbook]:
    try:
        with open_location(file.location) as stream:
            yield CalamineWorkbook.from_filelike(_affordable(stream, file.size))
    except PasswordError as error:
        raise Unreadable("encrypted; save a copy without the password") from error
    except CalamineError as error:
        if "Cell limit" in str(error):
            raise Unreadable("spans more than the limit of 100 million cells; delete the far-off ones") from error
        raise Unreadable(f"a damaged or encrypted workbook ({error})") from error
    except RuntimeError as error:  # zipfile's, for a password or an unknown compression
        raise Unreadable("a damaged or encrypted workbook") from error
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # Rust's, which cannot be imported
            raise
        raise Unreadable("a damaged workbook") from error


def _affordable(stream: IO[bytes], size: int) -> IO[bytes]:
    if is_compound(stream):
        check_xls(stream.read())
    elif stream.read(2) != b"PK":  # many sites export a web page or text under the name .xls
        raise Unreadable("not a workbook, whatever its name says; open it in a spreadsheet and save it as .xlsx")
    elif compact := without_gaps(open_package(stream, size)):
        return compact
    stream.seek(0)
    return stream


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    """Those that are not blank."""
    if sheet.start is not None:
        for number, row in enumerate(sheet.iter_rows(), 1):
            if row.count("") < len(row) and not all(map(is_blank, row)):
                yield number, [_as_typed(cell) for cell in row]


def _as_typed(cell: Any) -> Any:
    """A workbook stores 7 as 7.0."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else cell


def _choose_sheet(workbook: CalamineWorkbook, options: ReadOptions, table: str) -> CalamineSheet:
    names, load = workbook.sheet_names, partial(workbook.get_sheet_by_name, load_merged_cells=False)
    if options.sheet is not None:
        asked = str(options.sheet)
        if name := find_name(asked, names):
            return load(name)
        if asked.isdecimal() and 1 <= int(asked) <= len(names):
            return load(names[int(asked) - 1])
        raise Unclear(f'{table} has no sheet "{asked}"; its sheets are {listed(names)}')
    filled = _filled(workbook)
    tables = _tables(filled)
    if not tables:
        raise Unreadable("the workbook is empty")
    if len(tables) > 1:
        raise Unclear(f"{table} has several sheets: {listed([sheet.name for sheet in tables])}; choose with --sheet")
    if len(filled) > 1:
        notify(f'{table}: reading the sheet "{tables[0].name}"; --sheet chooses another.')
    return tables[0]


def _filled(workbook: CalamineWorkbook) -> list[CalamineSheet]:
    visible = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in visible)
    return [sheet for sheet in sheets if sheet.start is not None]


def _tables(filled: list[CalamineSheet]) -> list[CalamineSheet]:
    return [sheet for sheet in filled if _has_rows(sheet)] or filled


def _has_rows(sheet: CalamineSheet) -> bool:
    """More than a note of a line or two."""
    return len(list(islice(_rows(sheet), 3))) == 3
