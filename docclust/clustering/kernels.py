"""Sparse rows against a table with one row per term and one column per cluster.

Nothing checks bounds: tables come from `new_table`, and rows from `rows.as_csr` or code that keeps its dtypes.
"""

from typing import TYPE_CHECKING

import numpy as np

from docclust.clustering.lanes import LANES, filled, larger, largest, load, prefetch, root, store, summed
from docclust.jit import inlined, kernel

if TYPE_CHECKING:
    from docclust.clustering.postings import Postings

_LEAST_GAIN = 2e-7  # anything smaller is float32 rounding, and moving for it might never end
_LEAST_CHANGE = 0.01  # in a share, that is worth writing to the table


def new_table(terms: int, columns: int) -> np.ndarray:
    """Zeros, float32, widened to whole cache lines and starting on one."""
    width = -(-columns // LANES) * LANES
    store = np.zeros(terms * width + LANES, np.float32)
    skip = -(store.ctypes.data // 4) % LANES
    return store[skip : skip + terms * width].reshape(terms, width)


@inlined
def _row_times_table(
    indices: np.ndarray, data: np.ndarray, table: np.ndarray, out: np.ndarray, start: int, stop: int
) -> None:
    width = table.shape[1]
    first = second = filled(0)
    if width == LANES:
        for p in range(np.uint64(start), np.uint64(stop)):
            first = first + load(table, indices[p] * LANES) * data[p]
        store(out, 0, first)
        return
    if width == 2 * LANES:
        for p in range(np.uint64(start), np.uint64(stop)):
            cell = indices[p] * 2 * LANES
            first, second = first + load(table, cell) * data[p], second + load(table, cell + LANES) * data[p]
        store(out, 0, first)
        store(out, LANES, second)
        return
    # A wide table is larger than the cache, and is read quickest along its rows, four at a time.
    for at in range(0, width, LANES):
        store(out, at, filled(0))
    fours = stop - (stop - start) % 4
    for q in range(start, fours, 4):
        a, b, c, d = indices[q] * width, indices[q + 1] * width, indices[q + 2] * width, indices[q + 3] * width
        w, x, y, z = data[q], data[q + 1], data[q + 2], data[q + 3]
        n = min(q + 8, len(indices) - 4)
        e, f, g, h = indices[n] * width, indices[n + 1] * width, indices[n + 2] * width, indices[n + 3] * width
        for at in range(0, width, LANES):
            prefetch(table, e + at)
            prefetch(table, f + at)
            prefetch(table, g + at)
            prefetch(table, h + at)
            four = (load(table, a + at) * w + load(table, b + at) * x) + (
                load(table, c + at) * y + load(table, d + at) * z
            )
            store(out, at, load(out, at) + four)
    for q in range(fours, stop):
        for at in range(0, width, LANES):
            store(out, at, load(out, at) + load(table, indices[q] * width + at) * data[q])


@kernel
def multiply(indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, table: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(out)):
        _row_times_table(indices, data, table, out[row], indptr[row], indptr[row + 1])


@kernel
def add_up(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    mass: np.ndarray,
    members: np.ndarray,
    bounds: np.ndarray,
    table: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Sum each cluster's rows, `members[bounds[c]:bounds[c + 1]]`, in float64, into a table of zeros."""
    total = np.zeros(len(table))
    for cluster in range(len(bounds) - 1):
        for row in members[bounds[cluster] : bounds[cluster + 1]]:
            for p in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                total[np.uint32(indices[p])] += mass[row] * data[p]
        square = 0.0
        for term in range(len(total)):
            if total[term] != 0:
                table[term, cluster] = total[term]
                square += total[term] ** 2
                total[term] = 0
        squares[cluster] = square


@inlined
def _worth(square: float, dot: float, weight: float, eager: bool) -> float:
    """A row's worth to a cluster: its cosine or, if `eager`, the change in the sum's length for each unit of weight."""
    if eager:
        return (np.sqrt(max(square + 2 * weight * dot + weight * weight, 0.0)) - np.sqrt(square)) / weight
    return dot / (np.sqrt(square) + 1e-15)


@kernel
def sweep(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    rare: "Postings",
    mass: np.ndarray,
    visits: np.ndarray,
    labels: np.ndarray,
    sizes: np.ndarray,
    table: np.ndarray,
    squares: np.ndarray,
    slack: np.ndarray,
    rivals: np.ndarray,
    eager: bool,
    hasty: bool,
) -> int:
    """Move each visited unit row to a better cluster, if it has one, and count the moves.

    The rows' common terms have their sums in `table`; those of the `rare` ones are made up from their postings.
    If `eager`, a row goes where it most raises the summed lengths of the cluster sums; if not, to its nearest centroid.
    `rivals` receives each row's next best cluster, and `slack` how far it is from moving. If `hasty`, a row that its
    last rival cannot tempt looks no further. No cluster loses its last row.
    """
    k, width = len(squares), table.shape[1]
    dots, gains, lengths = np.empty(width, np.float32), np.empty(width, np.float32), np.ones(width, np.float32)
    barred = np.full(width, -9, np.float32)
    for cluster in range(k):
        lengths[cluster], barred[cluster] = np.sqrt(squares[cluster]) + 1e-15, 0
    moves = 0
    for row in visits:
        old, weight = labels[row], mass[row]
        if sizes[old] == 1:
            slack[row] = 1
            continue
        if hasty:
            rival, home, away = rivals[row], np.float32(0), np.float32(0)
            for p in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                home += data[p] * table[np.uint32(indices[p]), np.uint32(old)]
                away += data[p] * table[np.uint32(indices[p]), np.uint32(rival)]
            for p in range(np.uint64(rare.row_starts[row]), np.uint64(rare.row_starts[row + 1])):
                term, here, there = np.uint32(rare.terms[p]), np.float32(0), np.float32(0)
                for q in range(np.uint64(rare.term_starts[term]), np.uint64(rare.term_starts[term + 1])):
                    label = labels[np.uint32(rare.rows[q])]
                    here += rare.masses[q] * np.float32(label == old)
                    there += rare.masses[q] * np.float32(label == rival)
                home, away = home + rare.values[p] * here, away + rare.values[p] * there
            stay = _worth(squares[old], float(home), -weight, eager)
            go = _worth(squares[rival], float(away), weight, eager)
            if stay >= go:
                slack[row] = (stay - go) / (abs(stay) + abs(go) + 1e-30)
                continue
        _row_times_table(indices, data, table, dots, indptr[row], indptr[row + 1])
        for p in range(np.uint64(rare.row_starts[row]), np.uint64(rare.row_starts[row + 1])):
            term, value = np.uint32(rare.terms[p]), rare.values[p]
            for q in range(np.uint64(rare.term_starts[term]), np.uint64(rare.term_starts[term + 1])):
                dots[np.uint32(labels[np.uint32(rare.rows[q])])] += value * rare.masses[q]
        barred[old] = -9
        top = filled(-2)
        for at in range(0, width, LANES):
            length = load(lengths, at)
            if eager:  # (|sum + row| - |sum|) / weight, in a form that float32 can bear
                rise = load(dots, at) * 2 + weight
                gain = rise / (root(larger(length * length + rise * weight, 0)) + length)
            else:
                gain = load(dots, at) / length
            gain = gain + load(barred, at)
            store(gains, at, gain)
            top = larger(top, gain)
        barred[old], best, own = 0, largest(top), dots[old]
        # In exact arithmetic a loss is never above the cosine, and the guarantee of a nearest centroid rests on that.
        loss = min(_worth(squares[old], own, -weight, eager), own / lengths[old])
        new = 0
        while new < k - 1 and gains[new] < best:
            new += 1
        slack[row], rivals[row] = abs(loss - best) / (abs(loss) + abs(best) + 1e-30), new
        if best > loss + _LEAST_GAIN:
            rivals[row] = old
            squares[old] = max(squares[old] - 2 * weight * own + weight * weight, 0.0)
            squares[new] = max(squares[new] + 2 * weight * dots[new] + weight * weight, 0.0)
            lengths[old], lengths[new] = np.sqrt(squares[old]) + 1e-15, np.sqrt(squares[new]) + 1e-15
            sizes[old] -= 1
            sizes[new] += 1
            labels[row] = new
            moves += 1
            for p in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                term, value = np.uint32(indices[p]), np.float32(weight) * data[p]
                table[term, np.uint32(old)] -= value
                table[term, np.uint32(new)] += value
    return moves


@kernel
def soft_sweep(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    bulk: np.ndarray,
    selves: np.ndarray,
    visits: np.ndarray,
    labels: np.ndarray,
    shares: np.ndarray,
    table: np.ndarray,
    totals: np.ndarray,
    k: int,
    sharpness: float,
) -> float:
    """Share each visited row among the clusters, by a softmax of its affinity to each one's other rows.

    An affinity is the row's product with the cluster's sum, over the cluster's total `bulk`, both without the row
    itself; `selves` holds each row's product with itself. Returns the mean lead of a row's best affinity over its
    average one, which is the scale for `sharpness`. A sharpness of 0 only measures that.
    """
    width = table.shape[1]
    scores, live = np.empty(width, np.float32), np.zeros(width, np.float32)
    least = 0.0
    for cluster in range(k):
        live[cluster] = 1
        least += 1e-3 * totals[cluster] / k
    lead = 0.0
    for row in visits:
        start, stop = indptr[row], indptr[row + 1]
        _row_times_table(indices, data, table, scores, start, stop)
        top = total = filled(0)
        for at in range(0, width, LANES):
            share = load(shares, row * width + at)
            score = (load(scores, at) - share * selves[row]) / larger(load(totals, at) - share * bulk[row], least)
            store(scores, at, score)
            top, total = larger(top, score), total + score
        best = largest(top)
        lead += best - summed(total) / k
        if sharpness == 0:
            continue
        if best > 0:
            label = 0
            while scores[label] < best:
                label += 1
            labels[row] = label
        total = filled(0)
        for at in range(0, width, LANES):
            odds = larger((load(scores, at) - best) * (sharpness / 32) + 1, 0.5)
            for _ in range(5):  # (1 + x / 32) ** 32 is near enough to exp(x)
                odds = odds * odds
            odds = odds * load(live, at)
            store(scores, at, odds)
            total = total + odds
        scale = 1 / summed(total)
        for at in range(0, width, LANES):
            share = load(scores, at) * scale
            change = share - load(shares, row * width + at)
            if largest(change * change) > _LEAST_CHANGE**2:
                store(shares, row * width + at, share)
                store(totals, at, load(totals, at) + change * bulk[row])
                for p in range(np.uint64(start), np.uint64(stop)):
                    cell = indices[p] * width + at
                    store(table, cell, load(table, cell) + change * data[p])
    return lead / max(len(visits), 1)


@kernel
def scale_to_unit(indptr: np.ndarray, data: np.ndarray) -> None:
    for row in range(len(indptr) - 1):
        values = data[indptr[row] : indptr[row + 1]]
        square = 0.0
        for p in range(len(values)):
            square += np.float64(values[p]) ** 2
        if square > 0:
            scale = 1 / np.sqrt(square)
            for p in range(len(values)):
                values[p] *= scale
