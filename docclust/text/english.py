"""English words to terms."""

import builtins
import re
from collections.abc import Callable
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from docclust.text.spelling import canonical, key_of, without_accents
from docclust.text.syllables import Role, remembered
from docclust.text.wordlists import shipped

# Snowball takes 10 microseconds a word, which is most of the time that a hundred snippets need. It changes no word
# that lacks one of these endings, cuts some of them only after two syllables, and leaves `game` and `cross` alone.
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
_LATE_ENDINGS = ("al", "ll", "er", "ic", "ion", "ism", "ant", "ent")
_LAST_LETTERS = frozenset(ending[-1] for ending in _ENDINGS + _LATE_ENDINGS)
_TWO_SYLLABLES = re.compile(r"[^aeiouy]*+[aeiouy][aeiou]*+.[^aeiouy]*+[aeiouy][aeiou]*+..")
_SETTLED = re.compile(r"([^aeiouy']*+[aeiou][bcdfgklmnprstvz]e|[^']+[aeou]y)(?:'?s)?|([^']*(?:[^o]us|[^e]ss))")
_PLAIN_PLURAL = re.compile(r"([^aeiou']*+[aeiou][^']*[bcdfghklmnprt])'?s")
# How its derivational suffixes end once the inflection is off. Other words need only half of its rules.
_DERIVED = (
    "al", "er", "ic", "ant", "ent", "at", "ator", "iv", "iz", "bl", "nc", "ou", "ous", "nes", "ness", "ion", "ism",
    "ful", "li", "ly", "iti", "ity", "nci", "ncy", "ogi", "ogy", "rr", "tt", "nn", "mm",
)  # fmt: skip
_NEGATIONS, _STOP_WORDS = shipped("en/negations"), shipped("en/stopwords")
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
def _stemmers() -> tuple[Callable[[str], str], Callable[[str], str]]:
    """nltk's stemmer without its three derivational steps, and whole."""
    stemmer = _private_import("nltk.stem.snowball").EnglishStemmer
    inflectional = stemmer()
    vars(inflectional).update({f"_EnglishStemmer__step{step}_suffixes": () for step in (2, 3, 4)})
    return inflectional.stem, stemmer().stem


def _may_change(word: str) -> bool:
    return word.endswith(_ENDINGS) or (word.endswith(_LATE_ENDINGS) and bool(_TWO_SYLLABLES.match(word)))


def stem(word: str) -> str:
    if word[-1:] in "esy":
        if settled := _SETTLED.fullmatch(word):
            return settled[1] or word
        if word[-1:] == "s" and (plural := _PLAIN_PLURAL.fullmatch(word)) and not _may_change(plural[1]):
            return plural[1]
    elif word[-1] not in _LAST_LETTERS or not _may_change(word):
        return word
    base = word.removesuffix("'s").removesuffix("s").removesuffix("ed").removesuffix("ing").removesuffix("e")
    return _stemmers()[base.endswith(_DERIVED)](word)


@remembered
def english_term(form: str) -> tuple[int, int]:
    """The key of a word's stem, and its role."""
    plain = form.isascii()
    word = form.lower() if plain else canonical(form)
    if plain and word != form:  # `Jaguar` and `jaguar` are stemmed once
        return english_term(word)
    if word in _NEGATIONS or word.endswith("n't"):
        return key_of("not"), _NEGATION
    if len(word) == 1 or word.partition("'")[0] in _STOP_WORDS:
        return key_of(word), _STOP
    return key_of(stem(word if plain else without_accents(word))), _TERM
