"""With many clusters, a rare term's row of the table is nearly all zeros: the rows that have it are quicker read."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from docclust.clustering.rows import as_csr

_FEWEST_CLUSTERS = 128
_CLUSTERS_PER_ROW = 10  # reading this many cells of the table costs about as much as visiting one row


class Postings(NamedTuple):
    """Each row's rare terms, and each term's rows, both in compressed sparse form."""

    row_starts: np.ndarray
    terms: np.ndarray
    values: np.ndarray
    term_starts: np.ndarray
    rows: np.ndarray
    masses: np.ndarray  # the row's value times its mass

    def squares(self, labels: np.ndarray, k: int) -> np.ndarray:
        """What these terms add to the squared length of each cluster's sum."""
        if not len(self.rows):
            return np.zeros(k)
        entries = self.masses.astype(np.float64), labels[self.rows], self.term_starts.copy()
        sums = csr_matrix(entries, (len(self.term_starts) - 1, k)).tocsc()
        sums.sum_duplicates()
        return np.asarray(sums.power(2).sum(axis=0)).ravel()


def split_rare(rows: csr_matrix, mass: np.ndarray, taking_part: np.ndarray, k: int) -> tuple[csr_matrix, Postings]:
    """The columns of the common terms, and the postings of the others. With few clusters, all terms are common."""
    if k < _FEWEST_CLUSTERS:
        none, no_values = np.empty(0, np.int32), np.empty(0, np.float32)
        return rows, Postings(np.zeros(rows.shape[0] + 1, np.int32), none, no_values, none, none, no_values)
    is_rare = np.bincount(rows.indices, minlength=rows.shape[1]) * _CLUSTERS_PER_ROW <= k
    rare = as_csr(rows[:, is_rare])
    weighted = rare.data * np.repeat((mass * taking_part).astype(np.float32), np.diff(rare.indptr))
    by_term = as_csr(csr_matrix((weighted, rare.indices, rare.indptr), rare.shape).T)
    by_term.eliminate_zeros()
    arrays = rare.indptr, rare.indices, rare.data, by_term.indptr, by_term.indices, by_term.data
    return as_csr(rows[:, ~is_rare]), Postings(*arrays)
