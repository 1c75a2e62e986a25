"""The few documents that a model keeps, as counts of terms, so that it can tell a new topic from an old one."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from docclust.clustering.rows import as_csr

ROW_FIELDS = np.dtype(
    [
        ("digest", "<u8"),
        ("cluster", "<i4"),  # whose sum holds it; -1 for a pending outlier
        ("update", "<i4"),  # that brought it; 0 is the fit
        ("settled", "?"),  # it is in the sample that shows what the clusters are like; otherwise recent or pending
    ]
)
_ENTRIES = 400_000  # for each of the three kinds of row
_ROW_COST = 20  # in entries
_FEWEST_SETTLED = 30  # of each cluster that has so many
_FEWEST_RECENT = 50
_RECENT_SHARE = 0.3  # of the documents learned, so that a small model's sample grows with it


class Rows(NamedTuple):
    counts: sparse.csr_matrix
    facts: np.ndarray  # ROW_FIELDS

    def take(self, chosen: np.ndarray) -> "Rows":
        return Rows(as_csr(self.counts[chosen]), self.facts[chosen])


def new_rows(counts: sparse.csr_matrix, digests: np.ndarray, clusters: np.ndarray, update: int) -> Rows:
    facts = np.zeros(len(digests), ROW_FIELDS)
    facts["digest"], facts["cluster"], facts["update"] = digests, clusters, update
    return Rows(counts, facts)


def worth_keeping(rows: Rows, sizes: np.ndarray) -> Rows:
    """The latest outliers, the latest members, and a fair sample of each cluster's other members."""
    order = np.lexsort((rows.facts["digest"], -rows.facts["update"]))
    facts, costs = rows.facts[order], np.diff(rows.counts.indptr)[order] + _ROW_COST
    filled, member = costs > _ROW_COST, facts["cluster"] >= 0
    pending, recent = filled & ~member, filled & member & ~facts["settled"]
    pending &= np.cumsum(costs * pending) <= _ENTRIES
    recent &= np.cumsum(costs * recent) <= _ENTRIES
    recent &= np.cumsum(recent) <= max(_FEWEST_RECENT, _RECENT_SHARE * sizes.sum())
    facts["settled"] = member & ~recent

    # The lowest digests are a fair sample of all that ever passed through, in whatever order they came.
    sample = np.flatnonzero(filled & facts["settled"])
    sample = sample[np.lexsort((facts["digest"][sample], facts["cluster"][sample]))]
    clusters = facts["cluster"][sample]
    ranks = np.arange(len(sample)) - np.searchsorted(clusters, clusters)
    lengths = np.bincount(clusters, costs[sample])[clusters] / np.bincount(clusters)[clusters]
    sample = sample[ranks < np.maximum(_FEWEST_SETTLED, _ENTRIES / len(sizes) / lengths)]
    kept = np.concatenate([sample, np.flatnonzero(pending | recent)])
    return Rows(as_csr(rows.counts[order[kept]]), facts[kept])
