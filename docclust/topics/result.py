"""What `find_topics` returns."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix


@dataclass(frozen=True)
class Choice:
    """How one pile's number of clusters was chosen."""

    pile: int
    k: int  # the best score's, unless a range or seeded topics ruled that out
    scores: dict[int, float]  # of each k tried, by rising k; higher is better
    runners_up: tuple[int, ...]  # best first


@dataclass(frozen=True)
class Topics:
    """Clusters of n rows over V terms. Seeded topics come first; the others are in no particular order."""

    labels: np.ndarray  # int32 (n,): each row's nearest cluster, for outliers too
    similarity: np.ndarray  # float32 (n,): its cosine to that cluster's centroid
    outlier: np.ndarray  # bool (n,)
    weights: np.ndarray  # float32 (V,)
    vectors: csr_matrix  # weigh(counts, weights)
    # The mean direction of the members that are not outliers, of length 1 in each pile that the cluster has rows of.
    centroids: np.ndarray  # float32 (k, V)
    thresholds: np.ndarray  # float32 (k,), for `place`: a row that fits its cluster less (`fit_of`) is an outlier
    cohesion: np.ndarray  # float32 (k,): the members' mean cosine to the centroid
    silhouette: float
    weak: bool  # the rows cluster hardly better than they do with their words shuffled
    choice: tuple[Choice, ...] | None  # one a pile; None if k was given

    @property
    def k(self) -> int:
        return len(self.centroids)
