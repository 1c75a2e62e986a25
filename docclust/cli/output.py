"""Where the result of `cluster`, `assign` and `update` goes."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from shutil import get_terminal_size
from typing import TYPE_CHECKING, Annotated

from typer import Option

from docclust.cli.console import shows_colour, shows_unicode, write_data
from docclust.cli.options import Format, OutputFormat, Outputs
from docclust.errors import UsageError
from docclust.notices import log

if TYPE_CHECKING:
    from docclust.read import Plan
    from docclust.result import Result


class ReportLanguage(StrEnum):
    en = "en"
    vi = "vi"


def _is_standard_input(path: Path) -> bool:
    with suppress(OSError):
        return os.path.samestat(path.stat(), os.fstat(0))
    return False


@dataclass(frozen=True)
class Output:
    format: Format
    files: tuple[Path, ...] = ()
    folder: Path | None = None
    language: str = "en"

    def check(self, inputs: Iterable[Path], plan: "Plan | None" = None) -> None:
        """Refuse, before the long work, what could not be written. The plan tells if the documents suit the output."""
        from docclust.report.copying import check_folder
        from docclust.report.formats import check_output

        inputs = list(inputs) if self.files else []
        for path in self.files:
            check_output(path, inputs, plan)
            if _is_standard_input(path):
                raise UsageError(f"{path} is also an input; write to another file")
        if self.folder:
            check_folder(self.folder, plan)

    def write(self, result: "Result") -> None:
        from docclust.report import copy_to, write
        from docclust.report.formats import pieces
        from docclust.report.terminal import Screen, terminal_report
        from docclust.report.wording import Wording

        # Files first: they must not depend on who reads standard output, or for how long.
        for path in self.files:
            write(result, path, language=self.language)
            log.info(f"Wrote {path}")
        if self.folder:
            count = copy_to(result, self.folder)
            log.info(f"Copied {count:,} file{'s' * (count != 1)} to {self.folder}")
        if self.format == Format.table:
            screen = Screen(*get_terminal_size(), shows_colour(), shows_unicode())
            if not screen.unicode:
                log.info("This console is not UTF-8, so accents are left out; PYTHONIOENCODING=utf-8 keeps them.")
            write_data(terminal_report(result, Wording(self.language), screen).encode())
        else:
            write_data(pieces(result, self.format, Wording(self.language)))


def output_options(
    format: OutputFormat = Format.table,
    outputs: Outputs = None,
    copy_to: Annotated[
        Path | None, Option("--copy-to", metavar="DIR", help="Copy the files into a folder for each cluster.")
    ] = None,
    report_language: Annotated[
        ReportLanguage, Option("--report-language", case_sensitive=False, help="The language that reports are in.")
    ] = ReportLanguage.en,
) -> Output:
    files = tuple(dict.fromkeys(path.expanduser() for path in outputs or ()))
    return Output(format, files, copy_to and copy_to.expanduser(), report_language.value)
