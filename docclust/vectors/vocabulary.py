"""The columns of all the piles, and how often each document uses them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from docclust.parallel import spans, thread_map
from docclust.text.arrays import Keys, Mask
from docclust.text.block import Block
from docclust.text.languages import Language
from docclust.vectors.lexicon import Lexicon, ones_at
from docclust.vectors.selection import fit_lexicon

_ROWS_AT_ONCE = 2048
_SHORT = 30  # terms in a document


@dataclass(frozen=True)
class Vocabulary:
    """Each pile has columns of its own, so that documents in different piles have nothing in common."""

    lexicons: Sequence[Lexicon]

    def __len__(self) -> int:
        return sum(len(lexicon.keys) for lexicon in self.lexicons)

    @cached_property
    def terms(self) -> list[str]:
        return [spelling for lexicon in self.lexicons for spelling in lexicon.spellings]

    @cached_property
    def keys(self) -> Keys:
        return np.concatenate([lexicon.keys for lexicon in self.lexicons])

    @property
    def piles(self) -> np.ndarray:
        """Each column's pile."""
        return np.repeat(np.arange(len(self.lexicons)), [len(lexicon.keys) for lexicon in self.lexicons])

    def count(self, block: Block, piles: np.ndarray | None = None, plain: bool = True) -> sparse.csr_matrix:
        """Documents by terms, float32. A word typed without accents may count in part for several terms.

        Unless `plain`, short Vietnamese documents have readings of their own.
        """
        words, facts = block.words.table, block.documents
        short = (facts["terms"] <= _SHORT) & (facts["language"] == Language.VI) & (not plain)
        each = [lexicon.readings(words) for lexicon in self.lexicons]
        if short.any():
            pairs = zip(each, self.lexicons, strict=True)
            each = [sparse.vstack([usual, lexicon.short_readings(words, usual)], "csr") for usual, lexicon in pairs]
        readings = each[0] if len(each) == 1 else sparse.block_diag(each, "csr")
        shifts = (short * len(words)).astype(np.int32)  # to each document's own rows of the readings
        if piles is not None and len(each) > 1:
            shifts += piles.astype(np.int32) * each[0].shape[0]

        def count_rows(span: tuple[int, int]) -> sparse.csr_matrix:
            offsets = block.offsets[span[0] : span[1] + 1]
            tokens = block.tokens[offsets[0] : offsets[-1]]
            if (own := shifts[slice(*span)]).any():
                tokens = tokens + np.repeat(own, np.diff(offsets))
            counts = ones_at(tokens, offsets - offsets[0], readings.shape[0]) @ readings
            counts.sort_indices()
            return counts

        parts = list(thread_map(count_rows, spans(len(block), _ROWS_AT_ONCE) or [(0, 0)]))
        return parts[0] if len(parts) == 1 else sparse.vstack(parts, "csr")


def fit_vocabulary(
    block: Block,
    piles: np.ndarray | None = None,
    whole: Mask | None = None,
    fewest: int | None = None,
    accents: bool = True,
    spelled: bool = True,
) -> Vocabulary:
    """Terms that at least `fewest` documents of a pile use; by default as many as suits the pile's size.

    The documents marked `whole` keep all their terms. With `accents`, bare words count as their accented forms.
    Unless `spelled`, the terms have keys and no spellings, which are most of the work on a small block.
    """
    piles = np.zeros(len(block), np.int8) if piles is None else piles
    whole = np.zeros(len(block), np.bool_) if whole is None else whole
    members = [np.flatnonzero(piles == pile) for pile in range(piles.max(initial=0) + 1)]
    return Vocabulary([fit_lexicon(block, rows, whole, fewest, accents, spelled) for rows in members])
