"""Give every document its cluster: the fitted ones, those beyond the sample, and copies."""

from functools import partial

import numpy as np
from scipy import sparse

from docclust.notices import tracked
from docclust.stages.catalog import Catalog
from docclust.stages.centres import Centres, Placed
from docclust.stages.cleaning import Cleaned
from docclust.stages.fitting import Fit
from docclust.stages.outcomes import Assignments, Outcome
from docclust.stages.refining import refined
from docclust.store import Store
from docclust.text.block import Block
from docclust.text.languages import Language
from docclust.vectors.space import Piles, Space

_REFINING_PASSES = 2


def _vectorize(space: Space, block: Block, rows: np.ndarray) -> tuple[sparse.csr_matrix, None]:
    empty = sparse.csr_matrix((0, len(space.weights)), dtype=np.float32)
    return space.vectors(block.take(rows)) if len(rows) else empty, None


def vectorize(store: Store, catalog: Catalog, space: Space, rows: np.ndarray) -> None:
    """Replace the blocks in the store by the vectors of these ascending rows."""
    wanted = catalog.by_part(rows)
    for _ in tracked("Weighing", store.advance(partial(_vectorize, space), wanted), len(wanted)):
        pass


def _place(centres: Centres, vectors: sparse.csr_matrix, _: None) -> Placed:
    return centres.place(vectors)


def place_stored(store: Store, catalog: Catalog, centres: Centres) -> Placed:
    """Place the vectors in the store."""
    pieces = tracked("Assigning", store.map(partial(_place, centres), [None] * catalog.parts), catalog.parts)
    return Placed(*map(np.concatenate, zip(*pieces, strict=True)))


def assignments(catalog: Catalog, piles: Piles, originals: np.ndarray, placed: Placed, outliers: bool) -> Assignments:
    """`placed` has a row for every document, of which those of the originals count."""
    nearest, similarity, far = (column[originals] for column in placed)
    facts = catalog.facts[originals]
    outcome = np.full(len(catalog), Outcome.CLUSTERED, np.uint8)
    if outliers:
        strangers = piles.strangers(facts)
        outcome[far] = Outcome.FAR
        outcome[strangers] = Outcome.RARE_LANGUAGE
    outcome[(nearest < 0) & (outcome != Outcome.RARE_LANGUAGE)] = Outcome.UNKNOWN_WORDS
    outcome[(outcome == Outcome.RARE_LANGUAGE) & (facts["language"] == Language.OTHER)] = Outcome.THIRD_LANGUAGE
    outcome[facts["terms"] == 0] = Outcome.NO_WORDS
    outcome[catalog.blank] = Outcome.NO_TEXT
    outcome[np.fromiter(map(bool, catalog.problems), np.bool_, len(catalog))] = Outcome.UNREADABLE
    similarity = np.where(nearest < 0, np.float32(np.nan), np.minimum(similarity, np.float32(1)))
    no_subclusters = np.full(len(catalog), -1, np.int32)
    return Assignments(catalog, outcome, nearest, similarity, piles.language_of(facts), originals, no_subclusters)


def place_all(
    store: Store, catalog: Catalog, cleaned: Cleaned, fit: Fit, outliers: bool
) -> tuple[Assignments, Centres]:
    topics, placed = fit.topics, Placed.nowhere(len(catalog))
    centres = Centres(topics.centroids, topics.thresholds)
    fitted = Placed(topics.labels, topics.similarity, topics.outlier)
    if len(others := fit.others):
        vectorize(store, catalog, fit.space, others)
        counted = ~fit.space.piles.strangers(catalog.facts[others])
        if counted.any() and fit.medoids is None and fit.fuzzifier is None:
            for _ in range(_REFINING_PASSES):
                centres = refined(store, catalog, fit, centres, counted)
            fitted = centres.place(fit.vectors)
            placed_often = cleaned.repeats[fit.rows] > 1
            fitted.far[placed_often] &= topics.outlier[placed_often]
        placed.fill(others, place_stored(store, catalog, centres))
    placed.fill(fit.rows, fitted)
    if not outliers:  # a document that shares no word with any cluster is as near the largest as any other
        lost = cleaned.rows[placed.nearest[cleaned.rows] < 0]
        placed.nearest[lost] = np.bincount(topics.labels).argmax()
    return assignments(catalog, fit.space.piles, cleaned.originals, placed, outliers), centres
