"""Sort Vietnamese and English documents into named topics."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from docclust.errors import DocclustError, InputError, UsageError
from docclust.records import Document

if TYPE_CHECKING:
    from docclust.api import cluster
    from docclust.clustering.fuzzy_cmeans import FuzzyCMeans
    from docclust.clustering.kmeans import KMeans
    from docclust.clustering.kmedoids import KMedoids
    from docclust.clustering.spherical_kmeans import SphericalKMeans
    from docclust.model import Model, load
    from docclust.result import Result
    from docclust.search.grouping import group
    from docclust.search.hits import Hit
    from docclust.search.result import Grouping
    from docclust.text.api import tokenize
    from docclust.vectors.vectorizer import TextVectorizer

__version__ = "0.1.0"

# Loaded on first use, so that `docclust --help` imports no numerical library.
_HOMES = {
    "FuzzyCMeans": "clustering.fuzzy_cmeans",
    "Grouping": "search.result",
    "Hit": "search.hits",
    "KMeans": "clustering.kmeans",
    "KMedoids": "clustering.kmedoids",
    "Model": "model",
    "Result": "result",
    "SphericalKMeans": "clustering.spherical_kmeans",
    "TextVectorizer": "vectors.vectorizer",
    "cluster": "api",
    "group": "search.grouping",
    "load": "model",
    "tokenize": "text.api",
}

__all__ = [
    "DocclustError",
    "Document",
    "FuzzyCMeans",
    "Grouping",
    "Hit",
    "InputError",
    "KMeans",
    "KMedoids",
    "Model",
    "Result",
    "SphericalKMeans",
    "TextVectorizer",
    "UsageError",
    "cluster",
    "group",
    "load",
    "tokenize",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'docclust' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"docclust.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
