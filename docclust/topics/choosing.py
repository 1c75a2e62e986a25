"""How many clusters a pile has, and how a given number is shared between piles."""

from itertools import permutations

import numpy as np

from docclust.clustering.rows import cluster_sums
from docclust.notices import progress
from docclust.topics.views import Views, column_sums, row_sums
from docclust.topics.voting import agree, poll

Scores = dict[int, float]

_SAMPLE_ENTRIES = 450_000
_SAMPLE_ROWS = 6000
_FEWEST_SAMPLE_ROWS = 1500
_PAIRS = 4
_STEP = 1.2
_ALWAYS_TRIED = 24
_PATIENCE = 3
_CLEARLY_WORSE = 0.92
_PRICE = 0.23
_DOUBT, _ENOUGH_ROWS = 0.3, 1000
_CROWDING = 1.5
_PULL = 1.0  # towards shares that follow the size of each pile and the count that it would choose alone


def _pairs(labels: np.ndarray) -> float:
    sizes = np.unique(labels, return_counts=True)[1]
    return float(sizes @ (sizes - 1.0))


def _adjusted_rand(one: np.ndarray, other: np.ndarray, k: int) -> float:
    first, second = _pairs(one), _pairs(other)
    chance = first * second / (len(one) * (len(one) - 1))
    return (_pairs(one.astype(np.int64) * k + other) - chance) / max((first + second) / 2 - chance, 1e-9)


class _Judge:
    """Scores a number of clusters on a sample."""

    def __init__(self, sample: Views, clarity: float, rng: np.random.Generator) -> None:
        self.sample, self.rng = sample, rng
        # Few short texts fall into many groups by chance words alone, so there a cluster costs more.
        self.power = _PRICE + _DOUBT / (max(clarity, 1) ** 2 * (1 + len(sample) / _ENOUGH_ROWS))
        self.tried: dict[int, tuple[float, float]] = {}  # each k's lift and agreement
        self.rows = sample.soft[0]
        self.selves = row_sums(self.rows.power(2)).astype(np.float64)
        self.degrees = np.maximum(self.rows @ column_sums(self.rows) - self.selves, 1e-12)

    def lift(self, labels: np.ndarray, k: int) -> float:
        """The mean logarithm of how many times more alike two rows of one cluster are than chance would have them."""
        total = self.degrees.sum()
        within = (cluster_sums(self.rows, labels, k)[1] - np.bincount(labels, self.selves)) / total
        shares = np.bincount(labels, self.degrees) / total
        return float(shares @ np.log(np.clip(within / shares**2, 1, 1 / shares)))

    def attempt(self, k: int) -> None:
        progress("Choosing the number of clusters", len(self.tried))
        if k == 1 or k >= len(self.sample):
            self.tried[k] = 0, 0
            return
        ballots = poll(self.sample, k, _PAIRS, self.rng)
        rivals = permutations(range(_PAIRS), 2)
        agreement = np.mean([_adjusted_rand(ballots[2 * soft], ballots[2 * hard + 1], k) for soft, hard in rivals])
        self.tried[k] = self.lift(agree(ballots, k), k), max(float(agreement), 0)

    @property
    def scores(self) -> Scores:
        counts = np.array(sorted(self.tried))
        lift, agreement = np.array([self.tried[k] for k in counts]).T
        # Agreement depends on luck in the starts, so the neighbouring counts have a say in it.
        steadied = np.sqrt(agreement * np.convolve(np.pad(agreement, 1, "edge"), [0.25, 0.5, 0.25], "valid"))
        # Small collections are full of twos and threes that every start finds, but that are no topics.
        price = counts**self.power * (1 + _CROWDING * counts**2 / (counts**2 + 2 * len(self.sample)))
        return dict(zip(counts.tolist(), (lift * steadied / price).tolist(), strict=True))


def best_of(scores: Scores) -> list[int]:
    return sorted(scores, key=lambda k: (-scores[k], k))


def score_counts(views: Views, low: int, high: int, clarity: float, rng: np.random.Generator) -> Scores:
    """Score k in growing steps until it has clearly peaked, then close in on the peak."""
    size = max(min(views.rows_within(_SAMPLE_ENTRIES), _SAMPLE_ROWS), _FEWEST_SAMPLE_ROWS, 10 * low)
    sample = views if size >= len(views) else views.head(size)
    first = max(low, min(2, high, (len(sample) + 1) // 2))
    last = max(first, min(high, len(sample) // 2))
    judge = _Judge(sample, clarity, rng)
    k = first
    while k not in judge.tried:
        judge.attempt(k)
        scores = list(judge.scores.values())
        if k >= _ALWAYS_TRIED and max(scores[-_PATIENCE:]) <= _CLEARLY_WORSE * max(scores):
            break
        k = min(max(k + 1, round(k * _STEP)), last)
    for _ in range(2):
        tried, peak = sorted(judge.tried), best_of(judge.scores)[0]
        at = tried.index(peak)
        for between in sorted({(peak + neighbour) // 2 for neighbour in tried[max(at - 1, 0) : at + 2]} - set(tried)):
            judge.attempt(between)
    return judge.scores


def share(total: int, scores: list[Scores], bounds: list[tuple[int, int]]) -> list[int]:
    """Give each pile a count within its bounds so that they add up to `total` and each is near its own best score."""
    rows = np.array([high for _, high in bounds])
    due = np.sqrt(rows * [best_of(own)[0] for own in scores])
    best: dict[int, tuple[float, list[int]]] = {0: (0.0, [])}
    for pile, (own, (low, high)) in enumerate(zip(scores, bounds, strict=True)):
        counts = np.arange(low, min(high, total) + 1)
        merits = np.interp(counts, list(own), list(own.values())) / (max(own.values()) or 1)
        merits -= _PULL * np.log(counts / (total * due[pile] / due.sum())) ** 2
        reached: dict[int, tuple[float, list[int]]] = {}
        for used, (merit, earlier) in best.items():
            spare = total - used
            for k in [spare] if pile == len(scores) - 1 else range(low, spare + 1):
                if low <= k <= high:
                    option = merit + merits[k - low], [*earlier, k]
                    reached[used + k] = max(reached.get(used + k, option), option)
        best = reached
    return best[total][1]
