"""One batch of documents, folded into a model's terms, weights and clusters."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from docclust.clustering.projection import TopicSpace
from docclust.clustering.rows import as_csr, sums_by, times, unit_in_parts
from docclust.clustering.spherical import Run
from docclust.model.memory import Rows, new_rows
from docclust.model.opening import named, new_clusters, with_languages
from docclust.model.state import State
from docclust.model.terms import Terms, counted, moved, worth_weighing
from docclust.model.weighing import inverse, lengths, profiles, reweighed, scaled
from docclust.text.block import Block
from docclust.topics.outliers import find_outliers, fit_to_the_rest
from docclust.vectors.copies import MANY_COPIES
from docclust.vectors.weights import weigh

_OPENING_ROUNDS = 3


def _widened(state: State, terms: Terms, places: np.ndarray) -> State:
    """The same model in the columns of `terms`, which has more."""
    frequencies = np.zeros_like(terms.frequencies)
    frequencies[places] = state.terms.frequencies
    return replace(
        state,
        terms=replace(terms, each_pile=state.terms.each_pile, frequencies=frequencies),
        rows=state.rows._replace(counts=moved(state.rows.counts, places, len(terms))),
        **{name: moved(getattr(state, name), places, len(terms)) for name in ("centroids", "sums", "subcluster_sums")},
    )


def _clusters(state: State, counts: sparse.csr_matrix) -> np.ndarray:
    columns = state.terms.columns
    placed = state.centres.place(weigh(as_csr(counts[:, columns]), state.terms.weights[columns]))
    return np.where(placed.far & state.settings.sets_outliers_apart, -1, placed.nearest)


def _taller(matrix: sparse.csr_matrix, rows: int) -> sparse.csr_matrix:
    indptr = np.pad(matrix.indptr, (0, rows - matrix.shape[0]), "edge")
    return sparse.csr_matrix((matrix.data, matrix.indices, indptr), (rows, matrix.shape[1]))


def _shifted(
    sums: sparse.csr_matrix, vectors: sparse.csr_matrix, sources: np.ndarray, targets: np.ndarray
) -> sparse.csr_matrix:
    """The sums once some rows have moved. -1 is no cluster."""
    rows, k = np.flatnonzero(sources != targets), max(sums.shape[0], targets.max() + 1)
    sums = _taller(sums, k) + sums_by(vectors[rows], targets[rows], k)
    if (sources[rows] >= 0).any():  # they were added under other weights, so they may not cancel exactly
        sums = (sums - sums_by(vectors[rows], sources[rows], k)).maximum(0)
    return as_csr(sums)


def _resized(sizes: np.ndarray, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    k = max(len(sizes), targets.max() + 1)
    arrived, left = (np.bincount(own + 1, minlength=k + 1)[1:] for own in (targets, sources))
    return np.maximum(np.pad(sizes, (0, k - len(sizes))) + arrived - left, 1)


def _means(values: np.ndarray, clusters: np.ndarray, k: int) -> np.ndarray:
    """By cluster; 1 for one that has no rows, or no value above 0."""
    totals, counts = (np.bincount(clusters + 1, own, k + 1)[1:] for own in (values, values > 0))
    return np.where(totals > 0, totals / np.maximum(counts, 1), 1)


def _in_weights(state: State, terms: Terms) -> State:
    """The same clusters, as they would be had their documents been weighed as in `terms`."""
    k, rows = len(state.topics), state.rows.take(np.flatnonzero(state.rows.facts["cluster"] >= 0))
    clusters, ratios = rows.facts["cluster"], terms.weights * inverse(state.terms.weights)
    before, after = weigh(rows.counts, state.terms.weights), weigh(rows.counts, terms.weights)
    # The sums hold unit vectors, which the new weights stretch by about as much as they do the rows that were kept.
    shrinking = _means(inverse(lengths(scaled(before, ratios))), clusters, k)
    centroids = unit_in_parts(scaled(state.centroids, ratios), terms.pile)
    then, now = (
        np.asarray(sums_by(vectors, clusters, k).multiply(centres).sum(axis=1)).ravel()
        for vectors, centres in ((before, state.centroids), (after, centroids))
    )
    return replace(
        state,
        terms=terms,
        centroids=centroids,
        thresholds=(state.thresholds * np.where(then > 0, now * inverse(then), 1)).astype(np.float32),
        sums=scaled(state.sums, ratios, shrinking),
        subcluster_sums=scaled(state.subcluster_sums, ratios, shrinking[state.parents]),
    )


def _thresholds(vectors: sparse.csr_matrix, clusters: np.ndarray, sums: sparse.csr_matrix, first: int) -> np.ndarray:
    """Those of the clusters from `first` on, by the rule of a fit. A cluster with no rows to judge by accepts all."""
    rows, thresholds = np.flatnonzero(clusters >= 0), np.zeros(sums.shape[0], np.float32)
    vectors, labels, ones = as_csr(vectors[rows]), clusters[rows], np.ones(len(rows))
    run = Run(labels, sums.T.toarray(), lengths(sums).astype(np.float64) ** 2, 0)
    similarity = times(vectors, run.table)[np.arange(len(rows)), labels] * inverse(np.sqrt(run.squares))[labels]
    present, numbers = np.unique(labels, return_inverse=True)
    fits = fit_to_the_rest(vectors, run, similarity, ones)
    thresholds[present] = find_outliers(fits, numbers, len(present), ones, ones == 0)[1]
    return thresholds[first:]


def _with_members(state: State, rows: Rows, clusters: np.ndarray, medoids: np.ndarray) -> State:
    """Move the rows to `clusters`, some of which may be new. Those have the rows `medoids`, if they need any."""
    vectors, old, held = weigh(rows.counts, state.terms.weights), len(state.thresholds), rows.facts["cluster"]
    sums = _shifted(state.sums, vectors, held, clusters)
    centres, thresholds = state.centroids if state.by_medoid else sums, np.empty(0, np.float32)
    if len(medoids):
        thresholds = _thresholds(vectors, clusters, sums, old)
        if state.by_medoid:
            centres = sparse.vstack([centres, as_csr(TopicSpace(sums).directions(vectors[medoids]))], "csr")
    facts = rows.facts.copy()
    facts["cluster"], facts["settled"] = clusters, facts["settled"] | (clusters >= old)
    return replace(
        state,
        centroids=unit_in_parts(centres, state.terms.pile),
        thresholds=np.append(state.thresholds, thresholds),
        sums=sums,
        sizes=_resized(state.sizes, held, clusters),
        rows=Rows(rows.counts, facts),
    )


def _most_typical(vectors: sparse.csr_matrix, members: np.ndarray, eligible: np.ndarray) -> int:
    closeness = vectors @ np.asarray(vectors[members].sum(axis=0)).ravel()
    return int(np.where(members & eligible, closeness, -1).argmax())


def learn(state: State, block: Block, ids: list[str], repeats: np.ndarray, opening: bool) -> tuple[State, np.ndarray]:
    """`block` holds distinct new documents, each of which stands for `repeats` rows. Also returns the terms met."""
    terms, places, counts = counted(state.terms, block, state.settings.plain)
    state, kept = _widened(state, terms, places), len(state.rows.facts)
    terms = with_languages(state, terms) if opening else terms
    batch = new_rows(counts, block.documents["digest"], np.full(len(block), -1), state.updates)
    rows = Rows(as_csr(sparse.vstack([state.rows.counts, counts], "csr")), np.append(state.rows.facts, batch.facts))
    held, latest = rows.facts["cluster"], np.arange(len(rows.facts)) >= kept
    loose, clusters = np.flatnonzero(held < 0), held.copy()
    clusters[loose] = _clusters(state, rows.counts[loose])

    chosen = worth_weighing(terms, counts[repeats >= MANY_COPIES].indices)
    if opening:
        copies = np.concatenate([np.ones(kept, np.int64), repeats])
        founded = new_clusters(state, terms, rows, chosen, latest, np.where(clusters < 0, copies, 1))
        clusters = np.where(founded >= 0, founded, clusters)

    before = profiles(state.sums, state.sizes, state.terms.weights)
    shares = weigh(rows.counts, chosen.astype(np.float32))
    after = _shifted(before, profiles(shares, np.ones(len(held)), np.ones(len(terms))), held, clusters)
    terms = replace(terms, weights=reweighed(state.terms, before, terms, after, chosen, state.settings.plain))
    state, vectors = _in_weights(state, terms), weigh(rows.counts, terms.weights)

    news = range(len(state.topics), clusters.max() + 1)
    medoids = np.array([_most_typical(vectors, clusters == new, latest) for new in news], np.int64)
    # The batch has moved the centres and changed the weights, so its rows and the pending ones choose again.
    for _ in range(_OPENING_ROUNDS if news else 1):
        again = _clusters(_with_members(state, rows, clusters, medoids), rows.counts[loose])
        clusters[loose] = np.where(np.isin(loose, medoids), clusters[loose], again)
    state = _with_members(state, rows, clusters, medoids)
    return named(state, block, clusters[kept:], [ids[row - kept] for row in medoids]), counts.indices
