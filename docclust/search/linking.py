"""Which results belong together: average-link merging, then passes that move one result at a time.

Two things belong together when they are more alike than two results of the list are on average. That bar follows
the length of the snippets and the breadth of the query, which no fixed cosine does.
"""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from docclust.clustering.rows import block_product, cluster_sums, product_blocks
from docclust.jit import inlined, kernel
from docclust.text.arrays import Ids, Offsets

MOST_COMPARED = 2000  # results that are compared in pairs; any others join the groups that these make
_COPY = 0.8  # the cosine above which two results are one page
_PASSES = 5
_ROUNDING = 1e-9  # what a sum may keep of members that have left
_STRICTNESS = (100, 300), (1, 1.5)  # list lengths, and the bar at each: in a long list faint likenesses add up
_TIE = 0.1  # of an average result's summed cosines, which a member must have with its own group

Square = NDArray[np.float32]


class _Tree(NamedTuple):
    pairs: Ids  # (merges, 2): a member of each side, the most alike sides first
    likeness: NDArray[np.float32]


@kernel
def _cosines(indptr: Ids, indices: Ids, data: NDArray[np.float32], rows: Offsets, terms: int) -> Square:
    """Of every two of the listed unit rows. Each row meets only the earlier rows that share a term with it."""
    size, starts = len(rows), np.zeros(terms + 1, np.int64)
    for term in indices:
        starts[term + 1] += 1
    for term in range(terms):
        starts[term + 1] += starts[term]
    filled, owners, values = np.zeros(terms, np.int64), np.empty(len(data), np.int64), np.empty(len(data), np.float32)
    cosines = np.zeros((size, size), np.float32)
    for row in range(size):
        for at in range(indptr[rows[row]], indptr[rows[row] + 1]):
            term = indices[at]
            end = starts[term] + filled[term]
            for place in range(starts[term], end):
                cosines[row, owners[place]] += data[at] * values[place]
            owners[end], values[end] = row, data[at]
            filled[term] += 1
        for other in range(row):
            cosines[other, row] = cosines[row, other]
    return cosines


@kernel
def _usual(cosines: Square) -> float:
    """The mean cosine, with the copies of a page counted once: many mirrors must not raise the bar for the rest."""
    shares, total, mass = np.empty(len(cosines)), 0.0, 0.0
    for row in range(len(cosines)):
        copies = 1
        for cosine in cosines[row]:
            copies += cosine > _COPY
        shares[row] = 1 / copies
        mass += shares[row]
        for other in range(row):
            total += 2 * shares[row] * shares[other] * cosines[row, other] * (cosines[row, other] <= _COPY)
    return total / mass**2


@kernel
def _link(means: Square, pairs: Ids, likeness: NDArray[np.float32]) -> None:
    """Average linkage by chains of nearest neighbours. Overwrites `means`."""
    sizes, chain, length = np.zeros(len(means), np.float32), np.zeros(len(means), np.int64), 0
    for row in range(len(means)):
        sizes[row], means[row, row] = 1, -1
    for merge in range(len(pairs)):
        if length == 0:  # row 0 always stands for a group, since a merge keeps the lower row
            chain[0], length = 0, 1
        while True:
            row = chain[length - 1]
            nearest = chain[length - 2] if length > 1 else row
            best = means[row, nearest]
            for other in range(len(means)):
                if means[row, other] > best:
                    nearest, best = other, means[row, other]
            if length > 1 and nearest == chain[length - 2]:
                break
            chain[length] = nearest
            length += 1
        length -= 2
        kept, gone = min(row, nearest), max(row, nearest)
        pairs[merge, 0], pairs[merge, 1], likeness[merge] = kept, gone, best
        share = sizes[gone] / (sizes[kept] + sizes[gone])
        sizes[kept], sizes[gone] = sizes[kept] + sizes[gone], 0
        for other in range(len(means)):
            if sizes[other] > 0:
                ours, theirs = means[kept, other], means[gone, other]
                mean = min(ours + share * (theirs - ours), max(ours, theirs))  # rounded up, it could close a chain
                means[kept, other] = means[other, kept] = mean
                means[other, gone] = -1
        means[kept, kept] = -1


@kernel
def _cut(pairs: Ids, size: int) -> Ids:
    """Each row's group after these merges, numbered from 0 in order of first member."""
    labels, groups = np.empty(size, np.int32), 0
    for row in range(size):
        labels[row] = row
    for merge in range(len(pairs)):
        labels[pairs[merge, 1]] = pairs[merge, 0]
    for row in range(size):
        is_first = labels[row] == row
        labels[row] = groups if is_first else labels[labels[row]]
        groups += is_first
    return labels


@inlined
def _count(sums: NDArray[np.float64], cosines: NDArray[np.float32], sign: int) -> None:
    for other in range(len(sums)):
        sums[other] += sign * np.float64(cosines[other])


