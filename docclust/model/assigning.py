"""Put documents into a model's clusters, a part at a time. No document's result depends on the others."""

from dataclasses import replace
from functools import partial

import numpy as np

from docclust.agreement import agreement
from docclust.model.capturing import subcluster_rows
from docclust.model.state import State
from docclust.read import Plan
from docclust.result import Assignments, Outcome, Result
from docclust.stages.catalog import Catalog, read_catalog
from docclust.stages.centres import Placed
from docclust.stages.cleaning import distinct_rows, near_copies, strip_passages
from docclust.stages.describing import summarise, top_terms
from docclust.stages.methods import with_memberships
from docclust.stages.placing import assignments, place_stored, vectorize
from docclust.stages.splitting import nearest_child
from docclust.store import Store


def _recalled(state: State, documents: Assignments, rows: np.ndarray, outliers: bool) -> Assignments:
    """A learned document keeps the result that it had then, unless an update has since found it a home."""
    places = state.find(documents.catalog.facts["digest"][rows])
    rows, stored = rows[places >= 0], state.results[places[places >= 0]]
    opened = np.array([topic.opened for topic in state.topics])[documents.nearest[rows]]
    was_outlier, then = stored["outcome"] != Outcome.CLUSTERED, stored["update"]
    moves = np.where(was_outlier, then < state.updates, (then > 0) & (then < opened))
    stays = ~moves | (documents.outcome[rows] != Outcome.CLUSTERED)
    columns = {name: getattr(documents, name).copy() for name in ("nearest", "similarity", "subcluster", "outcome")}
    for name, column in columns.items():
        column[rows[stays]] = stored[name][stays]
    if not outliers:
        columns["outcome"][rows[columns["nearest"][rows] >= 0]] = Outcome.CLUSTERED
    return replace(documents, **columns)


def _with_subclusters(state: State, store: Store, documents: Assignments, rows: np.ndarray) -> Assignments:
    parents, clusters = state.parents, documents.cluster[rows]
    choose = partial(nearest_child, state.subcluster_centroids, parents)
    children = np.concatenate(list(store.map(choose, documents.catalog.cut(clusters, rows))))
    numbers = documents.subcluster.copy()
    found = np.where(children >= 0, children - np.searchsorted(parents, clusters), -1)
    numbers[rows] = np.where(numbers[rows] >= 0, numbers[rows], found)
    return replace(documents, subcluster=numbers)


def place_documents(state: State, store: Store, catalog: Catalog, outliers: bool) -> Assignments:
    """The store holds blocks without their passages, and is left holding the vectors of the rows that have terms."""
    outliers = outliers and state.settings.sets_outliers_apart
    rows, placed = np.flatnonzero(catalog.facts["terms"]), Placed.nowhere(len(catalog))
    vectorize(store, catalog, state.space, rows)
    placed.fill(rows, place_stored(store, catalog, state.centres))
    documents = assignments(catalog, state.space.piles, np.arange(len(catalog)), placed, outliers)
    documents = _recalled(state, documents, rows, outliers)
    if state.settings.fuzzifier:
        documents = with_memberships(store, documents, state.centres.centroids, state.settings.fuzzifier, rows)
    return _with_subclusters(state, store, documents, rows) if len(state.parents) else documents


def describe(state: State, documents: Assignments, originals: np.ndarray, plan: Plan) -> Result:
    """Sizes and examples are those of these documents. A copy is called one only if it went with its original."""
    alike = (documents.nearest == documents.nearest[originals]) & (documents.outcome == documents.outcome[originals])
    if not state.settings.plain:
        documents = replace(documents, original=np.where(alike, originals, documents.original))
    vocabulary, count, parents = state.space.vocabulary, state.settings.top_terms, state.parents
    labels, terms = [topic.label for topic in state.topics], top_terms(state.centres.centroids, vocabulary, count)
    clusters = summarise(documents, documents.cluster, labels, terms, documents.similarity)
    children = []
    if len(parents):
        labels = [label for topic in state.topics for label in topic.subclusters]
        terms = top_terms(state.subcluster_centroids.toarray(), vocabulary, count)
        groups = subcluster_rows(parents, documents, np.arange(len(documents)))
        children = summarise(documents, groups, labels, terms, documents.similarity)
    for cluster, topic in zip(clusters, state.topics, strict=True):
        own = enumerate(children[np.searchsorted(parents, cluster.id) :][: len(topic.subclusters)])
        subclusters = [replace(child, id=number, language=child.language or topic.language) for number, child in own]
        clusters[cluster.id] = replace(
            cluster, language=topic.language, representative=topic.representative, subclusters=subclusters
        )
    return Result(
        clusters=clusters,
        documents=documents,
        centroids=state.centres.centroids,
        thresholds=state.thresholds,
        space=state.space,
        settings=state.settings,
        plan=plan,
        agreement=agreement(documents.catalog.labels, documents.nearest),
    )


def assign(state: State, plan: Plan, store: Store, outliers: bool) -> Result:
    catalog = read_catalog(store, plan, state.settings.tokenizer)
    originals = near_copies(
        *distinct_rows(catalog, state.settings.seed), strip_passages(store, catalog, state.passages)
    )
    return describe(state, place_documents(state, store, catalog, outliers), originals, plan)
