"""`docclust cluster`."""

from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from docclust.cli.console import reporting
from docclust.cli.options import (
    Fuzzifier,
    Jobs,
    K,
    KRange,
    Language,
    LanguageChoice,
    Memory,
    Method,
    MethodChoice,
    NoOutliers,
    Phrases,
    Quiet,
    Scheduler,
    Seed,
    StopWords,
    TopTerms,
    expands,
    parse_k_range,
)
from docclust.cli.output import Output, output_options
from docclust.cli.reading import Sources, reading_options
from docclust.errors import UsageError
from docclust.files import check_writable
from docclust.notices import collecting, log
from docclust.parallel import using_jobs

if TYPE_CHECKING:
    from docclust.read import ReadOptions

Topics = Annotated[
    Path | None, Option("--topics", metavar="FILE", help="Clusters to start from, one a line: `name: word, word`.")
]
Save = Annotated[Path | None, Option("--save", metavar="MODEL", help="Keep a model, for `assign` and `update`.")]
Depth = Annotated[int, Option("--depth", metavar="N", min=1, max=2, help="2 also splits each cluster.")]
Plain = Annotated[bool, Option("--plain", help="Textbook TF-IDF and spherical k-means, and nothing more.")]


def _check_model(path: Path, output: Output, inputs: list[Path]) -> None:
    from docclust.model.writing import check_replaceable

    if path.resolve() in map(Path.resolve, output.files):
        raise UsageError(f"{path} is both the model and a report; give each its own file")
    check_writable(path, inputs)
    check_replaceable(path)


@expands(output=output_options, reading=reading_options)
def cluster(
    sources: Sources = None,
    k: K = None,
    *,
    output: Output,
    save: Save = None,
    k_range: KRange = None,
    top_terms: TopTerms = 10,
    depth: Depth = 1,
    topics: Topics = None,
    stop_words: StopWords = None,
    phrases: Phrases = None,
    language: LanguageChoice = Language.auto,
    no_outliers: NoOutliers = False,
    plain: Plain = False,
    method: MethodChoice = Method.kmeans,
    fuzzifier: Fuzzifier = None,
    seed: Seed = 0,
    reading: "ReadOptions",
    jobs: Jobs = None,
    memory: Memory = None,
    scheduler: Scheduler = None,
    quiet: Quiet = False,
) -> None:
    """Sort documents into named topics."""
    bounds = parse_k_range(k_range)
    with reporting(quiet), using_jobs(jobs), collecting() as notices:
        from docclust import api
        from docclust.read import plan

        with plan(sources or [], reading) as planned:
            lists = [path for path in (topics, stop_words, phrases) if path]
            output.check(chain(map(Path, planned.paths), lists), planned)
            if save:
                _check_model(save.expanduser(), output, [*planned.inputs, *lists])
            result = api.cluster(
                planned,
                k,
                k_range=bounds,
                seed=seed,
                top_terms=top_terms,
                language=language,
                stop_words=stop_words,
                phrases=phrases,
                topics=topics,
                depth=depth,
                outliers=not no_outliers,
                plain=plain,
                method=method,
                fuzzifier=fuzzifier,
                memory=memory,
                scheduler=scheduler,
            )
            if save:
                result.save(save)
                log.info(f"Saved the model in {save}")
            output.write(replace(result, notices=notices))
