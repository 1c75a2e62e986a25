"""Where the result of `cluster`, `assign` and `update` goes."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from docclust.cli.console import write_data
from docclust.cli.options import Format, OutputFormat

if TYPE_CHECKING:
    from docclust.result import Result


@dataclass(frozen=True)
class Output:
    format: Format

    def check(self, inputs: Iterable[Path]) -> None:
        """Refuse, before the long work, what could not be written."""

    def write(self, result: "Result") -> None:
        from docclust.report.as_json import json_pieces

        if self.format == Format.json:
            write_data(json_pieces(result))
        else:
            for cluster in result.clusters:
                print(cluster.id, cluster.size, cluster.label, "|", ", ".join(term.term for term in cluster.terms))


def output_options(format: OutputFormat = Format.table) -> Output:
    return Output(format)
