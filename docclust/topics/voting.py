"""Several cheap clusterings, of two kinds that err differently, and the partition that they most agree on."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_matrix

from docclust.clustering import kernels
from docclust.clustering.annealing import anneal
from docclust.clustering.rows import as_csr, sums_by
from docclust.clustering.spherical import Run, hartigan
from docclust.clustering.starts import fill_empty, random_partition
from docclust.parallel import thread_map
from docclust.topics.anchors import Anchors
from docclust.topics.views import Views, column_sums

NEARLY = 0.003  # the share of rows that may still be moving when a voter stops
_CONSENSUS_STARTS = 8
_GROUP_STARTS = 4
# The sharpness of each pass. Broad topics take shape below 4, and haste there leaves two of them joined.
_SLOW = np.concatenate([np.linspace(1.8, 4, 14), [5, 6.5, 8, 10]])
_BRISK = np.geomspace(2, 10, 12)
_BRIEF = np.geomspace(3, 10, 8)


def from_scratch(
    rows: csr_matrix, k: int, anchors: Anchors | None, rng: np.random.Generator, tolerance: float = 0.0
) -> Run:
    """One start of spherical k-means."""
    if anchors is None:
        return hartigan(rows, random_partition(rows.shape[0], k, rng), k, tolerance=tolerance)
    return hartigan(
        rows, anchors.start(k, rng), k, mass=anchors.mass(k), movable=anchors.movable(k), tolerance=tolerance
    )


def _soften(views: Views, turn: int, start: np.ndarray, k: int, schedule: np.ndarray) -> np.ndarray:
    labels = anneal(views.soft[turn % len(views.soft)], views.bulk, start, k, schedule)
    fill_empty(labels, k, np.zeros(len(labels)))
    return labels


def _harden(views: Views, start: np.ndarray, k: int, tolerance: float) -> np.ndarray:
    return hartigan(views.hard, start, k, tolerance=tolerance, max_passes=30).labels


def _from_small_groups(views: Views, k: int, rng: np.random.Generator) -> np.ndarray:
    """Cluster small groups of rows rather than rows, so that one tight story weighs no more than a loose one."""
    count = len(views)
    groups = min(8 * k + 30, count // 4)
    if groups < 2 * k:
        return random_partition(count, k, rng)
    group = hartigan(views.hard, random_partition(count, groups, rng), groups, tolerance=0.05, max_passes=4).labels
    sums = sums_by(views.hard, group, groups)
    np.sqrt(sums.data, out=sums.data)
    kernels.scale_to_unit(sums.indptr, sums.data)
    sums.data *= (column_sums(sums) ** -0.3)[sums.indices]
    kernels.scale_to_unit(sums.indptr, sums.data)
    runs = (hartigan(sums, random_partition(groups, k, rng), k, tolerance=NEARLY) for _ in range(_GROUP_STARTS))
    return max(runs, key=lambda run: run.objective).labels[group]


def _in_pairs(
    views: Views, cast: Callable[[int, np.random.Generator], list[np.ndarray]], pairs: int, rng: np.random.Generator
) -> list[np.ndarray]:
    views.prepare()
    return [labels for pair in thread_map(lambda job: cast(*job), enumerate(rng.spawn(pairs))) for labels in pair]


def vote(views: Views, k: int, pairs: int, anchors: Anchors | None, rng: np.random.Generator) -> list[np.ndarray]:
    """The labels of a soft and a hard voter for each pair, with no cluster empty.

    Pairs take turns to start from annealing, which finds broad topics, and from small groups, which keeps narrow ones.
    Both would forget a seeded start, so with anchors every voter is hard.
    """

    def cast(turn: int, own: np.random.Generator) -> list[np.ndarray]:
        if anchors:
            return [from_scratch(views.hard, k, anchors, own, NEARLY).labels for _ in range(2)]
        if turn % 2 == 0:
            start = soft = _soften(views, turn // 2, random_partition(len(views), k, own), k, _SLOW)
        else:
            start = _from_small_groups(views, k, own)
            soft = _soften(views, 0, start, k, _BRIEF)
        return [soft, _harden(views, start, k, NEARLY)]

    return _in_pairs(views, cast, pairs, rng)


def poll(views: Views, k: int, pairs: int, rng: np.random.Generator) -> list[np.ndarray]:
    """A quicker vote, with every pair starting from annealing."""

    def cast(turn: int, own: np.random.Generator) -> list[np.ndarray]:
        soft = _soften(views, turn, random_partition(len(views), k, own), k, _BRISK)
        return [soft, _harden(views, soft, k, 0.01)]

    return _in_pairs(views, cast, pairs, rng)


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
