"""One Euclidean round of Lloyd's method on dense rows, skipping those that Hamerly's bounds hold in place."""

import numpy as np

from docclust.jit import kernel

_TILE = 128
_ROUNDING = 1e-13  # of a squared distance found through products, as a share of the squared lengths


@kernel
def assign(
    rows: np.ndarray,
    origin: np.ndarray,
    centres: np.ndarray,
    shifts: np.ndarray,
    labels: np.ndarray,
    margins: np.ndarray,
) -> None:
    """Give each row its nearest centre, the first on a tie.

    `margins` holds a lower bound on how much farther a row's second centre is than its own; `shifts` says how far each
    centre has moved since it was set.
    """
    k, width = centres.shape
    across, squares, erosion = np.empty((width, k)), np.zeros(k), np.empty(k)
    fastest, runner_up, longest = 0, 0.0, 0.0
    for c in range(k):
        for column in range(width):
            value = centres[c, column] - origin[column]
            across[column, c] = -2 * value
            squares[c] += value * value
        longest = max(longest, squares[c])
        if shifts[c] > shifts[fastest]:
            fastest, runner_up = c, shifts[fastest]
        elif c != fastest:
            runner_up = max(runner_up, shifts[c])
    for c in range(k):
        erosion[c] = shifts[c] + (runner_up if c == fastest else shifts[fastest])
    due, count = np.empty(len(rows) + 1, np.int64), 0
    for row in range(len(rows)):
        margins[row] -= erosion[labels[row]]
        due[count] = row
        count += margins[row] <= 0

    tile, products = np.empty((_TILE, width)), np.empty((_TILE, k))
    for start in range(0, count, _TILE):
        size = min(_TILE, count - start)
        for at in range(size):
            source, target = rows[due[start + at]], tile[at]
            for column in range(width):
                target[column] = source[column] - origin[column]
        np.dot(tile[:size], across, products[:size])
        for at in range(size):
            row, label, best, second = due[start + at], 0, np.inf, np.inf
            for c in range(k):
                score = products[at, c] + squares[c]
                label = c if score < best else label
                second = min(second, max(score, best))
                best = min(best, score)
            own = 0.0
            if width > 24:
                own = np.dot(tile[at], tile[at])
            else:
                for column in range(width):
                    own += tile[at, column] ** 2
            doubt = _ROUNDING * (own + longest)
            margins[row] = np.sqrt(max(own + second - doubt, 0.0)) - np.sqrt(max(own + best + doubt, 0.0))
            if margins[row] <= 0:
                best = np.inf
                for c in range(k):
                    score = 0.0
                    for column in range(width):
                        score += (rows[row, column] - centres[c, column]) ** 2
                    if score < best:
                        label, best = c, score
            labels[row] = label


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
        total = 0.0
        for column in range(rows.shape[1]):
            total += (rows[row, column] - centres[labels[row], column]) ** 2
        out[row] = np.sqrt(total)
