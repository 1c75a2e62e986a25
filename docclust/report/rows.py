"""The table that CSV files and workbooks hold: the user's own rows, and what became of each."""

from collections.abc import Iterable, Iterator, Mapping
from json import dumps
from typing import Any

import numpy as np

from docclust.errors import InputError
from docclust.read import load
from docclust.records import Document, Part
from docclust.report.sources import CHANGED, batch_of, rereading
from docclust.result import Assignment, Result

_ADDED = ("cluster", "label", "similarity", "status", "reason")  # last, where the readers know docclust's files by them


def as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, dict | list):
        return dumps(cell, ensure_ascii=False, default=str)
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return "" if cell is None or cell != cell else str(cell)


def _rows_of(part: Part) -> list[Document | None]:
    """A part's table rows and bare texts. Files and pages, which have no cells and are slow to parse, are None."""
    if batch := batch_of(part):
        return [item if isinstance(item, Document) else None for item in batch.items]
    with rereading():
        return list(load(part))


def _unclaimed(names: Iterable[str], own: Iterable[str]) -> list[str]:
    """The user's columns keep their names; one of ours that would clash takes a prefix."""
    taken, free = {name.strip().casefold() for name in own}, []
    for name in names:
        while name in taken:
            name = f"docclust_{name}"
        free.append(name)
    return free


class Rows:
    """Iterating gives the rows a part at a time. The sources are read twice, since any row may bring a new column."""

    def __init__(self, result: Result) -> None:
        self._result = result
        self._clusters = {cluster.id: cluster for cluster in result.clusters}
        self._split = any(cluster.subclusters for cluster in result.clusters)
        own: dict[str, Any] = {}
        others: set[str] = set()
        for part in result.plan.parts:
            for row in _rows_of(part):
                if row and row.fields is not None:
                    own.update(row.fields)
                elif row is None or row.path or row.title:
                    others |= {"id", "title"}
                elif not row.problem:
                    others |= {"id", "text"}
        if "title" in others and any(result.documents.catalog.urls):
            others.add("url")
        if not own or len(result.plan.paths) > 1:
            others.add("id")
        self._own, self._leading = list(own), [name for name in ("id", "title", "url", "text") if name in others]
        trailing = ["subcluster", "subcluster_label"] * self._split + list(_ADDED)
        self.header = [*_unclaimed(self._leading, own), *own, *_unclaimed(trailing, own)]

    def _cells(self, found: Assignment, source: Document | None) -> list[Any]:
        fields: Mapping[str, Any] = (source and source.fields) or {}
        known = {"id": found.id, "title": found.title, "url": found.url, "text": source and not fields and source.text}
        cells = [known[name] or None for name in self._leading] + [fields.get(name) for name in self._own]
        cluster = None if found.cluster is None else self._clusters[found.cluster]
        if self._split:
            children = cluster.subclusters if cluster else []
            cells += [found.subcluster, next((one.label for one in children if one.id == found.subcluster), None)]
        return [*cells, found.cluster, cluster and cluster.label, found.similarity, found.status, found.reason]

    def __iter__(self) -> Iterator[list[list[Any]]]:
        documents = self._result.documents
        offsets = documents.catalog.offsets
        for part, start, end in zip(self._result.plan.parts, offsets, offsets[1:], strict=False):
            sources, found = _rows_of(part), list(documents.at(np.arange(start, end).tolist()))
            pairs = list(zip(found, sources, strict=False))
            if len(sources) != len(found) or any(source and source.id != one.id for one, source in pairs):
                raise InputError(CHANGED)
            yield [self._cells(*pair) for pair in pairs]
