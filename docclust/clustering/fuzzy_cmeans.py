"""The scikit-learn estimator for fuzzy c-means."""

import warnings
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from docclust.clustering import checks
from docclust.clustering.distances import Space
from docclust.clustering.family import CentreClusterer
from docclust.clustering.fuzzy import FLAT, MAX_ROUNDS, TOLERANCE, fuzzy_cmeans, memberships_of
from docclust.clustering.seeding import distinct_up_to
from docclust.clustering.spherical_kmeans import SphericalKMeans


@dataclass(eq=False, repr=False)
class FuzzyCMeans(CentreClusterer):
    """Every row belongs to every cluster by a share; its shares sum to 1. For dense or sparse rows.

    A run that ends with clusters that cannot be told apart gives a `ConvergenceWarning`.

    Parameters
    ----------
    n_clusters : how many clusters to make.
    fuzzifier : above 1; the larger, the more even the shares. None means 2 for dense rows and a value that follows the
        data for sparse rows, either brought nearer 1 if the memberships would go flat.
    metric : "euclidean" or "cosine".
    init : "k-means++", "random" (rows), or an array of starting centres. Sparse rows share too few columns to
        start from, so for them "k-means++" means the clusters of `SphericalKMeans`.
    n_init : how many starts to make; the one with the least objective is kept.
    max_iter : the most rounds in one start.
    tol : stop once a row's memberships change by less than this in a round (root mean square).
    random_state : a seed, a NumPy generator or None.
    n_jobs : how many cores to use; None uses all.

    Attributes
    ----------
    cluster_centers_ : float64 (clusters, features).
    memberships_ : float64 (rows, clusters).
    labels_ : int32 (rows,), each row's highest membership.
    fuzzifier_ : the fuzzifier that was used.
    inertia_ : the sum of membership ** fuzzifier times the squared distance, or times 1 - cosine.
    n_iter_ : the rounds that the kept start took.
    """

    n_clusters: int = 8
    _: KW_ONLY
    fuzzifier: float | None = None
    metric: str = "euclidean"
    init: Any = "k-means++"
    n_init: int = 1
    max_iter: int = MAX_ROUNDS
    tol: float = TOLERANCE
    random_state: Any = None
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        whole = self._space(X, reset=True)
        weights = checks.check_weights(sample_weight, len(whole))
        space, kept = self._taking_part(whole, weights)
        mass, rounds, tol = weights[kept], self.max_iter, self.tol
        with self._on_cores():
            first, *others = self._starts(space, mass)
            best = fuzzy_cmeans(space, mass, first, self.fuzzifier, max_rounds=rounds, tolerance=tol)
            for start in others:  # objectives compare only under one fuzzifier
                fit = fuzzy_cmeans(space, mass, start, best.fuzzifier, max_rounds=rounds, tolerance=tol)
                best = fit if fit.objective < best.objective else best
            shares = best.memberships if space is whole else memberships_of(whole, best.centres, best.fuzzifier)
        checks.reachable_count(self.n_clusters, len(best.centres))
        if best.flat:
            warnings.warn(FLAT, ConvergenceWarning, stacklevel=2)
        self.cluster_centers_, self.fuzzifier_, self.n_iter_ = best.centres, best.fuzzifier, best.rounds
        self.memberships_, self.labels_, self.inertia_ = shares, shares.argmax(axis=1).astype(np.int32), best.objective
        return self

    def predict_memberships(self, X: Any) -> np.ndarray:
        """The memberships of new rows."""
        with self._on_cores():
            return memberships_of(self._space(X), self.cluster_centers_, self.fuzzifier_)

    def predict(self, X: Any) -> np.ndarray:
        """Each row's highest membership."""
        return self.predict_memberships(X).argmax(axis=1).astype(np.int32)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the objective: higher is better."""
        space = self._space(X)
        weights = checks.check_weights(sample_weight, len(space))
        with self._on_cores():
            return -fuzzy_cmeans(space, weights, self.cluster_centers_, self.fuzzifier_, max_rounds=0).objective

    def _start(self, space: Space, mass: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
        if space.sparse and self.init == "k-means++":
            k = distinct_up_to(space, k)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                labels = SphericalKMeans(k, random_state=rng).fit(space.rows, sample_weight=mass).labels_
            if labels.max() + 1 == k:
                return space.centres(labels, k, mass)
        return super()._start(space, mass, k, rng)
