"""Matching words typed without accents to the accented words of the same collection."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from docclust.text.arrays import Keys, Mask, number
from docclust.text.languages import Mode
from docclust.text.syllables import Role

_SMALLEST_SHARE = 0.15
_ENOUGH_TO_DROP = 20  # accented uses before a bare word that has no other reading is taken for a stop word


class Matches(NamedTuple):
    """One row for each reading of a bare word. A bare word whose only readings are stop words has the share 0."""

    bare: Keys
    terms: Keys
    shares: NDArray[np.float32]


def no_matches() -> Matches:
    return Matches(np.empty(0, np.uint64), np.empty(0, np.uint64), np.empty(0, np.float32))


def is_bare(words: np.ndarray) -> Mask:
    """Which words may lack their accents. One that has any is never merged with another.

    A usual stop word is among them: `ma` counts in part for `mã` where the collection often has that.
    """
    unmarked = (words["term"] == words["bare"]) & (words["role"] <= Role.STOP)
    return (words["mode"] == Mode.BARE) & unmarked


def match_accents(words: np.ndarray, uses: np.ndarray) -> Matches:
    """Share each bare spelling between the accented words that it could be, by how often the collection uses each."""
    marked = (words["mode"] == Mode.ACCENTED) | (words["term"] != words["bare"])
    rows = np.flatnonzero(marked & (words["role"] <= Role.STOP) & (uses > 0))
    if not len(rows):
        return no_matches()
    term_ids, firsts = number(words["term"][rows])
    readings, counts = words[rows[firsts]], np.bincount(term_ids, uses[rows], len(firsts))
    groups, _ = number(readings["bare"])
    stop = readings["role"] == Role.STOP
    only_stops = np.bincount(groups, ~stop)[groups] == 0
    counts[only_stops & (np.bincount(groups, counts)[groups] < _ENOUGH_TO_DROP)] = 0
    shares = counts / np.maximum(np.bincount(groups, counts)[groups], 1)
    likely = shares >= _SMALLEST_SHARE
    shares = np.where(stop, 0, shares / np.maximum(np.bincount(groups, shares * likely)[groups], _SMALLEST_SHARE))
    return Matches(readings["bare"][likely], readings["term"][likely], shares[likely].astype(np.float32))
