"""Exact copies, then repeated passages, then near copies."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from docclust.notices import tracked
from docclust.stages.catalog import Catalog, gather, leading
from docclust.store import Store
from docclust.text.arrays import Offsets
from docclust.text.block import Block
from docclust.vectors.copies import Sketches, exact_originals, near_originals, seeded_order, sketch
from docclust.vectors.passages import Passages, find_passages

_PASSAGE_ROWS = 10_000
_PASSAGE_TERMS = 600_000


@dataclass(frozen=True)
class Cleaned:
    rows: Offsets  # one for each group of copies that has terms, in seeded order
    originals: Offsets  # for every row, the row that stands for it
    passages: Passages

    @property
    def repeats(self) -> np.ndarray:
        """How many rows each row stands for."""
        return np.bincount(self.originals, minlength=len(self.originals))


def _strip(passages: Passages, block: Block, _: None) -> tuple[Block, Sketches]:
    stripped = passages.strip(block)
    return stripped, sketch(stripped)


def strip_passages(store: Store, catalog: Catalog, passages: Passages) -> Sketches:
    """Strip the blocks in the store, and return each document's sketch."""
    sketches = store.advance(partial(_strip, passages), [None] * catalog.parts)
    return np.concatenate(list(tracked("Cleaning", sketches, catalog.parts)))


def passages_in(store: Store, catalog: Catalog, rows: np.ndarray) -> Passages:
    """The repeated passages of distinct rows in seeded order."""
    return find_passages(gather(store, catalog, leading(catalog, rows, _PASSAGE_ROWS, _PASSAGE_TERMS, 20)))


def _usable_rows(catalog: Catalog, seed: int) -> np.ndarray:
    rows = seeded_order(catalog.facts, seed)
    return rows[catalog.facts["terms"][rows] > 0]


def distinct_rows(catalog: Catalog, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """One row for each text that has terms, in seeded order; and for every row, the one with its text."""
    rows, originals = _usable_rows(catalog, seed), np.arange(len(catalog))
    originals[rows] = rows[exact_originals(catalog.facts["digest"][rows])]
    return rows[originals[rows] == rows], originals


def near_copies(rows: np.ndarray, originals: np.ndarray, sketches: Sketches) -> np.ndarray:
    """`originals`, with each of the distinct rows led back to the first of them that it resembles."""
    further = originals.copy()
    further[rows] = rows[near_originals(sketches[rows])]
    return further[originals]


def clean(store: Store, catalog: Catalog, seed: int, plain: bool) -> Cleaned:
    if plain:
        return Cleaned(_usable_rows(catalog, seed), np.arange(len(catalog)), Passages())
    rows, originals = distinct_rows(catalog, seed)
    passages = passages_in(store, catalog, rows)
    originals = near_copies(rows, originals, strip_passages(store, catalog, passages))
    return Cleaned(rows[originals[rows] == rows], originals, passages)
