"""What the kernels need to know of each distinct token, worked out once."""

import re
import struct
from collections.abc import Callable
from enum import IntEnum
from functools import cache
from itertools import compress
from string import ascii_lowercase, digits
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from docclust.jit import kernel
from docclust.text.arrays import Mask
from docclust.text.pyvi_model import pyvi_model
from docclust.text.spelling import canonical, key_of, syllable_keys, without_accents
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
_pack = struct.Struct("<QQfffBBxx").pack  # without the letter case
_WHOLE_ROW = np.dtype((np.void, SYLLABLE_FIELDS.itemsize))  # NumPy copies fields one by one
_DROPPED_BITS = 46
_SENTENCE_ENDS = frozenset("\n.!?…|•。")
_LINK = re.compile(r"://|@|^www\.")
_DIGIT, _IN_WORD, _IN_NUMBER = (
    np.isin(np.arange(256), list((digits + more).encode())) for more in ("", ascii_lowercase, ascii_lowercase + ".,")
)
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


def spelled_out(words: str) -> str:
    """With Vietnamese shorthand in full."""
    return " ".join([shorthand().get(syllable, syllable) for syllable in words.split()])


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


@cache
def _maybe_listed() -> Mask:
    """By the leading bits of a key. A word that is not listed after all only takes the slower way."""
    flags = np.zeros(1 << (64 - _DROPPED_BITS), np.bool_)
    flags[[key_of(word) >> _DROPPED_BITS for word in listed_words() if word.isascii()]] = True
    return flags


@remembered
def _describe(form: str) -> bytes:
    """A row for a lower-case token."""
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


@kernel
def _describe_plain(text: NDArray[np.uint8], table: np.ndarray) -> Mask:
    """Describe the ASCII words and numbers among lower-case tokens that end in NUL, as if no list had them."""
    plain, at = np.zeros(len(table), np.bool_), 0
    for row in range(len(table)):
        start, numeric, fits = at, _DIGIT[text[at]], True
        while text[at] != 0:
            fits &= _IN_NUMBER[text[at]] if numeric else _IN_WORD[text[at]]
            at += 1
        plain[row] = fits and at - start <= _LONGEST_WORD
        table[row].role = Role.NUMBER.value if numeric else Role.TERM.value
        table[row].origin = Origin.NONE.value if numeric else Origin.LATIN.value
        at += 1
    return plain


def describe(forms: list[str]) -> np.ndarray:
    """One row of SYLLABLE_FIELDS for each token. Most distinct tokens are plain, and need no Python of their own."""
    text = "\0".join([*forms, ""]).lower().encode()
    table = np.zeros(len(forms), SYLLABLE_FIELDS)
    table["key"] = table["bare_key"] = syllable_keys(text.split(b"\0")[:-1])
    others = ~_describe_plain(np.frombuffer(text, np.uint8), table) | _maybe_listed()[table["key"] >> _DROPPED_BITS]
    rows = b"".join(map(_describe, map(str.lower, compress(forms, others.tolist()))))
    table.view(_WHOLE_ROW)[others] = np.frombuffer(rows, _WHOLE_ROW)
    table["title"] = np.frombuffer(bytes(map(str.istitle, forms)), np.bool_)
    table["upper"] = np.frombuffer(bytes(map(str.isupper, forms)), np.bool_)
    return table
