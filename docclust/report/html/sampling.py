"""Which documents the report lists, maps and quotes, so that its size and its cost are bounded."""

from typing import NamedTuple

import numpy as np

from docclust.report import summary
from docclust.report.sources import batch_of
from docclust.result import Outcome, Result

MOST_LISTED = 50_000
MOST_MAPPED = 2000
_OF_EACH_KIND = 500  # outliers, copies and so on that are listed however rare they are
_MAPPED_OF_EACH = 5  # of a cluster, however small it is
_PARSING_SECONDS = 10.0  # for reading pages and PDFs again, as their readers estimate it


class Sample(NamedTuple):
    """Ascending rows. The mapped and the quoted are among the listed."""

    listed: np.ndarray
    mapped: np.ndarray
    quoted: np.ndarray


def _in_order(*groups: np.ndarray) -> np.ndarray:
    """Each row once, where it first comes."""
    rows = np.concatenate(groups)
    return rows[np.sort(np.unique(rows, return_index=True)[1])]


def _mapped(result: Result, shuffled: np.ndarray) -> np.ndarray:
    documents = result.documents
    rows = shuffled[(documents.original[shuffled] == shuffled) & (documents.nearest[shuffled] >= 0)]
    by_cluster = rows[np.argsort(documents.cluster[rows], kind="stable")]
    clusters = documents.cluster[by_cluster]
    ranks = np.arange(len(rows)) - np.searchsorted(clusters, clusters)
    return _in_order(by_cluster[ranks < min(_MAPPED_OF_EACH, MOST_MAPPED // result.k)], rows[:MOST_MAPPED])[
        :MOST_MAPPED
    ]


def sample(result: Result) -> Sample:
    documents = result.documents
    # By the hash of the text, so that the order of the input does not show; by row among copies.
    scattered = np.arange(len(documents), dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    is_original = documents.original == np.arange(len(documents))
    shuffled = np.argsort(np.where(is_original, documents.catalog.facts["digest"], scattered), kind="stable")
    mapped = _mapped(result, shuffled)
    clusters = [one for cluster in result.clusters for one in (cluster, *cluster.subclusters)]
    typical = np.array([row for cluster in clusters for row, _ in summary.typical_rows(result, cluster)], np.int64)
    rare = [rows[:_OF_EACH_KIND] for rows in (*summary.kinds(result), summary.between_topics(result)[0])]
    wanted = _in_order(mapped, typical, *rare, shuffled[:MOST_LISTED])
    wanted = _in_order(np.column_stack([documents.original[wanted], wanted]).ravel())[:MOST_LISTED]

    sizes = np.diff(documents.catalog.offsets)
    seconds = [batch.seconds if (batch := batch_of(part)) else 0 for part in result.plan.parts]
    costs = np.repeat(seconds / np.maximum(sizes, 1), sizes)
    quoted = _in_order(typical, wanted)
    quoted = quoted[np.isin(quoted, wanted) & is_original[quoted] & (documents.outcome[quoted] < Outcome.NO_TEXT)]
    affordable = (np.cumsum(costs[quoted]) <= _PARSING_SECONDS) | (costs[quoted] == 0) | np.isin(quoted, typical)
    return Sample(np.sort(wanted), mapped, np.sort(quoted[affordable]))
