"""BM25 scores, from bm25s, for the pieces that words are found by."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from docclust.parallel import spans
from docclust.search.query import LONGEST_RUN, Word, joined
from docclust.text.arrays import Ids, Keys, Offsets, number, offsets_of, take_spans
from docclust.text.block import Block, Words
from docclust.text.scan import scan
from docclust.text.spelling import KEY_BASE
from docclust.text.syllables import Role, describe

DOCUMENTS_AT_ONCE = 1024  # so that nothing wide is made for every token


class Pieces(NamedTuple):
    """What each word is found by: itself, and each run of its syllables, so that `đường` finds `đường sắt`."""

    words: Offsets  # rows of the block's vocabulary
    keys: Keys
    bare_keys: Keys

    def sought(self, words: list[Word]) -> "Pieces":
        """Those that the words of a query can match."""
        stems = np.array([word.stem for word in words if word.stem is not None], np.uint64)
        bare_keys = np.array([joined(word.bare_keys) for word in words], np.uint64)
        rows = np.isin(self.bare_keys, bare_keys) | np.isin(self.keys, stems)
        return Pieces(self.words[rows], self.keys[rows], self.bare_keys[rows])


def pieces_of(words: Words) -> Pieces:
    table = words.table
    whole, compounds = np.flatnonzero(table["role"] < Role.PAUSE), np.flatnonzero(table["syllables"] > 1)
    found = scan(words.spell(compounds))
    syllables, sizes = describe(found.forms)[found.ids], np.diff(found.offsets)
    owners, size = np.repeat(compounds, sizes), np.repeat(sizes, sizes)
    left = np.repeat(found.offsets[1:], sizes) - np.arange(len(owners))
    parts = [(whole, table["term"][whole], table["bare"][whole])]
    keys = bare_keys = np.zeros(len(owners), np.uint64)
    for length in range(1, LONGEST_RUN + 1):
        following = np.roll(syllables, 1 - length)
        keys = keys * np.uint64(KEY_BASE) + following["key"]
        bare_keys = bare_keys * np.uint64(KEY_BASE) + following["bare_key"]
        inside = (length <= left) & (length < size)
        parts.append((owners[inside], keys[inside], bare_keys[inside]))
    return Pieces(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(slots=True)
class _Excerpt:
    """A document as bm25s is shown it: only the columns being indexed, but its whole length, which scores depend on."""

    columns: memoryview
    length: int

    def __iter__(self) -> Iterator[int]:
        return iter(self.columns)

    def __len__(self) -> int:
        return self.length


def _excerpts(block: Block, lengths: Offsets, words: Offsets, columns: Ids) -> Iterator[_Excerpt]:
    """Each use of `words[i]` counts for `columns[i]`."""
    sizes = np.bincount(words, minlength=len(block.words.table))
    bounds, columns, is_indexed = offsets_of(sizes), columns[np.argsort(words, kind="stable")], sizes > 0
    for first, last in spans(len(block), DOCUMENTS_AT_ONCE):
        start, end = block.offsets[first], block.offsets[last]
        places = start + np.flatnonzero(is_indexed[block.tokens[start:end]])
        tokens = block.tokens[places]
        found, offsets = take_spans(columns, bounds[tokens], bounds[tokens + 1])
        edges = pairwise(offsets[np.searchsorted(places, block.offsets[first : last + 1])].tolist())
        yield from map(_Excerpt, (found.data[start:end] for start, end in edges), lengths[first:last].tolist())


class Ranker:
    """One index of some pieces, with their accents and without. `lengths` are the documents', in pieces."""

    def __init__(self, block: Block, lengths: Offsets, pieces: Pieces) -> None:
        from bm25s import BM25
        from bm25s.tokenization import Tokenized

        exact, firsts = number(pieces.keys)
        bare, _ = number(pieces.bare_keys)
        shared = np.bincount(bare[firsts])[bare] > 1  # any other bare spelling has the column of its one accented form
        loose = exact.copy()
        loose[shared] = len(firsts) + number(pieces.bare_keys[shared])[0]
        self._exact = dict(zip(pieces.keys[firsts].tolist(), count()))
        self._bare = dict(zip(pieces.bare_keys.tolist(), loose.tolist(), strict=True))
        self._nothing = np.zeros(len(block), np.float32)

        words, columns = np.concatenate([pieces.words, pieces.words[shared]]), np.concatenate([exact, loose[shared]])
        vocabulary = {column: column for column in range(columns.max(initial=0) + 1)}
        documents = Tokenized(list(_excerpts(block, lengths, words, columns)), vocabulary)
        self._bm25 = BM25(csc_backend="scipy", auto_compile=False)
        self._bm25.index(documents, create_empty_token=False, show_progress=False)

    def scores(self, word: Word, loosely: np.ndarray) -> np.ndarray:
        """Each document's, for its best reading of the word. Accents do not count in `loosely` documents."""
        exact = np.maximum(*(self._column(self._exact, key) for key in (joined(word.keys), word.stem)))
        return np.maximum(exact, self._column(self._bare, joined(word.bare_keys)) * loosely)

    def _column(self, columns: dict[int, int], key: int | None) -> np.ndarray:
        return self._bm25.get_scores_from_ids([columns[key]]) if key in columns else self._nothing
