"""Starting rows for k-means, k-medoids and fuzzy c-means on any metric."""

from collections.abc import Callable

import numpy as np

from docclust.clustering.distances import Precomputed, Space


def spread_rows(
    to_own: Callable[[np.ndarray], np.ndarray], power: float, mass: np.ndarray, k: int, rng: np.random.Generator
) -> np.ndarray:
    """Greedy k-means++: of a few rows drawn by their cost so far, keep the one that lowers the total most.

    No two picks are copies, so there are fewer than k only if fewer distinct rows exist.
    """
    draws = rng.random((k, 2 + int(np.log(k))))
    picked = [mass.cumsum().searchsorted(draws[0, 0] * mass.sum(), "right").clip(max=len(mass) - 1)]
    least = np.array(to_own(np.array(picked))[0])
    for draw in draws[1:]:
        farthest = least.max()
        if farthest == 0:
            break
        odds = (mass * (least / farthest) ** power).cumsum()
        tried = odds.searchsorted(draw * odds[-1], "right")
        after = np.minimum(to_own(tried), least)
        costs = after / farthest
        costs **= power
        best = np.einsum("ij,j->i", costs, mass).argmin()
        picked.append(tried[best])
        least = after[best]
    return np.array(picked, np.int64)


def random_rows(mass: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    return rng.choice(len(mass), k, replace=False, p=mass / mass.sum())


def distinct_up_to(space: Space | Precomputed, k: int) -> int:
    """How many distinct rows there are, or k if there are more. The first few rows usually settle it."""
    head = space.subset(np.arange(min(len(space), 2 * k + 8)))
    if len(head) <= 2048 and ((head.to_own(slice(None)) == 0).argmax(axis=0) == np.arange(len(head))).sum() >= k:
        return k
    return len(spread_rows(space.to_own, 1.0, np.ones(len(space)), k, np.random.default_rng(0)))
