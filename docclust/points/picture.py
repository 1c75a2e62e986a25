"""One offline page that steps through the rounds."""

from importlib.resources import files
from typing import Any

import numpy as np

from docclust.clustering.lloyd import rounds
from docclust.points import board
from docclust.points.fit import Clustering
from docclust.printable import script_json

_DRAWN_ROWS = 5_000
_WORKED_CELLS = 2_000  # the most distances in a round's table
_DRAWN_ROUNDS = 60


def as_html(result: Clustering) -> str:
    page = (files("docclust.points") / "picture.html").read_text(encoding="utf-8")
    return page.replace("{{scene}}", script_json(_scene(result)).decode())


def _plane(result: Clustering) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The origin, the (columns, 2) directions and the names of the two axes that are drawn."""
    rows, columns = result.space.rows, result.points.columns
    if len(columns) <= 2:
        names = [f"{name} (scaled)" if result.standardized or result.recipe.metric.cosine else name for name in columns]
        return np.zeros(len(columns)), np.eye(len(columns), 2), [*names, ""][:2]
    sample = rows[:: len(rows) // _DRAWN_ROWS + 1]
    directions = np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False)[2]
    return (
        sample.mean(axis=0),
        directions[[0, 1 % len(directions)]].T,
        ["principal component 1", "principal component 2"],
    )


def _scene(result: Clustering) -> dict[str, Any]:
    origin, directions, axes = _plane(result)
    names, count, base = result.points.names, len(result.space), int(bool(result.steps))
    drawn = np.unique(np.r_[0 : count : count // _DRAWN_ROWS + 1, np.flatnonzero(result.outliers)[:_DRAWN_ROWS]])
    kept = np.flatnonzero(~result.outliers)

    def frame(stage: str, centres: np.ndarray, fitted: np.ndarray | None, section: board.Section) -> dict[str, Any]:
        labels = np.full(count, -1)
        labels[kept] = -1 if fitted is None else fitted
        places = ((centres - origin) @ directions).tolist()
        return {"stage": stage, "centres": places, "labels": labels[drawn].tolist(), **section._asdict()}

    frames = []
    if result.start is not None:
        space, members = result.space.subset(kept), [names[row] for row in kept]
        turns = result.steps or rounds(space, np.ones(len(kept)), result.start)
        notes = [f"Centre {label} starts at {board.place(centre)}." for label, centre in enumerate(result.start, base)]
        frames.append(frame("Start", result.start, None, board.Section("The starting centres", [], notes)))
        worked = len(kept) * len(result.centres) <= _WORKED_CELLS
        for at in sorted({*range(min(len(turns), _DRAWN_ROUNDS)), len(turns) - 1}):
            section = board.round_section(result, space, members, turns, at, base=base, worked=worked)
            frames.append(frame(f"Round {at + 1} of {len(turns)}", turns[at].after, turns[at].labels, section))
    frames.append(frame("Result", result.centres, result.nearest[kept], board.summary(result, base)))
    return {
        "axes": axes,
        "base": base,
        "rows": count,
        "names": [names[row] for row in drawn],
        "places": ((result.space.rows[drawn] - origin) @ directions).tolist(),
        "outliers": result.outliers[drawn].tolist(),
        "frames": frames,
    }
