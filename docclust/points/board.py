"""A clustering as a teacher would set it out: headed tables and lines, for the terminal, Markdown and the picture."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from docclust.clustering.distances import EUCLIDEAN, Metric, Space
from docclust.clustering.lloyd import Round
from docclust.points.fit import Clustering

_NAMES_SHOWN = 12
_SHARES_SHOWN = 100


class Section(NamedTuple):
    heading: str
    table: list[list[str]]  # the first row is the header
    notes: list[str]


def figure(value: float) -> str:
    """Two decimals, as on a board; more only where those would hide a small value."""
    if value == 0:
        return "0"
    if 0.1 <= abs(value) < 1e12:
        return f"{value:.2f}".rstrip("0").rstrip(".")
    return f"{value:.3g}"


def cost_name(metric: Metric) -> str:
    if metric.cosine:
        return "cosine distances"
    named = {1.0: "Manhattan distances", 2.0: "squared distances"}
    return named.get(metric.p, f"distances to the power {metric.p:g}")


def objective_name(result: Clustering) -> str:
    metric = result.recipe.metric
    if result.recipe.medoids:
        return "sum of distances to the medoids"
    if result.recipe.method == "fuzzy":
        return f"sum of {cost_name(metric)}, weighted by membership"
    return "sum of squared errors" if metric == EUCLIDEAN else f"sum of {cost_name(metric)}"


def costs(space: Space, centres: np.ndarray) -> np.ndarray:
    """What each row would add to the objective in each cluster, (rows, k), by the plain formula, free of shortcuts."""
    if space.metric.cosine:
        return space.to(centres).T
    with np.errstate(over="ignore"):
        return np.column_stack([(np.abs(space.rows - centre) ** space.metric.p).sum(axis=1) for centre in centres])


def round_objective(space: Space, turn: Round) -> float:
    own = turn.after[turn.labels]
    if space.metric.cosine:
        return float((1 - (space.rows * own).sum(axis=1)).round(14).sum())
    with np.errstate(over="ignore"):
        return float((np.abs(space.rows - own) ** space.metric.p).sum())


def _some(names: list[str], rows: np.ndarray) -> str:
    """The rows' first names. One that repeats, such as a species, is given once with its count."""
    shown = Counter(names[row] for row in rows.tolist()).most_common(_NAMES_SHOWN)
    left = len(rows) - sum(count for _, count in shown)
    listed = ", ".join(name if count == 1 else f"{name} ({count:,})" for name, count in shown)
    return f"{listed} and {left:,} more" if left else listed


def _opening(words: str) -> str:
    return words[0].upper() + words[1:]


def place(centre: np.ndarray) -> str:
    return f"({', '.join(map(figure, centre))})"


def round_section(
    result: Clustering, space: Space, names: list[str], turns: list[Round], at: int, base: int = 1, worked: bool = True
) -> Section:
    """Round `at` of `turns` over the rows `space`, with clusters numbered from `base`; `worked` adds every distance."""
    turn, numbers = turns[at], range(base, len(turns[at].before) + base)
    moved = np.flatnonzero(turn.labels != turns[at - 1].labels)
    notes = [] if at == 0 else [f"Changed cluster: {_some(names, moved)}." if len(moved) else "Nothing moves."]
    heading, table = f"Round {at + 1}", []
    if worked:
        heading += f": {cost_name(space.metric)} from each row to each centre"
        table.append(["row", *(f"to centre {number}" for number in numbers), "cluster"])
        for name, line, label in zip(names, costs(space, turn.before), turn.labels, strict=True):
            table.append([name, *map(figure, line), str(label + base)])
            if line[label] > line.min() * (1 + 1e-9):
                notes.append(f"Cluster {label + base} would be empty, so it takes a far row, {name}.")
    for number, before, after in zip(numbers, turn.before, turn.after, strict=True):
        change = "stays at" if np.allclose(before, after, rtol=1e-12, atol=0) else f"moves from {place(before)} to"
        notes.append(f"Centre {number} {change} {place(after)}.")
    notes.append(f"{_opening(objective_name(result))}: {figure(round_objective(space, turn))}")
    return Section(heading, table, notes)


def summary(result: Clustering, base: int) -> Section:
    """The clusters, numbered from `base`."""
    names, k = result.points.names, len(result.centres)
    medoids = [[]] * k if result.medoids is None else [[names[row]] for row in result.medoids]
    table = [["cluster", "size", *result.points.columns, *["medoid"] * len(medoids[0]), "rows"]]
    for label, size in enumerate(result.sizes):
        members = _some(names, np.flatnonzero((result.nearest == label) & ~result.outliers))
        table.append([str(label + base), str(size), *map(figure, result.centroids[label]), *medoids[label], members])
    notes = [f"{_opening(objective_name(result))}{' (standardised)' * result.standardized}: {figure(result.objective)}"]
    if result.outliers.any():
        notes.append(f"Outliers, in no cluster: {_some(names, np.flatnonzero(result.outliers))}.")
    if k in result.silhouettes:
        notes.append(f"k was chosen by its mean silhouette, {result.silhouettes[k]:.2f}.")
    return Section(f"{len(names):,} row{'s' * (len(names) > 1)} in {k} cluster{'s' * (k > 1)}", table, notes)


def sections(result: Clustering) -> Iterator[Section]:
    names = result.points.names
    if result.steps and (result.standardized or result.recipe.metric.cosine):
        table = [[name, *map(figure, row)] for name, row in zip(names, result.space.rows, strict=True)]
        yield Section("The rows, scaled as the rounds use them", [["row", *result.points.columns], *table], [])
    for at in range(len(result.steps)):
        yield round_section(result, result.space, names, result.steps, at)
    yield summary(result, base=1 if result.steps else 0)
    if result.memberships is not None:
        shown = np.sort(np.argsort(result.memberships.max(axis=1), kind="stable")[:_SHARES_SHOWN])
        table = [[names[row], *(f"{share:.2f}" for share in result.memberships[row])] for row in shown]
        heading = "Memberships" + (f" of the {len(shown)} most divided rows" if len(shown) < len(names) else "")
        yield Section(heading, [["row", *(f"cluster {label}" for label in range(len(result.centres)))], *table], [])
