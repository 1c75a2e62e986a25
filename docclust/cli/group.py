"""`docclust group`, and the output that it shares with `docclust search`."""

import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from docclust.cli.console import reporting, write_data
from docclust.cli.options import Format, K, Language, LanguageChoice, OutputFormat, Outputs, Quiet, Seed, StopWords
from docclust.errors import UsageError
from docclust.files import check_writable, replacing

if TYPE_CHECKING:
    from docclust.search import Grouping

_SUFFIXES = {".json": Format.json, ".csv": Format.csv, ".md": Format.markdown}

ResultsFile = Annotated[
    str,
    Argument(
        metavar="[FILE]",
        show_default=False,
        help="A JSON list, JSON Lines, CSV, Carrot2's XML, or the response of SearXNG, Elasticsearch, OpenSearch, "
        "Solr, Brave or Google. Default: standard input.",
    ),
]
Query = Annotated[str | None, Option("--query", metavar="TEXT", help="What was searched for, if FILE does not say.")]
TextFields = Annotated[
    list[str] | None, Option("--text-field", metavar="NAME", help="A field of text. Repeatable. Default: chosen.")
]


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path | None]) -> None:
    sources = list(filter(None, inputs))
    for path in outputs:
        if path.suffix.lower() not in _SUFFIXES:
            raise UsageError(f"cannot tell a format from the name {path}; end it with {', '.join(_SUFFIXES)}")
        check_writable(path, sources)


def write_grouping(grouping: "Grouping", format: Format, outputs: Iterable[Path]) -> None:
    from docclust.search import writers

    def rendered(format: Format) -> str:
        if format == Format.table:
            return writers.as_table(grouping, shutil.get_terminal_size((120, 24)).columns)
        return {"json": writers.as_json, "csv": writers.as_csv, "markdown": writers.as_markdown}[format](grouping)

    for path in outputs:
        own = _SUFFIXES[path.suffix.lower()]
        with replacing(path) as draft:  # Excel reads a CSV file as UTF-8 only if it starts with the mark
            draft.write_bytes(rendered(own).encode("utf-8-sig" if own == Format.csv else "utf-8"))
    write_data(rendered(format).encode())


def group(
    file: ResultsFile = "-",
    query: Query = None,
    k: K = None,
    format: OutputFormat = Format.table,
    outputs: Outputs = None,
    text_field: TextFields = None,
    stop_words: StopWords = None,
    language: LanguageChoice = Language.auto,
    seed: Seed = 0,
    quiet: Quiet = False,
) -> None:
    """Sort search results into named groups."""
    if file == "-" and (sys.stdin is None or sys.stdin.isatty()):
        raise UsageError("name a file of search results, or pipe them in")
    check_outputs(outputs or [], [Path(file), stop_words])
    with reporting(quiet):
        from docclust import search
        from docclust.read import ReadOptions
        from docclust.search.inputs import results_of

        options = ReadOptions(text_fields=tuple(text_field or ()))
        if file == "-":
            results = search.parse_results(sys.stdin.buffer.read(), "standard input", options)
        else:
            results = results_of(file, options)
        grouping = search.group(results, query, k=k, language=language, stop_words=stop_words, seed=seed)
    write_grouping(grouping, format, outputs or [])
