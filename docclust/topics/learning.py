"""One pile's clusters, and the term weights that tell them apart."""

import numpy as np

from docclust.clustering.lanes import LANES
from docclust.clustering.rows import cluster_sums
from docclust.parallel import thread_map
from docclust.topics.anchors import Anchors
from docclust.topics.likelihood import refine
from docclust.topics.views import Views
from docclust.topics.voting import NEARLY, agree, from_scratch, vote
from docclust.vectors.weights import weigh

_SAMPLE_ENTRIES = 800_000
_SAMPLE_ROWS = 20_000
_ROWS_A_CLUSTER = 50  # in the sample, at least
_WORK = 32_000_000  # entries times cache lines of clusters, over all voters
_ROW_COST = 20  # a row's fixed cost, in entries
_MOST_PAIRS = 12
_MOST_PLAIN_STARTS = 10
_SMOOTHING = 3  # occurrences of each term that are spread evenly over the clusters


def _affordable(views: Views, k: int, most: int) -> int:
    """How many starts the budget buys. It depends on the data alone, never on the clock or the cores."""
    return int(np.clip(_WORK // ((views.counts.nnz + _ROW_COST * len(views)) * -(-k // LANES)), 1, most))


def learn(views: Views, k: int, anchors: Anchors | None, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Labels for the rows, with no cluster empty, and weights for the terms."""
    if k == 1:
        return np.zeros(len(views), np.int32), views.idf * views.emphasis
    size = max(min(views.rows_within(_SAMPLE_ENTRIES), _SAMPLE_ROWS), _ROWS_A_CLUSTER * k)
    sample = views if anchors or size >= len(views) else views.head(size)
    pairs = _affordable(sample, k, 2 * _MOST_PAIRS) // 2
    if pairs:
        labels = agree(vote(sample, k, pairs, anchors, rng), k, anchors)
    else:
        labels = from_scratch(sample.hard, k, anchors, rng, NEARLY).labels
    labels = np.concatenate([labels, np.full(len(views) - len(sample), -1, np.int32)])
    movable = anchors.movable(k) if anchors else np.arange(len(views))
    labels = refine(views, labels, k, movable, views.emphasis * telling(views, labels, k) ** 0.3)
    return labels, views.damped * np.sqrt(telling(views, labels, k))


def telling(views: Views, labels: np.ndarray, k: int) -> np.ndarray:
    """How far each term's spread over the clusters is from the collection's: a smoothed KL divergence, float32."""
    table = cluster_sums(views.frequencies, labels, k, 1 / views.bulk.astype(np.float64))[0]
    entries = int(np.diff(views.counts.indptr)[labels >= 0].sum())
    return telling_of(table, np.bincount(labels[labels >= 0], minlength=k), entries)


def telling_of(table: np.ndarray, sizes: np.ndarray, entries: float) -> np.ndarray:
    """The same from a table of terms by clusters, to which each row has added 1 in all. Saved models use it too."""
    terms, clusters = np.divmod(np.flatnonzero(table > 0), table.shape[1])  # five times as quick as `nonzero`
    mass = table[terms, clusters]
    prior = (sizes / sizes.sum())[clusters]
    smoothing = _SMOOTHING * sizes.sum() / entries
    total = np.bincount(terms, mass, len(table)) + smoothing
    spread = (mass + smoothing * prior) / total[terms]
    floor = smoothing / total  # spread over prior, in the clusters that lack the term
    lacking = 1 - np.bincount(terms, prior, len(table))
    divergence = np.bincount(terms, spread * np.log(spread / prior), len(table)) + lacking * floor * np.log(floor)
    return np.maximum(divergence, 1e-4).astype(np.float32)


def learn_plainly(
    views: Views, k: int, anchors: Anchors | None, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The best of several starts of spherical k-means on TF-IDF."""
    rows = weigh(views.counts, views.idf)
    starts = rng.spawn(_affordable(views, k, _MOST_PLAIN_STARTS))
    runs = thread_map(lambda own: from_scratch(rows, k, anchors, own), starts)
    return max(runs, key=lambda run: run.objective).labels, views.idf
