"""A model's state as named arrays, in the format that docs/models.md describes."""

import json
import os
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from docclust import __version__
from docclust.errors import UsageError
from docclust.files import replacing
from docclust.model.state import State
from docclust.read.own import MODEL_SUFFIX
from docclust.result import Outcome
from docclust.settings import Settings

FORMAT = "docclust model"
VERSION = 1
LIBRARIES = ("pyvi", "nltk")  # they decide what the terms are
OUTCOMES = {
    "clustered": Outcome.CLUSTERED,
    "far": Outcome.FAR,
    "unknown words": Outcome.UNKNOWN_WORDS,
    "rare language": Outcome.RARE_LANGUAGE,
    "third language": Outcome.THIRD_LANGUAGE,
    "no words": Outcome.NO_WORDS,
    "no text": Outcome.NO_TEXT,
    "unreadable": Outcome.UNREADABLE,
}
_FIRST_NAME, _FIRST_NAME_AT = b"header.npy", 30  # of the archive's first member
PLAIN_SETTINGS = ("k", "seed", "plain", "outliers", "depth", "top_terms", "method", "fuzzifier")


def _settings(settings: Settings) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in PLAIN_SETTINGS} | {
        "k_range": settings.k_range,
        "language": settings.tokenizer.language,
        "stop_words": settings.tokenizer.stop_words,
        "phrases": settings.tokenizer.phrases,
        "topics": dict(settings.topics),
    }


def _header(state: State) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": VERSION,
        "written_by": {"docclust": __version__} | {name: version(name) for name in LIBRARIES},
        "settings": _settings(state.settings),
        "text_fields": state.text_fields,
        "updates": state.updates,
        "outcomes": list(OUTCOMES),
        "piles": [
            {
                "language": None if pile.language is None else pile.language.code,
                "clustered": pile.clustered,
                "documents": pile.documents,
            }
            for pile in state.terms.each_pile
        ],
        "clusters": [
            {
                "id": number,
                "label": topic.label,
                "language": topic.language,
                "documents": size,
                "opened": topic.opened,
                "representative": topic.representative,
                "subclusters": topic.subclusters,
            }
            for number, (topic, size) in enumerate(zip(state.topics, state.sizes, strict=True))
        ],
    }


def _bytes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode(), np.uint8)


def _matrix(name: str, matrix: sparse.csr_matrix) -> dict[str, Any]:
    return {f"{name}.values": matrix.data, f"{name}.columns": matrix.indices, f"{name}.offsets": matrix.indptr}


def _arrays(state: State) -> dict[str, Any]:
    terms, rows, results = state.terms, state.rows, state.results
    codes = np.zeros(max(Outcome) + 1, np.uint8)
    codes[list(OUTCOMES.values())] = range(len(OUTCOMES))
    arrays = {
        "header": _bytes(json.dumps(_header(state), indent=1, default=lambda number: number.item())),
        "passages": state.passages.keys,
        "terms.pile": terms.pile,
        "terms.key": terms.keys,
        "terms.spelling": _bytes("\n".join(terms.spellings)),
        "terms.documents": terms.frequencies,
        "terms.weight": terms.weights,
        "thresholds": state.thresholds,
        **_matrix("centroids", state.centroids),
        **_matrix("sums", state.sums),
        **_matrix("subclusters", state.subcluster_sums),
        **_matrix("rows", rows.counts),
        **{f"rows.{name}": rows.facts[name] for name in ("digest", "cluster", "update", "settled")},
        **{f"results.{name}": results[name] for name in ("digest", "nearest", "similarity", "subcluster", "update")},
        "results.outcome": codes[results["outcome"]],
    }
    for number, pile in enumerate(terms.each_pile):
        accents = {"bare": pile.accents.bare, "term": pile.accents.terms, "share": pile.accents.shares}
        arrays |= {f"accents.{number}.{name}": column for name, column in accents.items()}
    return arrays


def check_replaceable(path: Path) -> None:
    """A model takes the place only of another, even a damaged one: `--save jan.xlsx feb.xlsx` must cost no sheet."""
    if not path.exists():
        return
    if path.is_file():
        with suppress(OSError), path.open("rb") as file:
            head = file.read(_FIRST_NAME_AT + len(_FIRST_NAME))
            if not head or head[_FIRST_NAME_AT:] == _FIRST_NAME or path.suffix == MODEL_SUFFIX:
                return
    raise UsageError(f"{path} exists and is not a model; save under another name, such as topics{MODEL_SUFFIX}")


def write(state: State, path: Path) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, **_arrays(state))
        file.flush()
        os.fsync(file.fileno())  # or a power cut could leave the name on an empty file
