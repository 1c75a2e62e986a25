"""What became of each document."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from docclust.stages.catalog import Catalog
from docclust.text.languages import Language


class Outcome(IntEnum):
    """What became of a document."""

    CLUSTERED = 0
    FAR = 1
    UNKNOWN_WORDS = 2
    RARE_LANGUAGE = 3
    THIRD_LANGUAGE = 4
    NO_WORDS = 5
    NO_TEXT = 6
    UNREADABLE = 7


STATUSES = ("clustered", "outlier", "outlier", "outlier", "outlier", "empty", "empty", "unreadable")  # by Outcome
REASONS = (
    None,
    "fits no cluster",
    "shares no words with the clusters",
    "too few documents in its language for a cluster",
    "in a language other than Vietnamese and English",
    "only stop words, numbers or punctuation",
    "no text",
    None,  # the reader's own words
)


class Assignment(NamedTuple):
    """One document's result."""

    id: str
    cluster: int | None
    nearest: int | None
    similarity: float | None  # the cosine to the nearest centroid
    status: str
    reason: str | None
    language: str | None
    duplicate_of: str | None
    subcluster: int | None
    title: str
    url: str | None


@dataclass(frozen=True, repr=False)
class Assignments(Sequence[Assignment]):
    """A sequence of `Assignment`, kept as columns in input order. In a column of numbers, -1 or NaN means none."""

    catalog: Catalog
    outcome: NDArray[np.uint8]  # Outcome
    nearest: NDArray[np.int32]
    similarity: NDArray[np.float32]
    language: NDArray[np.uint8]  # Language
    original: NDArray[np.int64]  # the row that stands for each; its own unless it is a copy
    subcluster: NDArray[np.int32]
    memberships: NDArray[np.float32] | None = None  # with fuzzy c-means, documents by clusters; NaN without a nearest

    @cached_property
    def cluster(self) -> NDArray[np.int32]:
        return np.where(self.outcome == Outcome.CLUSTERED, self.nearest, np.int32(-1))

    def __repr__(self) -> str:
        counts = Counter(STATUSES[outcome] for outcome in self.outcome.tolist())
        return f"<{len(self)} documents: {', '.join(f'{count} {status}' for status, count in counts.most_common())}>"

    def __len__(self) -> int:
        return len(self.outcome)

    @overload
    def __getitem__(self, index: int) -> Assignment: ...
    @overload
    def __getitem__(self, index: slice) -> list[Assignment]: ...
    def __getitem__(self, index: int | slice) -> Assignment | list[Assignment]:
        rows = range(len(self))[index]
        return list(self.at(rows)) if isinstance(rows, range) else next(self.at([rows]))

    def __iter__(self) -> Iterator[Assignment]:
        for start in range(0, len(self), 10_000):
            yield from self.at(range(start, min(start + 10_000, len(self))))

    def at(self, rows: Sequence[int]) -> Iterator[Assignment]:
        catalog, codes, places = self.catalog, [language.code for language in Language], np.asarray(rows, np.int64)
        similarities = self.similarity[places].astype(np.float64).round(6)
        numbers = (self.outcome, self.nearest, self.language, self.original, self.subcluster)
        columns = zip(
            places.tolist(), similarities.tolist(), *(column[places].tolist() for column in numbers), strict=True
        )
        for row, similarity, outcome, nearest, language, original, subcluster in columns:
            yield Assignment(
                catalog.ids[row],
                None if outcome else nearest,
                None if nearest < 0 else nearest,
                None if nearest < 0 else similarity,
                STATUSES[outcome],
                catalog.problems[row] or REASONS[outcome],
                None if STATUSES[outcome] in ("empty", "unreadable") else codes[language],
                None if original == row else catalog.ids[original],
                None if subcluster < 0 else subcluster,
                catalog.titles[row],
                catalog.urls[row] or None,
            )
