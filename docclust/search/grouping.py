"""`docclust.group`: from search results to named groups."""

from math import isqrt
from typing import Any

import numpy as np

from docclust.clustering.rows import cluster_sums, unit_centroids
from docclust.errors import UsageError
from docclust.labels import candidate_phrases, distinct_labels
from docclust.notices import notify
from docclust.search.inputs import results_of
from docclust.search.linking import largest, link
from docclust.search.result import Group, Grouping
from docclust.search.terms import Excluded, Terms, terms_of
from docclust.text.syllables import listed_words
from docclust.text.tokenizer import Tokenizer
from docclust.text.wordlists import WordList, shipped

MOST_GROUPS = 200
_PHRASES = 2  # in a label
_CANDIDATES = 4  # phrases that they are chosen from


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
    """Sort search results by meaning, under short names.

    `results` is a list of `Hit`s, dicts or strings, best first; an engine's parsed response; or the path of a file.
    `k` asks for exactly so many groups, `max_groups` for at most so many. `excluded_words` and `excluded_labels`
    are asked of each word and of each phrase of a label, and return true for those to leave out.
    """
    _check(k, max_groups, seed)
    tokenizer = Tokenizer.of(language, stop_words, None)
    hits, repeated = results_of(results)
    query = query or repeated
    groups = (
        _groups(terms_of(hits, query or "", tokenizer, excluded_words), k, max_groups, excluded_labels, seed)
        if hits
        else []
    )
    placed = {position for own in groups for position in own.positions}
    return Grouping(groups, [position for position in range(len(hits)) if position not in placed], hits, query)


def _check(k: int | None, max_groups: int | None, seed: int) -> None:
    if k is not None and not 1 <= k <= MOST_GROUPS:
        raise UsageError(f"k is {k}; give 1 to {MOST_GROUPS} groups, or leave it out")
    if max_groups is not None and max_groups < (k or 1):
        raise UsageError(f"max_groups is {max_groups}; give {k or 1} or more")
    if seed < 0:
        raise UsageError(f"seed is {seed}; give 0 or more")


def _groups(terms: Terms, k: int | None, max_groups: int | None, excluded_labels: Excluded, seed: int) -> list[Group]:
    vectors = terms.vectors
    worded = np.flatnonzero(np.diff(vectors.indptr))
    if len(worded) < 2:
        return []
    if k and k > len(worded):  # nobody knows in advance how many hits a search will find
        notify(f"Only {len(worded)} results have words besides the query, so there are {len(worded)} groups, not {k}.")
        k = len(worded)
    most = min(max_groups or MOST_GROUPS, MOST_GROUPS, isqrt(4 * len(worded)))  # a longer list is not read
    labels = largest(link(vectors, worded, k, most, seed), k or most, 1 if k else 2)
    count = labels.max() + 1
    if not count:
        return []
    table, squares = cluster_sums(vectors, labels, count)
    considered = 5 * _CANDIDATES if excluded_labels else _CANDIDATES
    candidates = candidate_phrases(terms.block, labels, unit_centroids(table, squares), terms.vocabulary, considered)
    if excluded_labels:
        candidates = [[phrase for phrase in own if not excluded_labels(phrase.text)] for own in candidates]
    named = [number for number, own in enumerate(candidates) if own]
    names = distinct_labels([candidates[number] for number in named], most=_PHRASES)
    if excluded_labels and any(map(excluded_labels, names)):  # only the joining of phrases can have done that
        names = distinct_labels([candidates[number] for number in named], most=1)
    return [
        Group(name, np.flatnonzero(labels == number).tolist(), round(float(squares[number]) ** 0.5, 4))
        for number, name in zip(named, names, strict=True)
    ]


def warm_up() -> None:
    """Load the word lists, the stemmer, ftfy and the kernels, so that the first real call is as quick as the rest."""
    titles = [
        "lãi suất ngân hàng",
        "lai suat ngan hang",
        "<b>the</b> coffee beans",
        "roasting coffee",
        "cafÃ© &amp; tea",
    ]
    group([{"title": title, "link": "https://example.com"} for title in titles], "giá")
    listed = " ".join(listed_words() | shipped("general") | shipped("vague"))
    Tokenizer("en")([listed])  # fills the caches of words with the commonest
