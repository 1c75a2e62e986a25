"""What clustering returns."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from docclust.errors import CHANGED, InputError
from docclust.parallel import thread_map
from docclust.read import Plan, load
from docclust.read.parts import Batch, Spooled
from docclust.records import Document
from docclust.settings import Settings
from docclust.stages.outcomes import REASONS, STATUSES, Assignment, Assignments, Outcome
from docclust.vectors.space import Space

if TYPE_CHECKING:
    import pandas

    from docclust.stages.fitting import Fit

__all__ = [
    "REASONS",
    "STATUSES",
    "Agreement",
    "Assignment",
    "Assignments",
    "Cluster",
    "KChoice",
    "Outcome",
    "Result",
    "Term",
]


class Term(NamedTuple):
    term: str
    weight: float


@dataclass(frozen=True)
class Cluster:
    id: int
    label: str
    size: int  # every row, copies included
    distinct: int  # copies counted once
    language: str  # vi, en, or `vi+en` for a named topic that joins the two
    cohesion: float  # the members' mean cosine to the centroid
    terms: list[Term]
    examples: list[str]  # the ids of the most typical documents
    example_rows: list[int] = field(repr=False)  # and their positions
    subclusters: list["Cluster"] = field(default_factory=list)
    representative: str | None = None  # with k-medoids, the id of the document that is the centre


class KChoice(NamedTuple):
    """Why a language has as many clusters as it does."""

    language: str | None
    k: int
    scores: dict[int, float]  # of each k tried; higher is better
    runners_up: list[int]


class Agreement(NamedTuple):
    """With the user's own labels, over the documents that have one. An outlier counts with its nearest cluster."""

    ami: float
    nmi: float
    ari: float
    purity: float
    documents: int


@dataclass(frozen=True, repr=False)
class Result:
    clusters: list[Cluster]  # in the order of the centroids
    documents: Assignments
    centroids: NDArray[np.float32]  # clusters by terms, rows of length 1
    thresholds: NDArray[np.float32]  # for each cluster, the fit below which a new document is an outlier
    space: Space
    settings: Settings
    plan: Plan
    fit: "Fit | None" = None  # the sample that was fitted, where this result comes from a fit
    silhouette: float | None = None
    weak: bool = False  # the documents show no topic structure
    choices: list[KChoice] = field(default_factory=list)
    agreement: Agreement | None = None
    notices: list[str] = field(default_factory=list)
    seconds: float = 0.0

    def __repr__(self) -> str:
        named = "; ".join(f"{cluster.label} ({cluster.size})" for cluster in self.clusters[:5])
        return f"<{len(self.documents)} documents in {self.k} clusters: {named}{'; ...' * (self.k > 5)}>"

    def __getstate__(self) -> dict[str, Any]:
        """The plan's temporary folder ends with this process, so the rows that wait in it are taken along."""
        plan = {name: getattr(self.plan, name) for name in ("paths", "options", "sources")}
        parts = [Batch(own.read(), plan["options"]) if isinstance(own, Spooled) else own for own in self.plan.parts]
        return vars(self) | {"plan": plan | {"parts": parts}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, plan=Plan(**state["plan"]))

    @property
    def k(self) -> int:
        return len(self.clusters)

    @property
    def labels(self) -> NDArray[np.int32]:
        """Each document's cluster id, or -1."""
        return self.documents.cluster

    @property
    def vocabulary(self) -> list[str]:
        """The term of each column of `vectors` and `centroids`."""
        return self.space.vocabulary.terms

    @cached_property
    def vectors(self) -> sparse.csr_matrix:
        """Documents by terms, in input order: rows of length 1, or zeros. A copy has its original's row."""
        return self.vectors_at(np.arange(len(self.documents)))

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model, which `docclust.load` opens to assign or learn new documents."""
        from docclust.model import Model

        Model.of(self).save(path)

    def vectors_at(self, rows: np.ndarray) -> sparse.csr_matrix:
        """The vectors of some rows. Those that were not fitted are made again from their sources."""
        originals, facts = self.documents.original[rows], self.documents.catalog.facts
        places, width = np.full(len(self.documents), -1), len(self.space.weights)
        found = [self.fit.vectors if self.fit else sparse.csr_matrix((0, width), dtype=np.float32)]
        if self.fit:
            places[self.fit.rows] = np.arange(len(self.fit.rows))
        others = np.unique(originals[(places[originals] < 0) & (facts["terms"][originals] > 0)])
        places[others] = found[0].shape[0] + np.arange(len(others))
        found += self._vectors_again(others)
        if (places[originals] < 0).any():  # rows without terms, whose place is -1
            found.append(sparse.csr_matrix((1, width), dtype=np.float32))
        return (found[0] if len(found) == 1 else sparse.vstack(found, "csr"))[places[originals]]

    def _vectors_again(self, rows: np.ndarray) -> list[sparse.csr_matrix]:
        found, digests = [], [np.empty(0, np.uint64)]
        try:
            for part in self.reread(rows):
                block = self.space.tokenizer([document.text for document in part])
                digests.append(block.documents["digest"])
                found.append(self.space.vectors(self.space.passages.strip(block)))
        except (OSError, IndexError) as error:
            raise InputError(CHANGED) from error
        if not np.array_equal(np.concatenate(digests), self.documents.catalog.facts["digest"][rows]):
            raise InputError(CHANGED)
        return found

    def reread(self, rows: np.ndarray) -> Iterator[list[Document]]:
        """The documents at ascending rows, read again from their sources, a part at a time."""
        wanted = zip(self.plan.parts, self.documents.catalog.by_part(rows), strict=True)
        return thread_map(lambda work: load(work[0], work[1].tolist()), (work for work in wanted if len(work[1])))

    def write(self, path: str | PathLike[str], *, language: str = "en", local_links: bool = True) -> None:
        """Write a .html, .md, .json, .csv or .xlsx file. See `docclust.report.write`."""
        from docclust.report import write

        write(self, path, language=language, local_links=local_links)

    def to_pandas(self) -> "pandas.DataFrame":
        """One row for each document, in input order."""
        from docclust.report import to_pandas

        return to_pandas(self)

    def _repr_html_(self) -> str:
        from docclust.report import notebook_html

        return notebook_html(self)
