"""Texts to blocks of words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from docclust.errors import UsageError
from docclust.jit import kernel
from docclust.text.arrays import Ids, Keys, Mask, Offsets, find, number, take_spans
from docclust.text.block import DOCUMENT_FIELDS, WORD_FIELDS, Block, Words
from docclust.text.english import english_terms
from docclust.text.languages import Language, Mode, Reading, read_languages, with_loose_spellings
from docclust.text.scan import Scan, scan
from docclust.text.segment import Segmenter
from docclust.text.spelling import KEY_BASE, canonical_words, key_of, without_accents
from docclust.text.syllables import Origin, Role, describe, spelled_out
from docclust.text.wordlists import WordList, own_list, shipped

_BASE = np.uint64(KEY_BASE)
_LANGUAGES = {"auto": None, "vi": Language.VI, "en": Language.EN}


@kernel
def _gather_words(
    ids: Ids, offsets: Offsets, joined: Mask, modes: NDArray[np.uint8], syllables: np.ndarray, form_keys: Keys,
    documents: np.ndarray,
) -> tuple[Keys, Offsets, Offsets]:  # fmt: skip
    """Each word's key as written and its first token; each document's words. Fills in some of `documents`."""
    keys, firsts = np.empty(len(ids), np.uint64), np.empty(len(ids) + 1, np.int64)
    word_offsets = np.zeros(len(offsets), np.int64)
    count = 0
    for document in range(len(documents)):
        digest = written = key = np.uint64(0)
        shouted = True
        for at in range(offsets[document], offsets[document + 1]):
            form, syllable = form_keys[ids[at]], syllables[ids[at]]
            firsts[count] = at
            count += not joined[at]
            key = (key if joined[at] else np.uint64(modes[at] + 1)) * _BASE + form
            keys[count - 1] = key
            written = (written ^ (written >> np.uint64(32))) * _BASE + form
            if syllable.role < Role.PAUSE.value:
                digest = (digest ^ (digest >> np.uint64(32))) * _BASE + syllable.key
                shouted &= syllable.upper | (syllable.role == Role.NUMBER.value)
        documents[document].digest, documents[document].written = digest, written
        documents[document].shouted = shouted
        word_offsets[document + 1] = count
    firsts[count] = len(ids)
    return keys[:count], firsts[: count + 1], word_offsets


@kernel
def _describe_words(ids: Ids, starts: Offsets, ends: Offsets, syllables: np.ndarray, table: np.ndarray) -> None:
    for row in range(len(table)):
        word = table[row]
        for at in range(starts[row], ends[row]):
            syllable = syllables[ids[at]]
            word.term = word.term * _BASE + syllable.key
            word.bare = word.bare * _BASE + syllable.bare_key
        word.syllables = min(ends[row] - starts[row], 255)
        first = syllables[ids[starts[row]]]
        if word.syllables == 2 and word.mode != Mode.ENGLISH.value:
            word.head = first.key
        if word.syllables == 1:
            word.role = Role.STOP.value if first.origin == Origin.ENGLISH_FUNCTION.value else first.role


@kernel
def _count_terms(tokens: Ids, offsets: Offsets, is_term: Mask, documents: np.ndarray) -> None:
    for document in range(len(documents)):
        count = 0
        for at in range(offsets[document], offsets[document + 1]):
            count += is_term[tokens[at]]
        documents[document].terms = count


def _keys(words: Iterable[str]) -> Keys:
    return np.array(sorted({key_of(word) for word in words}), np.uint64)


@cache
def _listed_roles() -> list[tuple[str, Keys, Role]]:
    """Which Vietnamese words are not plain terms: the field to look at, its values, and the role that they give."""
    stops = [*map(canonical_words, shipped("vi/stopwords")), *"abcdefghijklmnopqrstuvwxyz"]
    negations = [*map(canonical_words, shipped("vi/negations"))]
    bare_stops = [*shipped("vi/bare-stopwords"), *(without_accents(word) for word in stops if " " in word)]
    bare_negations = ["khong", "chua", "khong the"]
    return [
        ("any", _keys(stops), Role.STOP),
        ("bare", _keys(bare_stops), Role.STOP),
        ("any", _keys(negations), Role.NEGATION),
        ("bare", _keys(bare_negations), Role.NEGATION),
    ]


class _Prepared(NamedTuple):
    segmenter: Segmenter
    stop_terms: Keys
    bare_stop_terms: Keys
    phrases: Keys


@lru_cache(maxsize=8)
def _prepare(stop_words: tuple[str, ...], phrases: tuple[str, ...]) -> _Prepared:
    listed = scan([*stop_words, *phrases])
    syllables = describe(listed.forms)[listed.ids]
    entries = [entry for entry in np.split(syllables, listed.offsets[1:-1]) if len(entry) > 1]
    segmenter = Segmenter(tuple(entry[field].tolist()) for entry in entries for field in ("key", "bare_key"))
    spans = zip(listed.offsets[: len(stop_words)], listed.offsets[1:], strict=False)
    stops = [canonical_words(" ".join(listed.forms[form] for form in listed.ids[start:end])) for start, end in spans]
    stems = english_terms(word for word in stops if word.isascii() and word.isalpha())["key"]
    stops += [*map(spelled_out, stops)]  # `ko` is counted as `không`, but may be shown as `ko`
    wholes = _keys(without_accents(canonical_words(phrase)) for phrase in phrases)
    return _Prepared(segmenter, np.union1d(_keys(stops), stems), _keys(map(without_accents, stops)), wholes)


@dataclass(frozen=True)
class Tokenizer:
    language: str = "auto"
    stop_words: tuple[str, ...] = ()  # the user's own, on top of those that ship
    phrases: tuple[str, ...] = ()  # kept whole

    def __post_init__(self) -> None:
        if self.language not in _LANGUAGES:
            raise UsageError(f"language is {self.language!r}; use auto, vi or en")

    @classmethod
    def of(cls, language: str, stop_words: WordList, phrases: WordList) -> Self:
        """From lists of words, or files of them."""
        return cls(str(language), own_list(stop_words), own_list(phrases))

    def segment(self, texts: Sequence[str], cased: bool) -> tuple[Scan, np.ndarray, Reading, Mask]:
        """The tokens, their descriptions and languages, and which of them continue a word.

        With `cased`, capitals help to find names, as in pyvi. Terms never use that: they must not depend on case.
        """
        found = scan(texts)
        syllables = with_loose_spellings(found.forms, describe(found.forms))
        reading = read_languages(found.ids, found.offsets, syllables, _LANGUAGES[self.language])
        segmenter = _prepare(self.stop_words, self.phrases).segmenter
        return found, syllables, reading, segmenter.join(found.ids, found.offsets, reading.modes, syllables, cased)

    def __call__(self, texts: Sequence[str]) -> Block:
        found, syllables, reading, joined = self.segment(texts, cased=False)
        documents = np.zeros(len(texts), DOCUMENT_FIELDS)
        documents["language"], documents["sure"], documents["garbled"] = reading.languages, reading.sure, found.garbled
        keys, firsts, offsets = _gather_words(
            found.ids, found.offsets, joined, reading.modes, syllables, found.form_keys, documents
        )
        tokens, examples = number(keys)
        starts, ends = firsts[examples], firsts[examples + 1]
        table = np.zeros(len(examples), WORD_FIELDS)
        table["written"], table["mode"] = keys[examples], reading.modes[starts]
        _describe_words(found.ids, starts, ends, syllables, table)

        single = (table["syllables"] == 1) & (table["role"] <= Role.STOP)
        english = single & (table["mode"] == Mode.ENGLISH) & (syllables["origin"][found.ids[starts]] != Origin.ACCENTED)
        _mark_vietnamese(table)
        _stem(table, np.flatnonzero(english), [found.forms[form] for form in found.ids[starts[english]].tolist()])
        if self.stop_words or self.phrases:
            prepared = _prepare(self.stop_words, self.phrases)
            _mark(table, "any", prepared.stop_terms, Role.STOP)
            _mark(table, "bare", prepared.bare_stop_terms, Role.STOP)
            table["head"][find(prepared.phrases, table["bare"]) >= 0] = 0

        _count_terms(tokens, offsets, table["role"] <= Role.NEGATION, documents)
        words = Words(table, *take_spans(found.data, found.starts[starts], found.ends[ends - 1]))
        return Block(words, tokens, offsets, documents)


def _mark(table: np.ndarray, where: str, keys: Keys, role: Role) -> None:
    listed = (find(keys, table["term"]) >= 0) & (table["role"] <= Role.STOP)
    table["role"][listed & (table["mode"] == Mode.BARE) if where == "bare" else listed] = role


def _mark_vietnamese(table: np.ndarray) -> None:
    for where, keys, role in _listed_roles():
        _mark(table, where, keys, role)


def _stem(table: np.ndarray, rows: np.ndarray, forms: list[str]) -> None:
    terms = english_terms(forms)
    table["term"][rows] = table["bare"][rows] = terms["key"]
    table["role"][rows] = terms["role"]
