"""The stages from counts to topics, in order."""

import numpy as np
from scipy.sparse import csr_matrix

from docclust.clustering.distinct import distinct_directions
from docclust.clustering.rows import as_csr
from docclust.errors import InputError
from docclust.notices import progress
from docclust.topics.anchors import EMPHASIS, Anchors, find_anchors
from docclust.topics.choosing import best_of, score_counts, share
from docclust.topics.learning import learn, learn_plainly
from docclust.topics.measures import CLEAR, clarity, silhouette
from docclust.topics.result import Choice, Topics
from docclust.topics.settling import Settled, settle, with_crowds_apart, with_outliers_apart
from docclust.topics.views import Views
from docclust.vectors.weights import idf, weigh

_MOST_CHOSEN = 300  # in one pile, unless a range asks for more
_MOST_IN_NOISE = 12  # where the score has no peak to find
_CHOOSING, _LEARNING, _TESTING = range(3)


def find_topics(
    counts: csr_matrix,
    *,
    k: int | None = None,
    k_range: tuple[int, int] | None = None,
    seed: int = 0,
    piles: np.ndarray | None = None,
    seeds: csr_matrix | None = None,
    repeats: np.ndarray | None = None,
    outliers: bool = True,
    plain: bool = False,
) -> Topics:
    """Cluster rows of term counts. The rows are in random order, so the first are a fair sample, and none is empty.

    `piles` numbers each row's language; piles share no terms and are clustered apart. `seeds` holds the words of named
    topics, which become the first clusters. `repeats` is how many input rows each row stands for. There are fewer
    than `k` clusters only if there are fewer distinct directions.
    """
    counts = as_csr(counts)
    if not counts.shape[0] or not np.diff(counts.indptr).all():
        raise ValueError("there must be rows, and each must have a term")
    progress("Finding clusters")
    distinct = distinct_directions(weigh(counts, np.ones(counts.shape[1], np.float32)))
    rows = counts if len(distinct.first) == counts.shape[0] else as_csr(counts[distinct.first])
    numbers, pile_of = np.unique(
        np.zeros(rows.shape[0], int) if piles is None else piles[distinct.first], return_inverse=True
    )
    seeded = 0 if seeds is None else seeds.shape[0]
    emphasis = np.ones(counts.shape[1], np.float32)
    if seeds is not None and not plain:
        emphasis[seeds.indices] = EMPHASIS
    views = [Views(rows if len(numbers) == 1 else as_csr(rows[pile_of == p]), emphasis) for p in range(len(numbers))]
    anchors: list[Anchors | None] = find_anchors(views, as_csr(seeds)) if seeded else [None for _ in views]

    clarities = [clarity(own, _rng(seed, _TESTING)) for own in views]
    sizes, scores = _cluster_counts(views, clarities, anchors, seeded, k, k_range, seed)
    progress("Finding clusters")
    labels, weights = np.empty(rows.shape[0], np.int32), np.zeros(counts.shape[1], np.float32)
    owners: list[int] = []  # each cluster's seeded topic, or -1
    for pile, (own, held, size) in enumerate(zip(views, anchors, sizes, strict=True)):
        local, weights[own.columns] = (learn_plainly if plain else learn)(own, size, held, _rng(seed, _LEARNING))
        labels[pile_of == pile] = len(owners) + local
        named = held.topics.tolist() if held else []
        owners += named + [-1] * (size - len(named))
    if plain and len(views) == 1:
        weights = idf(counts)
    del views, own

    progress("Settling clusters")
    vectors = weigh(counts, weights)
    unique = vectors if rows is counts else weigh(rows, weights)
    mass = distinct.mass()
    state = settle(unique, mass, labels, len(owners))
    copies = distinct.mass(repeats)
    if k is None and not plain:
        state = with_crowds_apart(state, copies, k_range[1] if k_range else rows.shape[0])
    if outliers and not plain:
        state = with_outliers_apart(state, rows, copies)

    member = state.run.labels >= 0
    labels, centroids, thresholds = _join(state, owners, seeded)
    held_mass = np.bincount(labels, mass * member)
    choice = []
    for pile, own_scores in enumerate(scores if k is None else []):
        size = len(np.unique(state.nearest[member & (pile_of == pile)]))
        others = tuple(other for other in best_of(own_scores) if other != size)
        choice.append(Choice(int(numbers[pile]), size, own_scores, others[:2]))
    return Topics(
        labels=labels[distinct.group],
        similarity=state.similarity[distinct.group],
        outlier=~member[distinct.group],
        weights=weights,
        vectors=vectors,
        centroids=centroids,
        thresholds=thresholds,
        cohesion=(np.bincount(labels, state.similarity * mass * member) / held_mass).astype(np.float32),
        silhouette=silhouette(unique, state.run, state.mass),
        weak=max(clarities) < CLEAR,
        choice=tuple(choice) if k is None else None,
    )


def _rng(seed: int, stage: int) -> np.random.Generator:
    """A stage's own generator, so that a pile's clusters are the same alone or not, and with k chosen or given."""
    return np.random.default_rng([seed % 2**64, stage])


def _cluster_counts(
    views: list[Views],
    clarities: list[float],
    anchors: list[Anchors | None],
    seeded: int,
    k: int | None,
    k_range: tuple[int, int] | None,
    seed: int,
) -> tuple[list[int], list[dict[int, float]]]:
    """Each pile's number of clusters, and the scores behind it. A topic seeded in two piles counts in both."""
    named = [len(held.topics) if held else 0 for held in anchors]
    twice = sum(named) - seeded
    bounds = [(max(count, 1), len(own)) for count, own in zip(named, views, strict=True)]
    fewest, most = map(sum, zip(*bounds, strict=True))
    low, high = (min(end + twice, most) for end in ((k, k) if k else k_range or (1, most)))
    if high < fewest:
        raise InputError(f"the seeded topics and languages need {fewest - twice} clusters; allow that many or more")
    if k and len(views) == 1:
        return [high], []
    scores = []
    for own, clear, held, (least, rows) in zip(views, clarities, anchors, bounds, strict=True):
        limit = k_range[1] if k_range else _MOST_IN_NOISE if clear < CLEAR else _MOST_CHOSEN
        start = low if len(views) == 1 else 1
        start = min(max(start, held.fewest_clusters if held else 1), high - fewest + least, rows)
        stop = max(start, min(high - fewest + least, rows, limit))
        scores.append(score_counts(own, start, stop, clear, _rng(seed, _CHOOSING)))
    sizes = [best_of(own)[0] for own in scores]
    if not low <= sum(sizes) <= high:
        sizes = share(int(np.clip(sum(sizes), low, high)), scores, bounds)
    return sizes, scores


def _join(state: Settled, owners: list[int], seeded: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Number the seeded topics first, and make one cluster of a topic's parts: each row's label, centroids, thresholds.

    Each pile's part of a joined centroid keeps its length of 1, so a row's product with it is the cosine to the part in
    its own language. Cut to length 1 in all, it would lose its rows to any cluster on a similar subject.
    """
    centroids = state.run.centroids()
    if not seeded:
        return state.nearest, centroids, state.thresholds
    numbers = np.array(owners + [-1] * (state.k - len(owners)), np.int32)
    numbers[numbers < 0] = seeded + np.arange(np.count_nonzero(numbers < 0))
    parts = [numbers == number for number in range(numbers.max() + 1)]
    joined = np.array([centroids[own].sum(axis=0) for own in parts])
    return numbers[state.nearest], joined, np.array([state.thresholds[own].min() for own in parts])
