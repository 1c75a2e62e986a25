"""`docclust.cluster`: from a caller's arguments to a run of the pipeline."""

import os
import time
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from os import PathLike
from typing import Any

from docclust import pipeline
from docclust.errors import InputError, UsageError
from docclust.notices import collecting
from docclust.parallel import using_jobs
from docclust.read import Plan, ReadOptions, plan, plan_texts
from docclust.result import Result
from docclust.scale import open_store
from docclust.seeds import TopicList, own_topics
from docclust.settings import Settings
from docclust.text.tokenizer import Tokenizer
from docclust.text.wordlists import WordList

Sources = str | PathLike[str] | Iterable[Any] | Plan


def plan_of(sources: Sources, reading: Mapping[str, Any]) -> Plan:
    """One string or any paths name sources. Strings in a list are always texts, so no text is ever opened as a file."""
    if unknown := reading.keys() - {field.name for field in fields(ReadOptions)}:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if isinstance(sources, Plan):
        return sources
    usable = isinstance(sources, Iterable | PathLike) and not isinstance(sources, Mapping | bytes)
    if not usable or getattr(sources, "ndim", 1) != 1:
        raise UsageError("expected paths or a list of texts; of a table, pass its column of text")
    items = [sources] if isinstance(sources, str | PathLike) else list(sources)
    if isinstance(sources, str) or all(isinstance(item, PathLike) for item in items):
        if not items and not reading.get("urls"):
            raise InputError("there are no documents")
        return plan(items, ReadOptions(**reading))
    if any(isinstance(item, PathLike) for item in items):
        raise UsageError("the list mixes paths and texts; pass one kind")
    if any(isinstance(item, bytes | dict | list) for item in items):
        raise UsageError("the list holds bytes, dicts or lists; pass strings, or docclust.Document for texts with ids")
    if all(isinstance(item, str) and item.strip(". /") and os.path.exists(item) for item in items):  # noqa: PTH110
        raise UsageError(
            "strings in a list are taken as texts, but these name files or folders; pass them as pathlib.Path"
        )
    return plan_texts(items)


def cluster(
    sources: Sources,
    k: int | None = None,
    *,
    k_range: tuple[int, int] | None = None,
    seed: int = 0,
    top_terms: int = 10,
    language: str = "auto",
    stop_words: WordList = None,
    phrases: WordList = None,
    topics: TopicList = None,
    depth: int = 1,
    outliers: bool = True,
    plain: bool = False,
    method: str = "kmeans",
    fuzzifier: float | None = None,
    jobs: int | None = None,
    memory: int | str | None = None,
    scheduler: str | None = None,
    **reading: Any,
) -> Result:
    """Sort documents into named topics.

    `sources` is a path or URL, a list of `Path`s, or a list of texts or `Document`s. The other arguments are the
    options of `docclust cluster`; `reading` takes those on how sources are read, such as `text_fields` and `sheet`.
    """
    started = time.perf_counter()
    settings = Settings(
        k=k,
        k_range=k_range,
        seed=seed,
        tokenizer=Tokenizer.of(language, stop_words, phrases),
        topics=own_topics(topics),
        plain=plain,
        outliers=outliers,
        depth=depth,
        top_terms=top_terms,
        method=str(method),
        fuzzifier=fuzzifier,
    )
    with using_jobs(jobs), collecting() as notices:
        planned = plan_of(sources, reading)
        with open_store(memory, scheduler) as store:
            result = pipeline.run(planned, settings, store)
    return replace(result, notices=notices, seconds=time.perf_counter() - started)
