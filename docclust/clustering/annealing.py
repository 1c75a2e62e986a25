"""Soft clustering that starts vague and sharpens. A row has no say in its own cluster, so chance words do not hold it.

On short texts this finds far better clusters than hard moves, which freeze early.
"""

import numpy as np
from scipy.sparse import csr_matrix

from docclust.clustering import kernels
from docclust.clustering.rows import cluster_sums

_PILOT_ROWS = 256


def anneal(rows: csr_matrix, bulk: np.ndarray, start: np.ndarray, k: int, schedule: np.ndarray) -> np.ndarray:
    """Make one pass over the rows for each sharpness in `schedule`; return each row's best cluster.

    The rows are not negative, and `bulk` (float32) is how much room each takes up in a cluster. At sharpness 2 a
    typical row favours its best cluster over an average one by odds of k + 2. Clusters may end up empty.
    """
    labels = start.astype(np.int32)
    table = cluster_sums(rows, labels, k)[0]
    shares = kernels.new_table(len(labels), k)
    shares[np.arange(len(labels)), labels] = 1
    totals = np.bincount(labels, bulk, table.shape[1]).astype(np.float32)
    selves = np.asarray(rows.power(2).sum(axis=1), np.float32).ravel()

    def visit(turns: np.ndarray, sharpness: float) -> float:
        arrays = rows.indptr, rows.indices, rows.data
        return kernels.soft_sweep(*arrays, bulk, selves, turns, labels, shares, table, totals, k, sharpness)

    turns = np.arange(len(labels))
    lead = visit(turns[:_PILOT_ROWS], 0.0)
    for sharpness in schedule:
        if lead < 1e-20:  # no row shares a term with another
            break
        lead = visit(turns, float(sharpness * np.log(k + 2) / 2 / lead))
    return labels
