"""Subclusters: each cluster's own documents, clustered again."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import sparse

from docclust.clustering.rows import sums_by, times, unit_rows
from docclust.labels import candidate_phrases, distinct_labels
from docclust.notices import tracked, watching
from docclust.parallel import thread_map
from docclust.result import Assignments, Cluster
from docclust.settings import Settings
from docclust.stages.describing import summarise, top_terms
from docclust.stages.fitting import Fit
from docclust.store import Store
from docclust.topics import find_topics

_MOST_SUBCLUSTERS = 8


def _split_sample(clusters: np.ndarray, k: int, fit: Fit, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    """Each fitted row's subcluster, or -1, and each subcluster's parent."""

    def labels_within(cluster: int) -> np.ndarray:
        counts = fit.counts[clusters == cluster]
        if (most := min(_MOST_SUBCLUSTERS, counts.shape[0] // 2)) < 2:
            return np.zeros(1, np.int32)
        with watching(None):
            topics = find_topics(counts, k_range=(2, most), seed=settings.seed, outliers=False, plain=settings.plain)
        return topics.labels

    groups = np.full(len(clusters), -1)
    parents: list[int] = []
    for cluster, labels in enumerate(tracked("Finding subclusters", thread_map(labels_within, range(k)), k)):
        if labels.any():
            groups[clusters == cluster] = len(parents) + labels
            parents += [cluster] * (labels.max() + 1)
    return groups, np.array(parents, np.int64)


def nearest_child(
    centroids: sparse.csr_matrix, parents: np.ndarray, vectors: sparse.csr_matrix, clusters: np.ndarray
) -> np.ndarray:
    if not len(clusters):
        return clusters
    cosines = np.where(parents == clusters[:, None], (vectors @ centroids.T).toarray(), -1)
    return np.where(cosines.max(axis=1) >= 0, cosines.argmax(axis=1), -1)


def split(
    store: Store, documents: Assignments, clusters: list[Cluster], fit: Fit, settings: Settings
) -> tuple[Assignments, list[Cluster]]:
    """The store holds the vectors of the originals that have terms but were not fitted."""
    fitted, parents = _split_sample(documents.cluster[fit.rows], len(clusters), fit, settings)
    if not len(parents):
        return documents, clusters
    inside = np.flatnonzero(fitted >= 0)
    sparse_centroids = unit_rows(sums_by(fit.vectors, fitted, len(parents)))

    groups, closeness = np.full(len(documents), -1), np.zeros(len(documents), np.float32)
    groups[fit.rows] = fitted
    if len(fit.others):
        own = documents.catalog.cut(documents.cluster[fit.others], fit.others)
        groups[fit.others] = np.concatenate(list(store.map(partial(nearest_child, sparse_centroids, parents), own)))
    groups = groups[documents.original]

    order = np.lexsort((-np.bincount(groups + 1)[1:], parents))  # by parent, then largest first
    new = np.append(np.argsort(order), -1)
    groups, fitted, centroids = new[groups], new[fitted], sparse_centroids[order].toarray()
    closeness[fit.rows[inside]] = times(fit.vectors[inside], centroids.T)[np.arange(len(inside)), fitted[inside]]

    vocabulary = fit.space.vocabulary
    labels = distinct_labels(
        candidate_phrases(fit.block, fitted, centroids, vocabulary), [one.label for one in clusters]
    )
    children = summarise(documents, groups, labels, top_terms(centroids, vocabulary, settings.top_terms), closeness)
    firsts = np.searchsorted(parents, np.arange(len(clusters) + 1))
    cohesions = np.bincount(fitted[inside], closeness[fit.rows[inside]]) / np.bincount(fitted[inside])
    children = [
        replace(child, id=child.id - int(firsts[parent]), cohesion=round(float(cohesion), 6))
        for child, parent, cohesion in zip(children, parents, cohesions, strict=True)
    ]
    numbers = np.where(groups >= 0, groups - firsts[documents.cluster], -1).astype(np.int32)
    clusters = [replace(one, subclusters=children[firsts[one.id] : firsts[one.id + 1]]) for one in clusters]
    return replace(documents, subcluster=numbers), clusters
