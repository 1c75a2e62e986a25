"""How far clusters agree with the user's own labels."""

from collections.abc import Sequence

import numpy as np

from docclust.result import Agreement


def agreement(labels: Sequence[str | None], clusters: np.ndarray) -> Agreement | None:
    """None unless some document has both a label and a cluster."""
    rows = [row for row, label in enumerate(labels) if label and clusters[row] >= 0]
    if not rows:
        return None
    from sklearn import metrics

    numbers: dict[str | None, int] = {}
    truth, found = [numbers.setdefault(labels[row], len(numbers)) for row in rows], clusters[rows]
    return Agreement(
        ami=float(metrics.adjusted_mutual_info_score(truth, found)),
        nmi=float(metrics.normalized_mutual_info_score(truth, found)),
        ari=float(metrics.adjusted_rand_score(truth, found)),
        purity=float(metrics.cluster.contingency_matrix(truth, found, sparse=True).max(axis=0).sum() / len(rows)),
        documents=len(rows),
    )
