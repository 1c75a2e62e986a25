"""Euclidean rounds of Lloyd's method on dense rows, skipping the rows that Hamerly's bounds hold in place.

Rows are first measured in float32, as a sketch. Any whose nearest centre that leaves in doubt is measured exactly.
"""

import numpy as np

from docclust.jit import inlined, kernel

_TILE = 256
_WIDE = 32


@kernel
def sketch(rows: np.ndarray, origin: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """The rows about `origin` and scaled, as float32; and their squared lengths."""
    out, squares = np.empty(rows.shape, np.float32), np.empty(len(rows))
    for row in range(len(rows)):
        total = 0.0
        for column in range(len(origin)):
            value = (rows[row, column] - origin[column]) * scale
            out[row, column] = value
            total += value * value
        squares[row] = total
    return out, squares


@inlined
def _square_between(row: np.ndarray, centre: np.ndarray) -> float:
    square = 0.0
    for column in range(len(row)):
        square += (row[column] - centre[column]) ** 2
    return square


@inlined
def _erosion(before: np.ndarray, centres: np.ndarray, scale: float) -> np.ndarray:
    """The most that the centres' moves can take off the margin of each one's rows."""
    shifts, fastest, runner_up = np.empty(len(centres)), 0, 0.0
    for c in range(len(centres)):
        shifts[c] = np.sqrt(_square_between(before[c], centres[c])) * scale
        if shifts[c] > shifts[fastest]:
            fastest, runner_up = c, shifts[fastest]
        elif c != fastest:
            runner_up = max(runner_up, shifts[c])
    farthest = shifts[fastest]
    for c in range(len(centres)):
        shifts[c] += runner_up if c == fastest else farthest
    return shifts


@kernel
def assign(part: tuple, before: np.ndarray, centres: np.ndarray, origin: np.ndarray, scale: float) -> None:
    """Give each row its nearest centre, the first on a tie.

    `part` holds rows, their `sketch`, their labels and their margins: a lower bound on how much farther a row's second
    centre was than its own, among the centres `before`.
    """
    exact, sketched, squares, labels, margins = part
    sketched_centres, centre_squares = sketch(centres, origin, scale)
    (k, width), erosion, longest = centres.shape, _erosion(before, centres, scale), 0.0
    for square in centre_squares:
        longest = max(longest, square)
    rounding = 2e-7 * (4 + np.sqrt(width))  # of a float32 squared distance, as a share of the squared lengths

    tile, due = np.zeros((_TILE, width), np.float32), np.zeros(_TILE + 1, np.uint64)
    products, picks = np.empty((k, _TILE), np.float32), np.empty(_TILE, np.int32)
    best, second, gaps = np.empty(_TILE, np.float32), np.empty(_TILE, np.float32), np.empty(_TILE)
    row, count = np.uint64(0), np.uint64(len(exact))
    while row < count:
        size, first = np.uint64(0), np.int64(row)
        if width > _WIDE and first + _TILE <= len(exact):  # gathering wide rows costs more than measuring a few spare
            held = 0
            for at in range(first, first + _TILE):
                held += int(margins[at] > erosion[labels[at]])
            if held < _TILE // 4:
                margins[first : first + _TILE] = 0
        while row < count and size < np.uint64(_TILE):
            margins[row] -= erosion[np.uint32(labels[row])]
            due[size] = row
            size += np.uint64(not margins[row] > 0)
            row += np.uint64(1)
        in_place = size == _TILE and np.int64(row) == first + _TILE
        for at in range(size):
            gaps[at] = squares[due[at]]
            for column in range(np.uint64(0 if in_place else width)):
                tile[at, column] = sketched[due[at], column]
        np.dot(sketched_centres, (sketched[first : first + _TILE] if in_place else tile).T, products)
        best[:], second[:], picks[:] = np.inf, np.inf, 0
        for c in range(k):
            own, label = np.float32(centre_squares[c]), np.int32(c)
            for at in range(len(best)):
                score, first, other, pick = own - np.float32(2) * products[c, at], best[at], second[at], picks[at]
                loser = first if score < first else score
                picks[at] = label if score < first else pick
                best[at] = score if score < first else first
                second[at] = loser if loser < other else other
        for at in range(size):
            doubt = rounding * (gaps[at] + longest) + 1e-30
            gaps[at] = np.sqrt(gaps[at] + second[at] - doubt) - np.sqrt(gaps[at] + best[at] + doubt)
        for at in range(size):
            margins[due[at]], labels[due[at]] = gaps[at], picks[at]
            if not gaps[at] > 0:
                least, reach = np.inf, best[at] + 2 * (rounding * (squares[due[at]] + longest) + 1e-30)
                for c in range(k):
                    if not centre_squares[c] - 2 * products[c, at] > reach > -1e30:
                        square = _square_between(exact[due[at]], centres[c])
                        if square < least:
                            least, labels[due[at]] = square, c


@kernel
def all_used(labels: np.ndarray, k: int) -> bool:
    unseen = np.ones(k, np.int64)
    for label in labels:
        k -= int(unseen[label])
        unseen[label] = 0
        if k == 0:
            break
    return k == 0


@kernel
def move_sums(
    rows: np.ndarray, mass: np.ndarray, labels: np.ndarray, counted: np.ndarray, sums: np.ndarray, totals: np.ndarray
) -> None:
    """Bring the sums up to date with `labels`. `counted` says where each row is summed so far; -1 for nowhere."""
    for row in range(len(rows)):
        if labels[row] != counted[row]:
            for label, weight in ((labels[row], mass[row]), (counted[row], -mass[row])):
                if label >= 0:
                    totals[label] += weight
                    source, target = rows[row], sums[label]
                    for column in range(len(source)):
                        target[column] += weight * source[column]
            counted[row] = labels[row]


@kernel
def errors(rows: np.ndarray, centres: np.ndarray, labels: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(rows)):
        out[row] = np.sqrt(_square_between(rows[row], centres[labels[row]]))
