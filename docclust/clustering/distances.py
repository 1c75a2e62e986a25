"""The metrics of the k-means family, on dense or sparse rows: distances, and the centre that is right for each."""

from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csc_matrix, csr_matrix, issparse

from docclust.clustering import distance_kernels as kernels
from docclust.errors import InputError, UsageError
from docclust.parallel import spans, thread_list

Matrix = Any  # a dense array or a SciPy sparse matrix

LARGEST = 1e140  # squares of larger values, summed, overflow
BLOCK_CELLS = 1 << 18
_SAME_DIRECTION = 1e-13  # a smaller cosine distance is rounding


class Metric(NamedTuple):
    p: float = 2.0
    cosine: bool = False

    @property
    def power(self) -> float:
        """k-means minimises the sum of the distances raised to this."""
        return 1.0 if self.cosine else self.p


EUCLIDEAN, COSINE = Metric(), Metric(cosine=True)
_NAMED = {"euclidean": EUCLIDEAN, "manhattan": Metric(1.0), "cosine": COSINE}


def metric_named(name: Any, p: Any = None) -> Metric:
    """Giving `p` alone, with the default name, means Minkowski."""
    if name not in (*_NAMED, "minkowski"):
        raise UsageError(f"metric is {name!r}; give euclidean, manhattan, minkowski or cosine")
    if p is None:
        return _NAMED.get(name, EUCLIDEAN)
    if not isinstance(p, Real) or not 1 <= float(p) < np.inf:
        raise UsageError(f"p is {p!r}; give a finite number, 1 or more")
    if name == "cosine" or (name == "manhattan" and p != 1):
        raise UsageError(f"p does not apply to the {name} metric; leave it out, or use minkowski")
    return Metric(float(p))


def dense(rows: Matrix) -> np.ndarray:
    return rows.toarray() if issparse(rows) else rows


def prepared(matrix: Matrix, metric: Metric) -> Matrix:
    """Rows as everything here takes them: float64, C-ordered or CSR, and of length 1 (or 0) under cosine."""
    if issparse(matrix):
        rows = csr_matrix(matrix, dtype=np.float64, copy=True)
        rows.sum_duplicates()
        rows.eliminate_zeros()
    else:
        rows = np.require(matrix, np.float64, ["C", "W"])
    values = rows.data if issparse(rows) else rows
    if max(values.max(initial=0), -values.min(initial=0)) > LARGEST:
        raise InputError(f"a value is larger than {LARGEST:g}, so its square cannot be held; scale the data down")
    return unit(rows) if metric.cosine else rows


def summed_powers(rows: Matrix, p: float = 2.0) -> np.ndarray:
    if not issparse(rows):
        return np.einsum("ij,ij->i", rows, rows)
    with np.errstate(over="ignore"):
        return csr_matrix((np.abs(rows.data) ** p, rows.indices, rows.indptr), rows.shape) @ np.ones(rows.shape[1])


def unit(rows: Matrix) -> Matrix:
    lengths = np.sqrt(summed_powers(rows))
    lengths[lengths == 0] = 1
    if issparse(rows):
        return csr_matrix((rows.data / np.repeat(lengths, np.diff(rows.indptr)), rows.indices, rows.indptr), rows.shape)
    return rows / lengths[:, None]


def _arrays(matrix: Matrix) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return matrix.indptr, matrix.indices, matrix.data


