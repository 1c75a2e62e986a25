"""The process that opens an upload: one task from standard input, then lines of JSON on standard output.

A parser that crashes, hangs or fills the memory takes only this process with it.
"""

import gc
import json
import logging
import os
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docclust.errors import DocclustError
from docclust.notices import collecting, log, watching
from docclust.read import ReadOptions
from docclust.read.received import outline, plan_received

if TYPE_CHECKING:
    from docclust.result import Result

OUTPUTS = {  # in the order of writing
    "report.html": "text/html; charset=utf-8",
    "result.json": "application/json; charset=UTF-8",
    "clusters.xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_REHEARSED = [
    *(f"ngân hàng giảm lãi suất {what}" for what in ("cho vay", "tiết kiệm", "mua nhà", "the tin dung")),
    *(f"the team won the football {what}" for what in ("match", "league", "cup", "final")),
]


def _describe_table(stored: dict[str, Path], sheet: str | None) -> dict[str, Any] | None:
    found = outline(stored, ReadOptions(sheet=sheet))
    if found is None:
        return None
    return found._asdict() | {"columns": [{"name": name, "example": example} for name, example in found.columns]}


def _rehearse() -> None:
    """Load the libraries, word lists and kernels while there is no task yet."""
    from docclust import cluster

    cluster(_REHEARSED)


def _cluster(stored: dict[str, Path], folder: Path, choices: dict[str, Any], tell: Callable[..., None]) -> Any:
    """Tells the summary as soon as it is known, and returns it again with any notices that writing has added."""
    from docclust import cluster

    reading = ReadOptions(text_fields=choices["text_fields"], sheet=choices["sheet"], lines=choices["lines"])
    with collecting() as notices, plan_received(stored, reading) as plan:
        result = cluster(plan, choices["k"], language=choices["language"], seed=choices["seed"])
        result = replace(result, notices=notices)
        tell(summary=(summary := _summary(result)))
        for name in OUTPUTS:
            result.write(folder / name, language=choices["report_language"], local_links=False)
            tell(written=name)
    return summary


def _summary(result: "Result") -> dict[str, Any]:
    documents = result.documents
    clusters = [
        {
            "id": found.id,
            "label": found.label,
            "size": found.size,
            "terms": [term.term for term in found.terms],
            "examples": [row.title or row.id for row in documents.at(found.example_rows)],
        }
        for found in result.clusters
    ]
    problems = [problem for problem in documents.catalog.problems if problem]
    return {
        "documents": len(documents),
        "unassigned": int((documents.cluster < 0).sum()),
        "unreadable": len(problems),
        "problems": problems[:5],
        "clusters": clusters,
        "notices": result.notices,
    }


def _teller() -> Callable[..., None]:
    """Keeps standard output to itself, so that a parser that prints cannot garble it."""
    channel, lock = os.fdopen(os.dup(1), "wb"), threading.Lock()
    os.dup2(2, 1)

    def tell(**event: Any) -> None:
        with lock:
            channel.write(json.dumps(event).encode() + b"\n")
            channel.flush()

    return tell


class _Watcher(logging.Handler):
    """Passes on progress, and the log's news that kernels are being compiled."""

    def __init__(self, tell: Callable[..., None]) -> None:
        super().__init__()
        self._tell = tell
        self._latest = {"stage": "Reading", "done": 0, "total": None, "compiling": False}

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        self._update(stage=stage, done=done, total=total)

    def emit(self, record: logging.LogRecord) -> None:
        if record.module == "jit":
            self._update(compiling=True)

    def _update(self, **changes: Any) -> None:
        self._latest = self._latest | changes
        self._tell(progress=self._latest)


def _receive() -> dict[str, Any]:
    task = json.loads(sys.stdin.buffer.read() or sys.exit())  # nothing comes if the server has been killed
    os.environ["TMPDIR"] = tempfile.tempdir = task["scratch"]
    return task | {"stored": {name: Path(path) for name, path in task["stored"].items()}}


def main(kind: str) -> None:
    tell = _teller()
    watcher = _Watcher(tell)
    log.setLevel(logging.INFO)
    log.addHandler(watcher)
    gc.set_threshold(100_000, 50, 100)  # as the command does
    try:
        if kind == "table":
            task = _receive()
            tell(result=_describe_table(task["stored"], task["sheet"]))
        else:
            _rehearse()
            task = _receive()
            with watching(watcher):
                tell(result=_cluster(task["stored"], Path(task["scratch"]), task["choices"], tell))
    except DocclustError as error:
        tell(error=str(error))
    except MemoryError:
        tell(error="out of memory; try a smaller k or fewer documents")
    except Exception:
        tell(fault=traceback.format_exc())


if __name__ == "__main__":
    main(sys.argv[1])
