"""The table that CSV files and workbooks hold: the user's own rows, and what became of each."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from json import dumps
from typing import Any

from docclust.errors import CHANGED, InputError
from docclust.read import load
from docclust.records import Document, Part
from docclust.report.sources import batch_of, rereading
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
    """Iterating gives each part's rows. The sources are read twice, since any row may bring a new column."""

    def __init__(self, result: Result) -> None:
        self._result = result
        self._labels: dict[tuple[int, int | None], str] = {(one.id, None): one.label for one in result.clusters}
        self._labels |= {(one.id, child.id): child.label for one in result.clusters for child in one.subclusters}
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
        self._trailing = ["subcluster", "subcluster_label"] * (len(self._labels) > result.k) + list(_ADDED)
        self.header = [*_unclaimed(self._leading, own), *own, *_unclaimed(self._trailing, own)]

    def _columns(self, rows: range, sources: list[Document | None]) -> list[Sequence[Any]]:
        found = dict(zip(Assignment._fields, zip(*self._result.documents.at(rows), strict=True), strict=True))
        if len(sources) != len(rows) or any(
            one and one.id != id_ for one, id_ in zip(sources, found["id"], strict=True)
        ):
            raise InputError(CHANGED)
        cells = [(source and source.fields) or {} for source in sources]
        found["text"] = tuple(None if own or not one else one.text for one, own in zip(sources, cells, strict=True))
        found["label"] = tuple(self._labels.get((cluster, None)) for cluster in found["cluster"])
        places = zip(found["cluster"], found["subcluster"], strict=True)
        found["subcluster_label"] = tuple(None if place[1] is None else self._labels[place] for place in places)
        own_columns = ([own.get(name) for own in cells] for name in self._own)
        return [*map(found.__getitem__, self._leading), *own_columns, *map(found.__getitem__, self._trailing)]

    def __iter__(self) -> Iterator[list[tuple[Any, ...]]]:
        offsets = self._result.documents.catalog.offsets.tolist()
        for part, (start, end) in zip(self._result.plan.parts, pairwise(offsets), strict=True):
            if end > start:
                yield list(zip(*self._columns(range(start, end), _rows_of(part)), strict=True))
