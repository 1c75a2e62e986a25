"""What a user would write without docclust: pyvi or nltk on all cores, then scikit-learn.

python -m benchmarks.peer JOB FILE vi|en ARGUMENT...    prints each document's cluster, as JSON

FILE is JSON Lines, a workbook with one column, or a zip of pages, whose text trafilatura extracts.
"""

import json
import pickle
import re
import sys
from collections.abc import Callable
from functools import cache
from multiprocessing import Pool
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from sklearn.cluster import KMeans, MiniBatchKMeans
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer


@cache
def _analyser(language: str) -> Callable[[str], str]:
    words = re.compile(r"[^\W\d_]\w+").findall
    if language == "vi":
        from pyvi.ViTokenizer import tokenize

        return lambda text: " ".join(words(tokenize(text).lower()))
    from nltk.stem import SnowballStemmer

    stem = cache(SnowballStemmer("english").stem)
    return lambda text: " ".join([stem(word) for word in words(text.lower()) if word not in ENGLISH_STOP_WORDS])


def _analyse(text: str | bytes, language: str) -> str:
    if isinstance(text, bytes):
        from trafilatura import extract

        text = extract(text, fast=True) or ""
    return _analyser(language)(text)


def _read(path: Path) -> list[Any]:
    if path.suffix == ".zip":
        with ZipFile(path) as pages:
            return [pages.read(name) for name in pages.namelist()]
    if path.suffix == ".xlsx":
        from python_calamine import load_workbook

        return [row[0] for row in load_workbook(path).get_sheet_by_index(0).to_python()[1:]]
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in lines]


def _vectorizer(documents: list[str]) -> TfidfVectorizer:
    few = len(documents) < 50
    return TfidfVectorizer(analyzer=str.split, sublinear_tf=True, min_df=1 if few else 2, max_df=1.0 if few else 0.5)


def _vectors(documents: list[str]) -> Any:
    return _vectorizer(documents).fit_transform(documents)


def _reduced(documents: list[str]) -> np.ndarray:
    from sklearn.decomposition import TruncatedSVD
    from sklearn.preprocessing import normalize

    return normalize(TruncatedSVD(min(100, len(documents) // 2), random_state=0).fit_transform(_vectors(documents)))


def kmeans(documents: list[str], k: str) -> np.ndarray:
    return KMeans(int(k), random_state=0).fit_predict(_vectors(documents))


def choose(documents: list[str]) -> np.ndarray:
    """LSA and KMeans, with k by silhouette."""
    from sklearn.metrics import silhouette_score

    rows = _reduced(documents)
    tried = [KMeans(k, random_state=0).fit_predict(rows) for k in (2, 3, 4, 6, 8, 12, 16, 24, 32) if k < len(rows)]
    return max(tried, key=lambda labels: silhouette_score(rows, labels, sample_size=2000, random_state=0))


def medoids(documents: list[str], k: str) -> np.ndarray:
    from kmedoids import fasterpam
    from sklearn.metrics.pairwise import cosine_distances

    return fasterpam(cosine_distances(_vectors(documents).astype(np.float32)), int(k), random_state=0).labels


def fuzzy(documents: list[str], k: str) -> np.ndarray:
    from skfuzzy import cmeans

    return cmeans(_reduced(documents).T, int(k), 1.1, 1e-3, 300, seed=0)[1].argmax(axis=0)


def save(documents: list[str], k: str, model: str) -> np.ndarray:
    vectorizer, clusters = _vectorizer(documents), MiniBatchKMeans(int(k), random_state=0)
    labels = clusters.fit_predict(vectorizer.fit_transform(documents))
    Path(model).write_bytes(pickle.dumps((vectorizer, clusters)))
    return labels


def assign(documents: list[str], model: str) -> np.ndarray:
    vectorizer, clusters = pickle.loads(Path(model).read_bytes())
    return clusters.predict(vectorizer.transform(documents))


def update(documents: list[str], model: str) -> np.ndarray:
    vectorizer, clusters = pickle.loads(Path(model).read_bytes())
    labels = clusters.partial_fit(vectors := vectorizer.transform(documents)).predict(vectors)
    Path(model).write_bytes(pickle.dumps((vectorizer, clusters)))
    return labels


def search(documents: list[str], term: str) -> np.ndarray:
    from bm25s import BM25

    index = BM25()
    index.index([document.split() for document in documents], show_progress=False)
    return kmeans([documents[row] for row in np.argsort(-index.get_scores([term]))[:100]], "8")


def main() -> None:
    job, path, language, *arguments = sys.argv[1:]
    with Pool() as pool:
        documents = pool.starmap(_analyse, [(text, language) for text in _read(Path(path))], chunksize=200)
    jobs = {one.__name__: one for one in (kmeans, choose, medoids, fuzzy, save, assign, update, search)}
    print(jobs[job](documents, *arguments).tolist())


if __name__ == "__main__":
    main()
