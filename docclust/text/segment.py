"""Join syllables into words: pyvi's CRF for Vietnamese, and longest match for bare text, names and phrases."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from docclust.jit import inlined, kernel
from docclust.text.arrays import Ids, Keys, Mask, Offsets
from docclust.text.languages import Mode
from docclust.text.pyvi_model import pyvi_model
from docclust.text.spelling import KEY_BASE, canonical_words, key_of, without_accents
from docclust.text.syllables import Role
from docclust.text.wordlists import shipped

# The lexicon is a hash table whose entries hold a key's high bits and, in the low ones, what the key is.
_WORD, _STARTS_WORD, _BARE_WORD, _NAME, _PHRASE, _PREFIX = 1, 2, 4, 8, 16, 32
_FLAGS = np.uint64(63)
_BASE = np.uint64(KEY_BASE)


class _Weights(NamedTuple):
    bias: float
    title: float
    upper: float
    digit: float
    title_before: float
    upper_before: float
    title_after: float
    upper_after: float
    ends_pair: float
    ends_triple: float
    starts_pair: float
    starts_triple: float
    begin_begin: float
    begin_inside: float
    inside_begin: float
    inside_inside: float


_FEATURES = (
    "bias word.istitle() word.isupper() word.isdigit() -1:word.istitle() -1:word.isupper() +1:word.istitle() "
    "+1:word.isupper() -1:word.bi_gram() -2:word.tri_gram() +1:word.bi_gram() +2:word.tri_gram() "
    "B_W>B_W B_W>I_W I_W>B_W I_W>I_W"
)


@inlined
def _slot(lexicon: Keys, key: np.uint64) -> int:
    last = len(lexicon) - 1
    slot = int(np.int64(key >> np.uint64(36))) & last
    while lexicon[slot] != 0 and lexicon[slot] ^ key > _FLAGS:
        slot = (slot + 1) & last
    return slot


@inlined
def _flags(lexicon: Keys, key: np.uint64) -> int:
    return int(np.int64(lexicon[_slot(lexicon, key)] & _FLAGS))


@kernel
def _insert(lexicon: Keys, keys: Keys, flag: int) -> None:
    for key in keys:
        lexicon[_slot(lexicon, key)] |= key & ~_FLAGS | np.uint64(flag)


@kernel
def _decode(ids: Ids, syllables: np.ndarray, lexicon: Keys, w: _Weights, cased: bool, joined: Mask) -> None:
    """pyvi's two-label Viterbi over one stretch of text, then its rules on what may never be joined."""
    size = len(ids)
    choices = np.empty(size, np.uint8)
    lead = 0.0  # of the best path that ends inside a word over the best that ends at a word's beginning
    ends_pair = ends_triple = triple_ends_next = False
    for at in range(size):
        token = syllables[ids[at]]
        score = w.bias + token.own + w.digit * (token.role == Role.NUMBER.value)
        score += w.ends_pair * ends_pair + w.ends_triple * ends_triple
        if cased:
            score += w.title * token.title + w.upper * token.upper
        if at > 0:
            before = syllables[ids[at - 1]]
            score += before.before + cased * (w.title_before * before.title + w.upper_before * before.upper)
        ends_pair, ends_triple, triple_ends_next = False, triple_ends_next, False
        if at + 1 < size:
            after = syllables[ids[at + 1]]
            pair = token.key * _BASE + after.key
            flags = _flags(lexicon, pair)
            ends_pair = flags & _WORD != 0
            if flags & _STARTS_WORD and at + 2 < size:
                triple_ends_next = _flags(lexicon, pair * _BASE + syllables[ids[at + 2]].key) & _WORD != 0
            score += after.after + w.starts_pair * ends_pair + w.starts_triple * triple_ends_next
            score += cased * (w.title_after * after.title + w.upper_after * after.upper)
        if at > 0:
            to_begin, to_inside = lead + w.inside_begin, lead + w.inside_inside
            choices[at] = (to_begin > w.begin_begin) + 2 * (to_inside > w.begin_inside)
            score += max(to_inside, w.begin_inside) - max(to_begin, w.begin_begin)
        lead = score
    inside = lead > 0
    for at in range(size - 1, 0, -1):
        token, before = syllables[ids[at]], syllables[ids[at - 1]]
        name_begins = cased and (token.title or token.upper) and not (before.title or before.upper)
        joined[at] = inside and token.role == Role.TERM.value and before.role == Role.TERM.value and not name_begins
        inside = choices[at] >> inside & 1 == 1


