"""The map: t-SNE on a sample. With so few points the exact sum over all pairs is quicker than any tree."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from docclust.jit import kernel

Floats = NDArray[np.float32]

_NEIGHBOURS = 20
_SAME_TOPICS = 0.3  # what leaning to the same clusters adds, as a share of a usual nearest neighbour's cosine
_STEPS, _EARLY_STEPS, _SPREADING_STEPS = 220, 50, 25
_EXAGGERATION = 4.0
_GRAVITY = 0.005  # keeps groups that share no words, such as two languages, from drifting apart
_ROOM, _TIE = 5.0, 0.08  # for spreading: the map's side for each root of a dot, and how firmly a dot is tied


@kernel
def _forces(
    x: Floats, y: Floats, heads: NDArray[np.int32], tails: NDArray[np.int32], strengths: Floats, pull: Floats,
    push: Floats,
) -> None:  # fmt: skip
    """Add each point's attraction to `pull`, and its repulsion and its share of the normaliser to `push`."""
    one = np.float32(1)
    push_x, push_y, total = push[0], push[1], push[2]
    for other in range(len(x)):
        other_x, other_y = x[other], y[other]
        for point in range(len(x)):  # each sum has a cell of its own, so this loop can use vector instructions
            across, down = x[point] - other_x, y[point] - other_y
            near = one / (one + across * across + down * down)
            total[point] += near
            push_x[point] += near * near * across
            push_y[point] += near * near * down
    for edge in range(len(heads)):
        head, tail = heads[edge], tails[edge]
        across, down = x[tail] - x[head], y[tail] - y[head]
        near = strengths[edge] / (one + across * across + down * down)
        pull[0, head] += near * across
        pull[1, head] += near * down
        pull[0, tail] -= near * across
        pull[1, tail] -= near * down


def _likeness(vectors: sparse.csr_matrix, centroids: Floats) -> Floats:
    """Two short texts on one topic may share no word, so their cosines to the centroids are compared too."""
    cosines, leanings = (vectors @ vectors.T).toarray(), (vectors @ centroids.T) ** 2
    leanings /= np.maximum(np.linalg.norm(leanings, axis=1, keepdims=True), 1e-12)
    np.fill_diagonal(cosines, 0)
    return cosines + _SAME_TOPICS * max(np.median(cosines.max(axis=1)), 0.01) * (leanings @ leanings.T)


def _edges(likeness: Floats) -> tuple[NDArray[np.int32], NDArray[np.int32], Floats]:
    """From each point to its nearest others, the nearer the stronger."""
    count = len(likeness)
    most = min(_NEIGHBOURS, count - 1)
    tails = np.argpartition(2 * np.eye(count, dtype=np.float32) - likeness, most - 1, axis=1)[:, :most]
    strengths = np.take_along_axis(likeness, tails, axis=1) + 1e-4
    strengths /= 2 * strengths.sum(axis=1, keepdims=True)
    heads = np.repeat(np.arange(count, dtype=np.int32), most)
    return heads, tails.ravel().astype(np.int32), strengths.ravel().astype(np.float32)


def _start(likeness: Floats, groups: np.ndarray, rng: np.random.Generator) -> Floats:
    """Clusters stand round a ring, each beside the most like it, so that none has to cross another."""
    _, places, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    means = sparse.csr_matrix((1 / sizes[places], (places, np.arange(len(places)))), dtype=np.float32)
    alike, order = means @ (means @ likeness).T, [0]
    while len(order) < len(sizes):
        alike[:, order[-1]] = -1
        order.append(int(alike[order[-1]].argmax()))
    angles = 2 * np.pi * np.argsort(order)[places] / len(order)
    return (np.stack([np.cos(angles), np.sin(angles)]) + rng.normal(0, 0.1, (2, len(places)))).astype(np.float32)


def _stretched(points: Floats) -> Floats:
    points = points - points.min(axis=1, keepdims=True)
    return points / np.maximum(points.max(axis=1, keepdims=True), np.float32(1e-9))


def _spread(points: Floats, rng: np.random.Generator) -> Floats:
    """Part the dots that would cover each other: each pushes those around it, and is tied to where it was."""
    count, no_edges = points.shape[1], np.zeros(0, np.int32)
    homes = _stretched(points) * np.float32(_ROOM * max(count, 60) ** 0.5)
    points = homes + rng.normal(0, 0.1, homes.shape).astype(np.float32)
    for _ in range(_SPREADING_STEPS):
        push = np.zeros((3, count), np.float32)
        _forces(points[0], points[1], no_edges, no_edges, np.zeros(0, np.float32), push, push)
        points += np.clip(push[:2] + _TIE * (homes - points), -1, 1)
    return _stretched(points)


def layout(vectors: sparse.csr_matrix, centroids: Floats, groups: np.ndarray) -> Floats:
    """Two rows, x and y, from 0 to 1, for unit vectors and the cluster that each is nearest."""
    count, rng = len(groups), np.random.default_rng(0)
    if count < 2:
        return np.full((2, count), 0.5, np.float32)
    likeness = _likeness(vectors, centroids)
    edges, points = _edges(likeness), _start(likeness, groups, rng)
    speed = np.zeros_like(points)
    for step in range(_STEPS):
        pull, push = np.zeros((2, count), np.float32), np.zeros((3, count), np.float32)
        _forces(points[0], points[1], *edges, pull, push)
        repulsion = push[:2] * np.float32(count / max(push[2].sum() - count, 1e-3))
        force = pull + repulsion / (_EXAGGERATION if step < _EARLY_STEPS else 1) - points * (_GRAVITY / count**0.5)
        speed = 0.85 * speed + force
        points += speed
    # The longer way across lies along the page.
    axes = np.linalg.eigh(np.cov(points))[1].T[::-1]
    return _spread((axes @ points).astype(np.float32), rng)
