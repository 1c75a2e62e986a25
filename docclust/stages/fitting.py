"""Vocabulary, weights and clusters, fitted on a sample that is the whole collection unless that is very large."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from docclust.errors import NO_WORDS, InputError
from docclust.notices import notify, progress
from docclust.seeds import seed_counts
from docclust.settings import Settings
from docclust.stages.catalog import Catalog, drop_blocks_without, gather, leading
from docclust.stages.cleaning import Cleaned
from docclust.store import Store
from docclust.text.arrays import Offsets
from docclust.text.block import Block
from docclust.text.languages import Language
from docclust.topics import Topics, find_topics
from docclust.vectors.copies import MANY_COPIES
from docclust.vectors.space import Piles, Space, choose_piles
from docclust.vectors.vocabulary import fit_vocabulary

SAMPLE_ROWS = 60_000
SAMPLE_TERMS = 12_000_000
_MANY_STRANGERS = 0.15  # of the documents; more than the outliers that a user expects


@dataclass(frozen=True)
class Fit:
    rows: Offsets  # the fitted documents, in seeded order; the other fields follow it
    block: Block
    counts: sparse.csr_matrix
    topics: Topics  # its clusters are not yet numbered by size
    space: Space
    others: Offsets  # the originals that have terms but were not fitted, ascending
    medoids: Offsets | None = None  # with k-medoids, the row that is each cluster's centre
    fuzzifier: float | None = None  # with fuzzy c-means

    @property
    def vectors(self) -> sparse.csr_matrix:
        return self.topics.vectors


def check_enough(catalog: Catalog, settings: Settings) -> None:
    usable, wanted = np.count_nonzero(catalog.facts["terms"]), settings.fewest_clusters
    if not usable:
        problem = next(filter(None, catalog.problems), None)
        raise InputError(
            f"no document could be read; the first: {problem}" if problem and catalog.blank.all() else NO_WORDS
        )
    if usable < wanted:
        have = "document has" if usable == 1 else "documents have"
        raise InputError(f"k={wanted}, but only {usable} {have} usable text; try -k {usable} or fewer")


def _piles(catalog: Catalog, cleaned: Cleaned, settings: Settings) -> Piles:
    facts = catalog.facts[cleaned.rows]
    if settings.plain:
        return Piles()
    if (facts["language"] == Language.OTHER).all():
        raise InputError("no document is in Vietnamese or English; --language en clusters them as if they were English")
    return choose_piles(
        facts, min(settings.fewest_clusters, len(facts)), settings.most_clusters, cleaned.repeats[cleaned.rows]
    )


def fit_sample(store: Store, catalog: Catalog, cleaned: Cleaned, settings: Settings) -> Fit:
    progress("Counting")
    piles, repeats = _piles(catalog, cleaned, settings), cleaned.repeats
    strangers = piles.strangers(catalog.facts[cleaned.rows])
    rows = cleaned.rows[~strangers]
    sampled = len(leading(catalog, rows, SAMPLE_ROWS, SAMPLE_TERMS, 20 * settings.fewest_clusters))
    # A text that many rows repeat may deserve a cluster, so the sample takes those too.
    often = rows[sampled:][repeats[rows[sampled:]] >= MANY_COPIES]
    rows = np.concatenate([rows[:sampled], often[np.argsort(-repeats[often], kind="stable")[: SAMPLE_ROWS // 10]]])

    block = gather(store, catalog, rows)
    pile_of = piles.of(block.documents)
    fewest = 1 if 5 * settings.fewest_clusters > len(rows) else None
    vocabulary = fit_vocabulary(block, pile_of, repeats[rows] >= MANY_COPIES, fewest, accents=not settings.plain)
    counts = vocabulary.count(block, pile_of, settings.plain)
    if not (filled := np.diff(counts.indptr) > 0).all():
        kept = np.flatnonzero(filled)
        rows, block, pile_of, counts = rows[kept], block.take(kept), pile_of[kept], counts[kept]
    if not len(rows):
        raise InputError(NO_WORDS)

    others = np.sort(np.setdiff1d(cleaned.rows, rows, assume_unique=True))
    drop_blocks_without(store, catalog, others)
    topics = find_topics(
        counts,
        k=settings.k and min(settings.k, len(rows)),
        k_range=settings.k_range,
        seed=settings.seed,
        piles=pile_of,
        seeds=seed_counts(settings.topics, settings.tokenizer, vocabulary) if settings.topics else None,
        repeats=repeats[rows],
        outliers=settings.sets_outliers_apart,
        plain=settings.plain,
    )
    if (found := len(topics.centroids)) < settings.fewest_clusters:
        notify(f"k={settings.fewest_clusters}, but the documents are too alike for more than {found}: many are copies.")
    if topics.weak:
        notify("The clusters are weak: these documents show little topic structure.")
    apart, usable = repeats[cleaned.rows[strangers]].sum(), repeats[cleaned.rows].sum()
    if settings.sets_outliers_apart and apart > _MANY_STRANGERS * usable:
        notify(f"Set apart for being in a language that has no clusters: {apart:,} of {usable:,} documents.")
    space = Space(settings.tokenizer, cleaned.passages, piles, vocabulary, topics.weights, settings.plain)
    return Fit(rows, block, counts, topics, space, others)
