"""Rows of numbers that belong in no cluster."""

import numpy as np

from docclust.clustering.distances import BLOCK_CELLS, Space

_FEWEST_ROWS = 8
_ISOLATION = 6  # times the gap to its neighbours that nine rows in ten stay under
_PROBES = 250  # rows on which that gap is measured
_MOST_WITNESSES = 2_000
_MOST_PAIRS = 20_000_000


def isolated(space: Space, rng: np.random.Generator) -> np.ndarray:
    """Rows with next to no neighbours. Left in, each would take a cluster for itself and never look far from one."""
    if len(space) < _FEWEST_ROWS:
        return np.zeros(len(space), bool)
    witnesses = space.sample(int(np.clip(_MOST_PAIRS / len(space), 100, _MOST_WITNESSES)), rng)
    neighbours = 1 if len(space) < 30 else 3
    apart = witnesses.to(space.sample(_PROBES, rng).rows)
    apart[apart == 0] = np.inf  # a copy says nothing of how rows are spaced
    gaps = np.partition(apart, neighbours - 1, axis=1)[:, neighbours - 1]
    if not np.isfinite(gaps).any():
        return np.zeros(len(space), bool)
    limit = _ISOLATION * np.quantile(gaps[np.isfinite(gaps)], 0.9, method="lower")
    lonely = _lonely(space, witnesses, limit, neighbours)
    if lonely.any():  # those of a small cluster that the witnesses missed keep each other company
        suspects = space.subset(lonely)
        others = suspects.sample(max(len(witnesses), _MOST_PAIRS // len(suspects)), rng)
        lonely[lonely] = _lonely(suspects, others, limit, neighbours)
    return lonely


def _lonely(space: Space, witnesses: Space, limit: float, most: int) -> np.ndarray:
    """Which rows have `most` witnesses or fewer within `limit`. Most rows are cleared by the first few witnesses."""
    company, asked = np.zeros(len(space), int), 0
    while asked < len(witnesses) and len(waiting := np.flatnonzero(company <= most)):
        more = witnesses.rows[asked : asked + max(BLOCK_CELLS // len(waiting), 16)]
        company[waiting] += (space.subset(waiting).to(more) <= limit).sum(axis=0)
        asked += len(more)
    return company <= most


def far_out(labels: np.ndarray, distances: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """Rows past Tukey's outer fence of their cluster's `counted` distances, and over four times their median.

    A cluster too small to judge by takes the fence of all the rows if that is wider. Its nearest half always stays.
    """

    def fence(values: np.ndarray) -> float:
        low, middle, high = np.quantile(values, [0.25, 0.5, 0.75]) if len(values) else (0, 0, 0)
        return max(high + 3 * (high - low), 4 * middle)

    far = np.zeros(len(labels), bool)
    if len(labels) < _FEWEST_ROWS:
        return far
    common = fence(distances[counted])
    for label in np.unique(labels):
        members = labels == label
        own = distances[members & counted]
        limit = fence(own) if len(own) >= 20 else max(fence(own), common)
        # Where most rows are copies of the centre there is no spread to judge by.
        far[members] = distances[members] > limit if np.median(own if len(own) else 0) > 0 else ~counted[members]
    return far
