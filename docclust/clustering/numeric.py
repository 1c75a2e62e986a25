"""Clustering dense rows of numbers by any of the family: the method and the choice of k."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from docclust.clustering.distances import EUCLIDEAN, Metric, Space, distance_table
from docclust.clustering.fuzzy import FLAT, TEXTBOOK_FUZZIFIER, check_fuzzifier, fuzzy_cmeans
from docclust.clustering.lloyd import best_fit, lloyd, trials
from docclust.clustering.medoids import kmedoids
from docclust.errors import UsageError
from docclust.notices import notify, tracked

METHODS = ("kmeans", "medoids", "pam", "clara", "fuzzy")
STARTS, FEW_STARTS = 10, 3
_TRIAL_ROWS_EACH = 200  # for each cluster: starts are compared on a sample, and only the best runs on all the rows
_JUDGED_ROWS = 2_000
_MOST_CHOSEN = 20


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
    space: Space,
    mass: np.ndarray,
    k: int,
    recipe: Recipe,
    rng: np.random.Generator,
    first: np.ndarray | None = None,
    starts: int = STARTS,
    tolerance: float = 0.0,
) -> Centres:
    """k centres (or one for each distinct row, if fewer), from the rows `first` or the best of several starts."""
    if recipe.medoids:
        method, starts = recipe.method.replace("medoids", "auto"), starts if len(space) <= _JUDGED_ROWS else 1
        rows = kmedoids(space, mass, k, rng, method=method, start=first, starts=starts).indices
        return Centres(space.rows[rows], rows=rows)
    start = _best_start(space, mass, k, rng, starts) if first is None else space.rows[first]
    if recipe.method == "kmeans":
        return Centres(lloyd(space, mass, start, tolerance=tolerance).centres, start)
    fit = fuzzy_cmeans(space, mass, start, recipe.m)
    if fit.flat:
        notify(f"{FLAT.capitalize()}.")
    return Centres(fit.centres)


def _best_start(space: Space, mass: np.ndarray, k: int, rng: np.random.Generator, starts: int) -> np.ndarray:
    size, power = max(_JUDGED_ROWS, _TRIAL_ROWS_EACH * k), space.metric.power
    if len(space) <= size:
        return best_fit(trials(space, mass, k, rng, starts), mass, power).start
    # After one start on all the rows, half are drawn evenly from its clusters and half by their cost in it.
    # So a small, far cluster is in the sample, whether that start found it or not.
    (spread,) = trials(space, mass, k, rng, 1, max_rounds=1)
    costs = mass * (spread.distances / (spread.distances.max() or 1.0)) ** power
    odds = mass / np.bincount(spread.labels, mass)[spread.labels] / len(spread.centres) + costs / (costs.sum() or 1.0)
    sample, draws = np.unique(rng.choice(len(space), size, p=odds / odds.sum()), return_counts=True)
    weights = mass[sample] * draws / odds[sample]
    centres = best_fit(trials(space.subset(sample), weights, k, rng, starts), weights, power).centres
    return centres if len(centres) == len(spread.centres) else spread.centres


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
    space = space.sample(_JUDGED_ROWS, rng)
    table, mass, scores = distance_table(space), np.ones(len(space)), {}
    tried = range(max(low, 2), min(high, len(space) - 1) + 1)
    for k in tracked("Choosing k", tried, len(tried)):
        fit = best_fit(trials(space, mass, k, rng, FEW_STARTS, max_rounds=12), mass, space.metric.power)
        if len(fit.centres) < k:
            break
        scores[k] = mean_silhouette(table, fit.labels)
    return max(scores, key=scores.__getitem__, default=low), scores
