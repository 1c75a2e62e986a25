"""Fuzzy c-means on tiles laid out (clusters, rows), so that every loop runs along the rows in vector registers."""

import math

import numpy as np

from docclust.jit import inlined, kernel

TILE = 256
_FLOOR = 1e-300  # a row on a centre belongs to it alone
_ONE_BITS, _ROOT_HALF_BITS, _WHOLE_BITS = (int(np.float64(x).view(np.int64)) for x in (1, 0.5**0.5, 2**52))
_WHOLE_BIAS = 2.0**52 + 1023  # added to a whole number, leaves it as a biased exponent in the lowest bits
_LOG_2 = math.log(2)
_LOG_SERIES = np.array([2 / n for n in range(17, 0, -2)])
_EXP_SERIES = np.array([1 / math.factorial(n) for n in range(11, -1, -1)])


@kernel
def _raise_by_logarithms(values: np.ndarray, exponent: float, scratch: np.ndarray) -> None:
    """exp(exponent * log(value)) for values up to 1, as two series: calls to libm would not be vectorised."""
    bits, scratch_bits = values.view(np.int64), scratch.view(np.int64)
    for at in range(len(values)):  # value = 2 ** twos * rest, with the rest between 0.71 and 1.41
        twos = (bits[at] + _ONE_BITS - _ROOT_HALF_BITS) >> 52
        bits[at] += _ONE_BITS - (twos << 52)
        scratch_bits[at] = twos | _WHOLE_BITS
    for at in range(len(values)):
        s, series = (values[at] - 1) / (values[at] + 1), 0.0
        for term in range(9):
            series = series * (s * s) + _LOG_SERIES[term]
        values[at] = exponent * ((scratch[at] - _WHOLE_BIAS) * _LOG_2 + s * series)
    for at in range(len(values)):
        power = values[at] if values[at] > -600 else -600.0
        halvings = np.floor(power * (1 / _LOG_2) + 0.5)
        rest, series = power - halvings * _LOG_2, 0.0
        for term in range(12):
            series = series * rest + _EXP_SERIES[term]
        values[at], scratch[at] = series, halvings + _WHOLE_BIAS
    for at in range(len(values)):
        scratch_bits[at] <<= 52
    for at in range(len(values)):
        values[at] *= scratch[at]


@inlined
def _raise(values: np.ndarray, exponent: float, scratch: np.ndarray) -> None:
    whole = round(min(exponent, 1e6))
    if abs(exponent - whole) > 1e-9:
        _raise_by_logarithms(values, exponent, scratch)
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
    origin: np.ndarray,
    uncentred: np.ndarray,
    m: float,
    memberships: np.ndarray,
    start: int,
    stop: int,
) -> tuple[np.ndarray, np.ndarray]:
    """`share` for `rows[start:stop]`, taken about `origin`; returns the rows summed by their pulls, and the tally."""
    k, width = uncentred.shape
    centres, centre_squares = np.empty((k, width)), np.zeros(k)
    for c in range(k):
        for column in range(width):
            centres[c, column] = uncentred[c, column] - origin[column]
            centre_squares[c] += centres[c, column] ** 2
    sums, tally = np.zeros((k, width)), np.zeros(k + 2)
    for low in range(start, stop, TILE):
        high = min(low + TILE, stop)
        products = np.dot(centres, rows[low:high].T)
        share(products, squares[low:high], centre_squares, mass[low:high], m, memberships, low, tally)
        part = np.dot(products, rows[low:high])
        for c in range(k):
            for column in range(width):
                sums[c, column] += part[c, column]
    return sums, tally


@kernel
def means(sums: np.ndarray, tally: np.ndarray, origin: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The next centres. One that no row pulls on stays where it is."""
    moved = centres.copy()
    for c in range(len(sums)):
        if tally[c] > 0:
            for column in range(len(origin)):
                moved[c, column] = origin[column] + sums[c, column] / tally[c]
    return moved
