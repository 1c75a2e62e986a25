"""From each cluster's phrases, a label that no other has."""

import itertools
from collections.abc import Iterator, Sequence

from docclust.labels.wording import Phrase

_LENGTH = 42  # characters in a label, past its first phrase


def _chosen(phrases: Sequence[Phrase], most: int) -> list[str]:
    chosen: list[Phrase] = []
    for phrase in phrases:
        if len(chosen) == most:
            break
        fits = not chosen or sum(len(other.text) + 2 for other in chosen) + len(phrase.text) <= _LENGTH
        worthy = len(chosen) < 2 or phrase.score >= 0.5 * chosen[0].score
        if fits and worthy and not any(phrase.parts & other.parts for other in chosen):
            chosen.append(phrase)
    return [phrase.text for phrase in chosen]


def _options(phrases: Sequence[Phrase], most: int) -> Iterator[list[str]]:
    """Labels for one cluster, best first, and without end."""
    for skip, keep in itertools.product(range(6), (2, 1, 0)):
        yield _chosen([*phrases[:keep], *phrases[keep + skip :]], most)
    yield from ([phrase.text] for phrase in phrases)
    *others, last = _chosen(phrases, most) or ["…"]
    yield from ([*others, f"{last} ({number})"] for number in itertools.count(2))


def distinct_labels(candidates: Sequence[Sequence[Phrase]], taken: Sequence[str] = (), most: int = 3) -> list[str]:
    """A label of up to `most` phrases for each cluster, unlike the others and those `taken`. The first choose first."""
    used = {frozenset(), *(frozenset(label.lower().split(", ")) for label in taken)}
    labels = []
    for phrases in candidates:
        label = next(option for option in _options(phrases, most) if frozenset(map(str.lower, option)) not in used)
        used.add(frozenset(map(str.lower, label)))
        labels.append(", ".join(label))
    return labels
