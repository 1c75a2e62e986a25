"""What a model knows. Nothing here changes once made: an update makes a new state."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from docclust.clustering.rows import as_csr, unit_rows
from docclust.model.memory import Rows, worth_keeping
from docclust.model.terms import Terms, pruned
from docclust.settings import Settings
from docclust.stages.centres import Centres
from docclust.text.arrays import Keys
from docclust.vectors.passages import Passages
from docclust.vectors.space import Space

RESULT_FIELDS = np.dtype(
    [
        ("digest", "<u8"),
        ("nearest", "<i4"),
        ("similarity", "<f4"),
        ("subcluster", "<i4"),
        ("update", "<i4"),  # that brought the document; 0 is the fit
        ("outcome", "u1"),
    ]
)


@dataclass(frozen=True)
class Topic:
    """A cluster, apart from its numbers. Its id is its position: clusters are only ever added."""

    label: str
    language: str
    opened: int = 0  # by which update
    representative: str | None = None
    subclusters: Sequence[str] = ()  # their labels


@dataclass(frozen=True)
class State:
    """Matrices have a column for each of `terms`, rare ones included."""

    settings: Settings
    passages: Passages
    terms: Terms
    topics: Sequence[Topic]
    centroids: sparse.csr_matrix
    thresholds: NDArray[np.float32]
    sums: sparse.csr_matrix  # of each cluster's vectors
    sizes: NDArray[np.int64]  # how many vectors each sum holds
    subcluster_sums: sparse.csr_matrix  # by parent, then by number
    rows: Rows
    results: np.ndarray  # RESULT_FIELDS of every document learned, by digest
    updates: int = 0
    text_fields: tuple[str, ...] = ()  # the columns that the user named for the fit

    @cached_property
    def space(self) -> Space:
        terms = self.terms
        vocabulary = terms.take(terms.columns).vocabulary(len(terms.piles.languages) or 1)
        weights, settings = terms.weights[terms.columns], self.settings
        return Space(settings.tokenizer, self.passages, terms.piles, vocabulary, weights, settings.plain)

    @cached_property
    def centres(self) -> Centres:
        return Centres(self.centroids[:, self.terms.columns].toarray(), self.thresholds)

    @property
    def subcluster_centroids(self) -> sparse.csr_matrix:
        return unit_rows(self.subcluster_sums[:, self.terms.columns])

    @property
    def by_medoid(self) -> bool:
        return self.topics[0].representative is not None

    @property
    def parents(self) -> NDArray[np.int64]:
        """Each subcluster's cluster."""
        return np.repeat(np.arange(len(self.topics)), [len(topic.subclusters) for topic in self.topics])

    def find(self, digests: Keys) -> NDArray[np.int64]:
        """Each document's position in `results`, or -1."""
        places = np.minimum(np.searchsorted(self.results["digest"], digests), len(self.results) - 1)
        return np.where(self.results["digest"][places] == digests, places, -1)


def tidied(state: State, lately: np.ndarray) -> State:
    """Within the bounds on a model's size. `lately` lists the terms that were just met."""
    terms, staying = pruned(state.terms, lately)
    rows = worth_keeping(state.rows, state.sizes)
    rows = rows._replace(counts=rows.counts[:, staying])
    return replace(
        state,
        terms=terms,
        centroids=as_csr(state.centroids[:, staying]),
        sums=as_csr(state.sums[:, staying]),
        subcluster_sums=as_csr(state.subcluster_sums[:, staying]),
        rows=rows.take(np.flatnonzero(rows.counts.getnnz(axis=1))),
    )
