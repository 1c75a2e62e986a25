"""`docclust.cluster`: from a caller's arguments to a run of the pipeline."""

import os
import time
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from itertools import starmap
from os import PathLike
from typing import Any

from docclust import pipeline
from docclust.errors import InputError, UsageError
from docclust.notices import collecting, log
from docclust.parallel import using_jobs
from docclust.read import Plan, ReadOptions, plan, plan_texts
from docclust.read.cells import as_name
from docclust.read.columns import listed
from docclust.records import Document
from docclust.result import Result
from docclust.scale import open_store
from docclust.seeds import TopicList, own_topics
from docclust.settings import Settings
from docclust.text.inputs import check_column, text_of
from docclust.text.tokenizer import Tokenizer
from docclust.text.wordlists import WordList

Sources = str | PathLike[str] | Iterable[Any] | Plan


def _document(position: int, item: object) -> Document:
    """A `Document` is often made of a table's cells: a number for an id or a label, NaN for what is missing."""
    if not isinstance(item, Document):
        return Document(str(position), text_of(item))
    return item._replace(
        id=as_name(item.id) or str(position),
        text=text_of(item.text),
        title=text_of(item.title),
        url=text_of(item.url),
        label=as_name(item.label) or None,
    )


def plan_of_texts(texts: Iterable[Any]) -> Plan:
    check_column(texts)
    return plan_texts(starmap(_document, enumerate(texts)))


def with_columns(options: ReadOptions, text_fields: tuple[str, ...]) -> ReadOptions:
    """The options, with a model's text columns unless they name their own."""
    if options.text_fields or not text_fields:
        return options
    log.info(f"The model takes a table's text from {listed(text_fields)}; --text-field chooses others.")
    return replace(options, text_fields=text_fields)


def plan_of(sources: Sources, reading: Mapping[str, Any], text_fields: tuple[str, ...] = ()) -> Plan:
    """One string or any paths name sources. Strings in a list are always texts, so no text is ever opened as a file."""
    if unknown := reading.keys() - {field.name for field in fields(ReadOptions)}:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    options = ReadOptions(**reading)
    if isinstance(sources, Plan):
        return sources
    if isinstance(sources, str | PathLike):
        return plan([sources], with_columns(options, text_fields))
    check_column(sources)
    items = list(sources)
    if not items and not options.urls:
        raise InputError("there are no documents")
    if all(isinstance(item, PathLike) for item in items):
        return plan(items, with_columns(options, text_fields))
    if any(isinstance(item, PathLike) for item in items):
        raise UsageError("the list mixes paths and texts; pass one kind")
    if all(isinstance(item, str) and item.strip(". /") and os.path.exists(item) for item in items):  # noqa: PTH110
        raise UsageError(
            "strings in a list are taken as texts, but these name files or folders; pass them as pathlib.Path"
        )
    if given := [name for name, usual in vars(ReadOptions()).items() if getattr(options, name) != usual]:
        raise UsageError(f"{given[0]} applies to files and URLs; a text gets an id or a label from docclust.Document")
    return plan_of_texts(items)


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
