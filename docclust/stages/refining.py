"""Move the sample's centroids to those of the whole collection."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import sparse

from docclust.clustering.rows import unit_in_parts
from docclust.jit import kernel
from docclust.notices import tracked
from docclust.stages.catalog import Catalog
from docclust.stages.centres import Centres
from docclust.stages.fitting import Fit
from docclust.store import Store

_PRECISION = np.float32(2**26)  # sums are whole numbers, so that the order of the documents cannot change them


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


def refined(store: Store, catalog: Catalog, fit: Fit, centres: Centres, counted: np.ndarray) -> Centres:
    """One batch round over the whole collection. The store holds the vectors of `fit.others`, some `counted`."""

    def pieces() -> Iterator[sparse.csr_matrix]:
        yield _partial_sums(centres, fit.vectors, ~fit.topics.outlier)
        yield from store.map(partial(_partial_sums, centres), catalog.cut(counted, fit.others))

    sums = np.zeros(centres.centroids.shape, np.int64)
    for piece in tracked("Refining", pieces(), catalog.parts + 1):
        _add(piece.indptr, piece.indices, piece.data, sums)
    centroids = unit_in_parts(sums.astype(np.float64), fit.space.vocabulary.piles).toarray()
    return Centres(np.where(sums.any(axis=1, keepdims=True), centroids, centres.centroids), centres.thresholds)
