"""Where a run of the k-means family starts."""

import numpy as np


def random_partition(count: int, k: int, rng: np.random.Generator) -> np.ndarray:
    """Even, random clusters. On sparse text this beats starting from k rows, which share few terms with the rest."""
    return (rng.permutation(count) % k).astype(np.int32)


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
