"""Which of the recent documents share a topic that no cluster has.

Any part of a cluster is nearer to its own centre than to the cluster's, so a tight group proves nothing. A group is a
new topic when its centre attracts many recent rows and hardly any of the settled rows of the clusters that they left.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from docclust.clustering.rows import as_csr, times
from docclust.clustering.spherical import hartigan
from docclust.clustering.starts import random_partition
from docclust.topics.views import Views
from docclust.vectors.weights import weigh

FEWEST_FOUNDERS = 3
_MOST_CANDIDATES = 16  # from each way of starting
_ROUNDS = 4
_POOR_FIT = 0.5  # of the cosine that is usual in a cluster
_FRINGE = 0.3  # the same for a group, below which it does not attract a row
_LOOSE = 0.1  # of the settled rows that fit poorly, as short comments do
_LEAST_COHESION = 0.65  # of the old clusters'
_EXPLAINED = 0.2  # the share of a group that old topics may account for; twice that if it is as large as a cluster
_SURPRISE = 22  # the G statistic that the rest must reach, and again twice that
_HIDDEN = 3  # times the least size: what a topic needs if old clusters fit it well
_KINSHIP = 0.12  # how much more alike than two old clusters the halves of one topic are, out of what is possible


class Pool(NamedTuple):
    """The rows that may found a cluster."""

    counts: sparse.csr_matrix
    latest: np.ndarray  # came with this update
    of_fit: np.ndarray  # outliers of the fit, which show that a topic is not new
    growth: float  # the documents learned since the fit, for each one fitted


class _Field(NamedTuple):
    """Settled rows, then the pool's, in a space that favours no cluster."""

    rows: sparse.csr_matrix
    home: np.ndarray  # a settled row's cluster; for the others the nearest, or -1
    cosines: np.ndarray  # to it
    poor: np.ndarray  # fits it badly
    settled: np.ndarray
    cohesion: float  # the cosine that is usual in a cluster
    usual_size: float
    least: int


def _field(settled: sparse.csr_matrix, clusters: np.ndarray, sizes: np.ndarray, pool: sparse.csr_matrix) -> _Field:
    views = Views(as_csr(sparse.vstack([settled, pool], "csr")))
    rows, count = weigh(views.counts, views.damped), len(clusters)
    ids, labels, held = np.unique(clusters, return_inverse=True, return_counts=True)
    members = np.zeros((rows.shape[0], len(ids)), np.float32)
    members[np.arange(count), labels] = 1
    table = rows.T @ members
    # A sample's centre is blurred by its rows' own words. This is the length that the whole cluster's mean has.
    pairs = np.maximum(np.square(table).sum(axis=0) - held, 0) / np.maximum(held * (held - 1), 1)
    length = np.sqrt(pairs + (1 - pairs) / np.maximum(sizes[ids], held))
    cosines = np.maximum(times(rows, table) - members, 0) / np.maximum(held - members, 1) / length
    home = np.concatenate([labels, cosines[count:].argmax(axis=1)])
    best = cosines.max(axis=1)
    typical = _medians(cosines, members > 0)
    poor = best <= _POOR_FIT * typical[home]
    home[count:][best[count:] < 1e-4] = -1
    scale = float(np.median(typical)), float(np.median(sizes[ids])), least_size(sizes[ids])
    return _Field(rows, home, best, poor, np.arange(len(home)) < count, *scale)


def _cosines(rows: sparse.csr_matrix, members: np.ndarray) -> np.ndarray:
    """Rows by groups: each row's cosine to the sum of the group's other rows."""
    inside = members.astype(np.float32)
    table = rows.T @ inside
    dots = times(rows, table)
    others = np.square(table).sum(axis=0) - inside * (2 * dots - 1)
    cosines = (dots - inside) / np.sqrt(np.maximum(others, 0.25))
    return np.where(cosines > 1e-4, cosines, 0)


def _medians(cosines: np.ndarray, members: np.ndarray) -> np.ndarray:
    return np.array([np.median(own[held]) if held.any() else 0 for own, held in zip(cosines.T, members.T, strict=True)])


