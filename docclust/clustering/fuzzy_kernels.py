"""Fuzzy c-means on tiles laid out (clusters, rows), so that every loop runs along the rows in vector registers."""

import numpy as np

from docclust.jit import inlined, kernel

TILE = 256
_FLOOR = 1e-300  # a row on a centre belongs to it alone


@inlined
def _raise(values: np.ndarray, exponent: float, scratch: np.ndarray) -> None:
    whole = round(min(exponent, 1e6))
    if abs(exponent - whole) > 1e-9:
        for at in range(len(values)):
            values[at] = np.exp(exponent * np.log(values[at])) if exponent != 0.5 else np.sqrt(values[at])
    elif whole != 1:  # by squaring, which is many times faster than a power
        for at in range(len(values)):
            scratch[at], values[at] = values[at], 1.0
        while whole:
            if whole & 1:
                for at in range(len(values)):
                    values[at] *= scratch[at]
            for at in range(len(values)):
                scratch[at] *= scratch[at]
            whole >>= 1


@kernel
def share(
    products: np.ndarray,
    squares: np.ndarray,
    centre_squares: np.ndarray,
    mass: np.ndarray,
    m: float,
    memberships: np.ndarray,
    offset: int,
    tally: np.ndarray,
) -> None:
    """Write the memberships from column `offset` on, and turn `products` into the rows' pulls on the centres.

    `tally` gains each centre's summed pull, then the objective, then the memberships' summed squared change.
    """
    k, size = products.shape
    least, total, change, scratch = np.full(size, np.inf), np.zeros(size), np.zeros(size), np.empty(size)
    shares = np.empty((k, size))
    for c in range(k):
        costs, own = products[c], centre_squares[c]
        for at in range(size):
            cost = squares[at] + own - 2 * costs[at]
            costs[at] = cost = cost if cost > _FLOOR else _FLOOR
            least[at] = cost if cost < least[at] else least[at]
    for c in range(k):
        ratios, line = products[c], shares[c]
        for at in range(size):
            ratios[at] = line[at] = least[at] / ratios[at]
        _raise(line, 1 / (m - 1), scratch)
        for at in range(size):
            total[at] += line[at]
    # u ** m is u * ratio / total ** (m - 1), which spares a power in every cell.
    damping = np.empty(size)
    for at in range(size):
        total[at] = damping[at] = 1 / total[at]
    _raise(damping, m - 1, scratch)
    for at in range(size):
        damping[at] *= mass[at]
    for c in range(k):
        pulls, line, kept = products[c], shares[c], memberships[c, offset : offset + size]
        for at in range(size):
            membership = line[at] * total[at]
            change[at] += (membership - kept[at]) ** 2
            kept[at] = membership
            pulls[at] *= membership * damping[at]
    scratch[:] = 1.0
    pulled = np.dot(products, scratch)
    for c in range(k):
        tally[c] += pulled[c]
    tally[k] += np.dot(least, damping)
    tally[k + 1] += np.dot(change, scratch)


@kernel
def dense_round(
    rows: np.ndarray,
    squares: np.ndarray,
    mass: np.ndarray,
    centres: np.ndarray,
    m: float,
    memberships: np.ndarray,
    start: int,
    stop: int,
) -> tuple[np.ndarray, np.ndarray]:
    """`share` for `rows[start:stop]`; returns the rows summed by their pulls, and the tally."""
    k, width = centres.shape
    sums, tally, centre_squares = np.zeros((k, width)), np.zeros(k + 2), np.empty(k)
    for c in range(k):
        centre_squares[c] = np.dot(centres[c], centres[c])
    for low in range(start, stop, TILE):
        high = min(low + TILE, stop)
        products = np.dot(centres, rows[low:high].T)
        share(products, squares[low:high], centre_squares, mass[low:high], m, memberships, low, tally)
        part = np.dot(products, rows[low:high])
        for c in range(k):
            for column in range(width):
                sums[c, column] += part[c, column]
    return sums, tally
