"""Exact and near copies, and the seeded order that decides which one is the original."""

import numpy as np
from numpy.typing import NDArray

from docclust.jit import kernel
from docclust.text.arrays import Ids, Keys, Offsets, number
from docclust.text.block import Block
from docclust.text.syllables import Role

MANY_COPIES = 5  # of one text, which is then no outlier, keeps all its words, and may be a topic by itself
_BINS = 64  # compared four at a time, as one 64-bit band
_SHORTEST = 40  # words; a shorter text is a copy only when identical
_RESEMBLANCE = 0.7  # the share of three-word runs that near copies have in common
_EMPTY = 0xFFFF
Sketches = NDArray[np.uint16]


def seeded_order(documents: np.ndarray, seed: int) -> Offsets:
    """A shuffle that follows the text and the seed alone, never the documents' order or names."""
    ranks = documents["digest"] + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        ranks = (ranks ^ (ranks >> np.uint64(31))) * np.uint64(multiplier)
    return np.lexsort((documents["written"], ranks))


def exact_originals(digests: Keys) -> Offsets:
    """For each document, the first one with the same normalised text."""
    ids, firsts = number(digests)
    return firsts[ids]


@kernel
def _sketch(tokens: Ids, offsets: Offsets, terms: Keys, roles: NDArray[np.uint8], sketches: Sketches) -> None:
    for document in range(len(sketches)):
        first = second = np.uint64(0)
        words = 0
        for at in range(offsets[document], offsets[document + 1]):
            if roles[tokens[at]] < Role.PAUSE.value:
                third = terms[tokens[at]]
                key = (first * np.uint64(9) + second * np.uint64(3) + third) * np.uint64(0xE7037ED1A0B428DB)
                place, value = key >> np.uint64(58), np.uint16(key >> np.uint64(40))
                sketches[document, place] = min(sketches[document, place], value)
                first, second = second, third
                words += 1
        if words < _SHORTEST:
            sketches[document] = _EMPTY


def sketch(block: Block) -> Sketches:
    """One-permutation MinHash of each document's three-word runs."""
    sketches = np.full((len(block), _BINS), _EMPTY, np.uint16)
    _sketch(block.tokens, block.offsets, block.words.table["bare"].copy(), block.words.table["role"].copy(), sketches)
    return sketches


def near_originals(sketches: Sketches) -> Offsets:
    """For each document, the first of the documents that it resembles, directly or through others."""
    originals = np.arange(len(sketches))
    long = np.flatnonzero(sketches.min(axis=1, initial=_EMPTY) != _EMPTY)
    for band in sketches.view(np.uint64).T:
        candidates = long[exact_originals(band[long])]
        news = candidates < originals[long]
        later, earlier = long[news], candidates[news]
        one, other = sketches[later], sketches[earlier]
        filled = (one != _EMPTY) | (other != _EMPTY)
        alike = ((one == other) & filled).sum(axis=1) >= _RESEMBLANCE * filled.sum(axis=1)
        originals[later[alike]] = earlier[alike]
    while not np.array_equal(further := originals[originals], originals):
        originals = further
    return originals
