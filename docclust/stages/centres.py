"""The clusters' centres, and where vectors fall among them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from docclust.clustering.rows import as_table
from docclust.topics import place


class Placed(NamedTuple):
    nearest: NDArray[np.int32]  # -1 for a row with no known term
    similarity: NDArray[np.float32]
    far: NDArray[np.bool_]

    @classmethod
    def nowhere(cls, count: int) -> Self:
        return cls(np.full(count, -1, np.int32), np.zeros(count, np.float32), np.zeros(count, np.bool_))

    def fill(self, rows: np.ndarray, found: Self) -> None:
        for column, values in zip(self, found, strict=True):
            column[rows] = values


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
            return Placed.nowhere(0)
        nearest, similarity, far = place(vectors, self.centroids, self.thresholds, self._table)
        return Placed(np.where(similarity > 0, nearest, np.int32(-1)), similarity, far)


def _unpacked(centroids: sparse.csr_matrix, thresholds: NDArray[np.float32]) -> Centres:
    return Centres(centroids.toarray(), thresholds)
