"""Number the clusters by size, and give each its label, terms and typical documents."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from docclust.labels import Phrase, candidate_phrases, distinct_labels, top_columns
from docclust.notices import progress
from docclust.result import Assignments, Cluster, KChoice, Term
from docclust.settings import Settings
from docclust.stages.centres import Centres
from docclust.stages.fitting import Fit
from docclust.text.languages import Language
from docclust.vectors.copies import MANY_COPIES
from docclust.vectors.vocabulary import Vocabulary

_EXAMPLES = 3
_JOINED = 0.1  # of a cluster's members that its second language needs in order to be named


def top_terms(centroids: np.ndarray, vocabulary: Vocabulary, count: int) -> list[list[Term]]:
    """Each centroid's heaviest terms. A word that has a column in each language is listed once."""
    listed = []
    for centroid, columns in zip(centroids, top_columns(centroids, 2 * count), strict=True):
        terms: dict[str, Term] = {}
        for column, weight in zip(columns.tolist(), centroid[columns].tolist(), strict=True):
            if weight > 0:
                terms.setdefault(vocabulary.terms[column].lower(), Term(vocabulary.terms[column], round(weight, 6)))
        listed.append(list(terms.values())[:count])
    return listed


def summarise(
    documents: Assignments,
    groups: np.ndarray,
    labels: Sequence[str],
    terms: Sequence[list[Term]],
    closeness: np.ndarray,
) -> list[Cluster]:
    """`groups` gives each document's position among the labels, or -1; the closest documents are the examples."""
    is_original = documents.original == np.arange(len(documents))
    rows = np.flatnonzero(groups >= 0)
    rows = rows[
        np.lexsort((documents.catalog.facts["written"][rows], -closeness[rows], ~is_original[rows], groups[rows]))
    ]
    pieces = np.split(rows, np.searchsorted(groups[rows], np.arange(1, len(labels))))
    clusters = []
    for number, (members, label, listed) in enumerate(zip(pieces, labels, terms, strict=True)):
        distinct = members[is_original[members]]
        spoken = np.bincount(documents.language[members])
        languages = np.flatnonzero(spoken >= _JOINED * len(members)).tolist()
        examples = distinct[:_EXAMPLES].tolist()
        clusters.append(
            Cluster(
                id=number,
                label=label,
                size=len(members),
                distinct=len(distinct),
                language="+".join(Language(language).code for language in languages),
                cohesion=round(float(closeness[distinct].mean(dtype=np.float64)), 6) if len(distinct) else 0.0,
                terms=listed,
                examples=[documents.catalog.ids[row] for row in examples],
                example_rows=examples,
            )
        )
    return clusters


def by_size(documents: Assignments, centres: Centres) -> tuple[Assignments, Centres, np.ndarray]:
    """Renumber the clusters, largest first. Also returns each one's former number."""
    sizes = np.bincount(documents.cluster + 1, minlength=len(centres.centroids) + 1)[1:]
    former = np.argsort(-sizes, kind="stable")
    new = np.append(np.argsort(former), -1).astype(np.int32)
    renumbered = replace(documents, nearest=new[documents.nearest])
    return renumbered, Centres(centres.centroids[former], centres.thresholds[former]), former


def _candidates(documents: Assignments, centres: Centres, fit: Fit) -> list[list[Phrase]]:
    """Copies count once in a centroid, but where one text is most of a cluster's rows, the name must describe it."""
    clusters, vocabulary = documents.cluster[fit.rows], fit.space.vocabulary
    candidates = candidate_phrases(fit.block, clusters, centres.centroids, vocabulary)
    repeats, sizes = np.bincount(documents.original)[fit.rows], np.bincount(documents.cluster + 1)[clusters + 1]
    crowds = np.flatnonzero((clusters >= 0) & (repeats >= MANY_COPIES) & (2 * repeats > sizes))
    if len(crowds):
        own = candidate_phrases(
            fit.block.take(crowds), np.arange(len(crowds)), fit.vectors[crowds].toarray(), vocabulary
        )
        for cluster, phrases in zip(clusters[crowds].tolist(), own, strict=True):
            usual = candidates[cluster]
            if usual and phrases and not any(usual[0].parts & phrase.parts for phrase in phrases):
                usual.insert(0, phrases[0]._replace(score=usual[0].score))
    return candidates


def describe(
    documents: Assignments, centres: Centres, former: np.ndarray, fit: Fit, settings: Settings
) -> list[Cluster]:
    progress("Naming clusters")
    vocabulary, names = fit.space.vocabulary, list(settings.topics)
    candidates = _candidates(documents, centres, fit)
    found = iter(
        distinct_labels([own for own, was in zip(candidates, former, strict=True) if was >= len(names)], names)
    )
    labels = [names[was] if was < len(names) else next(found) for was in former]
    terms = top_terms(centres.centroids, vocabulary, settings.top_terms)
    clusters = summarise(documents, documents.cluster, labels, terms, documents.similarity)
    if fit.medoids is None:
        return clusters
    ids = [documents.catalog.ids[row] for row in fit.medoids[former]]
    return [replace(cluster, representative=medoid) for cluster, medoid in zip(clusters, ids, strict=True)]


def choices(fit: Fit) -> list[KChoice]:
    codes: Sequence[str | None] = [language.code for language in fit.space.piles.languages] or [None]
    return [KChoice(codes[own.pile], own.k, own.scores, list(own.runners_up)) for own in fit.topics.choice or ()]
