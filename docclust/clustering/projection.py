"""Topic space: sparse rows, projected at right angles on the span of the clusters' centroids.

Two documents on one topic share few words, but their projections point the same way, so one can stand for the other.
"""

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from docclust.clustering.rows import as_csr, times, unit_rows

_RIDGE = 1e-8  # for a centroid that is a mix of others


class TopicSpace:
    """Centroids that share no term, as those of two languages do, stay exactly apart in it."""

    def __init__(self, centroids: Any) -> None:
        self._centroids = unit_rows(centroids)
        exact = self._centroids.astype(np.float64)
        overlaps = (exact @ exact.T).toarray() + _RIDGE * np.eye(exact.shape[0])
        self._axes = np.linalg.inv(np.linalg.cholesky(overlaps))  # orthonormal, each as a mix of the centroids

    def coordinates(self, rows: csr_matrix) -> np.ndarray:
        return times(as_csr(rows), self._centroids.T.toarray()) @ self._axes.T

    def directions(self, rows: csr_matrix) -> np.ndarray:
        """The rows' projections as dense unit rows of terms, some of which are a little below 0.

        Of these, the one with which a document has the highest cosine is also its nearest by cosine in topic space.
        """
        projected = times(as_csr(self._centroids.T), (self.coordinates(rows) @ self._axes).T).T
        return np.divide(projected, np.linalg.norm(projected, axis=1, keepdims=True), order="C")
