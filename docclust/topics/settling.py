"""The last stage: in the final space, every row comes to rest at its nearest centroid, and outliers are set apart."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_matrix

from docclust.clustering.rows import block_product, product_blocks
from docclust.clustering.spherical import Run, hartigan
from docclust.parallel import thread_map
from docclust.topics.outliers import ask_neighbours, find_outliers, fit_to_the_rest, misfits
from docclust.vectors.copies import MANY_COPIES

_CROWD = 0.005  # of all input rows


@dataclass(frozen=True)
class Settled:
    rows: csr_matrix
    mass: np.ndarray  # each row's weight in its centroid
    run: Run  # outliers are labelled -1
    nearest: np.ndarray
    similarity: np.ndarray
    thresholds: np.ndarray

    @property
    def k(self) -> int:
        return len(self.run.squares)


def settle(rows: csr_matrix, mass: np.ndarray, labels: np.ndarray, k: int) -> Settled:
    run = hartigan(rows, labels, k, mass=mass, eager=False)
    lengths = np.sqrt(run.squares).astype(np.float32)

    def measure(span: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        cosines = block_product(rows, run.table, *span)[:, :k] / lengths
        nearest = np.where(run.labels[slice(*span)] < 0, cosines.argmax(axis=1), run.labels[slice(*span)])
        return nearest.astype(np.int32), np.minimum(cosines[np.arange(len(nearest)), nearest], 1)

    nearest, similarity = map(np.concatenate, zip(*thread_map(measure, product_blocks(rows, run.table)), strict=True))
    return Settled(rows, mass, run, nearest, similarity, np.zeros(k, np.float32))


def with_crowds_apart(state: Settled, repeats: np.ndarray, most: int) -> Settled:
    """Give its own cluster to a much repeated row that fits no other, up to `most` clusters in all."""
    crowds = repeats >= max(MANY_COPIES, _CROWD * repeats.sum())
    if not crowds.any():
        return state
    fits = fit_to_the_rest(state.rows, state.run, state.similarity, state.mass)
    lonely = np.flatnonzero(crowds & misfits(fits, state.nearest, state.k))
    labels, k = state.nearest.copy(), state.k
    sizes = np.bincount(labels)
    for row in lonely[np.argsort(-repeats[lonely], kind="stable")]:
        if k < most and sizes[labels[row]] > 1:
            sizes[labels[row]] -= 1
            labels[row], k = k, k + 1
    return state if k == state.k else settle(state.rows, state.mass, labels, k)


def with_outliers_apart(state: Settled, counts: csr_matrix, repeats: np.ndarray) -> Settled:
    fits, exempt = fit_to_the_rest(state.rows, state.run, state.similarity, state.mass), repeats >= MANY_COPIES
    flagged, thresholds = find_outliers(fits, state.nearest, state.k, repeats, exempt)
    flagged = ask_neighbours(counts, fits, state.nearest, flagged, repeats, exempt)
    if flagged.any():
        after = settle(state.rows, state.mass, np.where(flagged, -1, state.nearest), state.k)
        # A row that shares no term with any centroid is as near to all; its old cluster is at least in its language.
        state = replace(after, nearest=np.where(after.similarity > 0, after.nearest, state.nearest))
    return replace(state, thresholds=thresholds)
