"""A table read whole, for commands that want its cells rather than its documents."""

import os
from contextlib import closing
from itertools import chain
from typing import Any, NamedTuple

from docclust.errors import InputError
from docclust.read.cells import Broken
from docclust.read.limits import READ_ERRORS, Unreadable, reason
from docclust.read.options import ReadOptions
from docclust.read.registry import FORMATS, Kind
from docclust.read.sources import Source, identified, locate, source_names
from docclust.read.storage import File, Spool


class Table(NamedTuple):
    header: list[str]
    rows: list[list[Any]]


def every_row(file: File, options: ReadOptions) -> list[Any]:
    """A broken row makes the table unreadable: left out, it would shift the positions of all the later ones."""
    rows = []
    for row in FORMATS[file.suffix].module.records(file, options):
        if isinstance(row, Broken):
            raise Unreadable(row.problem)
        rows.append(row)
    return rows


def read_table(source: Source, options: ReadOptions | None = None) -> Table:
    """The header and the rows of a table in any format, with its cells as they are."""
    options, source = options or ReadOptions(), os.fspath(source)
    with closing(Spool()) as spool:
        try:
            file = locate(source, source_names([source])[source], spool)
            if not isinstance(file, File):
                raise Unreadable("it is a folder, not a table")
            file = identified(file, options)
            if file.suffix == ".txt":
                file = file._replace(suffix=".csv")
            if file.suffix not in FORMATS or FORMATS[file.suffix].kind is not Kind.TABLE:
                raise Unreadable("not a table; give CSV, TSV, a workbook, JSON, JSON Lines or Parquet")
            records = every_row(spool.unpacked(file), options)
            if not records:
                raise Unreadable("the table has no rows")
        except READ_ERRORS as error:
            raise InputError(f"cannot read {source}: {reason(error)}") from error
    header = list(dict.fromkeys(chain.from_iterable(records)))
    return Table(header, [list(map(record.get, header)) for record in records])
