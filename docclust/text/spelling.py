"""One spelling for each syllable, and the 64-bit keys that stand for words everywhere else.

Saved models hold these keys, so how they are made is part of the model format.
"""

import re
import unicodedata
from typing import Literal

import numpy as np
from xxhash import xxh3_64_intdigest

# A word's key is a polynomial in its syllables' keys, so that kernels can build it without strings.
KEY_BASE = 0x9E3779B97F4A7C15

INVISIBLE = "\u00ad\u034f\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f\ufeff"
_DROP_INVISIBLE = re.compile(f"[{INVISIBLE}]")
# Normalising takes quadratic time in a pile of combining marks, and no script has more than a few on a letter.
_PILED_MARKS = re.compile(r"([^\w\x00-\x7f]{32})[^\w\x00-\x7f]+")
_LOOKALIKES = str.maketrans("ð’", "đ'")  # eth is a common stand-in for đ
_TONE = re.compile("[\u0300\u0301\u0303\u0309\u0323]")
_MARK = re.compile("[\u0300-\u0303\u0306\u0309\u031b\u0323]")
SYLLABLE = re.compile(
    "(ngh?|[cgknpt]h|gi(?=[aăâeêoôơuư])|qu|tr|[bcdđghklmnprstvx])?([aăâeêioôơuưy]{1,3})(ch|n[gh]|[cmnpt])?"
)


def _normalised(form: Literal["NFC", "NFKD"], text: str) -> str:
    text = _DROP_INVISIBLE.sub("", text)
    return unicodedata.normalize(form, _PILED_MARKS.sub(r"\1", text) if len(text) > 32 else text)


def visible(text: str) -> str:
    """As a reader sees it: composed, with nothing invisible."""
    return text if text.isascii() else _normalised("NFC", text)


def as_written(text: str) -> str:
    return " ".join(visible(text).split())


def canonical(syllable: str) -> str:
    """Lower case, with a Vietnamese tone mark on one fixed vowel: `Hoá`, `hóa` and `hóa` typed in parts all agree."""
    if syllable.isascii():
        return syllable.lower()
    letters = _normalised("NFKD", syllable).lower().translate(_LOOKALIKES)
    tones = _TONE.findall(letters)
    if len(tones) == 1 and (shape := SYLLABLE.fullmatch(unicodedata.normalize("NFC", _TONE.sub("", letters)))):
        onset, vowels, coda = shape.groups("")
        marked = [place for place, vowel in enumerate(vowels) if not vowel.isascii()]
        bearer = marked[-1] if marked else max(len(vowels) - (1 if coda else 2), 0)
        letters = onset + vowels[: bearer + 1] + tones[0] + vowels[bearer + 1 :] + coda
    return unicodedata.normalize("NFC", letters)


def canonical_words(text: str) -> str:
    return " ".join(map(canonical, text.split()))


def without_accents(text: str) -> str:
    """Drop the marks that Vietnamese uses from lower-case text."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _MARK.sub("", unicodedata.normalize("NFD", text))).replace("đ", "d")


def key_of(word: str) -> int:
    """The key of a canonical word, its syllables separated by single spaces."""
    if " " not in word:
        return xxh3_64_intdigest(word.encode())
    key = 0
    for syllable in word.split(" "):
        key = (key * KEY_BASE + xxh3_64_intdigest(syllable.encode())) % 2**64
    return key


def syllable_keys(syllables: list[bytes]) -> np.ndarray:
    """`key_of` for many syllables in UTF-8."""
    return np.fromiter(map(xxh3_64_intdigest, syllables), np.uint64, len(syllables))
