"""What a query asks for, and where a text has it."""

from typing import NamedTuple

import numpy as np

from docclust.errors import UsageError
from docclust.text.english import english_term
from docclust.text.scan import Scan, scan
from docclust.text.spelling import KEY_BASE, canonical, key_of, visible
from docclust.text.syllables import Role, describe
from docclust.text.tokenizer import Tokenizer

LONGEST_QUERY = 1000  # characters
LONGEST_RUN = 4  # syllables


class Word(NamedTuple):
    """A word of a query. So few words do not show their language, so each is looked for as both."""

    keys: tuple[int, ...]  # of its syllables
    bare_keys: tuple[int, ...]
    stem: int | None
    telling: bool  # not a stop word

    def syllables(self) -> list["Word"]:
        return [Word((key,), (bare,), None, True) for key, bare in zip(self.keys, self.bare_keys, strict=True)]


def check_search(query: str, top: int) -> None:
    if not query.strip():
        raise UsageError("the query is empty; give a word or two to search for")
    if len(query) > LONGEST_QUERY:
        raise UsageError(f"the query has {len(query):,} characters, and the limit is {LONGEST_QUERY:,}")
    if top < 1:
        raise UsageError(f"top is {top}; ask for 1 or more results")


def words_of(query: str) -> list[Word]:
    block = Tokenizer("vi")([query])
    tokens = block.tokens[block.words.table["role"][block.tokens] < Role.PAUSE]
    found = scan(block.words.spell(tokens))
    syllables, words = describe(found.forms)[found.ids], []
    for token, start, end in zip(tokens, found.offsets, found.offsets[1:], strict=False):
        form, own = found.forms[found.ids[start]], syllables[start:end]
        stem, role = english_term(form) if len(own) == 1 and form.isascii() else (None, Role.TERM)
        telling = Role.STOP not in (role, block.words.table["role"][token])
        words.append(Word(tuple(own["key"].tolist()), tuple(own["bare_key"].tolist()), stem, telling))
    words = list(dict.fromkeys(words))
    return words if any(word.telling for word in words) else [word._replace(telling=True) for word in words]


def lack_accents(words: list[Word]) -> bool:
    return all(word.keys == word.bare_keys for word in words)


def joined(keys: tuple[int, ...]) -> int:
    """A word's key, from its syllables'."""
    return sum(key * KEY_BASE**power for power, key in enumerate(reversed(keys))) % 2**64


def term_keys(text: str) -> set[int]:
    """The terms that a text could be read as: its English stems, and every run of syllables as a Vietnamese word."""
    found = scan([text[:LONGEST_QUERY]])
    syllables = [canonical(found.forms[form]) for form in found.ids if found.forms[form][0].isalnum()]
    runs = (syllables[at : at + length] for at in range(len(syllables)) for length in range(1, LONGEST_RUN + 1))
    return {key_of(" ".join(run)) for run in runs} | {english_term(word)[0] for word in syllables}


def places(words: list[Word], found: Scan, loosely: np.ndarray) -> np.ndarray:
    """For each token, the number of the word that starts there, or -1. Accents do not count in `loosely` documents."""
    syllables, loose = describe(found.forms), np.repeat(loosely, np.diff(found.offsets))
    keys, bare_keys = syllables["key"][found.ids], syllables["bare_key"][found.ids]
    stems = np.array([english_term(form)[0] if form.isascii() else 0 for form in found.forms], np.uint64)
    starts = np.full(len(keys), -1)
    for number, word in enumerate(words):
        fits = np.ones(len(keys), np.bool_)
        for shift, (key, bare) in enumerate(zip(word.keys, word.bare_keys, strict=True)):
            fits &= np.roll((keys == key) | (loose & (bare_keys == bare)), -shift)
        starts[fits if word.stem is None else fits | (stems == word.stem)[found.ids]] = number
    return starts


def matching_forms(query: str, texts: list[str]) -> list[str]:
    """How the texts spell the query's syllables and English words, stop words aside, in lower case.

    A word that is found whole gives only the spellings that it has there: `ha noi` gives `nội`, but not `nói`.
    """
    words = [word for word in words_of(query) if word.telling]
    found, loosely = scan(texts), np.array([text.isascii() for text in texts], np.bool_) | lack_accents(words)
    starts, matched = places(words, found, loosely), np.zeros(len(found.ids), np.bool_)
    missing = []
    for number, word in enumerate(words):
        for shift in range(len(word.keys)):
            matched |= np.roll(starts == number, shift)
        if len(word.keys) > 1 and number not in starts:
            missing += word.syllables()
    if missing:
        matched |= places(missing, found, loosely) >= 0
    return sorted({visible(found.forms[form]).lower() for form in np.unique(found.ids[matched])})
