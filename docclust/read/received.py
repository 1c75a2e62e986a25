"""Files from someone else, such as uploads. Their names are only labels, and nothing that they name is opened."""

from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from docclust.errors import InputError
from docclust.read.cells import as_name, as_text
from docclust.read.columns import SAMPLE_ROWS, Unclear, choose_columns, sound_rows
from docclust.read.folders import wanted
from docclust.read.limits import READ_ERRORS, reason
from docclust.read.options import ReadOptions
from docclust.read.own import is_own_output
from docclust.read.parts import Plan
from docclust.read.planner import Place, Planner
from docclust.read.registry import FORMATS, Kind, split_suffix
from docclust.read.storage import File, Spool

_EXAMPLE_LENGTH = 120


class Outline(NamedTuple):
    """What there is to choose from in a table."""

    file: str
    sheets: list[str]
    sheet: str | None
    columns: list[tuple[str, str]]  # each name, with the start of its first filled cell
    text_fields: tuple[str, ...]  # those that would be chosen; none where that is unclear


def _files(stored: Mapping[str, Path]) -> list[File]:
    """As in a folder. They go by suffix alone, so none is ever taken for a feed or a sitemap."""
    names = sorted(stored if len(stored) == 1 else wanted(stored))
    return [File(name, str(stored[name]), stored[name].stat().st_size, *split_suffix(name)) for name in names]


def plan_received(stored: Mapping[str, Path], options: ReadOptions) -> Plan:
    """`stored` gives each name the place of its bytes, which shows in no id, message or report."""
    planner, files = Planner(options, Spool()), _files(stored)
    try:
        if len(files) == 1 and files[0].suffix in FORMATS:
            planner.add(files[0], Place(alone=True, named=True))
        else:
            planner.add_found(files, Place())
        return planner.finish("the upload")
    except BaseException:
        planner.spool.close()
        raise


def outline(stored: Mapping[str, Path], options: ReadOptions) -> Outline | None:
    """Of the first table, if there is one."""
    tables = (file for file in _files(stored) if file.suffix in FORMATS and FORMATS[file.suffix].kind is Kind.TABLE)
    if (file := next((table for table in tables if len(stored) == 1 or not is_own_output(table)), None)) is None:
        return None
    format_ = FORMATS[file.suffix]
    with closing(Spool()) as spool:
        try:
            file = spool.unpacked(file)
            sheets = format_.module.sheet_names(file) if format_.module_name == "workbook" else []
            options = replace(options, sheet=options.sheet or next(iter(sheets), None))
            rows = sound_rows(list(islice(format_.module.records(file, options), SAMPLE_ROWS)))
        except READ_ERRORS as error:
            raise InputError(f"{file.name}: {reason(error)}") from error
    examples: dict[str, str] = {}
    for row in rows:
        for name, cell in row.items():
            examples[name] = examples.get(name) or (as_text(cell).strip() or as_name(cell))[:_EXAMPLE_LENGTH]
    chosen: tuple[str, ...] = ()
    with suppress(Unclear):
        chosen = choose_columns(rows, options, file.name).text
    examples |= {name: "" for name in chosen if name not in examples}  # those inside nested objects
    return Outline(file.name, sheets, options.sheet, list(examples.items()), chosen)
