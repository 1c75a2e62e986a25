"""Read a batch, learn what is new in it, and place all of it."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import sparse

from docclust.clustering.rows import as_csr, sums_by
from docclust.model.assigning import describe, place_documents
from docclust.model.capturing import results_of, subcluster_rows
from docclust.model.learning import learn
from docclust.model.state import State, tidied
from docclust.model.terms import moved
from docclust.notices import progress
from docclust.read import Plan
from docclust.result import Assignments, Result
from docclust.stages.catalog import Catalog, gather, leading, read_catalog
from docclust.stages.cleaning import distinct_rows, near_copies, passages_in, strip_passages
from docclust.stages.fitting import SAMPLE_ROWS, SAMPLE_TERMS
from docclust.store import Store
from docclust.text.arrays import number
from docclust.text.languages import Language
from docclust.vectors.passages import Passages

_MOST_PASSAGE_KEYS = 200_000


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


@dataclass(frozen=True)
class Changes:
    """What an update did to a model."""

    learned: int  # distinct documents that it had not met
    known: int  # rows that it had learned before
    new_terms: int
    new_clusters: dict[int, str]  # ids and labels
    pending: int  # outliers that it keeps, in case more like them come

    def lines(self) -> list[str]:
        said = f"Learned {_counted(self.learned, 'new document')} and {_counted(self.new_terms, 'new term')}"
        said += f"; {_counted(self.known, 'row')} had been learned before" * bool(self.known)
        said += f"; keeping {_counted(self.pending, 'outlier')} in case more like them come" * bool(self.pending)
        return [f"{said}.", *(f"Opened cluster {cluster}: {label}." for cluster, label in self.new_clusters.items())]


def _new_terms(before: State, after: State) -> int:
    old, new = (state.terms.keys[state.terms.columns] for state in (before, after))
    return int(np.count_nonzero(number(np.concatenate([old, new]))[1] >= len(old)))


def _more_passages(state: State, store: Store, catalog: Catalog, rows: np.ndarray) -> Passages:
    """A new site brings a new footer, which would otherwise pass for a new topic."""
    if state.settings.plain or not len(rows):
        return state.passages
    keys = np.concatenate([state.passages.keys, passages_in(store, catalog, rows).keys])
    return Passages(keys[number(keys)[1]][: max(_MOST_PASSAGE_KEYS, len(state.passages.keys))])


def _following(documents: Assignments, leaders: np.ndarray) -> Assignments:
    names = ("outcome", "nearest", "similarity", "subcluster", "memberships")
    return replace(documents, **{name: own[leaders] for name in names if (own := getattr(documents, name)) is not None})


def _subcluster_sums(state: State, store: Store, documents: Assignments, learned: np.ndarray) -> sparse.csr_matrix:
    if not (count := len(state.parents)):
        return state.subcluster_sums
    rows = np.flatnonzero(documents.catalog.facts["terms"])
    groups = np.where(np.isin(rows, learned), subcluster_rows(state.parents, documents, rows), -1)
    added = as_csr(sum(store.map(partial(sums_by, count=count), documents.catalog.cut(groups, rows))))
    return as_csr(state.subcluster_sums + moved(added, state.terms.columns, len(state.terms)))


def update(before: State, plan: Plan, store: Store, opening: bool) -> tuple[State, Result, Changes]:
    catalog = read_catalog(store, plan, before.settings.tokenizer)
    known = (before.find(catalog.facts["digest"]) >= 0) & (catalog.facts["terms"] > 0)
    rows, originals = distinct_rows(catalog, before.settings.seed)
    fresh = rows[~known[rows]]
    state = replace(before, passages=_more_passages(before, store, catalog, fresh))
    sketches = strip_passages(store, catalog, state.passages)
    if not state.settings.plain:  # learned rows come first, so that a near copy of one is not learned again
        originals = near_copies(np.concatenate([rows[known[rows]], fresh]), originals, sketches)

    learned = fresh[originals[fresh] == fresh]
    repeats = np.bincount(originals, minlength=len(catalog))
    if state.terms.piles.languages:
        learned = learned[catalog.facts["language"][learned] != Language.OTHER]
    if len(learned):
        progress("Learning")
        sample = leading(catalog, learned, SAMPLE_ROWS, SAMPLE_TERMS, 1)
        block, ids = gather(store, catalog, sample), [catalog.ids[row] for row in sample]
        state = tidied(*learn(replace(state, updates=state.updates + 1), block, ids, repeats[sample], opening))

    documents = _following(
        place_documents(state, store, catalog, outliers=True), np.where(known, np.arange(len(catalog)), originals)
    )
    result = describe(state, documents, originals, plan)
    opened = {cluster.id: cluster.label for cluster in result.clusters[len(before.topics) :]}
    pending = int(np.count_nonzero(state.rows.facts["cluster"] < 0))
    changes = Changes(len(learned), int(known.sum()), _new_terms(before, state), opened, pending)
    if not len(fresh):
        return before, result, changes
    added = results_of(documents, fresh, state.updates)
    results = np.insert(state.results, np.searchsorted(state.results["digest"], added["digest"]), added)
    sums = _subcluster_sums(state, store, documents, learned)
    return replace(state, results=results, subcluster_sums=sums), result, changes
