"""Rows that are the same are fitted once, with their joint weight, so that they cannot be parted."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from docclust.clustering.rows import times

_PROBES = 8
_ROUNDING = 2e-6


class Distinct(NamedTuple):
    first: np.ndarray  # the first row of each group, ascending
    group: np.ndarray  # each row's group, as a position in `first`

    def mass(self, weights: np.ndarray | None = None) -> np.ndarray:
        """Each group's summed weight, float64."""
        return np.bincount(self.group, weights, len(self.first)).astype(np.float64)


def _grouped(keys: np.ndarray) -> Distinct:
    """Group equal keys, in order of first appearance."""
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return Distinct(first[order], np.argsort(order)[group])


def distinct_directions(rows: csr_matrix) -> Distinct:
    """Group unit rows that differ by rounding at most: they, and only they, have the same random projections."""
    probes = np.random.default_rng(0).random((rows.shape[1], _PROBES), np.float32) * 2 - 1
    shadows = times(rows, probes)
    order = np.argsort(shadows[:, 0], kind="stable")
    keys = np.zeros(len(order), np.int64)
    # Each projection splits the runs left by the ones before, so a chance tie in one parts no group.
    for probe in range(_PROBES):
        if probe:
            order = np.lexsort((shadows[:, probe], keys))
        apart = (np.diff(shadows[order, probe]) > _ROUNDING) | (np.diff(keys[order]) != 0)
        keys[order[1:]] = np.cumsum(apart)
        keys[order[:1]] = 0
        if (np.abs(np.diff(shadows[order], axis=0)[~apart]) <= _ROUNDING).all():
            break
    return _grouped(keys)
