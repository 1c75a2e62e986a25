"""How good the clusters are, without any labels to compare with."""

import numpy as np
from scipy.sparse import csr_matrix

from docclust.clustering.rows import as_csr, block_product, cluster_sums, product_blocks
from docclust.clustering.spherical import Run, hartigan
from docclust.clustering.starts import random_partition
from docclust.parallel import thread_map
from docclust.topics.views import Views

_TEST_ENTRIES = 100_000
_TEST_ROWS = 300
CLEAR = 1.15  # below this clarity, clusters are weak


def silhouette(rows: csr_matrix, run: Run, mass: np.ndarray) -> float:
    """The mean cosine silhouette, in linear time: a row's mean cosine to others is its product with their mean."""
    k, member = len(run.squares), run.labels >= 0
    if k == 1:
        return 0.0
    sizes = np.bincount(run.labels[member], mass[member], k)

    def block_sum(span: tuple[int, int]) -> float:
        inside = member[slice(*span)]
        labels, dots = run.labels[slice(*span)][inside], block_product(rows, run.table, *span)[inside, :k]
        own = np.arange(len(labels)), labels
        within = np.maximum(1 - (dots[own] - 1) / np.maximum(sizes[labels] - 1, 1), 0)
        dots[own] = -np.inf
        between = 1 - (dots / sizes.astype(np.float32)).max(axis=1)
        scores = (between - within) / np.maximum(np.maximum(within, between), 1e-9)
        return float(((sizes[labels] > 1) * scores * mass[slice(*span)][inside]).sum())

    return sum(thread_map(block_sum, product_blocks(rows, run.table))) / float(sizes.sum())


def _gain(views: Views, labels: np.ndarray, k: int) -> float:
    """How much nearer the rows are to their centroids than they would be in random clusters of the same sizes."""
    count, sizes = len(views), np.bincount(labels, minlength=k)
    whole = cluster_sums(views.hard, np.zeros(count, np.int32), 1)[1][0]
    typical = max(whole - count, 0) / (count * (count - 1))  # the cosine of two rows
    by_chance = np.sqrt(sizes + sizes * (sizes - 1.0) * typical)
    return float((np.sqrt(cluster_sums(views.hard, labels, k)[1]) - by_chance).sum()) / count


def clarity(views: Views, rng: np.random.Generator) -> float:
    """How much better a sample clusters than it does with its words dealt out at random."""
    if len(views) <= 3:  # no evidence either way
        return np.inf
    sample = views.head(max(views.rows_within(_TEST_ENTRIES), _TEST_ROWS))
    counts, k = sample.counts, min(max(len(sample) // 8, 2), 8)

    def gain_of(turn: tuple[int, np.random.Generator]) -> float:
        own, subject = turn[1], sample
        if turn[0] % 2:
            order = own.permutation(counts.nnz)
            dealt = csr_matrix((counts.data[order], counts.indices[order], counts.indptr.copy()), counts.shape)
            subject = Views(as_csr(dealt.tocsc().tocsr()))
        labels = hartigan(subject.hard, random_partition(len(subject), k, own), k, tolerance=0.01).labels
        return _gain(subject, labels, k)

    gains = list(thread_map(gain_of, enumerate(rng.spawn(2 if counts.nnz > 10_000 else 8))))
    return sum(gains[::2]) / max(sum(gains[1::2]), 1e-9)
