"""When an update opens clusters, for a new topic or a new language, and what it calls them."""

from dataclasses import replace

import numpy as np

from docclust.clustering.rows import as_csr
from docclust.labels import Phrase, candidate_phrases, distinct_labels
from docclust.model.memory import Rows
from docclust.model.novelty import FEWEST_FOUNDERS, Pool, least_size, new_topics
from docclust.model.state import State, Topic
from docclust.model.terms import Terms
from docclust.stages.describing import top_terms
from docclust.text.arrays import Mask
from docclust.text.block import DOCUMENT_FIELDS, Block
from docclust.text.languages import Language
from docclust.topics import find_topics
from docclust.vectors.copies import MANY_COPIES
from docclust.vectors.space import choose_piles


def with_languages(state: State, terms: Terms) -> Terms:
    """Give a language clusters of its own once it has as many documents as a fit would ask."""
    first, last = terms.each_pile[0], terms.each_pile[-1]
    if last.clustered or last.documents < FEWEST_FOUNDERS or last.documents == state.terms.each_pile[-1].documents:
        return terms
    documents = np.zeros(first.documents + last.documents, DOCUMENT_FIELDS)
    documents["language"] = np.repeat([first.language, last.language], [first.documents, last.documents])
    documents["sure"] = True
    clustered = last.language in choose_piles(documents, 1, None).languages
    return replace(terms, each_pile=[first, replace(last, clustered=clustered)])


def _topics_of_pile(state: State, rows: Rows, latest: Mask, repeats: np.ndarray) -> np.ndarray:
    """For each row of one pile, its new topic or -1."""
    settled, groups = rows.facts["settled"], np.full(len(latest), -1)
    clusters, seed = rows.facts["cluster"][settled], state.settings.seed
    if not settled.any():
        most = max(len(latest) // FEWEST_FOUNDERS, 1)
        return find_topics(rows.counts, k_range=(1, most), seed=seed, outliers=False, plain=state.settings.plain).labels
    least = least_size(state.sizes[np.unique(clusters)])
    pool = np.repeat(np.arange(len(latest)), np.where(repeats >= max(MANY_COPIES, least), least, 1) * ~settled)
    if len(pool) >= least:
        fitted = np.count_nonzero(state.results["update"] == 0)
        growth = (len(state.results) + np.count_nonzero(latest)) / fitted - 1
        recent = Pool(rows.counts[pool], latest[pool], rows.facts["update"][pool] == 0, growth)
        rng = np.random.default_rng([seed, state.updates])
        groups[pool] = new_topics(rows.counts[settled], clusters, state.sizes, recent, rng)
    return groups


def new_clusters(state: State, terms: Terms, rows: Rows, chosen: Mask, latest: Mask, repeats: np.ndarray) -> np.ndarray:
    """For each row, the id of the cluster that it helps to found, or -1. Each has one of the `latest` rows or more."""
    founded, count = np.full(len(latest), -1), len(state.topics)
    for pile in range(len(terms.each_pile)):
        counts = as_csr(rows.counts[:, chosen & (terms.pile == pile)])
        own = np.flatnonzero(counts.getnnz(axis=1))
        if latest[own].any():
            groups = _topics_of_pile(state, Rows(counts, rows.facts).take(own), latest[own], repeats[own])
            for group in np.argsort(-np.bincount(groups + 1)[1:], kind="stable"):
                if latest[own[groups == group]].any():
                    founded[own[groups == group]], count = count, count + 1
    return founded


def named(state: State, block: Block, clusters: np.ndarray, typical: list[str]) -> State:
    """With a `Topic` for each new centroid. `clusters` are the block's, and `typical` has an id for each new one."""
    old, centroids, vocabulary = len(state.topics), state.centres.centroids, state.space.vocabulary
    if not typical:
        return state
    candidates = candidate_phrases(block, clusters, centroids, vocabulary)[old:]
    for phrases, terms in zip(candidates, top_terms(centroids[old:], vocabulary, 3), strict=True):
        # Founders from earlier batches are only counts, so this batch may hold none of the telling words.
        phrases += [] if phrases else [Phrase(term, weight, frozenset(term.split())) for term, weight in terms]
    labels = distinct_labels(candidates, [topic.label for topic in state.topics])
    languages, topics = state.terms.piles.language_of(block.documents), list(state.topics)
    for label, document in zip(labels, typical, strict=True):
        language = Language(int(np.bincount(languages[clusters == len(topics)]).argmax())).code
        topics.append(Topic(label, language, state.updates, document if state.by_medoid else None))
    return replace(state, topics=topics)
