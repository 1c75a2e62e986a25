"""Files, in the format that their suffix names."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from docclust.errors import InputError, UsageError
from docclust.files import check_writable, replacing
from docclust.read import Plan
from docclust.report.sources import holds_more_than
from docclust.report.wording import Wording
from docclust.result import Result

WORKBOOK_ROWS = 1_048_575  # Excel's limit, less the header
_FORMATS = {".html": "html", ".htm": "html", ".md": "markdown", ".markdown": "markdown"}
_FORMATS |= {".json": "json", ".csv": "csv", ".xlsx": "xlsx"}


def check_output(path: Path, inputs: Iterable[Path], plan: Plan | None) -> None:
    """Refuse what `write` could not write."""
    if path.suffix.lower() not in _FORMATS and not path.is_dir():
        raise UsageError(f"cannot tell the format of {path}; end its name in .html, .md, .json, .csv or .xlsx")
    check_writable(path, inputs)
    if plan and path.suffix.lower() == ".xlsx" and holds_more_than(plan, WORKBOOK_ROWS):
        raise InputError(
            f"there are more documents than the {WORKBOOK_ROWS:,} rows that a workbook holds; "
            f"write {path.with_suffix('.csv')} instead"
        )


def pieces(result: Result, format_: str, say: Wording) -> Iterable[bytes]:
    """JSON, CSV or Markdown, as UTF-8."""
    if format_ == "json":
        from docclust.report.as_json import json_pieces

        return json_pieces(result)
    if format_ == "csv":
        from docclust.report.as_csv import csv_pieces

        return csv_pieces(result)
    from docclust.report.as_markdown import markdown

    return [markdown(result, say).encode()]


def write(result: Result, path: str | PathLike[str], *, language: str = "en", local_links: bool = True) -> None:
    """Write a .html, .md, .json, .csv or .xlsx file, whole or not at all.

    `language`, en or vi, is that of the HTML and Markdown reports. Without `local_links` the HTML report holds no path
    of this machine, and so does not link to the files that were read.
    """
    path, say = Path(path).expanduser(), Wording(language)
    check_output(path, result.plan.inputs, result.plan)
    format_ = _FORMATS[path.suffix.lower()]
    with replacing(path) as draft:
        if format_ == "xlsx":
            from docclust.report.as_xlsx import write_workbook

            write_workbook(result, draft)
        elif format_ == "html":
            from docclust.report.html.page import page

            draft.write_bytes(page(result, say, draft.parent if local_links else None))
        else:
            with draft.open("wb") as file:
                if format_ == "csv":
                    file.write("\ufeff".encode())  # without it Excel takes UTF-8 for the system's code page
                file.writelines(pieces(result, format_, say))
