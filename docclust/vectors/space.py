"""All that turns text into vectors once it has been fitted."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from docclust.text.arrays import Mask
from docclust.text.block import Block
from docclust.text.languages import Language
from docclust.text.tokenizer import Tokenizer
from docclust.vectors.passages import Passages
from docclust.vectors.vocabulary import Vocabulary
from docclust.vectors.weights import weigh

_HANDFUL = 25
_NOTABLE_SHARE = 0.01  # for more than a handful
_LARGE_SHARE = 0.2  # for a handful, in a small collection


@dataclass(frozen=True)
class Piles:
    """The languages that have clusters of their own, commonest first. With none, all documents are one pile."""

    languages: tuple[Language, ...] = ()

    def of(self, documents: np.ndarray) -> NDArray[np.int8]:
        """Each document's pile. One whose language has no pile is read with the commonest."""
        return np.isin(documents["language"], self.languages[1:]).astype(np.int8)

    def strangers(self, documents: np.ndarray) -> Mask:
        """Which documents are surely in a language that has no pile."""
        return documents["sure"] & ~np.isin(documents["language"], self.languages or list(Language))

    def language_of(self, documents: np.ndarray) -> NDArray[np.uint8]:
        """A few words that could be in either language are taken to be in their pile's."""
        if not self.languages:
            return documents["language"]
        return np.where(
            self.strangers(documents), documents["language"], np.array(self.languages, np.uint8)[self.of(documents)]
        )


def choose_piles(documents: np.ndarray, fewest: int, most: int | None, repeats: np.ndarray | None = None) -> Piles:
    """Piles for distinct documents, each standing for `repeats` rows, that form `fewest` to `most` clusters."""
    counts = np.bincount(documents["language"], minlength=len(Language))[: Language.OTHER]
    major = Language(int(counts.argmax()))
    minor = Language(1 - major)
    rows = np.ones(len(documents), np.int64) if repeats is None else repeats
    sure = rows[documents["sure"] & (documents["language"] == minor)].sum()
    many = sure >= max(_HANDFUL, _NOTABLE_SHARE * counts.sum())
    large = counts[minor] >= max(min(3, counts[major]), _LARGE_SHARE * counts.sum())
    piles = Piles((major, minor) if many or large else (major,))
    possible = len(piles.languages) <= (most or 2) and np.count_nonzero(~piles.strangers(documents)) >= fewest
    return piles if possible else Piles()


@dataclass(frozen=True)
class Space:
    tokenizer: Tokenizer
    passages: Passages
    piles: Piles
    vocabulary: Vocabulary
    weights: NDArray[np.float32]  # one for each term
    plain: bool

    def vectors(self, block: Block) -> sparse.csr_matrix:
        """Unit rows for a block whose passages are already stripped. A document with no known term is all zeros."""
        return weigh(self.vocabulary.count(block, self.piles.of(block.documents), self.plain), self.weights)
