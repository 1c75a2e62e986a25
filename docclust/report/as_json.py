"""The JSON that scripts depend on."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from docclust import __version__
from docclust.parallel import spans
from docclust.printable import json_bytes
from docclust.result import Assignment, Cluster, Result

_ALWAYS = frozenset(["id", "cluster", "nearest", "similarity", "status"])


def _cluster(cluster: Cluster) -> dict[str, Any]:
    described = {
        "id": cluster.id,
        "label": cluster.label,
        "size": cluster.size,
        "distinct": cluster.distinct,
        "language": cluster.language,
        "cohesion": cluster.cohesion,
        "terms": [term._asdict() for term in cluster.terms],
        "examples": cluster.examples,
    }
    if cluster.representative is not None:
        described["representative"] = cluster.representative
    return described | ({"subclusters": list(map(_cluster, cluster.subclusters))} if cluster.subclusters else {})


def _document(row: Assignment) -> dict[str, Any]:
    return {name: value for name, value in zip(row._fields, row, strict=True) if value is not None or name in _ALWAYS}


def json_pieces(result: Result) -> Iterator[bytes]:
    """One JSON object, a few thousand documents at a time."""
    head = {
        "docclust": __version__,
        "k": result.k,
        "method": result.settings.method,
        "clusters": list(map(_cluster, result.clusters)),
        "silhouette": result.silhouette,
        "weak": result.weak,
        "k_choice": [choice._asdict() for choice in result.choices],
        "agreement": result.agreement and result.agreement._asdict(),
        "notices": result.notices,
    }
    yield json_bytes(head)[:-1] + b',"documents":['
    documents = result.documents
    for start, end in spans(len(documents), 5000):
        batch = list(map(_document, documents[start:end]))
        if documents.memberships is not None:
            for row, shares in zip(batch, documents.memberships[start:end].astype(np.float64).round(8), strict=True):
                row["memberships"] = None if np.isnan(shares[0]) else shares.tolist()
        yield b"," * bool(start) + json_bytes(batch)[1:-1]
    yield b"]}\n"
