"""One language's rows, weighted in the ways that the voters need."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix

from docclust.clustering.rows import as_csr
from docclust.parallel import thread_map
from docclust.vectors.weights import idf, weigh

_DAMPING = 0.25
_SOFT_POWERS = (0.45, 0.25), (0.3, 0.6)  # of how often a term is seen, and of its IDF
_PRIOR_DOCUMENTS = 3  # a term counts as if seen this much more often, so that rare ones are not trusted too far
_LONE_TERM = 0.01  # a term of one document says nothing of who belongs together; it only keeps the row from vanishing


def column_sums(rows: csr_matrix) -> np.ndarray:
    return rows.T @ np.ones(rows.shape[0], np.float32)


def row_sums(rows: csr_matrix) -> np.ndarray:
    return rows @ np.ones(rows.shape[1], np.float32)


def damp(idf: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """`mass` is each term's sum over the unit TF-IDF rows."""
    return idf * np.maximum(mass, 1e-9) ** -_DAMPING


class Views:
    """Rows of counts, cut down to the terms that they use. `emphasis` multiplies each term's weight in every view."""

    def __init__(self, counts: csr_matrix, emphasis: np.ndarray | None = None) -> None:
        used = np.zeros(counts.shape[1], bool)
        used[counts.indices] = True
        self.columns = np.flatnonzero(used)
        if not used.all():
            indices = (np.cumsum(used, dtype=np.int32) - 1)[counts.indices]
            counts = as_csr(csr_matrix((counts.data, indices, counts.indptr), (counts.shape[0], len(self.columns))))
        self.counts = counts
        self.emphasis = (np.ones(len(used), np.float32) if emphasis is None else emphasis)[self.columns]

    def __len__(self) -> int:
        return int(self.counts.shape[0])

    def head(self, rows: int) -> "Views":
        """The first rows, which are a fair sample. Its `columns` are positions among this one's."""
        return Views(self.counts[:rows] if rows < len(self) else self.counts, self.emphasis)

    def rows_within(self, entries: int) -> int:
        """How many of the first rows hold no more than this many entries."""
        return int(np.searchsorted(self.counts.indptr, entries, "right")) - 1

    @cached_property
    def idf(self) -> np.ndarray:
        return idf(self.counts)

    @cached_property
    def damped(self) -> np.ndarray:
        """IDF, lowered for the terms that would make up most of every centroid."""
        return damp(self.idf, column_sums(weigh(self.counts, self.idf))) * self.emphasis

    @cached_property
    def frequencies(self) -> csr_matrix:
        return weigh(self.counts, np.ones(len(self.columns), np.float32))

    @cached_property
    def bulk(self) -> np.ndarray:
        """About the square root of each row's number of terms."""
        return row_sums(self.frequencies)

    @cached_property
    def hard(self) -> csr_matrix:
        """Unit rows for spherical k-means."""
        return weigh(self.counts, self.damped * self._shared)

    @cached_property
    def soft(self) -> list[csr_matrix]:
        """Rows for annealing, scaled much as in correspondence analysis, where every term has about the same say."""
        rows = self.frequencies
        seen = column_sums(rows) / rows.data.mean() + _PRIOR_DOCUMENTS
        scales = (seen**-damping * self.idf**rarity * self.emphasis * self._shared for damping, rarity in _SOFT_POWERS)
        return [
            csr_matrix((rows.data * scale[rows.indices], rows.indices, rows.indptr), rows.shape) for scale in scales
        ]

    def prepare(self) -> None:
        """Make the voters' views now, or each thread would make its own."""
        list(thread_map(lambda names: [getattr(self, name) for name in names], [("hard",), ("soft", "bulk")]))

    @property
    def _shared(self) -> np.ndarray:
        lone = self.idf > np.log((1 + len(self)) / 2.5) + 1
        return np.where(lone, np.float32(_LONE_TERM), np.float32(1))
