"""From the result of a fit to the state of a model."""

import numpy as np
from scipy import sparse

from docclust.clustering.rows import as_csr, sums_by
from docclust.errors import UsageError
from docclust.model.memory import new_rows
from docclust.model.state import RESULT_FIELDS, State, Topic, tidied
from docclust.model.terms import counted, moved, terms_of
from docclust.result import Assignments, Result


def subcluster_rows(parents: np.ndarray, documents: Assignments, rows: np.ndarray) -> np.ndarray:
    """Each document's position among all the subclusters, or -1."""
    numbers = documents.subcluster[rows]
    return np.where(numbers >= 0, np.searchsorted(parents, documents.cluster[rows]) + numbers, -1)


def results_of(documents: Assignments, rows: np.ndarray, update: int) -> np.ndarray:
    """One result for each distinct text among the rows, by digest."""
    digests, firsts = np.unique(documents.catalog.facts["digest"][rows], return_index=True)
    results = np.zeros(len(digests), RESULT_FIELDS)
    results["digest"], results["update"] = digests, update
    for name in ("nearest", "similarity", "subcluster", "outcome"):
        results[name] = getattr(documents, name)[rows[firsts]]
    return results


def capture(result: Result) -> State:
    fit, documents = result.fit, result.documents
    if fit is None:
        raise UsageError("only a result of `cluster` makes a model; after `assign` or `update`, save the model itself")
    terms, places, counts = counted(terms_of(result.space), fit.block, result.settings.plain)
    fitted = documents.cluster[fit.rows]
    distinct = documents.cluster[documents.original == np.arange(len(documents))]
    sizes = np.maximum(np.bincount(distinct + 1, minlength=result.k + 1)[1:], 1)
    # Beyond the sample, each fitted row stands for several.
    scales = sizes / np.maximum(np.bincount(fitted + 1, minlength=result.k + 1)[1:], 1)
    sums = sparse.diags(scales) @ sums_by(fit.vectors, fitted, result.k)
    parents = np.repeat(np.arange(result.k), [len(cluster.subclusters) for cluster in result.clusters])
    subcluster_sums = sums_by(fit.vectors, subcluster_rows(parents, documents, fit.rows), len(parents))
    rows = new_rows(counts, fit.block.documents["digest"], fitted, 0)
    rows.facts["settled"] = fitted >= 0
    state = State(
        settings=result.settings,
        passages=result.space.passages,
        terms=terms,
        topics=[
            Topic(one.label, one.language, 0, one.representative, [child.label for child in one.subclusters])
            for one in result.clusters
        ],
        centroids=moved(as_csr(result.centroids), places, len(terms)),
        thresholds=result.thresholds,
        sums=moved(as_csr(sums), places, len(terms)),
        sizes=sizes,
        subcluster_sums=moved(subcluster_sums, places, len(terms)),
        rows=rows,
        results=results_of(documents, np.flatnonzero(documents.catalog.facts["terms"]), 0),
        text_fields=result.plan.options.text_fields,
    )
    return tidied(state, np.empty(0, np.int64))