@kernel
def _settle(cosines: Square, labels: Ids, groups: int, turns: Offsets, bar: float, tie: float, fewest: int) -> None:
    """Move each row to the group where its cosines exceed the bar by the most in all, or out (-1) if nowhere.

    Its cosines there must also add up to `tie`. A group of `fewest` members loses none.
    """
    sizes, sums = np.zeros(groups + 1, np.int64), np.zeros((groups + 1, len(labels)))  # the last place is for -1
    for row in range(len(labels)):
        sizes[labels[row]] += 1
        _count(sums[labels[row]], cosines[row], 1)
    for _ in range(_PASSES):
        moved = False
        for row in turns:
            old, new, best = labels[row], -1, _ROUNDING
            if old >= 0 and sizes[old] <= fewest:
                continue
            sizes[old] -= 1
            for label in range(groups):
                if sums[label, row] - bar * sizes[label] > best and sums[label, row] >= tie:
                    new, best = label, sums[label, row] - bar * sizes[label]
            labels[row] = new
            sizes[new] += 1
            if new != old:
                _count(sums[old], cosines[row], -1)
                _count(sums[new], cosines[row], 1)
                moved = True
        if not moved:
            break


@lru_cache(maxsize=64)
def _turns(size: int, seed: int) -> Offsets:
    return np.random.default_rng(seed).permutation(size)


def _tree(cosines: Square) -> _Tree:
    pairs, likeness = np.empty((len(cosines) - 1, 2), np.int32), np.empty(len(cosines) - 1, np.float32)
    _link(cosines.copy(), pairs, likeness)
    order = np.argsort(-likeness, kind="stable")
    return _Tree(pairs[order], likeness[order])


def largest(labels: np.ndarray, most: int, fewest: int) -> Ids:
    """Number the `most` largest groups of `fewest` members or more from 0, equals by first member; the rest get -1."""
    sizes = Counter(labels.tolist())  # in order of first appearance, which `most_common` keeps among equals
    del sizes[-1]
    kept = [label for label, size in sizes.most_common() if size >= fewest][:most]
    numbers = np.full(max(sizes, default=0) + 2, -1, np.int32)
    numbers[kept] = range(len(kept))
    return numbers[labels]


def _exactly(k: int, tree: _Tree, merges: int) -> Ids:
    """Undo the weakest merges until there are k groups: of two or more if that can be, else with lone results."""
    size = len(tree.pairs) + 1
    for count in range(merges, k - 1, -1):
        labels = _cut(tree.pairs[:count], size)
        if np.count_nonzero(np.bincount(labels) > 1) >= k:
            return largest(labels, k, 2)
    return largest(_cut(tree.pairs[: min(merges, size - k)], size), k, 1)


def _placed(rows: csr_matrix, members: csr_matrix, labels: Ids, bar: float, tie: float, lenient: bool) -> Ids:
    """Groups for further rows, by the rule of `_settle`; if `lenient`, failing that, the most alike on average."""
    sizes = np.bincount(labels[labels >= 0])
    table, _ = cluster_sums(members, labels, len(sizes))
    found = np.empty(rows.shape[0], np.int32)
    for start, stop in product_blocks(rows, table):
        sums = block_product(rows, table, start, stop)[:, : len(sizes)]
        gains = np.where(sums >= tie, sums - bar * sizes, 0)
        otherwise = np.where(lenient & sums.any(axis=1), (sums / np.maximum(sizes, 1)).argmax(axis=1), -1)
        found[start:stop] = np.where(gains.max(axis=1) > 0, gains.argmax(axis=1), otherwise)
    return found


def link(vectors: csr_matrix, worded: Offsets, k: int | None, most: int, seed: int) -> Ids:
    """Each unit row's group, or -1: `k` groups, or as many as there are, up to `most`.

    `worded` lists the rows that are not empty: at least two, and at least k.
    """
    size = min(len(worded), MOST_COMPARED)
    compared = worded[np.arange(size) * len(worded) // size]
    cosines = _cosines(vectors.indptr, vectors.indices, vectors.data, compared, vectors.shape[1])
    usual, tree, turns = _usual(cosines), _tree(cosines), _turns(size, seed)
    bar, tie = usual * float(np.interp(size, *_STRICTNESS)), _TIE * usual * size
    merges = int(np.count_nonzero(tree.likeness > bar))
    if k:
        labels = _exactly(k, tree, merges)
    else:
        labels = _cut(tree.pairs[:merges], size)
        _settle(cosines, labels, size - merges, turns, bar, 0.0, 0)
        labels = largest(labels, most, 2)
    _settle(cosines, labels, k or most, turns, bar, tie, 2 if k else 0)
    everyone = np.full(vectors.shape[0], -1, np.int32)
    everyone[compared] = labels
    if (k or len(worded) > size) and labels.max() >= 0:  # whoever gives k wants a place for all that can have one
        everyone[everyone < 0] = _placed(vectors[everyone < 0], vectors, everyone, bar, tie, lenient=bool(k))
    return everyone
