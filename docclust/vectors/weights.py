"""From term counts to unit vectors."""

import numpy as np
from scipy.sparse import csr_matrix

from docclust.jit import kernel
from docclust.parallel import spans, thread_map

_BLOCK_ROWS = 4096


def idf(counts: csr_matrix) -> np.ndarray:
    """Smoothed inverse document frequency, float32: ln((1 + documents) / (1 + documents with the term)) + 1."""
    frequency = np.zeros(counts.shape[1], np.int64)
    for start, stop in spans(counts.nnz, 1 << 18):  # bincount widens what it is given
        frequency += np.bincount(counts.indices[start:stop], minlength=len(frequency))
    return idf_of(frequency, counts.shape[0])


def idf_of(frequency: np.ndarray, documents: int) -> np.ndarray:
    return (np.log((1 + documents) / (1 + frequency)) + 1).astype(np.float32)


def weigh(counts: csr_matrix, weights: np.ndarray) -> csr_matrix:
    """Unit rows, float32, of 1 + ln(count) times the term's weight. A count below 1 is taken as it is.

    The result shares its index arrays with `counts`, whose columns are put in order first.
    """
    if counts.shape[1] != len(weights):
        raise ValueError(f"there are {len(weights)} weights for {counts.shape[1]} terms")
    counts.sum_duplicates()
    indptr, indices = (np.ascontiguousarray(array, np.int32) for array in (counts.indptr, counts.indices))
    values, weights = (np.ascontiguousarray(array, np.float32) for array in (counts.data, weights))
    out = np.empty(len(values), np.float32)

    def fill(span: tuple[int, int]) -> None:
        _weigh(indptr[span[0] : span[1] + 1], indices, values, weights, out)

    list(thread_map(fill, spans(counts.shape[0], _BLOCK_ROWS)))
    vectors = csr_matrix((out, indices, indptr), shape=counts.shape)
    vectors.has_canonical_format = True
    return vectors


_SMALL = 64
_SUBLINEAR = np.concatenate([[0], 1 + np.log(np.arange(1, _SMALL))]).astype(np.float32)


@kernel
def _weigh(indptr: np.ndarray, indices: np.ndarray, counts: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(indptr) - 1):
        start, stop = np.uint64(indptr[row]), np.uint64(indptr[row + 1])
        square = 0.0
        for p in range(start, stop):
            count = counts[p]
            whole = np.uint32(min(max(count, np.float32(0)), np.float32(_SMALL - 1)))
            if np.float32(whole) == count:  # nearly always, and a look-up is quicker than a logarithm
                count = _SUBLINEAR[whole]
            elif count > 1:
                count = np.float32(1) + np.log(count)
            out[p] = count * weights[np.uint32(indices[p])]
            square += np.float64(out[p]) ** 2
        scale = np.float32(1 / np.sqrt(square) if square > 0 else 0)
        for p in range(start, stop):
            out[p] *= scale
