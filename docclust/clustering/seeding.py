"""Starting rows for k-means, k-medoids and fuzzy c-means on any metric."""

from collections.abc import Callable

import numpy as np

from docclust.clustering.distances import Precomputed, Space
from docclust.jit import inlined, kernel


def spread_rows(
    to_own: Callable[[np.ndarray], np.ndarray], power: float, mass: np.ndarray, k: int, rng: np.random.Generator
) -> np.ndarray:
    """Greedy k-means++: of a few rows drawn by their cost so far, keep the one that lowers the total most.

    No two picks are copies, so there are fewer than k only if fewer distinct rows exist.
    """
    draws = rng.random((k, 2 + int(np.log(k))))
    picked, least, odds = [], np.full(len(mass), np.inf), mass.cumsum()
    for turn, draw in enumerate(draws):
        if odds[-1] == 0:
            break
        tried = odds.searchsorted((draw if turn else draw[:1]) * odds[-1], "right")
        picked.append(tried[_keep_best(np.ascontiguousarray(to_own(tried), np.float64), least, mass, power, odds)])
    return np.array(picked, np.int64)


@inlined
def _cost(distance: float, power: float) -> float:
    return distance * distance if power == 2 else distance if power == 1 else distance**power


@kernel
def _keep_best(tried: np.ndarray, least: np.ndarray, mass: np.ndarray, power: float, odds: np.ndarray) -> int:
    """Pick the best line of distances, lower `least` to it, and write the running sum of the rows' costs to `odds`."""
    best, lowest, farthest = 0, np.inf, 0.0
    for row in range(len(least)):
        farthest = max(farthest, least[row])
    scale = 1 / farthest  # so that no power overflows
    for line in range(len(tried)):
        total = 0.0
        for row in range(len(least)):
            total += mass[row] * _cost(min(tried[line, row], least[row]) * scale, power)
        if total < lowest:
            best, lowest = line, total
    farthest = 0.0
    for row in range(len(least)):
        least[row] = min(tried[best, row], least[row])
        farthest = max(farthest, least[row])
    total, scale = 0.0, 1 / farthest if farthest > 0 else 0.0
    for row in range(len(least)):
        total += mass[row] * _cost(least[row] * scale, power)
        odds[row] = total
    return best


def random_rows(mass: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    return rng.choice(len(mass), k, replace=False, p=mass / mass.sum())


def distinct_up_to(space: Space | Precomputed, k: int) -> int:
    """How many distinct rows there are, or k if there are more. The first few rows usually settle it."""
    head = space.subset(np.arange(min(len(space), 2 * k + 8)))
    if len(head) <= 2048 and ((head.to_own(slice(None)) == 0).argmax(axis=0) == np.arange(len(head))).sum() >= k:
        return k
    return len(spread_rows(space.to_own, 1.0, np.ones(len(space)), k, np.random.default_rng(0)))
