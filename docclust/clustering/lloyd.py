"""k-means by Lloyd's batch rounds: every row goes to its nearest centre, then every centre to its rows' middle."""

from collections.abc import Iterator
from functools import reduce
from itertools import islice
from typing import NamedTuple

import numpy as np

from docclust.clustering import lloyd_kernels as kernels
from docclust.clustering.distances import EUCLIDEAN, Space, dense
from docclust.clustering.seeding import spread_rows
from docclust.clustering.starts import fill_empty
from docclust.parallel import job_count, spans, thread_list

MAX_ROUNDS = 300
TOLERANCE = 1e-4
_THREAD_WORTHY = 1 << 22  # multiplications in a round


class Round(NamedTuple):
    before: np.ndarray  # the centres that the rows were measured against
    labels: np.ndarray  # int32
    after: np.ndarray


class Fit(NamedTuple):
    start: np.ndarray
    centres: np.ndarray
    labels: np.ndarray  # int32
    distances: np.ndarray  # from each row to its centre
    rounds: int


class _Plain:
    """The two halves of a round, for any metric."""

    def __init__(self, space: Space, mass: np.ndarray) -> None:
        self.space, self.mass = space, mass

    def assign(self, centres: np.ndarray) -> np.ndarray:
        labels, self.least = self.space.nearest(centres)
        return labels

    def distances(self) -> np.ndarray:
        return self.least

    def update(self, labels: np.ndarray, k: int, afresh: bool) -> np.ndarray:
        return self.space.centres(labels, k, self.mass)


class _Bounded:
    """The same for dense Euclidean rows, touching only the rows that may move."""

    def __init__(self, space: Space, mass: np.ndarray, centres: np.ndarray) -> None:
        self.rows, self.origin, self.mass, self.centres = space.rows, space.origin, mass, centres
        self.labels = np.zeros(len(space), np.int32)
        self.scale = 1 / (np.abs(space.rows[:: len(space) // 256 + 1] - space.origin).max() or 1.0)
        # Rows are assigned one by one, so here the cut may follow the thread count.
        parts = job_count() if len(space) * (centres.size + 8 * len(centres)) > _THREAD_WORTHY else 1
        self.blocks = [slice(*span) for span in spans(len(space), -(-len(space) // parts))]
        self.parts = thread_list(self._part, self.blocks)

    def _part(self, at: slice) -> tuple[np.ndarray, ...]:
        rows = self.rows[at]
        return rows, *kernels.sketch(rows, self.origin, self.scale), self.labels[at], np.zeros(len(rows))

    def assign(self, centres: np.ndarray) -> np.ndarray:
        before, self.centres = self.centres, centres
        thread_list(lambda part: kernels.assign(part, before, centres, self.origin, self.scale), self.parts)
        return self.labels.copy()

    def distances(self) -> np.ndarray:
        out = np.empty(len(self.rows))
        thread_list(lambda at: kernels.errors(self.rows[at], self.centres, self.labels[at], out[at]), self.blocks)
        return out

    def update(self, labels: np.ndarray, k: int, afresh: bool) -> np.ndarray:
        if afresh:
            self.counted = np.full(len(labels), -1, np.int32)
            self.sums, self.totals = np.zeros_like(self.centres), np.zeros(k)
        kernels.move_sums(self.rows, self.mass, labels, self.counted, self.sums, self.totals)
        return self.sums / self.totals[:, None]


def _halves(space: Space, mass: np.ndarray, start: np.ndarray) -> _Plain | _Bounded:
    return _Bounded(space, mass, start) if space.metric == EUCLIDEAN and not space.sparse else _Plain(space, mass)


def _rounds(halves: _Plain | _Bounded, centres: np.ndarray) -> Iterator[Round]:
    k, previous, fresh = len(centres), None, True
    while True:
        labels = halves.assign(centres)
        refilled = not kernels.all_used(labels, k)
        if refilled:
            fill_empty(labels, k, halves.distances())
        settled = previous is not None and np.array_equal(labels, previous)
        # Sums kept up by adding and taking away gather rounding, so a run ends only on sums made afresh.
        afresh = previous is None or settled or refilled
        after = centres if settled and fresh else halves.update(labels, k, afresh)
        if settled and (fresh or np.array_equal(halves.assign(after), labels)):
            yield Round(centres, labels, after)
            return
        yield Round(centres, labels, after)
        centres, previous, fresh = after, labels, afresh


def rounds(space: Space, mass: np.ndarray, start: np.ndarray) -> list[Round]:
    """Every round from the centres `start`, up to the one in which nothing moves."""
    return list(islice(_rounds(_halves(space, mass, start), start), MAX_ROUNDS))


def lloyd(
    space: Space, mass: np.ndarray, start: np.ndarray, *, max_rounds: int = MAX_ROUNDS, tolerance: float = 0.0
) -> Fit:
    """Run until no row moves, or the centres' summed squared shift is under `tolerance` times the mean variance.

    Needs as many distinct rows as centres. However the run ends, no cluster is empty and each row is in its nearest.
    """
    halves, count, least_shift = _halves(space, mass, start), 0, tolerance and tolerance * space.variance
    for last in islice(_rounds(halves, start), max_rounds):
        count += 1
        if least_shift and ((last.after - last.before) ** 2).sum() <= least_shift:
            break
    centres = last.after
    labels = halves.assign(centres)
    for _ in range(len(centres)):  # a centre put on a row keeps that row, so each turn fills one for good
        if kernels.all_used(labels, len(centres)):
            break
        centres, empty = centres.copy(), np.bincount(labels, minlength=len(centres)).argmin()
        centres[empty] = dense(space.rows[[halves.distances().argmax()]])
        labels = halves.assign(centres)
    return Fit(start, centres, labels, halves.distances(), count)


def objective(distances: np.ndarray, mass: np.ndarray, power: float) -> float:
    with np.errstate(over="ignore"):
        return float((mass * distances**power).sum())


def best_fit(fits: Iterator[Fit], mass: np.ndarray, power: float) -> Fit:
    """The one with the least objective, compared by its root, which a large power cannot overflow."""

    def root(fit: Fit) -> float:
        farthest = fit.distances.max() or 1.0
        return farthest * objective(fit.distances / farthest, mass, power) ** (1 / power)

    return reduce(lambda best, fit: min(best, fit, key=root), fits)


def spread_centres(space: Space, mass: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    return dense(space.rows[spread_rows(space.to_own, space.metric.power, mass, k, rng)])


def trials(
    space: Space, mass: np.ndarray, k: int, rng: np.random.Generator, count: int, max_rounds: int = MAX_ROUNDS
) -> Iterator[Fit]:
    """Runs from k-means++ starts, with fewer than k clusters only if there are fewer distinct rows."""
    for _ in range(count):
        yield lloyd(space, mass, spread_centres(space, mass, k, rng), max_rounds=max_rounds, tolerance=TOLERANCE)
