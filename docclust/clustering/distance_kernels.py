"""Minkowski distances and centres, float64.

Shortcuts through sums of powers cancel when two rows are close, and overflow when p is large. Such pairs are measured
again directly, so copies are exactly 0 apart and small distances keep their digits.
"""

import numpy as np

from docclust.jit import inlined, kernel

_DOUBT = 1e-7  # a sum that has shrunk to this share of its parts has lost half its digits
_UNDERFLOW = 1e-280


@inlined
def _length(values: np.ndarray, p: float) -> float:
    largest = total = 0.0
    for value in values:
        largest = max(largest, abs(value))
    if largest == 0:
        return 0.0
    whole = int(p) if p < 64 and p == int(p) else 0  # whole powers are many times quicker
    for value in values:
        share = abs(value) / largest
        total += share**whole if whole else share**p
    return largest * total ** (1 / p)


@kernel
def finish_dense(
    out: np.ndarray, others: np.ndarray, rows: np.ndarray, other_squares: np.ndarray, squares: np.ndarray, p: float
) -> None:
    """Turn the products `out` (others, rows) into distances. They are of use only at p = 2."""
    gap = np.empty(rows.shape[1])
    for i in range(len(others)):
        line, own = out[i], other_squares[i]
        if p == 2:
            for j in range(len(line)):
                parts = own + squares[j]
                square = parts - 2 * line[j]
                line[j] = np.sqrt(square) if square > _DOUBT * parts + _UNDERFLOW else -1.0
        for j in range(len(line)):
            if p != 2 or line[j] < 0:
                for column in range(len(gap)):
                    gap[column] = others[i, column] - rows[j, column]
                line[j] = _length(gap, p)


@kernel
def sparse_overlaps(out: np.ndarray, others: tuple, by_column: tuple, p: float) -> None:
    """For each pair, half of what shared columns take off the summed powers: at p = 2, the pair's product."""
    indptr, indices, data = others
    starts, holders, values = by_column
    for i in range(len(out)):
        line = out[i]
        for entry in range(indptr[i], indptr[i + 1]):
            x, column = data[entry], indices[entry]
            for at in range(np.uint64(starts[column]), np.uint64(starts[column + 1])):
                y = values[at]
                if p == 2:
                    line[np.uint64(holders[at])] += x * y
                elif p == 1:
                    line[np.uint64(holders[at])] += (abs(x) + abs(y) - abs(x - y)) / 2
                else:
                    line[np.uint64(holders[at])] += (abs(x) ** p + abs(y) ** p - abs(x - y) ** p) / 2


@kernel
def finish_sparse(
    out: np.ndarray, others: tuple, rows: tuple, other_powers: np.ndarray, powers: np.ndarray, width: int, p: float
) -> None:
    """Turn overlaps into distances."""
    gap, filled = np.zeros(width), np.empty(2 * width)
    for i in range(len(out)):
        for j in range(out.shape[1]):
            parts = other_powers[i] + powers[j]
            total = parts - 2 * out[i, j]
            if total > _DOUBT * parts + _UNDERFLOW:
                out[i, j] = np.sqrt(total) if p == 2 else total if p == 1 else total ** (1 / p)
                continue
            count = 0
            for (indptr, indices, data), row, sign in ((others, i, 1.0), (rows, j, -1.0)):
                for entry in range(indptr[row], indptr[row + 1]):
                    gap[indices[entry]] += sign * data[entry]
            for (indptr, indices, _), row in ((others, i), (rows, j)):
                for column in indices[indptr[row] : indptr[row + 1]]:
                    filled[count], gap[column] = gap[column], 0.0
                    count += 1
            out[i, j] = _length(filled[:count], p)


@inlined
def _median(values: np.ndarray, weights: np.ndarray) -> float:
    order = np.argsort(values)
    half, below = weights.sum() / 2, 0.0
    for rank in range(len(order) - 1):
        below += weights[order[rank]]
        if below >= half:
            return values[order[rank]] if below > half else (values[order[rank]] + values[order[rank + 1]]) / 2
    return values[order[-1]]


@inlined
def _least_power_point(values: np.ndarray, weights: np.ndarray, p: float) -> float:
    """Newton's method on the slope of a convex sum, with bisection wherever it strays or dawdles."""
    least, most = values.min(), values.max()
    low, high, point = least, most, (least + most) / 2
    for turn in range(200):
        if high - low <= 1e-15 * (most - least):
            break
        reach = max(point - least, most - point)
        slope = size = bend = 0.0
        for at in range(len(values)):
            gap = (point - values[at]) / reach
            if gap != 0:
                pull = weights[at] * abs(gap) ** (p - 1)
                slope += pull if gap > 0 else -pull
                size += pull
                bend += (p - 1) * pull / abs(gap)
        if abs(slope) <= 1e-13 * size:
            break
        low, high = (low, point) if slope > 0 else (point, high)
        point -= reach * slope / bend
        if not low < point < high or (turn > 6 and turn % 2 == 0):
            point = (low + high) / 2
    return point


@kernel
def power_centre(by_column: tuple, mass: np.ndarray, p: float, out: np.ndarray) -> None:
    """In each column, the value with the least weighted sum of |difference| ** p. Absent entries are zeros."""
    starts, holders, data = by_column
    values, weights, whole = np.empty(len(mass)), np.empty(len(mass)), mass.sum()
    for column in range(len(out)):
        count, absent = 0, whole
        for at in range(starts[column], starts[column + 1]):
            values[count], weights[count] = data[at], mass[holders[at]]
            absent -= weights[count]
            count += 1
        if count < len(mass):
            values[count], weights[count] = 0.0, max(absent, 0.0)
            count += 1
        if count == 1:
            out[column] = values[0]
        elif p == 1:
            out[column] = _median(values[:count], weights[:count])
        else:
            out[column] = _least_power_point(values[:count], weights[:count], p)
