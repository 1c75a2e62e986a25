"""The scikit-learn estimator for k-medoids."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse

from docclust.clustering import checks
from docclust.clustering.distances import Precomputed, Space, dense
from docclust.clustering.family import CentreClusterer
from docclust.clustering.medoids import MAX_PASSES, kmedoids, resolve_method
from docclust.clustering.seeding import distinct_up_to, random_rows
from docclust.errors import InputError, UsageError


@dataclass(eq=False, repr=False)
class KMedoids(CentreClusterer):
    """Clusters around k of the rows themselves, with the least summed distance. For dense or sparse rows.

    The medoids are distinct and each is in its own cluster. There are fewer than `n_clusters`, with a warning, only
    if there are fewer distinct rows.

    Parameters
    ----------
    n_clusters : how many clusters to make.
    metric : "euclidean", "manhattan", "minkowski", "cosine", or "precomputed" for a square matrix of distances.
    p : the Minkowski exponent, 1 or more.
    method : "pam" (FasterPAM, up to 20,000 rows), "clara" (PAM on samples), or "auto": PAM up to 250 rows a
        cluster, but always up to 2,000 rows and never beyond 10,000.
    init : "k-means++", "random", or the row numbers of the starting medoids.
    n_init : how many starts to make; the one with the least loss is kept.
    max_iter : the most passes over the candidates in one start.
    random_state : a seed, a NumPy generator or None.
    n_jobs : how many cores to use; None uses all.

    Attributes
    ----------
    medoid_indices_ : int64 (clusters,), the medoids' row numbers.
    cluster_centers_ : those rows of the input, dense.
    labels_ : int32 (rows,).
    inertia_ : the rows' summed distance to their medoids.
    method_ : "pam" or "clara".
    n_iter_ : the passes that the kept start took.
    """

    n_clusters: int = 8
    _: KW_ONLY
    metric: str = "euclidean"
    p: float | None = None
    method: str = "auto"
    init: Any = "k-means++"
    n_init: int = 1
    max_iter: int = MAX_PASSES
    random_state: Any = None
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        X = self._validated(X, reset=True)
        precomputed = self.metric == "precomputed"
        whole = _square(X) if precomputed else Space.of(X, self._metric())
        weights = checks.check_weights(sample_weight, len(whole))
        space, kept = self._taking_part(whole, weights)
        self.method_ = resolve_method(self.method, len(space), self.n_clusters)
        (rng,) = checks.generators(self.random_state, 1)
        starts, passes = self.n_init, self.max_iter
        mass, k = weights[kept], self.n_clusters
        random = isinstance(self.init, str) and self.init == "random"
        with self._on_cores():
            firsts = [self._first_medoids(space, kept, mass, rng) for _ in range(starts if random else 1)]
            each = starts if firsts[0] is None else 1
            fits = (
                kmedoids(space, mass, k, rng, method=self.method_, start=first, starts=each, max_passes=passes)
                for first in firsts
            )
            best = min(fits, key=lambda fit: fit.loss)
        checks.reachable_count(k, len(best.indices))
        self.medoid_indices_, self.n_iter_ = kept[best.indices], best.passes
        self.cluster_centers_, self.labels_, self.inertia_ = dense(X[self.medoid_indices_]), best.labels, best.loss
        if space is not whole:
            self.labels_, distances = whole.nearest_own(self.medoid_indices_)
            self.inertia_ = float(weights @ distances)
        return self

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the summed distance to the nearest medoids: higher is better."""
        distances = self._distances(X).min(axis=0)
        return -float(checks.check_weights(sample_weight, len(distances)) @ distances)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.sparse = self.metric != "precomputed"
        return tags

    def _distances(self, X: Any) -> np.ndarray:
        if self.metric == "precomputed":
            return dense(self._validated(X, reset=False)[:, self.medoid_indices_]).T
        return super()._distances(X)

    def _first_medoids(self, space: Any, kept: np.ndarray, mass: np.ndarray, rng: np.random.Generator) -> Any:
        if isinstance(self.init, str):
            if self.init not in ("k-means++", "random"):
                raise UsageError(f"init is {self.init!r}; give 'k-means++', 'random' or row numbers")
            return None if self.init == "k-means++" else random_rows(mass, distinct_up_to(space, self.n_clusters), rng)
        given = np.asarray(self.init)
        if given.shape != (self.n_clusters,) or len(np.intersect1d(given, kept)) != self.n_clusters:
            raise UsageError(f"init must hold the numbers of {self.n_clusters} different rows that take part")
        return kept.searchsorted(given)[: distinct_up_to(space, self.n_clusters)]


def _square(matrix: Any) -> Precomputed:
    if issparse(matrix) or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"precomputed distances must be a dense square matrix; this has shape {matrix.shape}")
    if matrix.min() < 0 or matrix.diagonal().max() > 1e-6 * matrix[0].max():
        raise InputError("precomputed distances must be 0 on the diagonal and never negative; are these similarities?")
    if matrix.diagonal().any():
        matrix = matrix.copy()
        np.fill_diagonal(matrix, 0)
    return Precomputed(matrix)