def _grown(field: _Field, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Let each group by itself compete with the old clusters. Returns the rows that each attracts, and the cosines."""
    for _ in range(_ROUNDS):
        cosines = _cosines(field.rows, members)
        attracted = (cosines > field.cosines[:, None]) & (cosines > _FRINGE * _medians(cosines, members))
        members = attracted & ~field.settled[:, None]
    return attracted, cosines


def _starts(field: _Field, rng: np.random.Generator) -> np.ndarray:
    """Groups of the whole pool, and of the rows that fit badly."""
    starts = []
    for chosen in (~field.settled, ~field.settled & field.poor):
        rows = np.flatnonzero(chosen)
        starts.append(chosen[:, None])
        if (count := min(len(rows) // field.least, _MOST_CANDIDATES)) > 1:
            start = random_partition(len(rows), count, rng)
            labels = hartigan(as_csr(field.rows[rows]), start, count, tolerance=0.02, max_passes=8).labels
            starts.append(np.zeros((len(chosen), count), np.bool_))
            starts[-1][rows, labels] = True
    return np.hstack(starts)


def _surprise(size: int, expected: float, exposure: float) -> float:
    """The G statistic for a group of this size, where each settled row stands for `exposure` rows of the pool."""
    found = np.array([size, expected / exposure])
    by_chance = found.sum() * np.array([exposure, 1]) / (1 + exposure)
    return float(2 * found[found > 0] @ np.log(found[found > 0] / by_chance[found > 0]))


def _evidence(field: _Field, pool: Pool, attracted: np.ndarray, cosines: np.ndarray) -> float:
    """What a group is worth as a new topic, or 0 unless it deserves a cluster."""
    count, k = np.count_nonzero(field.settled), field.home.max() + 1
    members, homes, poor = attracted[count:] & ~pool.of_fit, field.home[count:], field.poor[count:]
    if (size := int(members.sum())) < field.least or not (members & pool.latest).any():
        return 0
    if (cohesion := np.median(cosines[count:][members])) < _LEAST_COHESION * field.cohesion:
        return 0
    held, taken = (np.bincount(field.home[:count], own, k) for own in (None, attracted[:count]))
    exposures = np.bincount(homes[~pool.of_fit] + 1, minlength=k + 1)[1:] / held
    expected = float(exposures @ taken + pool.growth * np.count_nonzero(attracted[count:] & pool.of_fit))
    overall = np.count_nonzero(~pool.of_fit) / count
    if poor[members].mean() > 0.5 and expected <= _EXPLAINED * size:
        # A small model has too few rows for any statistic. A group needs none if it has little in common with the
        # clusters and is too large a share of the misfits to have been picked from them by chance.
        loose = field.poor[:count].mean() > _LOOSE  # then any row may be a misfit
        share = min(size / (len(poor) if loose else np.count_nonzero(poor)), 1)
        foreign = (
            share >= (0.5 if loose else 0.25)
            and np.median(field.cosines[count:][members]) <= _POOR_FIT * share**0.4 * cohesion
        )
        if foreign or _surprise(size, expected, overall) >= _SURPRISE:
            return size - 2 * expected
    surprise = _surprise(size, expected, np.append(exposures, overall)[homes[members]].mean())
    clear = expected <= _EXPLAINED * size and surprise >= _SURPRISE
    large = 2 * size >= field.usual_size and expected <= 2 * _EXPLAINED * size and surprise >= 2 * _SURPRISE
    return size - 2 * expected if size >= _HIDDEN * field.least and (clear or large) else 0


def _likeness(rows: sparse.csr_matrix, labels: np.ndarray) -> float:
    """The median cosine between two groups' centres, were the groups endless."""
    members = labels[:, None] == np.unique(labels)
    table, sizes = rows.T @ members.astype(np.float32), members.sum(axis=0)
    pairs = (table.T @ table - np.diag(sizes)) / np.maximum(np.outer(sizes, sizes) - np.diag(sizes), 1)
    lengths = np.sqrt(np.maximum(pairs.diagonal(), 1e-6))
    cosines = (pairs / np.outer(lengths, lengths))[np.triu_indices(len(sizes), 1)]
    return min(float(np.median(cosines)), 1) if len(cosines) else 0


def _divided(field: _Field, founders: np.ndarray, bar: float, rng: np.random.Generator) -> list[np.ndarray]:
    """Topics about as broad as the old ones: football and tennis that arrive together are one, sport and law two."""
    if len(founders) >= 2 * field.least:
        rows = as_csr(field.rows[founders])
        runs = (hartigan(rows, random_partition(len(founders), 2, rng), 2, tolerance=0.01) for _ in range(_ROUNDS))
        halves = max(runs, key=lambda run: run.objective).labels
        smaller = np.bincount(halves).min()
        # A narrow part of a topic differs from the rest more than a broad one does, and a few rows do by chance.
        allowance = min(smaller / field.usual_size, 1) ** 0.15 * (1 if smaller >= _HIDDEN * field.least else 0.4)
        if smaller >= field.least and _likeness(rows, halves) < bar * allowance:
            return [topic for half in (0, 1) for topic in _divided(field, founders[halves == half], bar, rng)]
    return [founders]


def least_size(sizes: np.ndarray) -> int:
    """How many documents found a cluster beside clusters of these sizes."""
    return max(FEWEST_FOUNDERS, int(np.median(sizes) ** 0.5))


def new_topics(
    settled: sparse.csr_matrix, clusters: np.ndarray, sizes: np.ndarray, pool: Pool, rng: np.random.Generator
) -> np.ndarray:
    """For each row of the pool, its new topic or -1. `clusters` are the settled rows', and `sizes` the clusters'."""
    field = _field(settled, clusters, sizes, pool.counts)
    attracted, cosines = _grown(field, _starts(field, rng))
    evidence = np.array([_evidence(field, pool, *own) for own in zip(attracted.T, cosines.T, strict=True)])
    founding, groups = np.zeros(len(field.home), np.bool_), np.full(len(field.home), -1)
    for candidate in np.argsort(-evidence, kind="stable")[: np.count_nonzero(evidence)]:
        members = attracted[:, candidate] & ~field.settled
        if np.count_nonzero(members & founding) <= 0.5 * min(members.sum(), founding.sum()):
            founding |= members
    if founding.any():
        usual = _likeness(field.rows[field.settled], clusters)
        for number, rows in enumerate(_divided(field, np.flatnonzero(founding), usual + _KINSHIP * (1 - usual), rng)):
            cohesion = np.median(_cosines(as_csr(field.rows[rows]), np.ones((len(rows), 1))))
            groups[rows] = number if cohesion >= _LEAST_COHESION * field.cohesion else -1
    return groups[len(clusters) :]
