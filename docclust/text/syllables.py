"""What the kernels need to know of each distinct token, worked out once."""

import re
import struct
from enum import IntEnum
from functools import cache, lru_cache

import numpy as np

from docclust.text.pyvi_model import pyvi_model
from docclust.text.spelling import canonical, key_of, without_accents
from docclust.text.wordlists import shipped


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
_pack = struct.Struct("<QQfffBB??").pack
_SENTENCE_ENDS = frozenset("\n.!?…|•。")
_LINK = re.compile(r"://|@|^www\.")
_LONGEST_WORD = 40  # anything longer is encoded data or a run of one key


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


@lru_cache(maxsize=1 << 18)
def _describe(form: str) -> bytes:
    word = canonical(form)
    role = _role(word) if form[0].isalnum() or word == form else Role.PAUSE  # ™ is no word, though it spells one
    origin = _origin(word, without_accents(word)) if role == Role.TERM else Origin.NONE
    word = shorthand().get(word, word)
    key, weight = key_of(word), pyvi_model().weights.get
    return _pack(
        key,
        key if word.isascii() else key_of(without_accents(word)),
        weight("word.lower():" + word, 0),
        weight("-1:word.lower():" + word, 0),
        weight("+1:word.lower():" + word, 0),
        Role.END if form == "…" else role,
        origin,
        form.istitle(),
        form.isupper(),
    )


def describe(forms: list[str]) -> np.ndarray:
    """One row of SYLLABLE_FIELDS for each token."""
    return np.frombuffer(b"".join(map(_describe, forms)), SYLLABLE_FIELDS)
