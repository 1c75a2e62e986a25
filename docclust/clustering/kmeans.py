"""The scikit-learn estimator for k-means under any Minkowski distance, or cosine."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from docclust.clustering import checks
from docclust.clustering.distances import summed_powers, unit
from docclust.clustering.family import CentreClusterer
from docclust.clustering.lloyd import MAX_ROUNDS, TOLERANCE, best_fit, lloyd, objective


@dataclass(eq=False, repr=False)
class KMeans(CentreClusterer):
    """k-means by Lloyd's batch rounds, for dense or sparse rows.

    There are `n_clusters` clusters, none empty, whenever that many distinct rows exist, and fewer, with a warning,
    otherwise. Every row is in the cluster of its nearest centre. One `random_state` gives one result at any `n_jobs`.

    Parameters
    ----------
    n_clusters : how many clusters to make.
    metric : "euclidean", "manhattan", "minkowski" or "cosine".
    p : the Minkowski exponent, 1 or more.
    init : "k-means++", "random" (rows), or an array of starting centres.
    n_init : how many starts to make; the one with the least objective is kept.
    max_iter : the most rounds in one start.
    tol : stop once the centres' summed squared shift is under this share of the columns' mean variance, as in
        scikit-learn. At 0, run until no row moves.
    random_state : a seed, a NumPy generator or None.
    n_jobs : how many cores to use; None uses all.

    Attributes
    ----------
    cluster_centers_ : float64 (clusters, features).
    labels_ : int32 (rows,).
    inertia_ : the objective: the sum of distance ** p, so of squared errors by default, or of 1 - cosine.
    n_iter_ : the rounds that the kept start took.
    """

    n_clusters: int = 8
    _: KW_ONLY
    metric: str = "euclidean"
    p: float | None = None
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
        mass, power = weights[kept], space.metric.power
        with self._on_cores():
            starts = self._starts(space, mass)
            fits = (lloyd(space, mass, start, max_rounds=self.max_iter, tolerance=self.tol) for start in starts)
            best = best_fit(fits, mass, power)
        checks.reachable_count(self.n_clusters, len(best.centres))
        self.cluster_centers_, self.n_iter_ = best.centres, best.rounds
        labels, distances = (best.labels, best.distances) if space is whole else whole.nearest(best.centres)
        self.labels_, self.inertia_ = labels, objective(distances, weights, power)
        self._learned = np.bincount(best.labels, mass)
        return self

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Assign new rows, and move each centre towards its new rows' centre by their share of all it has taken.

        Under the Euclidean metric a centre thus stays the mean of every row it was given. The first call is `fit`.
        """
        if not hasattr(self, "cluster_centers_"):
            return self.fit(X, sample_weight=sample_weight)
        space, centres = self._space(X), self.cluster_centers_.copy()
        weights = checks.check_weights(sample_weight, len(space))
        mass = weights * (summed_powers(space.rows) > 0) if space.metric.cosine else weights
        with self._on_cores():
            counted, labels = mass > 0, space.nearest(centres)[0]
        gained = np.bincount(labels, mass, len(centres))
        self._learned = self._learned + gained
        fresh = space.subset(counted).centres(labels[counted], len(centres), mass[counted])
        centres += (gained / self._learned)[:, None] * (fresh - centres)
        self.cluster_centers_ = unit(centres) if space.metric.cosine else centres
        with self._on_cores():
            self.labels_, distances = space.nearest(self.cluster_centers_)
        self.inertia_ = objective(distances, weights, space.metric.power)
        return self

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the objective: higher is better."""
        distances = self._distances(X).min(axis=0)
        return -objective(distances, checks.check_weights(sample_weight, len(distances)), self._metric().power)
