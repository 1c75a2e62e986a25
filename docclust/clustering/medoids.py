"""k-medoids: k of the rows themselves, chosen for the least summed distance from every row to its nearest."""

from typing import NamedTuple

import numpy as np

from docclust.clustering.distances import Precomputed, Space, distance_table
from docclust.clustering.medoid_kernels import swap
from docclust.clustering.seeding import spread_rows
from docclust.errors import InputError, UsageError
from docclust.notices import tracked
from docclust.parallel import spans

MAX_PASSES = 100
_PAM_LIMIT = 20_000  # rows; their table takes 1.6 GB
_PAM_CHOSEN_UP_TO = 10_000
_PAM_ROWS_EACH = 250  # for each cluster; with more, CLARA does as well
_SAMPLES = 4
_SAMPLE_ROWS = 2_000
_POLISHES = 3
_POLISH_CELLS = 30_000_000


class Medoids(NamedTuple):
    indices: np.ndarray  # int64 (k,): the rows that are medoids
    labels: np.ndarray  # int32: each row's nearest medoid
    distances: np.ndarray  # to that medoid
    loss: float
    passes: int


def resolve_method(method: str, count: int, k: int) -> str:
    if method not in ("auto", "pam", "clara"):
        raise UsageError(f"method is {method!r}; give 'auto', 'pam' or 'clara'")
    if method == "pam" and count > _PAM_LIMIT:
        raise InputError(f"PAM keeps every distance, so its limit is {_PAM_LIMIT:,} rows, not {count:,}; use clara")
    if method != "auto":
        return method
    return "pam" if count <= min(max(_PAM_ROWS_EACH * k, _SAMPLE_ROWS), _PAM_CHOSEN_UP_TO) else "clara"


def kmedoids(
    space: Space | Precomputed,
    mass: np.ndarray,
    k: int,
    rng: np.random.Generator,
    *,
    method: str = "auto",
    start: np.ndarray | None = None,
    starts: int = 1,
    max_passes: int = MAX_PASSES,
) -> Medoids:
    """Search from the k different rows `start`, or from the best of `starts` k-means++ picks.

    Without `start` there are fewer than k medoids if there are fewer distinct rows. Under cosine, no row may be zero.
    """
    search = _pam if resolve_method(method, len(space), k) == "pam" else _clara
    return search(space, mass, k, rng, start, starts, max_passes)


def central_rows(space: Space, labels: np.ndarray, mass: np.ndarray, each: int = 1) -> np.ndarray:
    """The `each` rows nearest each cluster's centre, by cluster. Under cosine the nearest is exactly its medoid."""
    apart = space.to_assigned(space.centres(labels, labels.max() + 1, mass), labels)
    order = np.lexsort((apart, labels))
    return order[np.arange(len(order)) - np.searchsorted(labels[order], labels[order]) < each]


def _settle(space: Space | Precomputed, mass: np.ndarray, medoids: np.ndarray, passes: int) -> Medoids:
    labels, distances = space.nearest_own(medoids)
    labels[medoids] = np.arange(len(medoids))
    return Medoids(medoids, labels, distances, float((mass * distances).sum()), passes)


def _pam(
    space: Space | Precomputed,
    mass: np.ndarray,
    k: int,
    rng: np.random.Generator,
    start: np.ndarray | None,
    starts: int,
    max_passes: int,
) -> Medoids:
    table, rows = distance_table(space), np.arange(len(space))

    def run() -> Medoids:
        medoids = spread_rows(table.__getitem__, 1.0, mass, k, rng) if start is None else start.astype(np.int64)
        if len(medoids) == 1:
            return _settle(space, mass, np.einsum("ij,j->i", table, mass).argmin(keepdims=True), 1)
        passes = swap(table, rows, rng.permutation(rows), mass, medoids, table[medoids].T.copy(), max_passes)
        return _settle(space, mass, medoids, passes)

    return min((run() for _ in range(starts if start is None else 1)), key=lambda found: found.loss)


def _clara(
    space: Space | Precomputed,
    mass: np.ndarray,
    k: int,
    rng: np.random.Generator,
    start: np.ndarray | None,
    starts: int,
    max_passes: int,
) -> Medoids:
    """PAM on samples that hold the best medoids so far, each judged on all the rows."""
    # Picking from all the rows finds the small, far clusters that a sample would miss.
    first = spread_rows(space.to_own, 1.0, mass, k, rng) if start is None else start.astype(np.int64)
    best, k = _settle(space, mass, first, 0), len(first)
    size = max(min(400 + 50 * k, _SAMPLE_ROWS), min(4 * k, _PAM_CHOSEN_UP_TO))
    for _ in tracked("Choosing medoids", range(_SAMPLES * starts), _SAMPLES * starts):
        sample = np.union1d(best.indices, rng.choice(len(space), min(size, len(space)), replace=False))
        found = _pam(space.subset(sample), mass[sample], k, rng, sample.searchsorted(best.indices), 1, max_passes)
        best = min(_settle(space, mass, sample[found.indices], found.passes), best, key=lambda fit: fit.loss)
    return _polish(space, mass, best, max_passes) if isinstance(space, Space) else best


def _polish(space: Space, mass: np.ndarray, best: Medoids, max_passes: int) -> Medoids:
    """Offer the rows in the middle of each cluster as swaps, priced on all the rows, since samples hold few of them."""
    k, batch = len(best.indices), max(_POLISH_CELLS // len(space), 1)
    for _ in range(_POLISHES):
        candidates = central_rows(space, best.labels, mass, min(max(batch // k, 1), 50))
        medoids, held = best.indices.copy(), distance_table(space, best.indices).T.copy()
        for start, stop in spans(len(candidates), batch):
            table = distance_table(space, candidates[start:stop])
            if k == 1:
                medoids[0] = candidates[np.einsum("ij,j->i", table, mass).argmin()]
            else:
                swap(table, candidates[start:stop], np.arange(stop - start), mass, medoids, held, max_passes)
        found = _settle(space, mass, medoids, best.passes)
        if found.loss >= best.loss:
            break
        best = found
    return best
