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
from docclust.topics.views import Views, column_sums
from docclust.vectors.weights import weigh

_MOST_CANDIDATES = 16  # from each way of starting
_ROUNDS = 4
_POOR_FIT = 0.5  # of the cosine that is usual in a cluster
_MOST_EXPECTED = 0.2  # of a group, had the recent rows been like the settled ones
_LEAST_COHESION = 0.7  # of the old clusters'
_HIDDEN = 3  # times as many documents for a topic that fits old clusters well
_RELATED = 0.1
DEBUG = False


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
    cohesion: float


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
    return _Field(rows, home, best, poor, np.arange(len(home)) < count, float(np.median(typical)))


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


def _grown(field: _Field, members: np.ndarray, rounds: int) -> tuple[np.ndarray, np.ndarray]:
    """Let each group by itself compete with the old clusters. Returns the rows that each attracts, and the cosines."""
    for _ in range(rounds):
        cosines = _cosines(field.rows, members)
        attracted = (cosines > field.cosines[:, None]) & (cosines > 0.3 * _medians(cosines, members))
        members = attracted & ~field.settled[:, None]
    return attracted, cosines


def _starts(field: _Field, least: int, rng: np.random.Generator) -> np.ndarray:
    """Groups of the whole pool, and of the rows that fit badly."""
    starts = []
    for chosen in (~field.settled, ~field.settled & field.poor):
        rows = np.flatnonzero(chosen)
        starts.append(chosen[:, None])
        if (count := min(len(rows) // least, _MOST_CANDIDATES)) > 1:
            start = random_partition(len(rows), count, rng)
            labels = hartigan(as_csr(field.rows[rows]), start, count, tolerance=0.02, max_passes=8).labels
            starts.append(np.zeros((len(chosen), count), np.bool_))
            starts[-1][rows, labels] = True
    return np.hstack(starts)


def _evidence(field: _Field, pool: Pool, attracted: np.ndarray, cosines: np.ndarray, least: int) -> float:
    """How many more rows a group has than an old topic would, or 0 unless it deserves a cluster."""
    count, k = np.count_nonzero(field.settled), field.home.max() + 1
    members, homes = attracted[count:] & ~pool.of_fit, field.home[count:][~pool.of_fit]
    if (size := np.count_nonzero(members)) < least or not (members & pool.latest).any():
        return 0
    held = np.bincount(field.home[:count], minlength=k)
    taken = np.bincount(field.home[:count], attracted[:count], k)
    arrived = np.bincount(homes + 1, minlength=k + 1)[1:]
    expected = arrived @ (taken / held) + pool.growth * np.count_nonzero(attracted[count:] & pool.of_fit)
    joined = np.bincount(field.home[count:][members] + 1, minlength=k + 1)[1:]
    unseen = joined @ (arrived / held) / size  # the rows that one more settled row would have stood for
    poor = field.poor[count:][members].mean()
    cohesion = np.median(cosines[count:][members]) / max(field.cohesion, 1e-6)
    gain = np.median(field.cosines[count:][members]) / np.median(cosines[count:][members])
    apart = poor >= 0.6 and expected <= _MOST_EXPECTED * size
    hidden = size >= _HIDDEN * least and expected + 2 * unseen <= _MOST_EXPECTED * size
    if DEBUG and expected < 0.5 * size:
        DEBUG(
            members,
            f"size {size} least {least} exp {expected / size:.2f} unseen {unseen / size:.2f} poor {poor:.2f} coh {cohesion:.2f} gain {gain:.2f}",
        )
    return float(size - expected) if (apart or hidden) and cohesion >= _LEAST_COHESION else 0


def _related(field: _Field, members: np.ndarray) -> np.ndarray:
    """Groups by groups: which differ from the settled rows in the same direction."""
    means = (field.rows.T @ members.astype(np.float32)) / members.sum(axis=0)
    means -= (column_sums(field.rows[field.settled]) / np.count_nonzero(field.settled))[:, None]
    means /= np.maximum(np.linalg.norm(means, axis=0), 1e-9)
    if DEBUG:
        DEBUG(None, str((means.T @ means).round(2)))
    return means.T @ means >= _RELATED


def new_topics(
    settled: sparse.csr_matrix,
    clusters: np.ndarray,
    sizes: np.ndarray,
    pool: Pool,
    least: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """For each row of the pool, its new topic or -1. `clusters` are the settled rows', and `sizes` the clusters'."""
    field = _field(settled, clusters, sizes, pool.counts)
    attracted, cosines = _grown(field, _starts(field, least, rng), _ROUNDS)
    evidence = np.array([_evidence(field, pool, *own, least) for own in zip(attracted.T, cosines.T, strict=True)])
    groups, count = np.full(len(field.home), -1), 0
    if evidence.any():
        order = np.argsort(-evidence, kind="stable")[: np.count_nonzero(evidence)]
        members = attracted[:, order] & ~field.settled[:, None]
        related, free = _related(field, members), np.ones(len(order), np.bool_)
        for first in range(len(order)):
            if free[first]:
                # Football and tennis that arrive together are one new topic, as they would be in a fit.
                rows = members[:, related[first] & free].any(axis=1) & (groups < 0)
                free &= ~related[first]
                if np.count_nonzero(rows) >= least and (rows[len(clusters) :] & pool.latest).any():
                    groups[rows], count = count, count + 1
    return groups[len(clusters) :]
