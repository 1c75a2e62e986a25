"""The FasterPAM swap (Schubert and Rousseeuw, 2021): one scan of a candidate prices its swap with every medoid."""

import numpy as np

from docclust.jit import inlined, kernel

_LEAST_GAIN = 1e-10  # of the loss; swapping for less might never end


@inlined
def _rank(held: np.ndarray, row: int, ranks: np.ndarray, near: np.ndarray, second: np.ndarray) -> None:
    near[row] = second[row] = np.inf
    ranks[0, row] = ranks[1, row] = 0
    for slot in range(held.shape[1]):
        _offer(held[row, slot], slot, row, ranks, near, second)


@inlined
def _offer(distance: float, slot: int, row: int, ranks: np.ndarray, near: np.ndarray, second: np.ndarray) -> None:
    if distance < near[row]:
        ranks[1, row], second[row] = ranks[0, row], near[row]
        ranks[0, row], near[row] = slot, distance
    elif distance < second[row]:
        ranks[1, row], second[row] = slot, distance


@kernel
def swap(
    table: np.ndarray,
    candidates: np.ndarray,
    order: np.ndarray,
    mass: np.ndarray,
    medoids: np.ndarray,
    held: np.ndarray,
    max_passes: int,
) -> int:
    """Swap candidates in, by turns in `order`, until none lowers the loss; return the passes made. Needs k >= 2.

    `table[i]` holds the distances from row `candidates[i]`, and `held[:, slot]` those from `medoids[slot]`.
    """
    count, k = held.shape
    ranks, near, second = np.empty((2, count), np.uint32), np.empty(count, np.float32), np.empty(count, np.float32)
    for row in range(count):
        _rank(held, row, ranks, near, second)
    removal, change, reached = np.empty(k), np.empty(k), np.empty(count + 1, np.uint32)
    loss, idle = 0.0, 0
    for turn in range(max_passes * len(order)):
        if idle == len(order):
            return (turn - 1) // len(order) + 1
        if idle == 0:
            removal[:], loss = 0.0, 0.0
            for row in range(count):
                removal[ranks[0, row]] += mass[row] * (np.float64(second[row]) - near[row])
                loss += mass[row] * near[row]
        idle += 1
        candidate = order[turn % len(order)]
        line, found = table[candidate], np.uint64(0)
        # Only rows nearer the candidate than their second medoid matter. Listing them takes no unpredictable branch.
        for row in range(count):
            reached[found] = row
            found += np.uint64(line[row] < second[row])
        for slot in range(k):
            change[slot] = removal[slot]
        shared = 0.0
        for at in range(found):
            other = reached[at]
            distance, own = np.float64(line[other]), np.float64(near[other])
            kept = max(distance, own)
            shared += mass[other] * (distance - kept)
            change[ranks[0, other]] += mass[other] * (kept - second[other])
        out = 0
        for slot in range(k):
            if change[slot] < change[out]:
                out = slot
        if loss == 0 or change[out] + shared >= -_LEAST_GAIN * (loss + removal[out]):
            continue
        medoids[out], idle = candidates[candidate], 0
        for row in range(count):
            held[row, out] = line[row]
            if ranks[0, row] == out or ranks[1, row] == out:
                _rank(held, row, ranks, near, second)
            else:
                _offer(line[row], out, row, ranks, near, second)
    return max_passes
