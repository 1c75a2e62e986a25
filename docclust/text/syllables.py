"""What the kernels need to know of each distinct token, worked out once."""

import re
import struct
from collections.abc import Callable
from enum import IntEnum
from functools import cache
from typing import Any, TypeVar

import numpy as np

from docclust.text.pyvi_model import pyvi_model
from docclust.text.spelling import canonical, key_of, without_accents
from docclust.text.wordlists import shipped

T = TypeVar("T")
_REMEMBERED = 1 << 18


class Role(IntEnum):
    """What a token or word is to clustering. Kernels rely on this order."""

    TERM = 0
    NEGATION = 1  # also a term
    STOP = 2
    NUMBER = 3
    PAUSE = 4  # punctuation inside a sentence, or a link
    END = 5  # of a sentence or line


class Origin(IntEnum):
    """What a token says of the language around it."""

    NONE = 0
    ACCENTED = 1  # a Vietnamese syllable with its marks
    BARE = 2  # a Vietnamese syllable without marks
    LOOKALIKE = 3  # the same, but also English, or too short to tell
    SHARED_FUNCTION = 4  # `the`, `to`, `can`: an English function word and a Vietnamese syllable
    ENGLISH_FUNCTION = 5
    LATIN = 6  # any other word in plain letters
    THIRD_FUNCTION = 7  # a function word of another language
    THIRD_LETTERS = 8  # letters that neither language has


SYLLABLE_FIELDS = np.dtype(
    [
        ("key", "<u8"),
        ("bare_key", "<u8"),
        ("own", "<f4"),  # pyvi's weight for the token itself,
        ("before", "<f4"),  # as the previous token,
        ("after", "<f4"),  # and as the next
        ("role", "u1"),
        ("origin", "u1"),
        ("title", "?"),
        ("upper", "?"),
    ]
)
_pack = struct.Struct("<QQfffBB").pack
_CASES = (b"\0\0", b"\1\0", b"\0\1", b"\1\1")  # the last two fields
_SENTENCE_ENDS = frozenset("\n.!?…|•。")
_LINK = re.compile(r"://|@|^www\.")
_TERM, _NUMBER, _LATIN, _NO_ORIGIN = map(int, (Role.TERM, Role.NUMBER, Origin.LATIN, Origin.NONE))
_LONGEST_WORD = 40  # anything longer is encoded data or a run of one key


class _Memo(dict[str, Any]):
    __slots__ = ("_work",)

    def __init__(self, work: Callable[[str], Any]) -> None:
        self._work = work

    def __missing__(self, word: str) -> Any:
        if len(self) >= _REMEMBERED:
            self.clear()
        self[word] = answer = self._work(word)
        return answer


def remembered(work: Callable[[str], T]) -> Callable[[str], T]:
    """A bounded cache of words that starts afresh when full: `lru_cache` spends as long again on keeping its order."""
    return _Memo(work).__getitem__


@cache
def shorthand() -> dict[str, str]:
    return dict(entry.split(" = ") for entry in shipped("vi/shorthand"))


@cache
def _plain_origins() -> dict[str, Origin]:
    syllables = pyvi_model().syllables
    origins = dict.fromkeys(shipped("other-languages"), Origin.THIRD_FUNCTION)
    origins |= dict.fromkeys(syllables, Origin.BARE)
    origins |= dict.fromkeys([*shorthand(), *shipped("en/lookalikes"), *"abcdefghijklmnopqrstuvwxyz"], Origin.LOOKALIKE)
    origins["ko"] = Origin.BARE
    for word in shipped("en/stopwords") | shipped("en/negations"):
        origins[word] = Origin.SHARED_FUNCTION if word in syllables else Origin.ENGLISH_FUNCTION
    return origins


def _origin(word: str, bare: str) -> Origin:
    if word.isascii():
        return Origin.ENGLISH_FUNCTION if word.endswith("n't") else _plain_origins().get(word, Origin.LATIN)
    return Origin.ACCENTED if bare in pyvi_model().syllables or word in shorthand() else Origin.THIRD_LETTERS


def _role(word: str) -> Role:
    if not word.isalpha():
        if not word or word[0] in _SENTENCE_ENDS:
            return Role.END
        if not word[0].isalnum() or _LINK.search(word):
            return Role.PAUSE
        if not word[0].isalpha():
            return Role.NUMBER
    return Role.NUMBER if len(word) > _LONGEST_WORD and word.isascii() else Role.TERM


@cache
def listed_words() -> frozenset[str]:
    """The words that have a weight in pyvi's model, or an origin of their own."""
    return frozenset([*(feature.partition("lower():")[2] for feature in pyvi_model().weights), *_plain_origins()])


@remembered
def _describe_lower(form: str) -> bytes:
    word = canonical(form)
    bare = without_accents(word)
    role = _role(word) if form[0].isalnum() or word == form else Role.PAUSE  # ™ is no word, though it spells one
    origin = _origin(word, bare) if role == Role.TERM else Origin.NONE
    if word in shorthand():
        word = shorthand()[word]
        bare = without_accents(word)
    weight = pyvi_model().weights.get
    weights = (
        weight("word.lower():" + word, 0),
        weight("-1:word.lower():" + word, 0),
        weight("+1:word.lower():" + word, 0),
    )
    return _pack(key_of(word), key_of(bare), *weights, Role.END if form == "…" else role, origin)


@remembered
def _describe(form: str) -> bytes:
    word, case = form.lower(), _CASES[form.istitle() + 2 * form.isupper()]
    if word.isascii() and word not in listed_words():  # most new tokens, at a third of the cost
        if word.isalpha() and len(word) <= _LONGEST_WORD:
            return _pack(key := key_of(word), key, 0, 0, 0, _TERM, _LATIN) + case
        if word[0].isdigit() and "@" not in word and ":" not in word:
            return _pack(key := key_of(word), key, 0, 0, 0, _NUMBER, _NO_ORIGIN) + case
    return _describe_lower(word) + case


def describe(forms: list[str]) -> np.ndarray:
    """One row of SYLLABLE_FIELDS for each token."""
    return np.frombuffer(b"".join(map(_describe, forms)), SYLLABLE_FIELDS)
