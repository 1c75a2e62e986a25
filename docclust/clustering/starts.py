"""Where a run of the k-means family starts."""

from collections.abc import Callable

import numpy as np


def random_partition(count: int, k: int, rng: np.random.Generator) -> np.ndarray:
    """Even, random clusters. On sparse text this beats starting from k rows, which share few terms with the rest."""
    return (rng.permutation(count) % k).astype(np.int32)


def plus_plus(cost_from: Callable[[int], np.ndarray], mass: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """Pick k different rows by k-means++. `cost_from(row)` is what every row would cost with that row as its centre."""
    picked = np.empty(k, np.int64)
    free = np.ones(len(mass), bool)
    cost = np.full(len(mass), np.inf)
    odds = mass.astype(np.float64)
    for turn in range(k):
        if not odds.sum() > 0:
            odds = free.astype(np.float64)
        picked[turn] = row = int(rng.choice(len(mass), p=odds / odds.sum()))
        free[row] = False
        cost = np.minimum(cost, np.maximum(cost_from(row), 0))
        odds = mass * cost * free
    return picked


def fill_empty(labels: np.ndarray, k: int, cost: np.ndarray) -> None:
    """Give each empty cluster the costliest row that its own cluster can spare, in place. Needs k rows or more."""
    sizes = np.bincount(labels, minlength=k)
    if sizes.all():
        return
    costliest = iter(np.argsort(-cost, kind="stable"))
    for empty in np.flatnonzero(sizes == 0):
        row = next(row for row in costliest if sizes[labels[row]] > 1)
        sizes[labels[row]] -= 1
        labels[row] = empty
