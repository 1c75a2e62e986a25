"""Clustering dense rows of numbers by any of the family: the method, the choice of k, and the outliers."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from docclust.clustering.distances import EUCLIDEAN, Metric, Space, distance_table
from docclust.clustering.fuzzy import FLAT, TEXTBOOK_FUZZIFIER, check_fuzzifier, fuzzy_cmeans
from docclust.clustering.lloyd import kmeans, lloyd
from docclust.clustering.medoids import kmedoids
from docclust.errors import UsageError
from docclust.notices import notify, tracked

METHODS = ("kmeans", "medoids", "pam", "clara", "fuzzy")
_STARTS = 10
_TRIAL_ROWS = 20_000  # starts are compared on a sample of this many, and only the best runs on all the rows
_JUDGED_ROWS = 2_000
_MOST_CHOSEN = 20
_FEWEST_FOR_OUTLIERS = 8
_ISOLATION = 6  # times the gap to its neighbours that nine rows in ten stay under


@dataclass(frozen=True)
class Recipe:
    method: str = "kmeans"
    metric: Metric = EUCLIDEAN
    fuzzifier: float | None = None

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise UsageError(f"the method is {self.method!r}; give one of {', '.join(METHODS)}")
        if self.fuzzifier is not None and self.method != "fuzzy":
            raise UsageError("--fuzzifier applies only to --method fuzzy")
        if self.method == "fuzzy" and self.metric.p != 2:
            raise UsageError("--method fuzzy takes the euclidean or the cosine metric")
        check_fuzzifier(self.m)

    @property
    def m(self) -> float:
        return TEXTBOOK_FUZZIFIER if self.fuzzifier is None else self.fuzzifier

    @property
    def medoids(self) -> bool:
        return self.method in ("medoids", "pam", "clara")


class Centres(NamedTuple):
    values: np.ndarray
    start: np.ndarray | None = None  # where k-means began, to replay its rounds
    rows: np.ndarray | None = None  # the medoids' positions


def fit_centres(
    space: Space, mass: np.ndarray, k: int, recipe: Recipe, rng: np.random.Generator, first: np.ndarray | None = None
) -> Centres:
    """k centres (or one for each distinct row, if fewer), from the rows `first` or the best of several starts."""
    if recipe.medoids:
        method, starts = recipe.method.replace("medoids", "auto"), _STARTS if len(space) <= _JUDGED_ROWS else 1
        rows = kmedoids(space, mass, k, rng, method=method, start=first, starts=starts).indices
        return Centres(space.rows[rows], rows=rows)
    start = _best_start(space, mass, k, rng) if first is None else space.rows[first]
    if recipe.method == "kmeans":
        return Centres(lloyd(space, mass, start).centres, start)
    fit = fuzzy_cmeans(space, mass, start, recipe.m)
    if fit.flat:
        notify(f"{FLAT.capitalize()}.")
    return Centres(fit.centres)


def _best_start(space: Space, mass: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    size = max(_TRIAL_ROWS, 20 * k)
    if len(space) <= size:
        return kmeans(space, mass, k, rng, _STARTS).start
    # Rows are drawn partly by their cost after one start on them all, so that a small, far cluster is in the sample.
    spread = kmeans(space, mass, k, rng, 1, max_rounds=1)
    costs = mass * (spread.distances / (spread.distances.max() or 1.0)) ** space.metric.power
    odds = (mass / mass.sum() + costs / (costs.sum() or 1.0)) / (2 if costs.any() else 1)
    sample, draws = np.unique(rng.choice(len(space), size, p=odds), return_counts=True)
    centres = kmeans(space.subset(sample), mass[sample] * draws / odds[sample], k, rng, _STARTS).centres
    return centres if len(centres) == len(spread.centres) else spread.centres


def _sample(count: int, size: int, rng: np.random.Generator) -> np.ndarray:
    return np.arange(count) if count <= size else np.sort(rng.choice(count, size, replace=False))


def mean_silhouette(table: np.ndarray, labels: np.ndarray) -> float:
    """Rousseeuw's measure, from a table of all distances. A row alone in its cluster scores 0."""
    rows, sizes = np.arange(len(labels)), np.bincount(labels)
    sums = table @ np.eye(len(sizes), dtype=np.float32)[labels]
    own = sums[rows, labels] / np.maximum(sizes[labels] - 1, 1)
    sums[rows, labels] = np.inf
    other = (sums / sizes).min(axis=1)
    return float(np.mean((other - own) / np.maximum(np.maximum(own, other), 1e-30) * (sizes[labels] > 1)))


