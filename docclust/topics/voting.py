"""Several cheap clusterings, of two kinds that err differently, and the partition that they most agree on."""

import numpy as np
from scipy.sparse import csr_matrix

from docclust.clustering import kernels
from docclust.clustering.annealing import anneal
from docclust.clustering.rows import as_csr
from docclust.clustering.spherical import hartigan
from docclust.clustering.starts import fill_empty, random_partition
from docclust.parallel import thread_map
from docclust.topics.anchors import Anchors
from docclust.topics.views import Views, column_sums

_CONSENSUS_STARTS = 8
_GROUP_STARTS = 4
# The sharpness of each pass. Broad topics take shape below 4, and haste there leaves two of them joined.
_SLOW = np.concatenate([np.linspace(1.8, 4, 14), [5, 6.5, 8, 10]])
_BRISK = np.geomspace(2, 10, 12)
_BRIEF = np.geomspace(3, 10, 8)


def begin(count: int, k: int, anchors: Anchors | None, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A voter's first labels, and the rows that it may move."""
    if anchors is None:
        return random_partition(count, k, rng), np.arange(count)
    return anchors.start(k, rng), anchors.movable(k)


def _soften(
    views: Views, turn: int, start: np.ndarray, k: int, movable: np.ndarray, schedule: np.ndarray
) -> np.ndarray:
    labels = anneal(views.soft[turn % len(views.soft)], views.bulk, start, k, movable, schedule)
    cost = np.zeros(len(labels))
    cost[movable] = 1
    fill_empty(labels, k, cost)
    return labels


def harden(views: Views, start: np.ndarray, k: int, movable: np.ndarray, tolerance: float = 0.003) -> np.ndarray:
    return hartigan(views.hard, start, k, movable=movable, tolerance=tolerance, max_passes=30).labels


def _from_small_groups(views: Views, k: int, rng: np.random.Generator) -> np.ndarray:
    """Cluster small groups of rows rather than rows, so that one tight story weighs no more than a loose one."""
    count = len(views)
    groups = min(8 * k + 30, count // 4)
    if groups < 2 * k:
        return random_partition(count, k, rng)
    group = hartigan(views.hard, random_partition(count, groups, rng), groups, tolerance=0.05, max_passes=4).labels
    sums = csr_matrix((np.ones(count, np.float32), (group, np.arange(count)))) @ views.hard
    np.sqrt(sums.data, out=sums.data)
    kernels.scale_to_unit(sums.indptr, sums.data)
    sums.data *= (column_sums(sums) ** -0.3)[sums.indices]
    kernels.scale_to_unit(sums.indptr, sums.data)
    runs = (hartigan(sums, random_partition(groups, k, rng), k, tolerance=0.003) for _ in range(_GROUP_STARTS))
    return max(runs, key=lambda run: run.objective).labels[group]


def vote(views: Views, k: int, pairs: int, anchors: Anchors | None, rng: np.random.Generator) -> list[np.ndarray]:
    """The labels of a soft and a hard voter for each pair, with no cluster empty.

    Pairs take turns to start from annealing, which finds broad topics, and from small groups, which keeps narrow ones.
    """
    views.prepare()

    def cast(turn: int, own: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        start, movable = begin(len(views), k, anchors, own)
        if turn % 2 == 0:
            start = soft = _soften(views, turn // 2, start, k, movable, _SLOW)
        else:
            start = start if anchors else _from_small_groups(views, k, own)
            soft = _soften(views, 0, start, k, movable, _BRIEF)
        return soft, harden(views, start, k, movable)

    return [labels for pair in thread_map(lambda job: cast(*job), enumerate(rng.spawn(pairs))) for labels in pair]


def poll(views: Views, k: int, pairs: int, rng: np.random.Generator) -> list[np.ndarray]:
    """A quicker vote, with every pair starting from annealing."""
    views.prepare()

    def cast(turn: int, own: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        start, movable = begin(len(views), k, None, own)
        soft = _soften(views, turn, start, k, movable, _BRISK)
        return soft, harden(views, soft, k, movable, 0.01)

    return [labels for pair in thread_map(lambda job: cast(*job), enumerate(rng.spawn(pairs))) for labels in pair]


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
