"""Undo UTF-8 that was read as Latin-1 or Windows-1252."""

import re
from functools import cache

import numpy as np
from numpy.typing import NDArray

from docclust.jit import kernel
from docclust.text.arrays import Mask, Offsets

_LETTERS = "àáâãèéêìíòóôõùúýăđĩũơư" + "".join(map(chr, range(0x1EA1, 0x1EFA, 2)))
_INTACT = re.compile("[ĂăĐđĨĩŨũƠơƯưẠ-ỹ]")  # neither encoding has these
_QUOTATION = re.compile(r"(?<![^\s(])«[^«»]*»")
_CONTINUATION = "[\x80-\xbf" + bytes(range(0x80, 0xA0)).decode("cp1252", "ignore") + "]"
# Not `Ã` before a no-break space, quote or dash, which is how `ĐÃ` and `XÃ` end.
_SURE = re.compile(f"(?:á[º»]|[ÂÄÅÆ]|Ã(?![\xa0”’–—…])|â[€\x80]|ð[Ÿ\x9f]){_CONTINUATION}|Ã(?<=[a-z]Ã)")
# The last byte of these is a no-break space, which may since have become a plain one, or merged with the next.
_FLATTENED = re.compile(r"(Ã(?<!ĐÃ)|Æ|á[º»]) (?=((?:n[gh]?|[cimoptuy]|ch)(?![^\W_]))?)")


@kernel
def looks_garbled(data: NDArray[np.uint8], bounds: Offsets) -> Mask:
    """Whether each document has a character that could lead a UTF-8 sequence, then one that could continue it."""
    garbled = np.zeros(len(bounds) - 1, np.bool_)
    for document in range(len(garbled)):
        text = data[bounds[document] : bounds[document + 1]]
        found = False
        for at in range(len(text) - 3):
            second, third, fourth = text[at + 1], text[at + 2], text[at + 3]
            # Latin-1 continuations, or what Windows-1252 makes of them.
            follows = (third == 0xC2) | (third == 0xC5) | (third == 0xCB) | ((third == 0xC6) & (fourth == 0x92))
            quoted = (third == 0xE2) & ((second <= 0x86) | (fourth == 0x82))
            leads = (second <= 0x86) | (second == 0x90) | (second == 0x91) | (second >= 0xA1)
            # Â before a no-break space or sign is mojibake; é or ó before a no-break space is ordinary text.
            ordinary = (second >= 0xA1) & (third == 0xC2) & (fourth == 0xA0)
            found |= (text[at] == 0xC3) & leads & (follows | quoted) & ~ordinary
        garbled[document] = found
    return garbled


@cache
def _garbled_letters() -> tuple[re.Pattern[str], dict[str, str]]:
    letters = {}
    for letter in _LETTERS + _LETTERS.upper():
        letters[letter.encode().decode("latin-1")] = letter
        letters["".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in letter.encode())] = letter
    return re.compile(f"(?:á[º»]|[ÃÄÅÆ]){_CONTINUATION}"), letters


def mend(text: str) -> str:
    """ftfy does the work, but takes `ĐÃ` for mojibake and `á»™` for real text: so it is checked before and after."""
    if text.isascii():
        return text
    sure = _SURE.search(_QUOTATION.sub("", text) if "«" in text else text)
    if not sure and _INTACT.search(text):
        return text
    import ftfy

    if not sure:
        return ftfy.fix_encoding(text)
    if "\xa0" not in text:
        text = _FLATTENED.sub(lambda found: found[1] + ("\xa0" if found[2] else "\xa0 "), text)
    text = ftfy.fix_encoding(text)
    if not _SURE.search(_QUOTATION.sub("", text)):
        return text
    pattern, letters = _garbled_letters()
    return pattern.sub(lambda found: letters.get(found[0], found[0]), text)
