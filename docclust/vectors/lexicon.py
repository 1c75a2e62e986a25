"""One pile's terms, and how much each word counts for them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from docclust.text.arrays import Ids, Keys, Offsets, find, number, offsets_of
from docclust.text.spelling import KEY_BASE
from docclust.text.syllables import Role
from docclust.vectors.accents import Matches, is_bare

_SYLLABLE_SHARE, _NEGATION_SHARE = np.float32(0.4), np.float32(0.3)  # of a use, in a short document


@dataclass(frozen=True)
class Lexicon:
    """The terms of one pile of documents, commonest first."""

    keys: Keys
    spellings: list[str]
    accents: Matches

    def readings(self, words: np.ndarray) -> sparse.csr_matrix:
        """How much one use of each word counts for each term."""
        direct = np.where(words["role"] <= Role.NEGATION, find(self.keys, words["term"]), -1)
        if not len(self.accents.bare) or not (bare := is_bare(words)).any():
            return _selection(direct, len(self.keys))
        match_ids, firsts = number(self.accents.bare)
        match = np.where(bare, find(self.accents.bare[firsts], words["bare"]), -1)
        readings = _selection(np.where(match < 0, direct, -1), len(self.keys))
        if match.max() < 0:
            return readings
        columns = find(self.keys, self.accents.terms)
        known = (columns >= 0) & (self.accents.shares > 0)
        entries = self.accents.shares[known], (match_ids[known], columns[known])
        return readings + _selection(match, len(firsts)) @ sparse.csr_matrix(entries, (len(firsts), len(self.keys)))

    def short_readings(self, words: np.ndarray, usual: sparse.csr_matrix) -> sparse.csr_matrix:
        """The `usual` readings, changed for a short Vietnamese text, which has few words in common with any other.

        A compound counts for its syllables too, so that `giá` ties `tăng giá` to `giá cao`. A negation counts for
        less, or it would tie complaints on every subject.
        """
        rows = np.flatnonzero((words["head"] > 0) & (words["role"] == Role.TERM))
        syllables = words[np.repeat(rows, 2)]
        syllables["term"][::2] = words["head"][rows]
        syllables["term"][1::2] -= words["head"][rows] * np.uint64(KEY_BASE)
        syllables["bare"] = np.where(is_bare(words[rows]).repeat(2), syllables["term"], 0)
        offsets = np.searchsorted(rows, np.arange(len(words) + 1)) * 2
        parts = ones_at(np.arange(len(syllables), dtype=np.int32), offsets, len(syllables)) @ self.readings(syllables)
        shares = sparse.diags(np.where(words["role"] == Role.NEGATION, _NEGATION_SHARE, np.float32(1)), format="csr")
        return shares @ usual + _SYLLABLE_SHARE * parts


def _selection(columns: np.ndarray, width: int) -> sparse.csr_matrix:
    chosen = columns >= 0
    return ones_at(columns[chosen], offsets_of(chosen), width)


def ones_at(columns: Ids, offsets: Offsets, width: int) -> sparse.csr_matrix:
    """Row r has a 1 for each of columns[offsets[r] : offsets[r + 1]]."""
    narrow = offsets.astype(np.int32) if len(columns) < 2**31 else offsets  # or SciPy widens the columns to look
    return sparse.csr_matrix((np.ones(len(columns), np.float32), columns, narrow), (len(offsets) - 1, width))
