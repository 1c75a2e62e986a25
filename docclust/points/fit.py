"""Clustering named rows of numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from docclust.clustering.blas import single_threaded_blas
from docclust.clustering.distances import Space, prepared
from docclust.clustering.fuzzy import fuzzy_cmeans
from docclust.clustering.lloyd import Round, lloyd, objective, rounds
from docclust.clustering.numeric import Centres, Recipe, choose_k, fit_centres
from docclust.clustering.seeding import distinct_up_to
from docclust.errors import InputError, UsageError
from docclust.notices import notify
from docclust.points.outliers import far_out, isolated
from docclust.points.table import Points

STEP_DISTANCES = 100_000  # rows times k, in each round that is printed


@dataclass(frozen=True)
class Clustering:
    points: Points
    recipe: Recipe
    space: Space  # the rows as they were clustered: standardised if asked, of length 1 under cosine
    standardized: bool
    centres: np.ndarray  # in that space
    centroids: np.ndarray  # the same in the table's units
    nearest: np.ndarray
    distances: np.ndarray  # to the nearest centre
    outliers: np.ndarray  # bool
    objective: float  # what the method minimises, without the outliers
    silhouettes: dict[int, float]  # by k, if it was chosen
    start: np.ndarray | None  # k-means' first centres
    medoids: np.ndarray | None  # rows
    memberships: np.ndarray | None  # (rows, k)
    steps: list[Round]

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.nearest[~self.outliers], minlength=len(self.centres))

    @property
    def sse(self) -> float:
        """The sum of squared Euclidean errors, whatever the metric."""
        return float(((self.space.rows - self.centres[self.nearest])[~self.outliers] ** 2).sum())


@single_threaded_blas()
def cluster_points(
    points: Points,
    k: int | None = None,
    recipe: Recipe | None = None,
    *,
    init: Sequence[str] = (),
    k_range: tuple[int, int] | None = None,
    standardize: bool = False,
    outliers: bool = True,
    steps: bool = False,
    seed: int = 0,
) -> Clustering:
    """Clusters are numbered as `init` names their starting rows, or else largest first."""
    recipe, rng, count = recipe or Recipe(), np.random.default_rng(seed), len(points.names)
    space, shift, scale = _space(points, recipe, standardize)
    first = _starting_rows(points, space, init) if init else None
    k = _checked_k(k, first, k_range, count)
    if steps and recipe.method != "kmeans":
        raise UsageError(f"--steps shows the rounds of k-means; leave out --method {recipe.method}, or --steps")
    flagging, kept = outliers and not steps, np.ones(count, bool)
    if flagging:
        kept = _spared(space, isolated(space, rng), k or (k_range or (1,))[0], first)
    k, silhouettes = (k, {}) if k else choose_k(space.subset(kept), rng, k_range)
    if steps and count * k > STEP_DISTANCES:
        raise InputError(
            f"--steps prints at most {STEP_DISTANCES:,} distances a round, not {count * k:,}; use -o FILE.html"
        )
    found = _fit(space, kept, k, recipe, first, seed)
    if flagging:
        near = _spared(space, far_out(*space.nearest(found.values), kept), k, first)
        if not np.array_equal(near, kept):
            kept, found = near, _fit(space, near, k, recipe, first, seed)
    if len(found.values) < k:
        notify(f"k is {k}, but the number of distinct rows is {len(found.values)}, so there are that many clusters.")
    if first is None:
        found = _largest_first(found, space.subset(kept))

    nearest, distances = space.nearest(found.values)
    cost, memberships = objective(distances, kept, 1 if recipe.medoids else recipe.metric.power), None
    if recipe.method == "fuzzy":
        shared = fuzzy_cmeans(space, kept.astype(float), found.values, recipe.m, max_rounds=0)
        cost, memberships = shared.objective, shared.memberships
    return Clustering(
        points=points,
        recipe=recipe,
        space=space,
        standardized=standardize,
        centres=found.values,
        centroids=found.values * scale + shift if found.rows is None else points.values[found.rows],
        nearest=nearest,
        distances=distances,
        outliers=~kept,
        objective=cost,
        silhouettes=silhouettes,
        start=found.start,
        medoids=found.rows,
        memberships=memberships,
        steps=rounds(space, np.ones(count), found.start) if steps and found.start is not None else [],
    )


def _fit(space: Space, kept: np.ndarray, k: int, recipe: Recipe, first: np.ndarray | None, seed: int) -> Centres:
    """Fit the rows `kept`. Starting rows and medoids are positions in the whole space."""
    rows = np.flatnonzero(kept)
    begin = None if first is None else rows.searchsorted(first)
    found = fit_centres(space.subset(rows), np.ones(len(rows)), k, recipe, np.random.default_rng(seed), begin)
    return found if found.rows is None else found._replace(rows=rows[found.rows])


def _spared(space: Space, flagged: np.ndarray, k: int, first: np.ndarray | None) -> np.ndarray:
    """The rows to fit: never fewer than make k clusters, and always the starting rows."""
    kept = ~flagged
    kept[[] if first is None else first] = True
    return kept if kept.all() or distinct_up_to(space.subset(kept), k) == k else np.ones(len(space), bool)


def _space(points: Points, recipe: Recipe, standardize: bool) -> tuple[Space, np.ndarray, np.ndarray]:
    values = prepared(points.values, recipe.metric._replace(cosine=False))
    shift, scale = np.zeros(1), np.ones(1)
    if standardize:
        varies = np.ptp(values, axis=0) > 0
        shift, scale = np.where(varies, values.mean(axis=0), values[0]), np.where(varies, values.std(axis=0), 1)
    space = Space.of((values - shift) / scale, recipe.metric)
    if recipe.metric.cosine and not (directed := space.rows.any(axis=1)).all():
        raise InputError(
            f"row {points.names[directed.argmin()]} is all zeros, so it has no cosine; use another --metric"
        )
    return space, shift, scale


def _checked_k(k: int | None, first: np.ndarray | None, k_range: tuple[int, int] | None, count: int) -> int | None:
    if first is not None:
        if k not in (None, len(first)):
            raise UsageError(f"k is {k}, but --init names {len(first)} rows; leave out -k")
        k = len(first)
    if k is not None and k_range:
        raise UsageError("--k-range bounds a chosen k; leave it out, or leave out -k and --init")
    least = k_range[0] if k_range else 1 if k is None else k
    if least < 1:
        raise UsageError(f"k is {least}; give 1 or more")
    if least > count:
        raise InputError(f"k is {least}, but the number of rows is {count}; try -k {count} or fewer")
    return k


def _starting_rows(points: Points, space: Space, init: Sequence[str]) -> np.ndarray:
    def loose(name: str) -> str:
        return normalize("NFC", name).casefold()

    first = []
    for asked in init:
        rows = [row for row, name in enumerate(points.names) if name == asked]
        rows = rows or [row for row, name in enumerate(points.names) if loose(name) == loose(asked)]
        if len(rows) != 1 and asked.isdecimal() and 1 <= int(asked) <= len(space):
            rows = [int(asked) - 1]
        if len(rows) != 1:
            raise UsageError(
                f"--init names {asked!r}, and {len(rows) or 'no'} rows are called that; "
                f"give a row's own name, such as {points.names[0]!r}, or its number"
            )
        first.append(rows[0])
    if len(copies := np.argwhere(np.triu(space.subset(first).to_own(slice(None)) == 0, 1))):
        one, other = copies[0]
        raise UsageError(
            f"--init names {init[one]!r} and {init[other]!r}, which are the same point; name different ones"
        )
    return np.array(first)


def _largest_first(found: Centres, space: Space) -> Centres:
    """Equal sizes go by their first rows. k-means keeps its order if another would break a tie in some round."""
    labels, k = space.nearest(found.values)[0], len(found.values)
    firsts = np.full(k, len(labels))
    np.minimum.at(firsts, labels, np.arange(len(labels)))
    order = np.lexsort((firsts, -np.bincount(labels, minlength=k)))
    if found.start is None:
        return Centres(found.values[order], rows=None if found.rows is None else found.rows[order])
    replayed = lloyd(space, np.ones(len(labels)), found.start[order])
    return Centres(replayed.centres, replayed.start) if np.array_equal(order[replayed.labels], labels) else found
