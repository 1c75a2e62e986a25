"""How many clusters a pile has, and how a given number is shared between piles."""

from itertools import combinations

import numpy as np

from docclust.clustering.rows import cluster_sums
from docclust.notices import progress
from docclust.topics.views import Views
from docclust.topics.voting import QUICK, agree, vote

Scores = dict[int, float]

_SAMPLE_ENTRIES = 450_000
_SAMPLE_ROWS = 6000
_FEWEST_SAMPLE_ROWS = 1500
_VOTERS = 4
_STEP = 1.2
_PATIENCE = 3
_CLEARLY_WORSE = 0.85
_PRICE = 0.3
_PULL = 0.15  # towards shares in proportion to what each pile would choose alone


def _pairs(labels: np.ndarray) -> float:
    sizes = np.unique(labels, return_counts=True)[1]
    return float(sizes @ (sizes - 1.0))


def _adjusted_rand(one: np.ndarray, other: np.ndarray, k: int) -> float:
    first, second = _pairs(one), _pairs(other)
    chance = first * second / (len(one) * (len(one) - 1))
    return (_pairs(one.astype(np.int64) * k + other) - chance) / max((first + second) / 2 - chance, 1e-9)


def gain(views: Views, labels: np.ndarray, k: int) -> float:
    """How much nearer the rows are to their centroids than they would be in random clusters of the same sizes."""
    count, sizes = len(views), np.bincount(labels, minlength=k)
    whole = cluster_sums(views.hard, np.zeros(count, np.int32), 1)[1][0]
    typical = max(whole - count, 0) / (count * (count - 1))  # the cosine of two rows
    by_chance = np.sqrt(sizes + sizes * (sizes - 1.0) * typical)
    return float((np.sqrt(cluster_sums(views.hard, labels, k)[1]) - by_chance).sum()) / count


def _merit(sample: Views, k: int, rng: np.random.Generator) -> float:
    if k == 1 or k >= len(sample):
        return 0.0
    ballots = vote(sample, k, _VOTERS, QUICK, rng)
    agreement = np.mean([_adjusted_rand(one, other, k) for one, other in combinations(ballots, 2)])
    crowding = 1 + k**2 / len(sample) / 4
    return float(max(gain(sample, agree(ballots, k), k), 0) * max(agreement, 0) / k**_PRICE / crowding)


def best_of(scores: Scores) -> list[int]:
    return sorted(scores, key=lambda k: (-scores[k], k))


def score_counts(views: Views, low: int, high: int, rng: np.random.Generator) -> Scores:
    """Score k in growing steps until it has clearly peaked, then close in on the peak."""
    size = max(min(views.rows_within(_SAMPLE_ENTRIES), _SAMPLE_ROWS), _FEWEST_SAMPLE_ROWS, 10 * low)
    sample = views if size >= len(views) else views.head(size)
    first = max(low, min(2, high, (len(sample) + 1) // 2))
    last = max(first, min(high, len(sample) // 2))
    scores: Scores = {}

    def attempt(k: int) -> None:
        progress("Choosing the number of clusters", len(scores))
        scores[k] = _merit(sample, k, rng)

    k = first
    while k not in scores:
        attempt(k)
        recent = list(scores.values())[-_PATIENCE:]
        if k >= 24 and max(recent) <= _CLEARLY_WORSE * max(scores.values()):
            break
        k = min(max(k + 1, round(k * _STEP)), last)
    for _ in range(2):
        tried, peak = sorted(scores), best_of(scores)[0]
        at = tried.index(peak)
        for between in sorted({(peak + neighbour) // 2 for neighbour in tried[max(at - 1, 0) : at + 2]} - set(tried)):
            attempt(between)
    return dict(sorted(scores.items()))


def share(total: int, scores: list[Scores], bounds: list[tuple[int, int]]) -> list[int]:
    """Give each pile a count within its bounds so that they add up to `total` and each is near its own best score."""
    natural = np.array([best_of(own)[0] for own in scores])
    best: dict[int, tuple[float, list[int]]] = {0: (0.0, [])}
    for pile, (own, (low, high)) in enumerate(zip(scores, bounds, strict=True)):
        counts = np.arange(low, min(high, total) + 1)
        merits = np.interp(counts, list(own), list(own.values())) / (max(own.values()) or 1)
        merits -= _PULL * np.log(counts / (total * natural[pile] / natural.sum())) ** 2
        reached: dict[int, tuple[float, list[int]]] = {}
        for used, (merit, earlier) in best.items():
            spare = total - used
            for k in [spare] if pile == len(scores) - 1 else range(low, spare + 1):
                if low <= k <= high:
                    option = merit + merits[k - low], [*earlier, k]
                    reached[used + k] = max(reached.get(used + k, option), option)
        best = reached
    return best[total][1]
