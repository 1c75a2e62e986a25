"""Spherical k-means by Hartigan's method: one row at a time moves to wherever it most raises the summed cosine.

A row that no move improves is also nearest its own centroid, but not the other way round, so this passes
through the states where Lloyd's batch steps stall on sparse text.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from docclust.clustering import kernels
from docclust.clustering.postings import split_rare
from docclust.clustering.rows import cluster_sums, nearest_centroids, unit_centroids
from docclust.clustering.starts import fill_empty

MAX_PASSES = 300
_CALM = 0.1  # once a pass moves fewer rows than this share, the next moves are among the rows that nearly moved
_WATCHED = 0.25
_WATCHED_PASSES = 10
_DEPTH = 3
_STIRRED_MOVES = 6  # for each cluster in a pass, below which the rows near those moves are revisited
_STIRRED_SHARE = 0.05
_STIRRED_PASSES = 20
_WIDE = 32  # with more clusters than this, looking at two is much quicker than looking at all
_WORTH_NARROWING = 200


class Run(NamedTuple):
    labels: np.ndarray  # int32
    table: np.ndarray  # the clusters' sums, float32 (terms, k or more)
    squares: np.ndarray  # their squared lengths, float64 (k,)
    passes: int

    @property
    def objective(self) -> float:
        """The rows' summed cosine to their centroids."""
        return float(np.sqrt(self.squares).sum())

    def centroids(self) -> np.ndarray:
        return unit_centroids(self.table, self.squares)


def hartigan(
    rows: csr_matrix,
    start: np.ndarray,
    k: int,
    *,
    mass: np.ndarray | None = None,
    movable: np.ndarray | None = None,
    tolerance: float = 0.0,
    max_passes: int = MAX_PASSES,
    eager: bool = True,
    summed: bool = True,
) -> Run:
    """Improve the labels `start` of unit rows until a pass moves at most the share `tolerance` of them.

    Rows labelled -1 take no part. `mass` (float64, positive) weighs the rows. `movable` lists the rows that may move,
    in the order of their turns. With no tolerance, the run ends on a pass without a move against freshly added sums.
    If not `eager`, a row moves only to a nearer centroid, which keeps as much of `start` as the guarantees allow.
    Unless `summed`, the run's table may lack the rare terms, which saves time and memory when k is large.
    """
    labels = start.astype(np.int32)
    mass = np.ones(len(labels)) if mass is None else mass
    movable = np.flatnonzero(labels >= 0) if movable is None else movable
    sizes = np.bincount(labels[labels >= 0], minlength=k)
    slack, rivals = np.ones(len(labels), np.float32), np.zeros(len(labels), np.int32)
    common, rare = split_rare(rows, mass, labels >= 0, k)

    def added_up() -> tuple[np.ndarray, np.ndarray]:
        table, squares = cluster_sums(common, labels, k, mass)
        return table, squares + rare.squares(labels, k)

    table, squares = added_up()

    def visit(turns: np.ndarray, hasty: bool = False) -> int:
        arrays = common.indptr, common.indices, common.data, rare
        return kernels.sweep(*arrays, mass, turns, labels, sizes, table, squares, slack, rivals, eager, hasty)

    passes, fresh, few = 0, True, tolerance * len(movable) / 2
    while passes < max_passes:
        passes, before = passes + 1, labels.copy()
        moves = visit(movable)
        if moves <= 2 * few and (fresh or tolerance):
            break
        fresh = False
        if common is not rows and moves < _STIRRED_MOVES * k:
            _visit_stirred(visit, movable, before, labels, rivals, slack, few)
            fresh = not tolerance
        elif 0 < moves < _CALM * len(movable):
            _visit_waverers(partial(visit, hasty=k > _WIDE), movable, slack, few)
        if fresh or not moves:
            (table, squares), fresh = added_up(), True
    if summed and common is not rows:
        table, squares = cluster_sums(rows, labels, k, mass)
    return Run(labels, table, squares, passes)


def _visit_stirred(
    visit: Callable[[np.ndarray], int],
    among: np.ndarray,
    before: np.ndarray,
    labels: np.ndarray,
    rivals: np.ndarray,
    slack: np.ndarray,
    few: float,
) -> None:
    """Among many small clusters a move unsettles only two: revisit the rows that have those as home or rival."""
    most = int(_STIRRED_SHARE * len(among)) + 1
    for _ in range(_STIRRED_PASSES):
        moved, stirred = labels != before, np.zeros(max(labels.max(), rivals.max()) + 1, bool)
        stirred[labels[moved]] = stirred[before[moved]] = True
        before, near = labels.copy(), among[stirred[labels[among]] | stirred[rivals[among]]]
        if len(near) > most:
            near = near[slack[near] <= np.partition(slack[near], most)[most]]
        if visit(near) <= few:
            break


def _visit_waverers(
    visit: Callable[[np.ndarray], int], among: np.ndarray, slack: np.ndarray, few: float, depth: int = _DEPTH
) -> None:
    """Bring to rest the rows that were nearest to moving, each time starting with the nearest of those."""
    margins = slack[among]
    rank = int(_WATCHED * len(among))
    watched = among[margins <= np.partition(margins, rank)[rank]]
    for _ in range(_WATCHED_PASSES):
        moves = visit(watched)
        if moves <= few:
            break
        if depth > 1 and moves < _CALM * len(watched) and len(watched) > _WORTH_NARROWING:
            _visit_waverers(visit, watched, slack, few, depth - 1)


def start_from_centroids(rows: csr_matrix, centroids: np.ndarray) -> np.ndarray:
    labels, cosines = nearest_centroids(rows, centroids)
    fill_empty(labels, len(centroids), -cosines)
    return labels
