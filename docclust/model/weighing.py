"""Term weights after an update, from the clusters' sums instead of from the documents, which are gone."""

import numpy as np
from scipy import sparse

from docclust.model.terms import Terms
from docclust.text.arrays import Mask
from docclust.topics.learning import telling_of
from docclust.topics.views import column_sums, damp, row_sums
from docclust.vectors.weights import idf_of

_MOST_CORRECTION = 3.0
_RARE_DOCUMENTS = 3


def scaled(matrix: sparse.csr_matrix, by_column: np.ndarray, by_row: np.ndarray | None = None) -> sparse.csr_matrix:
    values = matrix.data * by_column[matrix.indices]
    if by_row is not None:
        values = values * np.repeat(by_row, np.diff(matrix.indptr))
    return sparse.csr_matrix((values.astype(np.float32), matrix.indices.copy(), matrix.indptr.copy()), matrix.shape)


def inverse(values: np.ndarray) -> np.ndarray:
    """1 / values, with 0 for 0."""
    return np.divide(1, values, out=np.zeros(len(values)), where=values > 0)


def lengths(matrix: sparse.csr_matrix) -> np.ndarray:
    return np.sqrt(row_sums(matrix.multiply(matrix).tocsr()))


def profiles(sums: sparse.csr_matrix, sizes: np.ndarray, weights: np.ndarray) -> sparse.csr_matrix:
    """Each cluster's use of each term with the weights taken out again. A member adds 1 in all."""
    bare = scaled(sums, inverse(weights))
    return scaled(bare, np.ones(len(weights)), sizes * inverse(row_sums(bare)))


def _estimate(terms: Terms, table: sparse.csr_matrix, number: int, plain: bool) -> tuple[np.ndarray, int]:
    """Nearly the weights that a fit gives one pile's terms, with 0 for those in no cluster; and its cluster count."""
    own, documents = np.flatnonzero(terms.pile == number), terms.each_pile[number].documents
    table, frequencies = table[:, own], terms.frequencies[own]
    sizes, used = row_sums(table), column_sums(table)
    table, sizes = table[sizes > 0], sizes[sizes > 0].astype(np.float64)
    weights = idf_of(frequencies, documents)
    if len(sizes) > 1 and not plain:
        entries, columns = float(frequencies.sum()), np.flatnonzero(used)
        evidence = np.zeros(len(own), np.float32)
        evidence[columns] = telling_of(table[:, columns].T.toarray(), sizes, entries * sizes.sum() / documents)
        weights = damp(weights, used * weights) * np.sqrt(evidence)
    return np.where(used > 0, weights, 0), len(sizes)


def reweighed(
    before: Terms, table_before: sparse.csr_matrix, after: Terms, table: sparse.csr_matrix, chosen: Mask, plain: bool
) -> np.ndarray:
    """Weights for the `chosen` terms, in the same columns as all the arguments.

    A term keeps what the estimate missed before, such as the emphasis on a named topic's words, so a few more
    documents change the weights only a little.
    """
    weights = np.zeros(len(after), np.float32)
    for number in np.unique(after.pile[chosen]).tolist():
        own = after.pile == number
        old = before.weights[own]
        (then, k_then), (now, k_now) = (
            _estimate(before, table_before, number, plain),
            _estimate(after, table, number, plain),
        )
        both = (old > 0) & (then > 0) & (now > 0) & (plain or k_then > 1 or k_now == 1)
        if both.any():
            missed = old[both] / then[both]
            now *= np.median(missed)
            now[both] *= np.clip(missed / np.median(missed), 1 / _MOST_CORRECTION, _MOST_CORRECTION)
        # A term of outliers alone says nothing yet of any cluster; it weighs as rare terms do.
        rare = now[(now > 0) & (after.frequencies[own] <= _RARE_DOCUMENTS)]
        usual = np.median(rare) if len(rare) else now.max() or 1
        weights[own] = np.where(now > 0, now, np.where((old > 0) & both.any(), old, usual))
    return weights * chosen
