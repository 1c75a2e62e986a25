"""Give every document its cluster: the fitted ones, those beyond the sample, and copies."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from docclust.clustering.rows import as_table, unit_in_parts
from docclust.jit import kernel
from docclust.notices import tracked
from docclust.result import Assignments, Outcome
from docclust.stages.catalog import Catalog
from docclust.stages.cleaning import Cleaned
from docclust.stages.fitting import Fit
from docclust.store import Store
from docclust.text.block import Block
from docclust.text.languages import Language
from docclust.topics import place
from docclust.vectors.space import Piles, Space

_REFINING_PASSES = 2
_PRECISION = np.float32(2**26)  # sums are whole numbers, so that the order of the documents cannot change them


class Placed(NamedTuple):
    nearest: NDArray[np.int32]  # -1 for a row with no known term
    similarity: NDArray[np.float32]
    far: NDArray[np.bool_]


@dataclass(frozen=True)
class Centres:
    centroids: NDArray[np.float32]
    thresholds: NDArray[np.float32]  # a row that fits its nearest centroid less is an outlier

    @cached_property
    def _table(self) -> np.ndarray:
        return as_table(self.centroids.T)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpacked, (sparse.csr_matrix(self.centroids), self.thresholds)  # they travel to every worker

    def place(self, vectors: sparse.csr_matrix) -> Placed:
        if not vectors.shape[0]:
            return Placed(np.empty(0, np.int32), np.empty(0, np.float32), np.empty(0, np.bool_))
        nearest, similarity, far = place(vectors, self.centroids, self.thresholds, self._table)
        return Placed(np.where(similarity > 0, nearest, np.int32(-1)), similarity, far)


def _unpacked(centroids: sparse.csr_matrix, thresholds: NDArray[np.float32]) -> Centres:
    return Centres(centroids.toarray(), thresholds)


def _vectorize(space: Space, block: Block, rows: np.ndarray) -> tuple[sparse.csr_matrix, None]:
    empty = sparse.csr_matrix((0, len(space.weights)), dtype=np.float32)
    return space.vectors(block.take(rows)) if len(rows) else empty, None


def vectorize(store: Store, catalog: Catalog, space: Space, rows: np.ndarray) -> None:
    """Replace the blocks in the store by the vectors of these ascending rows."""
    wanted = catalog.by_part(rows)
    for _ in tracked("Weighing", store.advance(partial(_vectorize, space), wanted), len(wanted)):
        pass


def _place(centres: Centres, vectors: sparse.csr_matrix, _: None) -> Placed:
    return centres.place(vectors)


def place_stored(store: Store, catalog: Catalog, centres: Centres) -> Placed:
    """Place the vectors in the store."""
    pieces = tracked("Assigning", store.map(partial(_place, centres), [None] * catalog.parts), catalog.parts)
    return Placed(*map(np.concatenate, zip(*pieces, strict=True)))


def _partial_sums(centres: Centres, vectors: sparse.csr_matrix, counted: np.ndarray) -> sparse.csr_matrix:
    placed = centres.place(vectors)
    rows = np.flatnonzero(counted & ~placed.far & (placed.nearest >= 0))
    shape = len(centres.centroids), vectors.shape[0]
    members = sparse.csr_matrix((np.ones(len(rows), np.int64), (placed.nearest[rows], rows)), shape)
    whole = sparse.csr_matrix(
        ((vectors.data * _PRECISION).astype(np.int64), vectors.indices, vectors.indptr), vectors.shape
    )
    return members @ whole


@kernel
def _add(indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, sums: np.ndarray) -> None:
    for row in range(len(sums)):
        for at in range(indptr[row], indptr[row + 1]):
            sums[row, indices[at]] += data[at]


def _refined(store: Store, catalog: Catalog, fit: Fit, centres: Centres, counted: np.ndarray) -> Centres:
    """One batch round over the whole collection."""

    def pieces() -> Iterator[sparse.csr_matrix]:
        yield _partial_sums(centres, fit.vectors, ~fit.topics.outlier)
        yield from store.map(partial(_partial_sums, centres), catalog.cut(counted, fit.others))

    sums = np.zeros(centres.centroids.shape, np.int64)
    for piece in tracked("Refining", pieces(), catalog.parts + 1):
        _add(piece.indptr, piece.indices, piece.data, sums)
    centroids = unit_in_parts(sums.astype(np.float64), fit.space.vocabulary.piles).toarray()
    return Centres(np.where(sums.any(axis=1, keepdims=True), centroids, centres.centroids), centres.thresholds)


def assignments(catalog: Catalog, piles: Piles, originals: np.ndarray, placed: Placed, outliers: bool) -> Assignments:
    """`placed` has a row for every document, of which those of the originals count."""
    nearest, similarity, far = (column[originals] for column in placed)
    facts = catalog.facts[originals]
    outcome = np.full(len(catalog), Outcome.CLUSTERED, np.uint8)
    if outliers:
        strangers = piles.strangers(facts)
        outcome[far] = Outcome.FAR
        outcome[strangers] = Outcome.RARE_LANGUAGE
    outcome[(nearest < 0) & (outcome != Outcome.RARE_LANGUAGE)] = Outcome.UNKNOWN_WORDS
    outcome[(outcome == Outcome.RARE_LANGUAGE) & (facts["language"] == Language.OTHER)] = Outcome.THIRD_LANGUAGE
    outcome[facts["terms"] == 0] = Outcome.NO_WORDS
    outcome[catalog.blank] = Outcome.NO_TEXT
    outcome[np.fromiter(map(bool, catalog.problems), np.bool_, len(catalog))] = Outcome.UNREADABLE
    similarity = np.where(nearest < 0, np.float32(np.nan), np.minimum(similarity, np.float32(1)))
    no_subclusters = np.full(len(catalog), -1, np.int32)
    return Assignments(catalog, outcome, nearest, similarity, piles.language_of(facts), originals, no_subclusters)


def unplaced(count: int) -> Placed:
    return Placed(np.full(count, -1, np.int32), np.zeros(count, np.float32), np.zeros(count, np.bool_))


def fill(placed: Placed, rows: np.ndarray, found: Placed) -> None:
    for column, values in zip(placed, found, strict=True):
        column[rows] = values


def place_all(
    store: Store, catalog: Catalog, cleaned: Cleaned, fit: Fit, outliers: bool
) -> tuple[Assignments, Centres]:
    topics, placed = fit.topics, unplaced(len(catalog))
    centres = Centres(topics.centroids, topics.thresholds)
    fitted = Placed(topics.labels, topics.similarity, topics.outlier)
    if len(others := fit.others):
        vectorize(store, catalog, fit.space, others)
        counted = ~fit.space.piles.strangers(catalog.facts[others])
        if counted.any() and fit.medoids is None and fit.fuzzifier is None:
            for _ in range(_REFINING_PASSES):
                centres = _refined(store, catalog, fit, centres, counted)
            fitted = centres.place(fit.vectors)
            placed_often = cleaned.repeats[fit.rows] > 1
            fitted.far[placed_often] &= topics.outlier[placed_often]
        fill(placed, others, place_stored(store, catalog, centres))
    fill(placed, fit.rows, fitted)
    if not outliers:  # a document that shares no word with any cluster is as near the largest as any other
        lost = cleaned.rows[placed.nearest[cleaned.rows] < 0]
        placed.nearest[lost] = np.bincount(topics.labels).argmax()
    return assignments(catalog, fit.space.piles, cleaned.originals, placed, outliers), centres