@kernel
def _match(ids: Ids, syllables: np.ndarray, opens: Mask, lexicon: Keys, bare: bool, wanted: int, joined: Mask) -> None:
    """Make one word of each longest run of tokens that the lexicon lists as `wanted`."""
    at = 0
    while at < len(ids) - 1:
        if not bare and not opens[ids[at]]:
            at += 1
            continue
        key, end = np.uint64(0), at
        for place in range(at, len(ids)):
            token = syllables[ids[place]]
            key = key * _BASE + (token.bare_key if bare else token.key)
            flags = _flags(lexicon, key)
            if flags & wanted:
                end = place
            if not flags & _PREFIX and not (bare and place - at < 2):
                break
        if end > at:
            joined[at : end + 2] = False
            joined[at + 1 : end + 1] = True
        at = end + 1


@kernel
def _segment(
    ids: Ids, offsets: Offsets, modes: NDArray[np.uint8], syllables: np.ndarray, lexicon: Keys, w: _Weights,
    cased: bool, phrases: bool,
) -> Mask:  # fmt: skip
    joined, opens = np.zeros(len(ids), np.bool_), np.empty(len(syllables), np.bool_)
    for form in range(len(syllables)):
        opens[form] = _flags(lexicon, syllables[form].key) & _PREFIX
    for document in range(len(offsets) - 1):
        start, last = offsets[document], offsets[document + 1]
        while start < last:
            mode, end = modes[start], start + 1
            while end < last and modes[end] == mode:
                end += 1
            bare = mode == Mode.BARE.value
            if mode == Mode.ACCENTED.value:
                _decode(ids[start:end], syllables, lexicon, w, cased, joined[start:end])
            if bare or (mode == Mode.ACCENTED.value and not cased):
                wanted = _NAME | _BARE_WORD if bare else _NAME
                _match(ids[start:end], syllables, opens, lexicon, bare, wanted, joined[start:end])
            start = end
        if phrases:
            first = offsets[document]
            _match(ids[first:last], syllables, opens, lexicon, not phrases, phrases * _PHRASE, joined[first:last])
    return joined


def _listed(phrases: Iterable[tuple[int, ...]]) -> tuple[Keys, Keys]:
    """The keys of phrases, given by their tokens' keys, and of all that they start with."""
    wholes, prefixes = [], []
    for phrase in phrases:
        key = phrase[0]
        for token in phrase[1:]:
            prefixes.append(key)
            key = (key * KEY_BASE + token) % 2**64
        wholes.append(key)
    return np.array(wholes, np.uint64), np.array(prefixes, np.uint64)


@cache
def _names() -> tuple[Keys, Keys]:
    names = [canonical_words(name) for name in shipped("vi/names")]
    return _listed(tuple(map(key_of, name.split())) for name in names + [without_accents(name) for name in names])


class Segmenter:
    def __init__(self, phrases: Iterable[tuple[int, ...]] = ()) -> None:
        """`phrases`, each the keys of its tokens, are kept whole in any language."""
        model = pyvi_model()
        (names, name_starts), (wholes, starts) = _names(), _listed(phrases)
        listed = [(model.words, _WORD), (model.bare_words, _BARE_WORD), (names, _NAME), (name_starts, _PREFIX)]
        listed += [(model.word_starts, _STARTS_WORD), (wholes, _PHRASE), (starts, _PREFIX)]
        self._lexicon = np.zeros(1 << (3 * sum(len(keys) for keys, _ in listed)).bit_length(), np.uint64)
        for keys, flag in listed:
            _insert(self._lexicon, keys, flag)
        self._weights = _Weights(*(model.weights[feature] for feature in _FEATURES.split()))
        self._phrases = len(wholes) > 0

    def join(self, ids: Ids, offsets: Offsets, modes: NDArray[np.uint8], syllables: np.ndarray, cased: bool) -> Mask:
        """Whether each token continues the word before it. Unless `cased`, letter case has no effect."""
        return _segment(ids, offsets, modes, syllables, self._lexicon, self._weights, cased, self._phrases)
