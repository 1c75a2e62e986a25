"""The scikit-learn estimator for spherical k-means."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.utils.validation import check_is_fitted, validate_data

from docclust.clustering import checks
from docclust.clustering.distances import COSINE, Space
from docclust.clustering.distinct import distinct_directions
from docclust.clustering.family import Clusterer
from docclust.clustering.kernels import scale_to_unit
from docclust.clustering.lloyd import spread_centres
from docclust.clustering.rows import as_csr, nearest_centroids, times, unit_rows
from docclust.clustering.spherical import MAX_PASSES, Run, hartigan, start_from_centroids
from docclust.clustering.starts import random_partition
from docclust.errors import UsageError
from docclust.parallel import thread_map


@dataclass(eq=False, repr=False)
class SphericalKMeans(Clusterer):
    """k-means by cosine, for dense or sparse rows. Only a row's direction counts.

    There are `n_clusters` clusters, none empty, whenever that many distinct directions exist, and fewer, with a
    warning, otherwise. Rows of one direction stay together. Every row is at least as near its own centroid as
    any other, within 1e-6. One `random_state` gives one result at any `n_jobs`. Rows of zeros join cluster 0.

    Parameters
    ----------
    n_clusters : how many clusters to make.
    init : "random" (a random partition, best for text), "k-means++", or an array of starting centres.
    n_init : how many starts to make; the one with the highest summed cosine is kept.
    max_iter : the most passes over the rows in one start. A start that is cut short may leave rows misplaced.
    random_state : a seed, a NumPy generator or None.
    n_jobs : how many cores to use; None uses all.

    Attributes
    ----------
    cluster_centers_ : float32 (clusters, features), of length 1.
    labels_ : int32 (rows,).
    inertia_ : the rows' summed cosine distance, 1 - cosine, to their centroids.
    n_iter_ : the passes that the kept start took.
    """

    n_clusters: int = 8
    _: KW_ONLY
    init: Any = "random"
    n_init: int = 4
    max_iter: int = MAX_PASSES
    random_state: Any = None
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        rows = self._unit_rows(X, reset=True)
        self._check_options(rows.shape[0])
        weights = checks.check_weights(sample_weight, rows.shape[0])
        fitted = (np.diff(rows.indptr) > 0) & (weights > 0)
        with self._on_cores():
            usable = rows if fitted.all() else rows[fitted]
            distinct = distinct_directions(usable)
            k = checks.reachable_count(self.n_clusters, len(distinct.first), "directions")
            mass = distinct.mass(weights[fitted])
            best = self._best_run(usable, distinct.first, mass, k)
            members = csr_matrix((mass, (best.labels[distinct.first], distinct.first)), (k, usable.shape[0]))
            sums = as_csr(members @ usable)
            scale_to_unit(sums.indptr, sums.data)
            self.cluster_centers_ = sums.toarray()
            self.labels_ = np.zeros(rows.shape[0], np.int32)
            self.labels_[fitted] = best.labels[distinct.first][distinct.group]
            if not weights.all():
                self.labels_[weights == 0] = nearest_centroids(rows[weights == 0], self.cluster_centers_)[0]
        self.inertia_ = max(float(weights.sum()) - best.objective, 0.0)
        self.n_iter_ = best.passes
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._nearest(X)[0]

    def transform(self, X: Any) -> np.ndarray:
        """Each row's cosine distance, 1 - cosine, to each centroid."""
        check_is_fitted(self)
        with self._on_cores():
            return np.clip(1 - times(self._unit_rows(X), self.cluster_centers_.T), 0, 2)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the summed cosine distance to the nearest centroids: higher is better."""
        cosines = self._nearest(X)[1]
        return -float(checks.check_weights(sample_weight, len(cosines)) @ (1 - cosines))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _unit_rows(self, X: Any, reset: bool = False) -> csr_matrix:
        return unit_rows(validate_data(self, X, accept_sparse="csr", dtype=[np.float64, np.float32], reset=reset))

    def _nearest(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        check_is_fitted(self)
        with self._on_cores():
            return nearest_centroids(self._unit_rows(X), self.cluster_centers_)

    def _best_run(self, rows: csr_matrix, first: np.ndarray, joint: np.ndarray, k: int) -> Run:
        """Fit the rows `first`, which weigh `joint`; the others are labelled -1."""
        starts, passes = self.n_init, self.max_iter
        centres = None
        if not isinstance(self.init, str):
            centres = unit_rows(checks.check_centres(self.init, self.n_clusters, rows.shape[1])[:k]).toarray()
            starts = 1
        elif self.init not in ("random", "k-means++"):
            raise UsageError(f"init is {self.init!r}; give 'random', 'k-means++' or an array of centres")
        mass = np.ones(rows.shape[0])
        mass[first] = joint

        def run(rng: np.random.Generator) -> Run:
            labels = np.full(rows.shape[0], -1, np.int32)
            if k == 1:
                labels[first] = 0
            elif centres is not None:
                labels[first] = start_from_centroids(rows[first], centres)
            elif self.init == "random":
                labels[first] = random_partition(len(first), k, rng)
            else:
                spread = spread_centres(Space.of(rows[first], COSINE), joint, k, rng)
                labels[first] = start_from_centroids(rows[first], np.resize(spread, (k, rows.shape[1])))
            return hartigan(rows, labels, k, mass=mass, movable=rng.permutation(first), max_passes=passes, summed=False)

        return max(thread_map(run, checks.generators(self.random_state, starts)), key=lambda run: run.objective)
