"""Several cheap clusterings, of two kinds that err differently, and the partition that they most agree on."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from docclust.clustering.annealing import anneal
from docclust.clustering.rows import as_csr
from docclust.clustering.spherical import hartigan
from docclust.clustering.starts import fill_empty, random_partition
from docclust.parallel import thread_map
from docclust.topics.anchors import Anchors
from docclust.topics.views import Views

_CONSENSUS_STARTS = 8


class Effort(NamedTuple):
    passes: int
    tolerance: float  # the share of rows that may still be moving when a hard voter stops


THOROUGH, QUICK = Effort(16, 0.003), Effort(12, 0.01)


def begin(count: int, k: int, anchors: Anchors | None, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A voter's first labels, and the rows that it may move."""
    if anchors is None:
        return random_partition(count, k, rng), np.arange(count)
    return anchors.start(k, rng), anchors.movable(k)


def vote(
    views: Views, k: int, voters: int, effort: Effort, rng: np.random.Generator, anchors: Anchors | None = None
) -> list[np.ndarray]:
    """Each voter's labels, with no cluster empty. Hard and soft voters alternate."""
    hard = views.hard
    soft, bulk = (views.soft, views.bulk) if voters > 1 else (hard, np.empty(0))
    schedule = np.geomspace(2, 10, effort.passes)

    def cast(turn: tuple[int, np.random.Generator]) -> np.ndarray:
        start, movable = begin(len(views), k, anchors, turn[1])
        if turn[0] % 2 == 0:
            passes = 2 * effort.passes
            return hartigan(hard, start, k, movable=movable, tolerance=effort.tolerance, max_passes=passes).labels
        labels = anneal(soft, bulk, start, k, movable, schedule)
        fill_empty(labels, k, np.isin(np.arange(len(labels)), movable).astype(np.float32))
        return labels

    return list(thread_map(cast, enumerate(rng.spawn(voters))))


def agree(ballots: list[np.ndarray], k: int, anchors: Anchors | None = None) -> np.ndarray:
    """Cluster the rows by the votes that they got, starting from several voters' labels in turn."""
    count, voters = len(ballots[0]), len(ballots)
    columns = np.stack(ballots, axis=1) + k * np.arange(voters, dtype=np.int32)
    values = np.full(columns.size, voters**-0.5, np.float32)
    votes = as_csr(csr_matrix((values, columns.ravel(), voters * np.arange(count + 1)), (count, k * voters)))
    movable = anchors.movable(k) if anchors else None
    runs = thread_map(
        lambda start: hartigan(votes, start, k, movable=movable, tolerance=0.002), ballots[:_CONSENSUS_STARTS]
    )
    return max(runs, key=lambda run: run.objective).labels
