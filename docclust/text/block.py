"""The unit of work: documents as runs of integers, with a vocabulary of their own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from docclust.parallel import thread_map
from docclust.text.arrays import Ids, Offsets, joined_spans, number, offsets_of, take_spans
from docclust.text.spelling import as_written

WORD_FIELDS = np.dtype(
    [
        ("written", "<u8"),  # tells apart every spelling, and every way of reading it
        ("term", "<u8"),  # the key that clustering counts: no case, one tone placement, English stemmed
        ("bare", "<u8"),  # the same without accents
        ("head", "<u8"),  # the first syllable's key in a Vietnamese word of two, or 0
        ("role", "u1"),
        ("mode", "u1"),
        ("syllables", "u1"),
    ],
    align=True,
)
DOCUMENT_FIELDS = np.dtype(
    [
        ("digest", "<u8"),  # of the normalised text: equal for exact copies
        ("written", "<u8"),  # of the text as written
        ("terms", "<u4"),  # how many of its words are terms
        ("language", "u1"),
        ("sure", "?"),  # of its language
        ("garbled", "?"),  # it came as mojibake
        ("shouted", "?"),  # it is all in capitals, which are then no sign of a name
    ],
    align=True,
)


@dataclass(frozen=True)
class Words:
    """Distinct words as written, stop words and punctuation among them."""

    table: np.ndarray  # WORD_FIELDS
    text: NDArray[np.uint8]  # UTF-8
    bounds: Offsets

    def spell(self, words: Sequence[int] | np.ndarray) -> list[str]:
        rows = np.asarray(words, np.int64)
        text = joined_spans(self.text, self.bounds[rows], self.bounds[rows + 1])
        return list(map(str.strip, as_written(text.replace("_", " ")).split("\0")[:-1]))

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.table[rows], *take_spans(self.text, self.bounds[rows], self.bounds[rows + 1]))


@dataclass(frozen=True)
class Block:
    words: Words
    tokens: Ids  # rows of `words`, document after document
    offsets: Offsets  # document d is tokens[offsets[d]:offsets[d + 1]]
    documents: np.ndarray  # DOCUMENT_FIELDS

    def __len__(self) -> int:
        return len(self.documents)

    def __sizeof__(self) -> int:
        """What stores, Dask's among them, go by when they decide to spill or move a block."""
        held = (self.words.table, self.words.text, self.words.bounds, self.tokens, self.offsets, self.documents)
        return sum(array.nbytes for array in held)

    def take(self, rows: np.ndarray) -> Self:
        """These documents, in this order, with the same vocabulary."""
        tokens, offsets = take_spans(self.tokens, self.offsets[rows], self.offsets[rows + 1])
        return type(self)(self.words, tokens, offsets, self.documents[rows])

    def compact(self) -> Self:
        """Without the words that no document uses."""
        used = np.zeros(len(self.words.table), np.bool_)
        used[self.tokens] = True
        renumbered = np.cumsum(used, dtype=np.int32) - 1
        return type(self)(self.words.take(np.flatnonzero(used)), renumbered[self.tokens], self.offsets, self.documents)


def merge(blocks: Sequence[Block]) -> Block:
    """The documents of all the blocks under one vocabulary, sorted by key so that it does not depend on their order."""
    table = np.concatenate([block.words.table for block in blocks])
    bounds = offsets_of(np.concatenate([np.diff(block.words.bounds) for block in blocks]))
    everything = Words(table, np.concatenate([block.words.text for block in blocks]), bounds)
    ids, firsts = number(table["written"])
    order = np.argsort(table["written"][firsts])
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    renumbering = np.split(ranks[ids], offsets_of([len(block.words.table) for block in blocks])[1:-1])
    tokens = np.empty(sum(len(block.tokens) for block in blocks), np.int32)
    places = offsets_of([len(block.tokens) for block in blocks])

    def renumber(at: int) -> None:
        renumbering[at].take(blocks[at].tokens, out=tokens[places[at] : places[at + 1]], mode="clip")

    list(thread_map(renumber, range(len(blocks))))
    offsets = offsets_of(np.concatenate([np.diff(block.offsets) for block in blocks]))
    return Block(everything.take(firsts[order]), tokens, offsets, np.concatenate([b.documents for b in blocks]))
