"""`docclust.load` and the model that it returns."""

import os
import time
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from docclust.api import Sources, plan_of, plan_of_texts
from docclust.errors import InputError, UsageError
from docclust.model import assigning, updating
from docclust.model.capturing import capture
from docclust.model.locking import locked
from docclust.model.reading import read
from docclust.model.state import State
from docclust.model.updating import Changes
from docclust.model.writing import check_replaceable, write
from docclust.notices import collecting
from docclust.parallel import using_jobs
from docclust.printable import one_line
from docclust.result import Result
from docclust.scale import open_store
from docclust.settings import Settings

FilePath = str | PathLike[str]


class Update(NamedTuple):
    result: Result
    changes: Changes


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns


class Model:
    """Clusters that take new documents. Make one with `Model.of(result)` or `docclust.load(path)`."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._stamps: dict[Path, tuple[int, ...]] = {}  # of the files that it came from or went to

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(capture(result))

    def __repr__(self) -> str:
        return f"<model of {len(self._state.results)} documents in {self.k} clusters>"

    @property
    def k(self) -> int:
        return len(self._state.topics)

    @property
    def labels(self) -> dict[int, str]:
        """Each cluster's id and label."""
        return {number: topic.label for number, topic in enumerate(self._state.topics)}

    @property
    def settings(self) -> Settings:
        return self._state.settings

    @property
    def text_fields(self) -> tuple[str, ...]:
        """The columns that were named as the text when it was fitted, and are read unless others are named."""
        return self._state.text_fields

    def assign(
        self,
        sources: Sources,
        *,
        outliers: bool = True,
        jobs: int | None = None,
        memory: int | str | None = None,
        scheduler: str | None = None,
        **reading: Any,
    ) -> Result:
        """Put documents into the clusters, and learn nothing. The arguments are as for `docclust.cluster`."""
        started = time.perf_counter()
        with using_jobs(jobs), collecting() as notices:
            plan = plan_of(sources, reading, self.text_fields)
            with open_store(memory, scheduler) as store:
                result = assigning.assign(self._state, plan, store, outliers)
        return replace(result, notices=notices, seconds=time.perf_counter() - started)

    def predict(self, texts: Iterable[Any]) -> NDArray[np.int32]:
        """Each text's cluster id, or -1."""
        plan = plan_of_texts(texts)
        return self.assign(plan).labels if plan.parts else np.empty(0, np.int32)

    def update(
        self,
        sources: Sources,
        *,
        new_clusters: bool = True,
        jobs: int | None = None,
        memory: int | str | None = None,
        scheduler: str | None = None,
        **reading: Any,
    ) -> Update:
        """Learn from the documents not met before, and place them all. The model's file changes only on `save`."""
        started = time.perf_counter()
        with using_jobs(jobs), collecting() as notices:
            plan = plan_of(sources, reading, self.text_fields)
            with open_store(memory, scheduler) as store:
                self._state, result, changes = updating.update(self._state, plan, store, new_clusters)
        return Update(replace(result, notices=notices, seconds=time.perf_counter() - started), changes)

    def rename(self, id: int, text: str) -> None:
        """Give a cluster a label of your own."""
        label, topics = unicodedata.normalize("NFC", one_line(text)), list(self._state.topics)
        if id not in self.labels:
            raise UsageError(f"the model has no cluster {id!r}; its ids run from 0 to {self.k - 1}")
        if not label:
            raise UsageError(f"the new label of cluster {id} is blank; give some text")
        topics[id] = replace(topics[id], label=label)
        self._state = replace(self._state, topics=topics)

    def save(self, path: FilePath) -> None:
        """Write the model whole or not at all. Refuses to undo what another program saved there since it was read."""
        path = Path(path).expanduser()
        check_replaceable(path)
        with locked(path):
            stamp = self._stamps.get(path.resolve())
            if stamp and path.exists() and stamp != _stamp(path.stat()):
                raise InputError(f"{path} has changed since it was loaded; load it again, or save to another file")
            write(self._state, path)
            self._stamps[path.resolve()] = _stamp(path.stat())


def load(path: FilePath) -> Model:
    """Open a model that `docclust cluster --save` or `Result.save` wrote."""
    path = Path(path).expanduser()
    if not path.is_file():
        cause = "is not a file" if path.exists() else "does not exist"
        raise InputError(f"{path} {cause}; name first a model that `docclust cluster --save` wrote")
    try:
        with path.open("rb") as file:
            model = Model(read(file, path))
            model._stamps[path.resolve()] = _stamp(os.fstat(file.fileno()))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    return model


@contextmanager
def editing(path: FilePath) -> Iterator[Model]:
    """Load a model, and save it if the block changes it and succeeds. Others who would save it wait their turn."""
    path = Path(path).expanduser()
    if not path.is_file():
        load(path)  # to say why not, before any lock file is made
    with locked(path):
        model = load(path)
        loaded = model._state
        yield model
        if model._state is not loaded:
            model.save(path)
