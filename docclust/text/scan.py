"""Cut UTF-8 text into syllables, numbers, links and punctuation."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from docclust.jit import inlined, kernel
from docclust.text.arrays import Ids, Keys, Mask, Offsets, joined_spans, number, offsets_of
from docclust.text.mojibake import looks_garbled, mend
from docclust.text.spelling import INVISIBLE

Bytes = NDArray[np.uint8]
_SPACE, _SYMBOL, _HIDDEN, _DIGIT, _LETTER = range(5)
_NEWLINE, _HASH, _APOSTROPHE, _PLUS, _COMMA, _HYPHEN, _DOT, _SLASH, _COLON, _AT, _UNDERSCORE, _W = b"\n#'+,-./:@_w"
_FNV = np.uint64(0x100000001B3)
_FNV_START = np.uint64(0xCBF29CE484222325)
_PADDING = b"   "  # lets the kernel look ahead without checking for the end
_LONGEST_LINK_HEAD = 256
# Bytes that continue a word with no need to decode: ASCII letters and digits, and nearly all of accented Latin.
_IN_WORD = np.array(
    [bytes([byte]).isalnum() or 0x80 <= byte < 0xC0 or byte in b"\xc3\xc4\xc5\xc6\xe1" for byte in range(256)]
)


class Scan(NamedTuple):
    data: Bytes
    forms: list[str]  # the distinct tokens, as written
    form_keys: Keys
    ids: Ids  # each token's form
    starts: Offsets  # each token's bytes
    ends: Offsets
    offsets: Offsets  # each document's tokens
    garbled: Mask  # which documents looked like mojibake


@cache
def _character_classes() -> Bytes:
    by_category = {"L": _LETTER, "M": _LETTER, "N": _DIGIT, "Z": _SPACE, "C": _SPACE, "P": _SYMBOL, "S": _SYMBOL}
    classes = np.array([by_category[name[0]] for name in map(unicodedata.category, map(chr, range(1 << 16)))], np.uint8)
    classes[[ord(character) for character in INVISIBLE]] = _HIDDEN
    classes[0x1000:0x2000] = _LETTER  # as _IN_WORD has it
    classes[_NEWLINE], classes[_UNDERSCORE] = _SYMBOL, _SPACE
    return classes


@inlined
def _character(data: Bytes, at: int) -> tuple[int, int]:
    """The code point at a byte and its width. Beyond the basic plane (emoji, mostly) all count as one symbol."""
    lead = int(data[at])
    if lead < 0x80:
        return lead, 1
    if lead < 0xE0:
        return (lead & 0x1F) << 6 | int(data[at + 1]) & 0x3F, 2
    if lead < 0xF0:
        return (lead & 0x0F) << 12 | (int(data[at + 1]) & 0x3F) << 6 | int(data[at + 2]) & 0x3F, 3
    return 0xFFFD, 4


@inlined
def _is_ascii(data: Bytes, classes: Bytes, at: int, kind: int) -> bool:
    return data[at] < 0x80 and classes[data[at]] == kind


@inlined
def _in_address(data: Bytes, classes: Bytes, at: int) -> bool:
    byte = data[at]
    return byte < 0x80 and (classes[byte] >= _DIGIT or byte == _DOT or byte == _HYPHEN or byte == _UNDERSCORE)


@kernel
def _continues(data: Bytes, classes: Bytes, start: int, at: int, code: int, width: int) -> bool:
    """Whether a character belongs to the word or number that began at `start`."""
    if classes[code] >= _HIDDEN:
        return True
    if _is_ascii(data, classes, start, _DIGIT):  # 1.250,5
        return (code == _DOT or code == _COMMA) and _is_ascii(data, classes, at + 1, _DIGIT)
    if code == _APOSTROPHE or code == 0x2019:  # don't
        return _is_ascii(data, classes, at + width, _LETTER)
    doubled = code == _PLUS and (data[at + 1] == _PLUS or data[at - 1] == _PLUS)
    return at - start <= 2 and (doubled or (code == _HASH and at - start == 1))  # C++, C#


@kernel
def _scan(data: Bytes, bounds: Offsets, classes: Bytes, keys: Keys, starts: Offsets, ends: Offsets) -> Offsets:
    offsets = np.zeros(len(bounds), np.int64)
    count = 0
    for document in range(len(bounds) - 1):
        at, stop = bounds[document], bounds[document + 1]
        while at < stop:
            at += data[at] == 0x20  # the usual gap, skipped without a branch
            if at == stop:
                break
            code, width = _character(data, at)
            kind, start = classes[code], at
            at += width
            if kind in (_SPACE, _HIDDEN):
                continue
            key = _FNV_START
            if kind >= _DIGIT:
                at = start
                while True:
                    while _IN_WORD[data[at]] & ((data[at] != 0xC3) | (data[at + 1] | 0x20 != 0xB7)):  # but not × or ÷
                        key = (key ^ np.uint64(data[at])) * _FNV
                        at += 1
                    code, width = _character(data, at)
                    if code == 0x20 or not _continues(data, classes, start, at, code, width):
                        break
                    key = (key ^ np.uint64(data[at])) * _FNV
                    at += 1
                hashed = at
                scheme = code == _COLON and data[at + 1] == _SLASH and data[at + 2] == _SLASH
                www = code == _DOT and at - start == 3 and data[start] | 0x20 == _W and data[at - 1] | 0x20 == _W
                if scheme or (www and data[start + 1] | 0x20 == _W):
                    while code == _UNDERSCORE or (classes[code] != _SPACE and code != _NEWLINE):
                        at += width
                        code, width = _character(data, at)
                elif code == _AT:
                    end, dotted = at + 1, False
                    while _in_address(data, classes, end) and (
                        data[end] != _DOT or _in_address(data, classes, end + 1)
                    ):
                        dotted |= data[end] == _DOT
                        end += 1
                    if dotted:  # an e-mail address, whose first tokens are taken back
                        floor = max(bounds[document], start - _LONGEST_LINK_HEAD)
                        while start > floor and (_in_address(data, classes, start - 1) or data[start - 1] == _PLUS):
                            start -= 1
                        while count > offsets[document] and ends[count - 1] > start:
                            count -= 1
                        hashed, at, key = start, end, _FNV_START
            else:
                hashed = start
                while code == _DOT and data[at] == _DOT:
                    at += 1
            for place in range(hashed, at):
                key = (key ^ np.uint64(data[place])) * _FNV + np.uint64(1)
            keys[count], starts[count], ends[count] = key ^ (key >> np.uint64(29)), start, at
            count += 1
        offsets[document + 1] = count
    return offsets


def _pack(encoded: list[bytes]) -> tuple[Bytes, Offsets]:
    bounds = offsets_of([len(text) + len(_PADDING) for text in encoded])
    return np.frombuffer(_PADDING.join([*encoded, _PADDING]), np.uint8), bounds


def _mended(texts: Sequence[str]) -> tuple[Bytes, Offsets, Mask]:
    """The texts as UTF-8, with mojibake undone. ftfy is slow, so it sees only the texts that may need it."""
    encoded = [text.encode(errors="replace") for text in texts]
    packed = _pack(encoded)
    garbled = looks_garbled(*packed)
    if not garbled.any():
        return *packed, garbled
    for suspect in np.flatnonzero(garbled).tolist():
        encoded[suspect] = mend(texts[suspect]).encode(errors="replace")
    return *_pack(encoded), garbled


def scan(texts: Sequence[str]) -> Scan:
    data, bounds, garbled = _mended(texts)
    keys, starts, ends = np.empty(len(data), np.uint64), np.empty(len(data), np.int64), np.empty(len(data), np.int64)
    offsets = _scan(data, bounds, _character_classes(), keys, starts, ends)
    ids, firsts = number(keys[: offsets[-1]])
    forms = joined_spans(data, starts[firsts], ends[firsts]).split("\0")[:-1]
    return Scan(data, forms, keys[firsts], ids, starts[: len(ids)], ends[: len(ids)], offsets, garbled)
