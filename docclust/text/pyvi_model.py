"""The weights and word list of pyvi's tokenizer, read from the installed package and cached as arrays."""

import pickle
import re
import tempfile
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import msgspec
import numpy as np
from platformdirs import user_cache_path
from xxhash import xxh3_64_hexdigest

from docclust.errors import InputError
from docclust.files import replacing
from docclust.text import spelling
from docclust.text.arrays import Keys
from docclust.text.spelling import SYLLABLE, canonical, canonical_words, key_of, without_accents

_WEIGHT = re.compile(r"  \(\d\) (.*?) --> (B_W|I_W): (\S+)\n", re.DOTALL)


class PyviModel(NamedTuple):
    """Each weight is how much a feature favours "continues the word" over "begins a word"."""

    weights: dict[str, float]  # by pyvi's feature name; `B_W>I_W` and the like are the transitions
    syllables: frozenset[str]  # those of the word list, without accents
    words: Keys  # of two or three syllables
    bare_words: Keys  # the same without accents
    word_starts: Keys  # the first two syllables of those of three


def _read_weights(models: Path) -> dict[str, float]:
    crf = pickle.loads((models / "pyvi3.pkl").read_bytes())
    with tempfile.TemporaryDirectory() as folder:
        # `state_features_` fails on a feature that holds a newline.
        crf.tagger_.dump(str(dump := Path(folder, "model.txt")))
        transitions, features = dump.read_text(encoding="utf-8").split("\nTRANSITIONS = {")[1].split("STATE_FEATURES")
    weights = {f"{source}>{target}": float(weight) for source, target, weight in _WEIGHT.findall(transitions)}
    spellings: dict[str, dict[str, float]] = {}
    for feature, label, weight in _WEIGHT.findall(features):
        name, mark, syllable = feature.partition("lower():")
        found = spellings.setdefault(name + mark + canonical(syllable), {})
        found[syllable] = found.get(syllable, 0) + (float(weight) if label == "I_W" else -float(weight))
    # Of `hoá` and `hóa`, the stronger weight is the better trained.
    return weights | {feature: max(found.values(), key=abs) for feature, found in spellings.items()}


def _read_package(models: Path) -> dict[str, np.ndarray]:
    entries = [entry for entry in (models / "words.txt").read_text(encoding="utf-8").split("\n") if entry.islower()]
    bare = {syllable for entry in entries for syllable in without_accents(entry).split()}
    words = [canonical_words(entry) for entry in entries if 1 <= entry.count(" ") <= 2]
    described = {"weights": _read_weights(models), "syllables": sorted(filter(SYLLABLE.fullmatch, bare))}
    return {
        "described": np.frombuffer(msgspec.json.encode(described), np.uint8),
        "words": np.array([key_of(word) for word in words], np.uint64),
        "bare_words": np.array([key_of(without_accents(word)) for word in words], np.uint64),
        "word_starts": np.array([key_of(word.rsplit(" ", 1)[0]) for word in words if word.count(" ") == 2], np.uint64),
    }


@cache
def pyvi_model() -> PyviModel:
    spec = find_spec("pyvi")
    if spec is None or spec.origin is None:
        raise InputError("pyvi is not installed; install docclust again, with its dependencies")
    models = Path(spec.origin).with_name("models")
    sources = (models / "pyvi3.pkl", models / "words.txt", Path(__file__), Path(spelling.__file__))
    path = user_cache_path("docclust") / f"pyvi-{xxh3_64_hexdigest(b''.join(map(Path.read_bytes, sources)))}.npz"
    try:
        with np.load(path) as file:
            arrays = dict(file)
    except (OSError, ValueError, EOFError, BadZipFile):
        arrays = _read_package(models)
        with suppress(OSError, InputError):  # without a cache each run only starts a little later
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                np.savez(draft, allow_pickle=False, **arrays)
    described = msgspec.json.decode(arrays.pop("described").tobytes())
    return PyviModel(described["weights"], frozenset(described["syllables"]), **arrays)
