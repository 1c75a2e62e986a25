"""Rows that fit no cluster."""

import numpy as np
from scipy.sparse import csr_matrix

from docclust.clustering.rows import as_csr, nearest_centroids
from docclust.clustering.spherical import Run
from docclust.jit import kernel
from docclust.parallel import spans, thread_map
from docclust.vectors.weights import idf, weigh

_FAR = 0.58  # of the fit that is usual
_NEAR = 0.7  # of the fit that is usual in the row's own cluster, however loose that is
_MOST = 0.053  # of all input rows
_SATURATION = 300  # terms
_SUSPECTS = 4  # for each row to be set apart
_NEIGHBOURS = 8
_MOST_PAIRS = 8_000_000
_FEWEST_WITNESSES = 2500


def fit_of(rows: csr_matrix, cosines: np.ndarray) -> np.ndarray:
    """Cosines allowing for length: a row with few terms can share but few, and that is no sign of a stranger."""
    terms = np.maximum(np.diff(rows.indptr), 1)
    return cosines * np.sqrt((terms + _SATURATION) / terms)


def place(
    vectors: csr_matrix, centroids: np.ndarray, thresholds: np.ndarray, table: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each unit row's nearest cluster, its cosine to it, and whether it is an outlier. Other rows play no part."""
    rows = as_csr(vectors)
    nearest, similarity = nearest_centroids(rows, centroids, table)
    return nearest, similarity, fit_of(rows, similarity) < thresholds[nearest]


def fit_to_the_rest(rows: csr_matrix, run: Run, similarity: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """Each row's fit to the other rows of its cluster, given its cosine to the centroid; 0 if there are none."""
    squares = run.squares[run.labels]
    dots = similarity * np.sqrt(squares)
    cosines = (dots - mass) / np.sqrt(np.maximum(squares - 2 * mass * dots + mass**2, 0.25))
    return fit_of(rows, np.where(cosines > 1e-4, cosines, 0))


def _medians(fits: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    sizes = np.bincount(labels, minlength=k)
    return fits[np.lexsort((fits, labels))][np.cumsum(sizes) - sizes + sizes // 2]


def _bars(fits: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """The fit below which a row has little to do with each cluster. The better half of a cluster is never below it."""
    medians = _medians(fits, labels, k)
    return np.minimum(_FAR * np.sqrt(medians * np.median(fits)), _NEAR * medians)


def _levels(fits: np.ndarray, bars: np.ndarray) -> np.ndarray:
    return np.divide(fits, bars, out=np.ones(len(fits)), where=bars > 0)


def find_outliers(
    fits: np.ndarray, labels: np.ndarray, k: int, repeats: np.ndarray, exempt: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The worst of the rows below their cluster's bar, and thresholds that would pick as few of any other rows."""
    bars = _bars(fits, labels, k)
    levels = _levels(fits, bars[labels])
    worst = np.flatnonzero((levels < 1) & ~exempt)
    worst = worst[np.argsort(levels[worst], kind="stable")]
    room = int(np.searchsorted(np.cumsum(repeats[worst]), max(_MOST * repeats.sum(), 1), "right"))
    flagged = np.zeros(len(labels), bool)
    flagged[worst[:room]] = True
    level = max(levels[worst[room]], 0.02) if room < len(worst) else 1
    return flagged, (level * bars).astype(np.float32)


def ask_neighbours(
    counts: csr_matrix,
    fits: np.ndarray,
    labels: np.ndarray,
    flagged: np.ndarray,
    repeats: np.ndarray,
    exempt: np.ndarray,
) -> np.ndarray:
    """Flag as many rows again, but spare those that are close to some well placed rows, if not to the centroid.

    Such a row belongs to a small corner of its topic. In a large collection a sample would miss its neighbours,
    so the centroids' verdict stands.
    """
    k, count = int(labels.max()) + 1, len(labels)
    levels = _levels(fits, _bars(fits, labels, k)[labels])
    suspects = np.flatnonzero((fits < _medians(fits, labels, k)[labels]) & ~exempt)
    suspects = suspects[np.argsort(levels[suspects], kind="stable")[: _SUSPECTS * flagged.sum()]]
    witnesses = min(count, _MOST_PAIRS // max(len(suspects), 1))
    if not len(suspects) or count <= _NEIGHBOURS or witnesses < min(count, _FEWEST_WITNESSES):
        return flagged
    rows = weigh(counts, idf(counts))
    by_term, standing = rows[:witnesses].T.tocsr(), np.minimum(_FAR * levels, 1)

    def support(span: tuple[int, int]) -> np.ndarray:
        asked = suspects[slice(*span)]
        cosines = as_csr(rows[asked] @ by_term)
        return _backing(cosines.indptr, cosines.indices, cosines.data, asked, standing)

    backing = np.concatenate(list(thread_map(support, spans(len(suspects), 128))))
    verdicts = backing * np.sqrt(levels[suspects]) * fit_of(rows, np.ones(count))[suspects] ** 0.6
    suspects = suspects[np.argsort(verdicts, kind="stable")]
    confirmed = np.zeros(count, bool)
    confirmed[suspects[np.cumsum(repeats[suspects]) <= repeats[flagged].sum()]] = True
    return confirmed


@kernel
def _backing(
    indptr: np.ndarray, others: np.ndarray, cosines: np.ndarray, asked: np.ndarray, standing: np.ndarray
) -> np.ndarray:
    """For each asked row, the mean over its nearest other rows of their cosine times their standing."""
    backing = np.zeros(len(asked))
    for row in range(len(asked)):
        nearest, worths, weakest = np.zeros(_NEIGHBOURS, np.float32), np.zeros(_NEIGHBOURS), 0
        for at in range(indptr[row], indptr[row + 1]):
            if cosines[at] > nearest[weakest] and others[at] != asked[row]:
                nearest[weakest], worths[weakest] = cosines[at], cosines[at] * standing[others[at]]
                for place in range(_NEIGHBOURS):
                    weakest = place if nearest[place] < nearest[weakest] else weakest
        for worth in worths:
            backing[row] += worth / _NEIGHBOURS
    return backing


def misfits(fits: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """Which rows have little to do with the rest of their cluster."""
    return fits <= _bars(fits, labels, k)[labels]