def choose_k(
    space: Space, rng: np.random.Generator, bounds: tuple[int, int] | None = None
) -> tuple[int, dict[int, float]]:
    """The k whose k-means clusters have the highest mean silhouette, and every k's score."""
    low, high = bounds or (1, min(_MOST_CHOSEN, max(len(space) // 2, 2)))
    if not 1 <= low <= high:
        raise UsageError(f"--k-range is {low}:{high}; give two numbers from 1 up, the smaller first")
    space = space.subset(_sample(len(space), _JUDGED_ROWS, rng))
    table, mass, scores = distance_table(space), np.ones(len(space)), {}
    tried = range(max(low, 2), min(high, len(space) - 1) + 1)
    for k in tracked("Choosing k", tried, len(tried)):
        fit = kmeans(space, mass, k, rng, 3, max_rounds=12)
        if len(fit.centres) < k:
            break
        scores[k] = mean_silhouette(table, fit.labels)
    return max(scores, key=scores.__getitem__, default=low), scores


def isolated(space: Space, rng: np.random.Generator) -> np.ndarray:
    """Rows with next to no neighbours. Left in, each would take a cluster for itself and never look far from one."""
    if len(space) < _FEWEST_FOR_OUTLIERS:
        return np.zeros(len(space), bool)
    reference = _sample(len(space), int(np.clip(2e7 / len(space), 100, _JUDGED_ROWS)), rng)
    neighbours = 1 if len(space) < 30 else 3
    gaps = _gaps(space, reference, neighbours)
    if not np.isfinite(gaps).any():
        return np.zeros(len(space), bool)
    limit = _ISOLATION * np.quantile(gaps[np.isfinite(gaps)], 0.9, method="lower")
    lonely = np.isfinite(gaps) & (gaps > limit)
    # Copies, and a small cluster that the reference missed, keep each other company.
    suspects = space.subset(lonely)
    if len(suspects) > neighbours:
        others = suspects.rows[_sample(len(suspects), max(len(reference), 20_000_000 // len(suspects)), rng)]
        lonely[lonely] = (suspects.to(others) <= limit).sum(axis=0) <= neighbours
    return lonely


def _gaps(space: Space, reference: np.ndarray, rank: int) -> np.ndarray:
    """Each row's distance to the rank-th nearest reference row that is not its copy."""
    known, gaps, step = space.subset(reference), np.empty(len(space)), 1 + 200_000 // len(reference)
    for start in range(0, len(space), step):
        apart = known.to(space.rows[start : start + step])
        apart[apart == 0] = np.inf
        gaps[start : start + step] = np.partition(apart, rank - 1, axis=1)[:, rank - 1]
    return gaps


def far_out(labels: np.ndarray, distances: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """Rows past Tukey's outer fence of their cluster's `counted` distances, and over four times their median.

    A cluster too small to judge by takes the fence of all the rows if that is wider. Its nearest half always stays.
    """

    def fence(values: np.ndarray) -> float:
        low, middle, high = np.quantile(values, [0.25, 0.5, 0.75]) if len(values) else (0, 0, 0)
        return max(high + 3 * (high - low), 4 * middle)

    far = np.zeros(len(labels), bool)
    if len(labels) < _FEWEST_FOR_OUTLIERS:
        return far
    common = fence(distances[counted])
    for label in np.unique(labels):
        members = labels == label
        own = distances[members & counted]
        limit = fence(own) if len(own) >= 20 else max(fence(own), common)
        # Where most rows are copies of the centre there is no spread to judge by.
        far[members] = distances[members] > limit if np.median(own if len(own) else 0) > 0 else ~counted[members]
    return far
