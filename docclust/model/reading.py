"""From a model file to a state. Kernels check no bounds, so every size and index is checked here."""

import json
import zlib
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from tokenize import TokenError
from typing import Any, BinaryIO
from zipfile import BadZipFile

import numpy as np
from scipy import sparse

from docclust.errors import InputError
from docclust.model.memory import ROW_FIELDS, Rows
from docclust.model.state import RESULT_FIELDS, State, Topic
from docclust.model.terms import Pile, Terms
from docclust.model.writing import FORMAT, LIBRARIES, OUTCOMES, PLAIN_SETTINGS, VERSION
from docclust.notices import notify
from docclust.result import Outcome
from docclust.settings import Settings
from docclust.text.languages import Language
from docclust.text.tokenizer import Tokenizer
from docclust.vectors.accents import Matches
from docclust.vectors.passages import Passages

_LANGUAGES = {None: None, "vi": Language.VI, "en": Language.EN}
_DAMAGE = (
    *(BadZipFile, EOFError, OSError, RuntimeError, zlib.error),  # in the archive
    *(MemoryError, OverflowError, SyntaxError, TokenError),  # in an array's heading
    *(AttributeError, LookupError, TypeError, ValueError),  # in what they hold
)
Arrays = Mapping[str, np.ndarray]


def _require(condition: object) -> None:
    if not condition:
        raise ValueError


def _column(arrays: Arrays, name: str, kind: Any, length: int | None = None) -> np.ndarray:
    column = arrays[name]
    _require(column.ndim == 1 and length in (None, len(column)))
    return column.astype(kind, casting="same_kind", copy=False)


def _amounts(arrays: Arrays, name: str, length: int | None = None, least: float = 0) -> np.ndarray:
    column = _column(arrays, name, np.float32, length)
    _require(_within(column, least, np.inf))
    return column


def _within(column: np.ndarray, low: float, beyond: float | np.ndarray) -> bool:
    return bool(((column >= low) & (column < beyond)).all())


def _table(arrays: Arrays, name: str, fields: Any) -> np.ndarray:
    table = np.zeros(len(arrays[f"{name}.digest"]), fields)
    for field in fields.names:
        table[field] = _column(arrays, f"{name}.{field}", fields[field], len(table))
    return table


def _matrix(arrays: Arrays, name: str, rows: int, width: int, least: float = 0) -> sparse.csr_matrix:
    values = _amounts(arrays, f"{name}.values", least=least)
    columns = _column(arrays, f"{name}.columns", np.int32, len(values))
    offsets = _column(arrays, f"{name}.offsets", np.int32, rows + 1)
    _require(_within(columns, 0, width) and (np.diff(offsets) >= 0).all())
    return sparse.csr_matrix((values, columns, offsets), (rows, width))


def _settings(saved: Mapping[str, Any]) -> Settings:
    return Settings(
        **{name: saved[name] for name in PLAIN_SETTINGS},
        k_range=saved["k_range"] and tuple(saved["k_range"]),
        tokenizer=Tokenizer(saved["language"], tuple(map(str, saved["stop_words"])), tuple(map(str, saved["phrases"]))),
        topics={name: tuple(words) for name, words in saved["topics"].items()},
    )


def _terms(arrays: Arrays, saved: list[dict[str, Any]]) -> Terms:
    piles = []
    for number, pile in enumerate(saved):
        shares = _amounts(arrays, f"accents.{number}.share")
        bare, terms = (_column(arrays, f"accents.{number}.{name}", np.uint64, len(shares)) for name in ("bare", "term"))
        accents = Matches(bare, terms, shares)
        piles.append(Pile(_LANGUAGES[pile["language"]], bool(pile["clustered"]), int(pile["documents"]), accents))
    spellings = np.array(arrays["terms.spelling"].tobytes().decode().split("\n"), object)
    kinds = {"pile": np.int8, "key": np.uint64, "documents": np.int64}
    pile_of, keys, frequencies = (_column(arrays, f"terms.{name}", own, len(spellings)) for name, own in kinds.items())
    weights = _amounts(arrays, "terms.weight", len(keys))
    _require([pile.language for pile in piles] in ([None], [Language.VI, Language.EN], [Language.EN, Language.VI]))
    _require(piles[0].clustered and _within(pile_of, 0, len(piles)) and (np.diff(pile_of) >= 0).all())
    _require(weights.any() and _within(pile_of[weights > 0], 0, sum(pile.clustered for pile in piles)))
    return Terms(piles, pile_of, keys, spellings, frequencies, weights)


def _results(arrays: Arrays, outcomes: list[str], topics: list[Topic]) -> np.ndarray:
    results = _table(arrays, "results", RESULT_FIELDS)
    results["outcome"] = np.array([OUTCOMES[name] for name in outcomes])[results["outcome"]]
    clustered, children = results["outcome"] == Outcome.CLUSTERED, np.array([len(one.subclusters) for one in topics])
    _require(len(results) and (results["digest"][1:] > results["digest"][:-1]).all() and not results["update"].all())
    _require(_within(results["nearest"], -1, len(topics)) and (results["nearest"][clustered] >= 0).all())
    _require(_within(results["subcluster"], -1, children[results["nearest"]] * clustered))
    return results


def _state(header: Mapping[str, Any], arrays: Arrays) -> State:
    clusters, terms = header["clusters"], _terms(arrays, header["piles"])
    topics = [
        Topic(str(own["label"]), own["language"], int(own["opened"]), own["representative"], [*own["subclusters"]])
        for own in clusters
    ]
    k, facts = len(topics), _table(arrays, "rows", ROW_FIELDS)
    _require(k and [own["id"] for own in clusters] == list(range(k)))
    _require(_within(facts["cluster"], -1, k) and (facts["cluster"][facts["settled"]] >= 0).all())
    return State(
        settings=_settings(header["settings"]),
        passages=Passages(_column(arrays, "passages", np.uint64)),
        terms=terms,
        topics=topics,
        centroids=_matrix(arrays, "centroids", k, len(terms), least=-1),
        thresholds=_amounts(arrays, "thresholds", k),
        sums=_matrix(arrays, "sums", k, len(terms)),
        sizes=np.array([own["documents"] for own in clusters], np.int64),
        subcluster_sums=_matrix(arrays, "subclusters", sum(len(topic.subclusters) for topic in topics), len(terms)),
        rows=Rows(_matrix(arrays, "rows", len(facts), len(terms)), facts),
        results=_results(arrays, header["outcomes"], topics),
        updates=int(header["updates"]),
        text_fields=tuple(map(str, header.get("text_fields", ()))),
    )


def read(file: BinaryIO, path: Path) -> State:
    foreign = InputError(f"{path} is not a docclust model; name one that `docclust cluster --save` wrote")
    if file.read(4) != b"PK\x03\x04":
        raise foreign
    file.seek(0)
    try:
        with np.load(file, allow_pickle=False) as archive:
            header = json.loads(archive["header"].tobytes()) if "header" in archive else {}
            if header.get("format") != FORMAT:
                raise foreign
            if header["version"] > VERSION:
                raise InputError(
                    f"{path} has format version {header['version']}, and this docclust reads up to {VERSION}; "
                    "upgrade docclust"
                )
            _require(archive.zip.testzip() is None)  # NumPy may stop reading short of a member's checksum
            state = _state(header, archive)
            changed = [f"{name} {was}" for name in LIBRARIES if (was := header["written_by"][name]) != version(name)]
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{path} is damaged or cut short; restore it from a copy, or fit the model again") from error
    if changed:
        notify(f"{path} was made with {' and '.join(changed)}; the version installed may read a few words differently.")
    return state
