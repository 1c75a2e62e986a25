"""Seeded topics: the rows that best match a topic's words are held in its cluster while the voters work."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from docclust.clustering.rows import times
from docclust.clustering.starts import fill_empty, random_partition
from docclust.errors import InputError
from docclust.topics.views import Views
from docclust.vectors.weights import weigh

EMPHASIS = 2.0  # on the weight of a seed's words
_STRAY = 0.2  # a topic matched this much less in one pile than in another only has a loan word there


@dataclass(frozen=True)
class Anchors:
    """One pile's seeded topics, which are its first clusters."""

    topics: np.ndarray  # the number of each among all the seeds
    match: np.ndarray  # each row's best topic, as a position in `topics`; -1 if it has none of their words
    strength: np.ndarray  # how well it matches

    def start(self, k: int, rng: np.random.Generator) -> np.ndarray:
        first = len(self.topics) if k > len(self.topics) else 0
        others = first + random_partition(len(self.match), k - first, rng)
        labels = np.where(self.match >= 0, self.match, others)
        fill_empty(labels, k, -self.strength)
        return labels

    def movable(self, k: int) -> np.ndarray:
        """All rows but the better half of each topic's matches, or half an average cluster if that is less."""
        free = np.ones(len(self.match), bool)
        for topic in range(len(self.topics)):
            rows = np.flatnonzero(self.match == topic)
            held = max(min(len(rows), len(free) // k) // 2, 1)
            free[rows[np.argsort(-self.strength[rows], kind="stable")[:held]]] = False
        return np.flatnonzero(free)

    def mass(self, k: int) -> np.ndarray:
        """Row weights that make a topic's held rows as heavy as an average cluster, however few they are."""
        held = np.ones(len(self.match), bool)
        held[self.movable(k)] = False
        mass = np.ones(len(held))
        mass[held] = len(held) / k / np.bincount(self.match[held])[self.match[held]]
        return mass

    @property
    def fewest_clusters(self) -> int:
        """If k is chosen: the topics, and one more if most rows have none of their words."""
        return len(self.topics) + int(np.mean(self.match < 0) > 0.5)


def find_anchors(piles: list[Views], seeds: csr_matrix) -> list[Anchors | None]:
    cosines = [
        times(weigh(pile.counts, pile.idf), weigh(seeds[:, pile.columns], pile.idf).toarray().T) for pile in piles
    ]
    presence = np.array([block.mean(axis=0) for block in cosines])
    for topic in np.flatnonzero(presence.max(axis=0) == 0):
        raise InputError(f"no document has a word of seeded topic {topic + 1}; add other words to it")
    present = presence >= _STRAY * presence.max(axis=0)
    return [_anchors(block, np.flatnonzero(own)) for block, own in zip(cosines, present, strict=True)]


def _anchors(cosines: np.ndarray, topics: np.ndarray) -> Anchors | None:
    if not len(topics):
        return None
    if len(topics) > len(cosines):
        raise InputError(f"{len(topics)} seeded topics share {len(cosines)} distinct documents; seed fewer")
    cosines = cosines[:, topics]
    strength = cosines.max(axis=1)
    match = np.where(strength > 0, cosines.argmax(axis=1), -1).astype(np.int32)
    taken = np.zeros(len(match), bool)
    for topic in np.argsort((cosines > 0).sum(axis=0), kind="stable"):  # even a topic that is always second gets a row
        row = np.where(taken, -1, cosines[:, topic] + (match == topic)).argmax()
        match[row], strength[row], taken[row] = topic, 2, True
    return Anchors(topics, match, strength)
