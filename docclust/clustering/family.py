"""What the estimators share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from docclust.clustering import checks
from docclust.clustering.blas import single_threaded_blas
from docclust.clustering.distances import Metric, Space, dense, metric_named, prepared, summed_powers
from docclust.clustering.lloyd import spread_centres
from docclust.clustering.seeding import distinct_up_to, random_rows
from docclust.errors import InputError, UsageError
from docclust.parallel import using_jobs


class Clusterer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """Subclasses are dataclasses, since scikit-learn wants a constructor that only stores its arguments."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    @contextmanager
    def _on_cores(self) -> Iterator[None]:
        with using_jobs(self.n_jobs), single_threaded_blas():
            yield

    def _check_options(self, n_samples: int) -> None:
        for name in ("n_clusters", "n_init", "max_iter"):
            checks.check_count(name, getattr(self, name))
        if not isinstance(tol := getattr(self, "tol", 0), int | float | np.number) or not tol >= 0:
            raise UsageError(f"tol is {tol!r}; give a number, 0 or more")
        if self.n_clusters > n_samples:
            raise InputError(f"n_clusters={self.n_clusters}, but n_samples={n_samples}; ask for {n_samples} or fewer")


class CentreClusterer(Clusterer):
    """One that takes a `metric`."""

    def predict(self, X: Any) -> np.ndarray:
        """Each row's nearest centre."""
        return self._distances(X).argmin(axis=0).astype(np.int32)

    def transform(self, X: Any) -> np.ndarray:
        """Each row's distance to each centre."""
        return self._distances(X).T

    def _metric(self) -> Metric:
        return metric_named(self.metric, getattr(self, "p", None))

    def _validated(self, X: Any, reset: bool) -> Any:
        if not reset:
            check_is_fitted(self)
        if reset and not hasattr(self, "feature_names_in_") and _is_plain(X):
            self.n_features_in_ = X.shape[1]
            return X
        return validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=reset)

    def _space(self, X: Any, reset: bool = False) -> Space:
        return Space.of(self._validated(X, reset), self._metric())

    def _distances(self, X: Any) -> np.ndarray:
        space = self._space(X)
        with self._on_cores():
            return space.to(prepared(self.cluster_centers_, space.metric))

    def _taking_part(self, space: Any, weights: np.ndarray) -> tuple[Any, np.ndarray]:
        """The rows that have weight and, under cosine, a direction; and their positions."""
        self._check_options(len(space))
        counted = weights > 0
        if self.metric == "cosine":
            counted &= summed_powers(space.rows) > 0
        kept = np.flatnonzero(counted)
        if not len(kept):
            raise InputError("every row is zero, so none has a direction; use another metric than cosine")
        return space if len(kept) == len(space) else space.subset(kept), kept

    def _starts(self, space: Space, mass: np.ndarray) -> list[np.ndarray]:
        """Sets of starting centres by `init`, each of `n_clusters` or as many as there are distinct rows."""
        k = self.n_clusters
        if isinstance(self.init, str):
            return [self._start(space, mass, k, rng) for rng in checks.generators(self.random_state, self.n_init)]
        given = self.init
        if not (_is_plain(given) and given.shape == (k, space.rows.shape[1])):
            given = checks.check_centres(given, k, space.rows.shape[1])
        return [prepared(given[: distinct_up_to(space, k)], space.metric)]

    def _start(self, space: Space, mass: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
        if self.init == "k-means++":
            return spread_centres(space, mass, k, rng)
        if self.init == "random":
            return dense(space.rows[random_rows(mass, distinct_up_to(space, k), rng)])
        raise UsageError(f"init is {self.init!r}; give 'k-means++', 'random' or an array of centres")


def _is_plain(X: Any) -> bool:
    """Whether scikit-learn's checks, which cost more than clustering a small array, would pass it unchanged."""
    return type(X) is np.ndarray and X.ndim == 2 and X.dtype == np.float64 and X.size > 0 and bool(np.isfinite(X).all())
