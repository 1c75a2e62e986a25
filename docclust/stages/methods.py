"""k-medoids and fuzzy c-means for documents. Both start from the k-means clusters, in their weighted space."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from docclust.clustering.projection import TopicSpace
from docclust.clustering.rows import cluster_sums, times
from docclust.clustering.spherical import Run
from docclust.errors import UsageError
from docclust.notices import notify, progress
from docclust.result import Assignments
from docclust.settings import Settings
from docclust.stages.fitting import Fit
from docclust.store import Store
from docclust.topics import Topics
from docclust.topics.measures import silhouette
from docclust.topics.outliers import fit_of

if TYPE_CHECKING:
    from docclust.clustering.distances import Space

_TIE = 1.01  # times the least summed distance; of the members within it, the most typical is the medoid
_FUZZY_TOLERANCE = 3e-3  # leaves memberships, on average, within 0.01 of where they would settle


def _cosine_space(vectors: sparse.csr_matrix | np.ndarray) -> "Space":
    from docclust.clustering.distances import COSINE, Space  # late: k-means has no need of it

    return Space.of(vectors, COSINE)


def _around(topics: Topics, centroids: np.ndarray) -> Topics:
    """Each row with its nearest new centre. On a tie it stays where it was."""
    cosines, rows = times(topics.vectors, centroids.T), np.arange(len(topics.labels))
    labels = np.where(cosines[rows, topics.labels] >= cosines.max(axis=1), topics.labels, cosines.argmax(axis=1))
    members = np.where(topics.outlier, -1, labels).astype(np.int32)
    run = Run(members, *cluster_sums(topics.vectors, members, topics.k), 0)
    if not run.squares.all():
        return topics
    # The thresholds were set for the old centres. A new document as near as a member must not be an outlier.
    thresholds, similarity = topics.thresholds.copy(), cosines[rows, labels]
    np.minimum.at(thresholds, labels[members >= 0], fit_of(topics.vectors, similarity)[members >= 0])
    return replace(
        topics,
        labels=labels.astype(np.int32),
        similarity=similarity,
        thresholds=thresholds,
        centroids=centroids,
        silhouette=silhouette(topics.vectors, run, np.ones(len(rows))),
    )


def _medoids(coordinates: np.ndarray, labels: np.ndarray, settings: Settings) -> np.ndarray:
    """A row for each of the labels 0, 1, ... A row counts by its length: how much of it the topics account for."""
    from docclust.clustering.medoids import central_rows, kmedoids

    space, mass = _cosine_space(coordinates), np.linalg.norm(coordinates, axis=1)
    if not settings.topics:  # a swap could take a named cluster far from its words
        start, rng = central_rows(space, labels, mass), np.random.default_rng(settings.seed)
        method = settings.method.replace("medoids", "auto")
        labels = kmedoids(space, mass, len(start), rng, method=method, start=start).labels

    def medoid(members: np.ndarray) -> int:
        # Among few topics many rows point the same way, and a stray could win by a hair.
        costs = mass[members].sum() - space.rows[members] @ coordinates[members].sum(axis=0)
        tied = members[costs <= _TIE * costs.min() + 1e-9 * len(members)]
        return int(tied[mass[tied].argmax()])

    return np.array([medoid(np.flatnonzero(labels == label)) for label in range(labels.max() + 1)])


def _with_medoids(fit: Fit, members: np.ndarray, settings: Settings) -> Fit:
    progress("Choosing medoids")
    space, labels = TopicSpace(fit.topics.centroids), fit.topics.labels[members]
    coordinates, medoids = space.coordinates(fit.vectors)[members], np.empty(fit.topics.k, np.int64)
    piles = fit.space.vocabulary.piles[fit.topics.centroids.argmax(axis=1)]
    for pile in np.unique(piles):  # each by itself, so that no swap takes the last medoid of a language
        clusters, own = np.flatnonzero(piles == pile), piles[labels] == pile
        medoids[clusters] = members[own][_medoids(coordinates[own], clusters.searchsorted(labels[own]), settings)]
    return replace(fit, topics=_around(fit.topics, space.directions(fit.vectors[medoids])), medoids=fit.rows[medoids])


def _made_fuzzy(fit: Fit, members: np.ndarray, settings: Settings) -> Fit:
    from docclust.clustering.fuzzy import FLAT, fuzzy_cmeans

    progress("Sharing memberships")
    space, mass = _cosine_space(fit.vectors[members]), np.ones(len(members))
    found = fuzzy_cmeans(space, mass, fit.topics.centroids, settings.fuzzifier, tolerance=_FUZZY_TOLERANCE)
    if found.flat:
        notify(f"{FLAT.capitalize()}.")
    return replace(fit, topics=_around(fit.topics, found.centres.astype(np.float32)), fuzzifier=found.fuzzifier)


def by_method(fit: Fit, settings: Settings) -> Fit:
    if settings.method == "kmeans":
        return fit
    if np.square(fit.topics.centroids).sum(axis=1).max() > 1.5:  # of length 1 in each of two languages
        raise UsageError(f"a named topic joins two languages, which the method {settings.method} cannot do; use kmeans")
    from docclust.clustering.blas import single_threaded_blas

    refit = _made_fuzzy if settings.method == "fuzzy" else _with_medoids
    with single_threaded_blas():
        return refit(fit, np.flatnonzero(~fit.topics.outlier), settings)


def memberships(centroids: np.ndarray, fuzzifier: float, vectors: sparse.csr_matrix, _: None = None) -> np.ndarray:
    from docclust.clustering.fuzzy import memberships_of

    if not vectors.shape[0]:
        return np.empty((0, len(centroids)), np.float32)
    return memberships_of(_cosine_space(vectors), centroids, fuzzifier).astype(np.float32)


def with_memberships(
    store: Store,
    documents: Assignments,
    centroids: np.ndarray,
    fuzzifier: float,
    stored: np.ndarray,
    fit: Fit | None = None,
) -> Assignments:
    """The store holds the vectors of the ascending rows `stored`, and `fit` those of the other originals."""
    shares = np.full((len(documents), len(centroids)), np.nan, np.float32)
    if fit:
        shares[fit.rows] = memberships(centroids, fuzzifier, fit.vectors)
    if len(stored):
        parts = [None] * documents.catalog.parts
        shares[stored] = np.concatenate(list(store.map(partial(memberships, centroids, fuzzifier), parts)))
    shares = shares[documents.original]
    shares[documents.nearest < 0] = np.nan
    return replace(documents, memberships=shares)
