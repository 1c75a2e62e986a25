"""Rows that fit no cluster."""

import numpy as np
from scipy.sparse import csr_matrix

from docclust.clustering.rows import as_csr, nearest_centroids
from docclust.clustering.spherical import Run

_FAR = 0.4  # of the cosine that is usual in the cluster
_MOST = 0.05  # of all input rows


def place(
    vectors: csr_matrix, centroids: np.ndarray, thresholds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each unit row's nearest cluster, its cosine to it, and whether it is an outlier. Other rows play no part."""
    nearest, similarity = nearest_centroids(as_csr(vectors), centroids)
    return nearest, similarity, similarity < thresholds[nearest]


def cosines_to_the_rest(run: Run, similarity: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """Each row's cosine to the other rows of its cluster, given that to the centroid; 0 if there are none."""
    squares = run.squares[run.labels]
    dots = similarity * np.sqrt(squares)
    others = np.sqrt(np.maximum(squares - 2 * mass * dots + mass**2, 0.25))
    cosines = (dots - mass) / others
    return np.where(cosines > 1e-4, cosines, 0)


def usual(values: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """The median of each cluster's values; the higher, if two are in the middle."""
    sizes = np.bincount(labels, minlength=k)
    return values[np.lexsort((values, labels))][np.cumsum(sizes) - sizes + sizes // 2]


def find_outliers(
    cosines: np.ndarray, labels: np.ndarray, k: int, repeats: np.ndarray, exempt: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The rows far below what is usual in their cluster, and each cluster's threshold. The better half always stays."""
    medians = usual(cosines, labels, k)
    fit = np.divide(cosines, medians[labels], out=np.ones(len(labels)), where=medians[labels] > 0)
    worst = np.flatnonzero((fit < _FAR) & ~exempt)
    worst = worst[np.argsort(fit[worst], kind="stable")]
    room = int(np.searchsorted(np.cumsum(repeats[worst]), max(_MOST * repeats.sum(), 1), "right"))
    flagged = np.zeros(len(labels), bool)
    flagged[worst[:room]] = True
    bar = fit[worst[room]] if room < len(worst) else _FAR
    return flagged, (max(bar, 0.01) * medians).astype(np.float32)


def misfits(cosines: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """Which rows are not alone in their cluster, but have little to do with the rest of it."""
    return (cosines <= _FAR * usual(cosines, labels, k)[labels]) & (np.bincount(labels, minlength=k)[labels] > 1)
