"""`docclust.group`: from search results to named groups."""

from collections.abc import Callable
from typing import Any

import numpy as np

from docclust.clustering.rows import cluster_sums, unit_centroids
from docclust.labels import candidate_phrases, distinct_labels
from docclust.search.engines import results_of
from docclust.search.result import Group, Grouping
from docclust.text.tokenizer import Tokenizer
from docclust.text.wordlists import WordList
from docclust.vectors.vocabulary import fit_vocabulary
from docclust.vectors.weights import idf, weigh

Excluded = Callable[[str], bool] | None


def group(
    results: Any,
    query: str | None = None,
    *,
    k: int | None = None,
    max_groups: int | None = None,
    language: str = "auto",
    stop_words: WordList = (),
    excluded_words: Excluded = None,
    excluded_labels: Excluded = None,
    seed: int = 0,
) -> Grouping:
    from scipy.cluster.hierarchy import fcluster, linkage

    hits, given = results_of(results)
    query = query or given
    if len(hits) < 2:
        return Grouping([], list(range(len(hits))), hits, query)
    tokenizer = Tokenizer.of(language, stop_words, None)
    block = tokenizer([f"{hit.title}\n{hit.snippet}" for hit in hits])
    vocabulary = fit_vocabulary(block)
    counts = vocabulary.count(block)
    vectors = weigh(counts, idf(counts) * ~np.isin(vocabulary.keys, tokenizer([query or ""]).words.table["term"]))
    distances = np.maximum(1 - (vectors @ vectors.T).toarray()[np.triu_indices(len(hits), 1)], 0)
    found = fcluster(linkage(distances, "average"), 0.975, "distance")
    sizes = np.bincount(found)
    kept = [c for c in np.argsort(-sizes, kind="stable") if sizes[c] > 1][: k or max_groups]
    labels = np.array([kept.index(c) if c in kept else -1 for c in found], np.int32)
    if not kept:
        return Grouping([], list(range(len(hits))), hits, query)
    table, squares = cluster_sums(vectors, labels, len(kept))
    names = distinct_labels(candidate_phrases(block, labels, unit_centroids(table, squares), vocabulary), most=2)
    groups = [
        Group(name, np.flatnonzero(labels == at).tolist(), float(squares[at] ** 0.5)) for at, name in enumerate(names)
    ]
    return Grouping(groups, np.flatnonzero(labels < 0).tolist(), hits, query)


def warm_up() -> None:
    """Load the word lists, the stemmer and the kernels, so that the first real call is as quick as the rest."""
    group(["lãi suất ngân hàng", "lai suat ngan hang tang", "the coffee beans", "roasting coffee"], "giá")
