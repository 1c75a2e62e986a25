"""Fuzzy c-means (Bezdek): every row belongs to every cluster by a share, and pulls on its centre by that share ** m.

Between unit rows and unit centres the squared Euclidean distance is twice the cosine distance, so one formula
serves both metrics.
"""

from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from docclust.clustering import fuzzy_kernels as kernels
from docclust.clustering.distances import Space, summed_powers, unit
from docclust.clustering.rows import as_csr, times
from docclust.errors import UsageError
from docclust.parallel import spans, thread_list

TEXTBOOK_FUZZIFIER = 2.0
MAX_ROUNDS = 300
TOLERANCE = 1e-5
FLAT = "the memberships are flat: some clusters cannot be told apart; use a fuzzifier nearer 1, or fewer clusters"
_ALIKE = 0.99  # the cosine between two clusters' memberships at which they are one cluster
_TOP_SHARE = 0.85  # the mean highest membership that a chosen fuzzifier starts from
_BLOCK_WORK = 1 << 20


class Fuzzy(NamedTuple):
    centres: np.ndarray  # float64 (k, columns)
    memberships: np.ndarray  # float64 (rows, k); each row sums to 1
    fuzzifier: float
    objective: float
    rounds: int

    @property
    def flat(self) -> bool:
        """Whether two clusters, or all, have come to the same memberships."""
        overlap = self.memberships.T @ self.memberships
        lengths = np.sqrt(overlap.diagonal())
        return int(np.count_nonzero(overlap >= _ALIKE * np.outer(lengths, lengths))) > len(overlap)


def check_fuzzifier(m: Any) -> float:
    if not isinstance(m, Real) or not 1 < float(m) <= 100:
        raise UsageError(f"the fuzzifier is {m!r}; give a number above 1 and at most 100, such as 2")
    return float(m)


class _Rounds:
    """Measures rows against centres, keeping the latest memberships as (k, rows)."""

    def __init__(self, space: Space, mass: np.ndarray, k: int) -> None:
        if space.metric.p != 2:
            raise UsageError("fuzzy c-means takes the euclidean or the cosine metric")
        self.space, self.mass, self.memberships = space, mass, np.zeros((k, len(space)))
        self.single = space.sparse and space.metric.cosine  # unit rows lose nothing that matters in float32
        self.rows = as_csr(space.rows) if self.single else space.rows
        self.origin = np.zeros(space.rows.shape[1]) if space.sparse else space.origin
        work = k * (space.rows.shape[1] + 64) * kernels.TILE
        self.blocks = spans(len(space), kernels.TILE * max(_BLOCK_WORK // work, 4))

    @cached_property
    def columns(self) -> csr_matrix:
        return self.rows.T.tocsr()

    def measure(self, centres: np.ndarray, m: float) -> tuple[np.ndarray, np.ndarray]:
        """The pulls (sparse rows) or their sums (dense rows), and the kernel's tally."""
        space = self.space
        if space.sparse:
            products = times(self.rows, centres.T) if self.single else self.rows @ centres.T
            pulls, tally = np.ascontiguousarray(products.T, np.float64), np.zeros(len(centres) + 2)
            kernels.share(pulls, space.powers, summed_powers(centres), self.mass, m, self.memberships, 0, tally)
            return pulls, tally
        given = space.centred, space.powers, self.mass, self.origin, centres, m, self.memberships
        (sums, tally), *rest = thread_list(lambda span: kernels.dense_round(*given, *span), self.blocks)
        for more, counts in rest:
            sums += more
            tally += counts
        return sums, tally

    def moved(self, centres: np.ndarray, found: np.ndarray, tally: np.ndarray) -> np.ndarray:
        if self.space.sparse:
            sums = times(self.columns, found.T) if self.single else self.columns @ found.T
            found = np.ascontiguousarray(sums.T, np.float64)
        means = kernels.means(found, tally, self.origin, centres)
        return unit(means) if self.space.metric.cosine else means


def memberships_of(space: Space, centres: np.ndarray, fuzzifier: float) -> np.ndarray:
    """Memberships, (rows, k), against fixed centres. A row's result does not depend on the other rows."""
    return fuzzy_cmeans(space, np.ones(len(space)), centres, fuzzifier, max_rounds=0).memberships


def fuzzy_cmeans(
    space: Space,
    mass: np.ndarray,
    start: np.ndarray,
    fuzzifier: float | None = None,
    *,
    max_rounds: int = MAX_ROUNDS,
    tolerance: float = TOLERANCE,
) -> Fuzzy:
    """Move the centres `start` until the root mean square change of a row's memberships is under `tolerance`.

    Without a fuzzifier, dense rows get 2 and sparse rows one that suits the start; if the clusters then run together,
    it is brought nearer 1 until they do not.
    """
    start = np.ascontiguousarray(start, np.float64)
    rounds, enough = _Rounds(space, mass, len(start)), tolerance**2 * len(space)

    def run(m: float) -> Fuzzy:
        centres, count = start, 0
        found, tally = rounds.measure(centres, m)
        while count < max_rounds and (count == 0 or tally[-1] > enough):
            centres, count = rounds.moved(centres, found, tally), count + 1
            found, tally = rounds.measure(centres, m)
        return Fuzzy(centres, rounds.memberships.T, m, float(tally[-2]) / (2 if space.metric.cosine else 1), count)

    if fuzzifier is not None:
        return run(check_fuzzifier(fuzzifier))
    sharpness = _sharpness(space, start) if space.sparse else 1
    for _ in range(6):
        fit = run(1 + 1 / sharpness)
        if not fit.flat and not (space.sparse and fit.memberships.max(axis=1).mean() < _TOP_SHARE - 0.15):
            break
        sharpness *= 2
    return fit


def _sharpness(space: Space, centres: np.ndarray) -> int:
    """The least whole 1 / (m - 1) at which rows mostly belong to one centre.

    In many dimensions all distances are nearly equal, so no fixed m serves: it must follow their contrast.
    """
    costs = space.subset(slice(None, None, len(space) // 2000 + 1)).to(centres) ** space.metric.power + 1e-300
    ratios, sharpness = costs.min(axis=0) / costs, 1
    ratios = ratios[:, (ratios > 1 - 1e-9).sum(axis=0) == 1]  # no fuzzifier breaks a tie
    while ratios.size and sharpness < 2000 and (1 / (ratios**sharpness).sum(axis=0)).mean() < _TOP_SHARE:
        sharpness += sharpness // 4 + 1
    return sharpness
