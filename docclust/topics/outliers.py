"""Rows that fit no cluster."""

import numpy as np
from scipy.sparse import csr_matrix

from docclust.clustering.rows import as_csr, nearest_centroids
from docclust.clustering.spherical import Run

_FAR = 0.5  # of the fit that is usual
_NEAR = 0.7  # of the fit that is usual in the row's own cluster, however loose that is
_MOST = 0.05  # of all input rows
_SATURATION = 300  # terms


def fit_of(rows: csr_matrix, cosines: np.ndarray) -> np.ndarray:
    """Cosines allowing for length: a row with few terms can share but few, and that is no sign of a stranger."""
    terms = np.maximum(np.diff(rows.indptr), 1)
    return cosines * np.sqrt((terms + _SATURATION) / terms)


def place(
    vectors: csr_matrix, centroids: np.ndarray, thresholds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each unit row's nearest cluster, its cosine to it, and whether it is an outlier. Other rows play no part."""
    rows = as_csr(vectors)
    nearest, similarity = nearest_centroids(rows, centroids)
    return nearest, similarity, fit_of(rows, similarity) < thresholds[nearest]


def fit_to_the_rest(rows: csr_matrix, run: Run, similarity: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """Each row's fit to the other rows of its cluster, given its cosine to the centroid; 0 if there are none."""
    squares = run.squares[run.labels]
    dots = similarity * np.sqrt(squares)
    cosines = (dots - mass) / np.sqrt(np.maximum(squares - 2 * mass * dots + mass**2, 0.25))
    return fit_of(rows, np.where(cosines > 1e-4, cosines, 0))


def _bars(fits: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """The fit below which a row has little to do with each cluster. The better half of a cluster is never below it."""
    sizes = np.bincount(labels, minlength=k)
    medians = fits[np.lexsort((fits, labels))][np.cumsum(sizes) - sizes + sizes // 2]
    return np.minimum(_FAR * np.sqrt(medians * np.median(fits)), _NEAR * medians)


def find_outliers(
    fits: np.ndarray, labels: np.ndarray, k: int, repeats: np.ndarray, exempt: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The worst of the rows below their cluster's bar, and thresholds that would pick as few of any other rows."""
    bars = _bars(fits, labels, k)
    levels = np.divide(fits, bars[labels], out=np.ones(len(labels)), where=bars[labels] > 0)
    worst = np.flatnonzero((levels < 1) & ~exempt)
    worst = worst[np.argsort(levels[worst], kind="stable")]
    room = int(np.searchsorted(np.cumsum(repeats[worst]), max(_MOST * repeats.sum(), 1), "right"))
    flagged = np.zeros(len(labels), bool)
    flagged[worst[:room]] = True
    level = max(levels[worst[room]], 0.02) if room < len(worst) else 1
    return flagged, (level * bars).astype(np.float32)


def misfits(fits: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """Which rows have little to do with the rest of their cluster."""
    return fits <= _bars(fits, labels, k)[labels]
