"""A clustering of points in each format."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from docclust.errors import UsageError
from docclust.points import board
from docclust.points.fit import Clustering
from docclust.points.picture import as_html
from docclust.printable import csv_text, json_bytes, markdown_table, markdown_text, one_line, plain_table


def as_dict(result: Clustering) -> dict[str, Any]:
    """Labels are positions in `centroids`, and None for an outlier."""
    names, nearest = result.points.names, result.nearest.tolist()
    fields = {
        "k": len(result.centres),
        "method": result.recipe.method,
        "columns": result.points.columns,
        "names": names,
        "centroids": result.centroids.tolist(),
        "labels": [None if apart else label for label, apart in zip(nearest, result.outliers, strict=True)],
        "nearest": nearest,
        "outliers": [names[row] for row in np.flatnonzero(result.outliers)],
        "sse": result.sse,
        "objective": result.objective,
        "steps": [
            {
                "round": number,
                "from": turn.before.tolist(),
                "squared_distances" if result.space.metric.power == 2 else "costs": (
                    board.costs(result.space, turn.before).tolist()
                ),
                "labels": turn.labels.tolist(),
                "centroids": turn.after.tolist(),
                "objective": board.round_objective(result.space, turn),
            }
            for number, turn in enumerate(result.steps, 1)
        ],
    }
    if result.silhouettes:
        fields["silhouettes"] = {str(k): score for k, score in result.silhouettes.items()}
    if result.medoids is not None:
        fields["medoids"] = [names[row] for row in result.medoids]
    if result.memberships is not None:
        fields["memberships"] = result.memberships.tolist()
    return fields


def as_json(result: Clustering) -> str:
    return json_bytes(as_dict(result)).decode() + "\n"


def as_csv(result: Clustering) -> str:
    points, base = result.points, 1 if result.steps else 0
    shares = np.empty((len(points.names), 0)) if result.memberships is None else result.memberships
    added = ["cluster", "nearest", "distance", *(f"membership {label}" for label in range(shares.shape[1]))]
    header = [f"docclust {name}" if name in points.columns else name for name in ("name", *added)]
    parts = points.values, result.outliers, result.nearest + base, result.distances, shares
    rows = (
        [name, *values, "" if apart else label, label, distance, *more]
        for name, values, apart, label, distance, more in zip(
            points.names, *(part.tolist() for part in parts), strict=True
        )
    )
    return csv_text([[header[0], *points.columns, *header[1:]], *rows])


def as_table(result: Clustering) -> str:
    blocks = (
        [heading, "", plain_table(table), *[""] * bool(notes), *map(one_line, notes)]
        for heading, table, notes in board.sections(result)
    )
    return "\n\n".join(map("\n".join, blocks)) + "\n"


def as_markdown(result: Clustering) -> str:
    blocks = (
        [f"## {heading}", markdown_table(table), *map(markdown_text, notes)]
        for heading, table, notes in board.sections(result)
    )
    return "\n\n".join(map("\n\n".join, blocks)) + "\n"


WRITERS: dict[str, Callable[[Clustering], str]] = {
    "table": as_table,
    "json": as_json,
    "csv": as_csv,
    "markdown": as_markdown,
}
_BY_SUFFIX = {".html": as_html, ".htm": as_html, ".json": as_json, ".csv": as_csv, ".md": as_markdown, ".txt": as_table}


def writer_for(path: Path) -> Callable[[Clustering], str]:
    if path.suffix.lower() not in _BY_SUFFIX:
        raise UsageError(f"cannot tell the format of {path}; end it with one of {', '.join(_BY_SUFFIX)}")
    return _BY_SUFFIX[path.suffix.lower()]
