"""English words to terms."""

import builtins
import re
import struct
from collections.abc import Callable, Iterable
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from docclust.text.spelling import canonical, key_of, without_accents
from docclust.text.syllables import Role, remembered
from docclust.text.wordlists import shipped

# Snowball takes 10 microseconds a word, which is most of the time that a hundred snippets need. It changes no word
# that lacks one of these endings, and cuts some of them only after two syllables.
_ENDINGS = (*"sey", "ed", "ing", "li", "ci", "ti", "gi", "ful", "izer", "ator", "ation", "tional", "alism", "ical")
_LATE_ENDINGS = ("al", "ll", "er", "ic", "ion", "ism", "ant", "ent")
_LAST_LETTERS = frozenset(ending[-1] for ending in _ENDINGS + _LATE_ENDINGS)
_TWO_SYLLABLES = re.compile(r"[^aeiouy]*+[aeiouy][aeiou]*+.[^aeiouy]*+[aeiouy][aeiou]*+..")
_PLAIN_PLURAL = re.compile(r"([^aeiou']*+[aeiou][^']*[bcdfghklmnprt])'?s")
# How its derivational suffixes end once the inflection is off.
_DERIVED = (
    "al", "er", "ic", "ant", "ent", "at", "ator", "iv", "iz", "bl", "nc", "ou", "ous", "nes", "ness", "ion", "ism",
    "ful", "li", "ly", "iti", "ity", "nci", "ncy", "ogi", "ogy",
)  # fmt: skip
# Of any other word it sees only the inflection and where the vowels are, unless it lists the word or its start.
_IRREGULAR = re.compile(
    "sk[iy]|[dlt]ying|news|howe|atlas|cosmos|bias|andes|outing|(?:pro|ex|suc)ceed|gener|commun|arsen"
)
_SHAPES = str.maketrans("aeiobcdfghjlmnpqrstvwxz", "uuuu" + "k" * 19)
_LAST_SHAPES = dict.fromkeys("bcdfghjmnpqrtvz", "k")
_RUNS = re.compile(r"([uk])\1+")
_NEGATIONS, _STOP_WORDS = shipped("en/negations"), shipped("en/stopwords")
_TERM, _STOP, _NEGATION = int(Role.TERM), int(Role.STOP), int(Role.NEGATION)  # an enum's attributes are slow to reach
_TERM_ROW = struct.Struct("<QB")


def _private_import(name: str, scope: Any = None, local: Any = None, members: Any = (), level: int = 0) -> Any:
    """Import nltk's modules without running its packages' `__init__`, which takes a second and loads all of nltk."""
    if name.partition(".")[0] != "nltk" or not (package := find_spec("nltk")) or not package.origin:
        return builtins.__import__(name, scope, local, members, level)
    if name == "nltk.corpus":  # wanted only for stop words, which we do not ask the stemmer for
        return SimpleNamespace(stopwords=None)
    path = Path(package.origin).parent.parent.joinpath(*name.split("."))
    if path.is_dir():
        return SimpleNamespace(**{member: _private_import(f"{name}.{member}") for member in members})
    module = ModuleType(name)
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": _private_import}
    SourceFileLoader(name, f"{path}.py").exec_module(module)
    return module


@cache
def _stemmer() -> Callable[[str], str]:
    return _private_import("nltk.stem.snowball").EnglishStemmer().stem


@remembered
def _stem_of_shape(shape: str) -> str:
    return _stemmer()(shape)


@remembered
def _without_runs(shape: str) -> str:
    """Before the last letters only the number of syllables counts, and not how long they are."""
    return _RUNS.sub(r"\1", shape)


def _may_change(word: str) -> bool:
    return word.endswith(_ENDINGS) or (word.endswith(_LATE_ENDINGS) and bool(_TWO_SYLLABLES.match(word)))


def stem(word: str) -> str:
    """nltk's stem. Words of one shape, such as `baking` and `hoping`, share one call of it."""
    if word[-1:] not in _LAST_LETTERS or not _may_change(word):
        return word
    base = word.removesuffix("'s").removesuffix("s").removesuffix("ed").removesuffix("ing").removesuffix("e")
    if len(base) < 3 or base.endswith(_DERIVED) or base[-1] == base[-2] or _IRREGULAR.match(word):
        plural = _PLAIN_PLURAL.fullmatch(word)
        return plural[1] if plural and not _may_change(plural[1]) else _stemmer()(word)
    if word[-1] == "y":
        base = base[:-1]
    shape = base[:-1].translate(_SHAPES)
    head = _without_runs(shape[:-2]) + shape[-2:] + _LAST_SHAPES.get(base[-1], base[-1])
    stemmed = _stem_of_shape(head + word[len(base) :])
    return base + stemmed[len(head) :] if stemmed.startswith(head) else _stemmer()(word)


@remembered
def _term(lower: str) -> bytes:
    word = lower if (plain := lower.isascii()) else canonical(lower)
    if word in _NEGATIONS or word.endswith("n't"):
        return _TERM_ROW.pack(key_of("not"), _NEGATION)
    if len(word) == 1 or word.partition("'")[0] in _STOP_WORDS:
        return _TERM_ROW.pack(key_of(word), _STOP)
    return _TERM_ROW.pack(key_of(stem(word if plain else without_accents(word))), _TERM)


def english_term(form: str) -> tuple[int, int]:
    """The key of a word's stem, and its role."""
    return _TERM_ROW.unpack(_term(form.lower()))


def english_terms(forms: Iterable[str]) -> np.ndarray:
    """The same for many words, as the fields `key` and `role`."""
    return np.frombuffer(b"".join(map(_term, map(str.lower, forms))), [("key", "<u8"), ("role", "u1")])
