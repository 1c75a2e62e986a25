"""English words to terms."""

import builtins
import re
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from docclust.text.spelling import canonical, key_of, without_accents
from docclust.text.syllables import Role
from docclust.text.wordlists import shipped

# Snowball changes no word that lacks one of these endings, and takes 10 microseconds to find that out.
_ENDINGS = (
    "s",
    "e",
    "y",
    "ed",
    "ing",
    "li",
    "ci",
    "ti",
    "gi",
    "ful",
    "izer",
    "ator",
    "ation",
    "tional",
    "alism",
    "ical",
)
_LATE_ENDINGS = ("al", "ll", "er", "ic", "ion", "ism", "nt")  # which it cuts only after two syllables
_LATE = re.compile(r"[^aeiouy]*+[aeiouy][aeiou]*+.[^aeiouy]*+[aeiouy][aeiou]*+.+(?:al|er|ic|ion|ism|[ae]nt|(?<=l)l)")
_PLAIN_PLURAL = re.compile(r"([^aeiou']*+[aeiou][^']*[bcdfghklmnprt])'?s")
_TERM, _STOP, _NEGATION = int(Role.TERM), int(Role.STOP), int(Role.NEGATION)  # an enum's attributes are slow to reach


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


def _may_change(word: str) -> bool:
    return word.endswith(_ENDINGS) or (word.endswith(_LATE_ENDINGS) and bool(_LATE.fullmatch(word)))


def stem(word: str) -> str:
    if not _may_change(word):
        return word
    if word[-1] == "s" and (plural := _PLAIN_PLURAL.fullmatch(word)) and not _may_change(plural[1]):
        return plural[1]
    return _stemmer()(word)


@lru_cache(maxsize=1 << 18)
def english_term(form: str) -> tuple[int, int]:
    """The key of a word's stem, and its role."""
    if (word := canonical(form)) != form and form.isascii():  # `Jaguar` and `jaguar` are stemmed once
        return english_term(word)
    if word.endswith("n't") or word in shipped("en/negations"):
        return key_of("not"), _NEGATION
    if len(word) == 1 or word.partition("'")[0] in shipped("en/stopwords"):
        return key_of(word), _STOP
    return key_of(stem(without_accents(word))), _TERM
