"""Move each row to the cluster whose other rows' words best predict its own (leave-one-out naive Bayes).

A cosine lets a few strong words decide. A likelihood asks about every word, which settles borderline rows better.
"""

import numpy as np

from docclust.clustering.lanes import LANES, filled, larger, load, rough_log2, store
from docclust.clustering.rows import cluster_sums
from docclust.jit import kernel
from docclust.topics.views import Views, column_sums

_TRUST = 5  # the weight of a cluster's own word frequencies, against 1 for the collection's
_PASSES = 4
_FEW = 0.003  # of the rows


def refine(views: Views, start: np.ndarray, k: int, movable: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`weights` (float32) is each term's say. Rows labelled -1 get a cluster too. No cluster loses its last row."""
    rows, labels = views.frequencies, start.astype(np.int32)
    table, known = cluster_sums(rows, labels, k)[0], labels >= 0
    sizes = np.bincount(labels[known], minlength=k)
    totals = np.bincount(labels[known], views.bulk[known], table.shape[1]).astype(np.float32)
    overall = column_sums(rows)
    rarity = _TRUST * overall.sum() / overall
    for _ in range(_PASSES):
        arrays = rows.indptr, rows.indices, rows.data
        moves = _sweep(*arrays, views.bulk, rarity, weights, movable, labels, sizes, table, totals)
        if moves <= _FEW * len(movable):
            break
    return labels


@kernel
def _sweep(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    bulk: np.ndarray,
    rarity: np.ndarray,
    weights: np.ndarray,
    visits: np.ndarray,
    labels: np.ndarray,
    sizes: np.ndarray,
    table: np.ndarray,
    totals: np.ndarray,
) -> int:
    width = table.shape[1]
    scores, scales, home = np.empty(width, np.float32), np.empty(width, np.float32), np.zeros(width, np.float32)
    moves = 0
    for row in visits:
        old = labels[row]
        start, stop = np.uint64(indptr[row]), np.uint64(indptr[row + 1])
        if old >= 0:
            if sizes[old] == 1:
                continue
            home[old] = 1
        for at in range(0, width, LANES):
            store(scores, at, filled(0))
            store(scales, at, filled(1) / larger(load(totals, at) - load(home, at) * bulk[row], 0.5))
        for p in range(start, stop):  # a wide table is read quickest along its rows
            term, value = np.uint32(indices[p]), data[p]
            rare, say = rarity[term], value * weights[term]
            for at in range(0, width, LANES):
                others = larger(load(table, term * width + at) - load(home, at) * value, 0)
                store(scores, at, load(scores, at) + rough_log2(others * load(scales, at) * rare + 1) * say)
        new = max(old, 0)
        home[new] = 0
        for cluster in range(len(sizes)):
            if scores[cluster] > scores[new] + 1e-3:
                new = cluster
        if new != old:
            labels[row] = new
            moves += 1
            for side, sign in ((np.int64(old), -1), (np.int64(new), 1)):
                if side >= 0:
                    sizes[side] += sign
                    totals[side] += sign * bulk[row]
                    for p in range(start, stop):
                        table[np.uint32(indices[p]), side] += np.float32(sign) * data[p]
    return moves
