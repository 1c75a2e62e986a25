"""`docclust search`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from docclust.cli.console import reporting
from docclust.cli.group import check_outputs, write_grouping
from docclust.cli.options import (
    Format,
    Jobs,
    K,
    Language,
    LanguageChoice,
    OutputFormat,
    Outputs,
    Quiet,
    Seed,
    StopWords,
    expands,
)
from docclust.cli.reading import reading_options
from docclust.errors import UsageError
from docclust.parallel import using_jobs

if TYPE_CHECKING:
    from docclust.read import ReadOptions

Query = Annotated[str, Argument(metavar="QUERY", help="Words to look for, with or without accents.")]
Within = Annotated[
    list[str] | None, Option("--in", metavar="SOURCE", help="Search any source that `cluster` reads. Repeatable.")
]
Searxng = Annotated[str | None, Option("--searxng", metavar="URL", help="Search the web through a SearXNG server.")]
Top = Annotated[int, Option("--top", metavar="N", min=1, help="How many hits to group.")]


@expands(reading=reading_options)
def search(
    query: Query,
    sources: Within = None,
    searxng: Searxng = None,
    top: Top = 100,
    k: K = None,
    format: OutputFormat = Format.table,
    outputs: Outputs = None,
    stop_words: StopWords = None,
    language: LanguageChoice = Language.auto,
    seed: Seed = 0,
    *,
    reading: "ReadOptions",
    jobs: Jobs = None,
    quiet: Quiet = False,
) -> None:
    """Search local documents or a SearXNG server, and group the hits."""
    if bool(sources or reading.urls) == bool(searxng):
        raise UsageError("give either --in SOURCE or --searxng URL")
    check_outputs(outputs or [], [stop_words])
    with reporting(quiet), using_jobs(jobs):
        from docclust import search as library
        from docclust.read import plan
        from docclust.search.query import check_search

        check_search(query, top)
        if searxng:
            hits = library.searxng(searxng, query, top)
        else:
            with plan(sources or [], reading) as planned:
                check_outputs(outputs or [], planned.inputs if outputs else [])
                hits = library.Index(planned, language).search(query, top)
        grouping = library.group(hits, query, k=k, language=language, stop_words=stop_words, seed=seed)
    write_grouping(grouping, format, outputs or [])