class Space:
    """Prepared rows, with what it takes to measure other rows against all of them quickly."""

    def __init__(self, rows: Matrix, metric: Metric) -> None:
        self.rows, self.metric, self.sparse = rows, metric, issparse(rows)

    @classmethod
    def of(cls, matrix: Matrix, metric: Metric) -> "Space":
        return cls(prepared(matrix, metric), metric)

    def __len__(self) -> int:
        return self.rows.shape[0]

    def subset(self, chosen: Any) -> "Space":
        return Space(self.rows[chosen], self.metric)

    def sample(self, size: int, rng: np.random.Generator) -> "Space":
        """That many rows in random order, or this space itself if it has no more."""
        return self if len(self) <= size else self.subset(rng.choice(len(self), size, replace=False))

    def to_own(self, chosen: Any) -> np.ndarray:
        return self.to(self.rows[chosen])

    def to(self, others: Matrix) -> np.ndarray:
        """Distances, (others, rows), from prepared rows or centres."""
        if self.metric.cosine:
            out = self._overlaps(others) if self.sparse else dense(others) @ self.rows.T
            np.subtract(1, out, out=out)
            np.putmask(out, out < _SAME_DIRECTION, 0)
            return out
        return self._to_sparse(others) if self.sparse else self._to_dense(dense(others))

    def nearest(self, centres: Matrix) -> tuple[np.ndarray, np.ndarray]:
        """Each row's nearest centre (int32; the first, on a tie) and its distance to it."""
        labels, least = np.zeros(len(self), np.int32), np.full(len(self), np.inf)
        for start, stop in spans(centres.shape[0], max(8 * BLOCK_CELLS // max(len(self), 1), 8)):
            for label, line in enumerate(self.to(centres[start:stop]), start):
                np.putmask(labels, line < least, label)
                np.minimum(least, line, out=least)
        return labels, least

    def nearest_own(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.nearest(self.rows[chosen])

    def centres(self, labels: np.ndarray, k: int, mass: np.ndarray) -> np.ndarray:
        """The point of least cost to each cluster: mean, unit mean, median or in between. Zeros for an empty one."""
        if self.metric.p == 2:
            sums = dense(csc_matrix((mass, labels, np.arange(len(self) + 1)), (k, len(self))).tocsr() @ self.rows)
            totals = np.bincount(labels, mass, k)
            return unit(sums) if self.metric.cosine else sums / np.where(totals > 0, totals, 1)[:, None]
        centres = np.zeros((k, self.rows.shape[1]))
        for label in np.unique(labels):
            members = np.flatnonzero(labels == label)
            kernels.power_centre(_arrays(csc_matrix(self.rows[members])), mass[members], self.metric.p, centres[label])
        return centres

    def to_assigned(self, centres: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Each row's distance to the centre that it is labelled with."""
        apart = np.empty(len(self))
        for label in np.unique(labels):
            members = np.flatnonzero(labels == label)
            apart[members] = self.subset(members).to(centres[label : label + 1])[0]
        return apart

    @cached_property
    def origin(self) -> np.ndarray:
        """A point amid dense rows: products taken about it lose few digits."""
        return self.rows[:: len(self) // 256 + 1].mean(axis=0)

    @cached_property
    def centred(self) -> np.ndarray:
        return self.rows - self.origin

    @cached_property
    def powers(self) -> np.ndarray:
        return summed_powers(self.rows if self.sparse else self.centred, self.metric.p)

    @cached_property
    def variance(self) -> float:
        """The columns' mean variance."""
        if self.sparse:
            mean = np.asarray(self.rows.mean(axis=0)).ravel()
            return max(self.powers.mean() - mean @ mean, 0.0) / len(mean)
        mean, squares = np.einsum("ij->j", self.rows) / len(self), np.vdot(self.rows, self.rows) / len(self)
        variance = squares - mean @ mean  # quick, but it cancels far from the origin
        return variance / len(mean) if variance > 1e-6 * squares else self.rows.var(axis=0).mean()

    @cached_property
    def _by_column(self) -> csc_matrix:
        return self.rows.tocsc()

    def _to_dense(self, others: np.ndarray) -> np.ndarray:
        if self.metric.p == 1:
            from scipy.spatial.distance import cdist

            return cdist(others, self.rows, "cityblock")
        shifted = others - self.origin
        out, centred = np.empty((len(others), len(self))), self.centred
        thread_list(
            lambda span: np.matmul(shifted, centred[slice(*span)].T, out=out[:, slice(*span)]),
            spans(len(self), max(4 * BLOCK_CELLS // centred.shape[1], 1)),
        )
        kernels.finish_dense(out, others, self.rows, summed_powers(shifted), self.powers, self.metric.p)
        return out

    def _overlaps(self, others: Matrix) -> np.ndarray:
        if self.metric.p == 2 and not issparse(others):
            return np.ascontiguousarray((self.rows @ others.T).T)
        out = np.zeros((others.shape[0], len(self)))
        kernels.sparse_overlaps(out, _arrays(csr_matrix(others)), _arrays(self._by_column), self.metric.p)
        return out

    def _to_sparse(self, others: Matrix) -> np.ndarray:
        out, p, others = self._overlaps(others), self.metric.p, csr_matrix(others)
        theirs, own = (
            (
                rows.indptr.astype(self.rows.indptr.dtype, copy=False),
                rows.indices.astype(self.rows.indices.dtype, copy=False),
                rows.data,
            )
            for rows in (others, self.rows)
        )
        kernels.finish_sparse(out, theirs, own, summed_powers(others, p), self.powers, others.shape[1], p)
        return out


class Precomputed:
    """Stands in for a `Space` where `matrix[i, j]` is the distance from row i to row j as a medoid."""

    def __init__(self, matrix: np.ndarray) -> None:
        self.matrix = matrix

    def __len__(self) -> int:
        return len(self.matrix)

    def subset(self, chosen: np.ndarray) -> "Precomputed":
        return Precomputed(self.matrix[np.ix_(chosen, chosen)])

    def to_own(self, chosen: Any) -> np.ndarray:
        return self.matrix[:, chosen].T

    def nearest_own(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        lines = self.to_own(chosen)
        return lines.argmin(axis=0).astype(np.int32), lines.min(axis=0)


def distance_table(space: Space | Precomputed, chosen: np.ndarray | None = None) -> np.ndarray:
    """Distances from the `chosen` rows (default: all) to every row, scaled to stay within float32's range."""
    count = len(space) if chosen is None else len(chosen)
    table = np.empty((count, len(space)), np.float32)
    scale = 1 / (space.to_own(slice(0, 1)).max() or 1.0)

    def fill(span: tuple[int, int]) -> None:
        rows = slice(*span)
        np.multiply(space.to_own(rows if chosen is None else chosen[rows]), scale, out=table[rows], casting="unsafe")

    thread_list(fill, spans(count, max(BLOCK_CELLS // len(space), min(64, 16 * BLOCK_CELLS // len(space)), 1)))
    return table
