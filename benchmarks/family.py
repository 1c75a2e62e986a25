"""KMeans, KMedoids, FuzzyCMeans and image segmentation, each beside its peer, on small and large inputs."""

import argparse
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import kmedoids
import numpy as np
import skfuzzy
import skimage
from PIL import Image
from scipy.spatial.distance import cdist
from sklearn import cluster
from sklearn.datasets import load_digits, load_iris, make_blobs
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import pairwise_distances

from benchmarks.common import data_parser, load_rows, timed
from docclust.clustering.fuzzy_cmeans import FuzzyCMeans
from docclust.clustering.kmeans import KMeans
from docclust.clustering.kmedoids import KMedoids
from docclust.image import segment


def blobs(rows: int, columns: int, k: int) -> np.ndarray:
    """Clusters that overlap, so that a run takes more than a few rounds."""
    return make_blobs(rows, columns, centers=k, cluster_std=2 * columns**0.5, random_state=0)[0]


def tfidf(data: Path, limit: int | None, *names: str) -> Any:
    texts = [row["text"] for name in names for row in load_rows(data, name, limit)][:limit]
    return TfidfVectorizer(min_df=2, max_df=0.5, sublinear_tf=True, dtype=np.float32).fit_transform(texts)


def race(name: str, ours: Callable[[int], Any], theirs: Callable[[int], Any]) -> tuple[list[Any], list[Any]]:
    """Print the median times over several seeds, after a warm-up, and return each side's results."""
    repeats = int(np.clip(0.5 / timed(lambda: theirs(0))[0], 3, 31))
    ours(0)
    times, results = [], []
    for work in (ours, theirs):
        time.sleep(0.2)  # the other side's BLAS and OpenMP threads spin for a while after their work
        runs = [timed(lambda work=work, seed=seed: work(seed)) for seed in range(repeats)]
        times.append(median(seconds for seconds, _ in runs))
        results.append([result for _, result in runs])
    print(f"{name:<38} {times[0] * 1e3:9.2f} ms, peer {times[1] * 1e3:9.2f} ms, {times[1] / times[0]:5.1f}x", end="  ")
    return results[0], results[1]


def kmeans(_: argparse.Namespace) -> None:
    def compare(X: np.ndarray, k: int) -> None:
        name, start = f"KMeans {X.shape} {X.dtype} k={k}", cluster.kmeans_plusplus(X, k, random_state=0)[0]
        ours, theirs = race(
            name, lambda _: KMeans(k, init=start).fit(X), lambda _: cluster.KMeans(k, init=start).fit(X)
        )
        print(f"same labels {np.mean(ours[0].labels_ == theirs[0].labels_):.2%}")
        ours, theirs = race(
            "  from k-means++",
            lambda seed: KMeans(k, random_state=seed).fit(X).inertia_,
            lambda seed: cluster.KMeans(k, random_state=seed).fit(X).inertia_,
        )
        print(f"squared error {np.mean(ours) / np.mean(theirs) - 1:+.2%}")

    compare(load_iris().data, 3)
    compare(load_digits().data, 10)
    compare(blobs(500_000, 3, 8), 8)
    compare(blobs(100_000, 50, 20), 20)
    compare(blobs(20_000, 300, 50), 50)
    compare(blobs(20_000, 300, 50).astype(np.float32), 50)


def medoids(args: argparse.Namespace) -> None:
    def compare(X: Any, k: int, metric: str) -> None:
        def peer(seed: int) -> float:
            return kmedoids.fasterpam(pairwise_distances(X, metric=metric), k, random_state=seed).loss

        name = f"KMedoids {X.shape} {metric} k={k}"
        ours, theirs = race(name, lambda seed: KMedoids(k, metric=metric, random_state=seed).fit(X).inertia_, peer)
        print(f"loss {np.mean(ours) / np.mean(theirs) - 1:+.2%}")

    compare(load_iris().data, 3, "euclidean")
    compare(load_digits().data, 10, "euclidean")
    compare(load_digits().data, 10, "manhattan")
    compare(blobs(5_000, 10, 100), 100, "euclidean")
    compare(tfidf(args.data, 4_000, "20ng"), 20, "cosine")
    compare(blobs(12_000, 10, 10), 10, "euclidean")
    compare(tfidf(args.data, 12_000, "stackoverflow"), 20, "cosine")


def memory(args: argparse.Namespace) -> None:
    X = tfidf(args.data, 60_000, "vntc10", "20ng", "vntc27")
    tracemalloc.start()
    seconds, model = timed(lambda: KMedoids(20, metric="cosine", random_state=0).fit(X))
    peak = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    print(f"KMedoids {X.shape} k=20, {model.method_}: {seconds:.1f} s, {peak:.0f} MB beyond its input")


def fuzzy(_: argparse.Namespace) -> None:
    def compare(X: np.ndarray, k: int, m: float, rounds: int = 30) -> None:
        start = X[:: len(X) // k][:k] + 0.01
        first = cdist(start, X) ** (-2 / (m - 1))
        first /= first.sum(axis=0)
        ours, theirs = race(
            f"FuzzyCMeans {X.shape} c={k} m={m}",
            lambda _: FuzzyCMeans(k, fuzzifier=m, init=start, max_iter=rounds, tol=0).fit(X).memberships_,
            lambda _: skfuzzy.cmeans(X.T, k, m, error=0, maxiter=rounds, init=first)[1].T,
        )
        print(f"memberships differ by {np.abs(ours[0] - theirs[0]).max():.0e}")

    compare(load_iris().data, 3, 2)
    compare(load_digits().data, 10, 1.2)
    compare(blobs(20_000, 2, 5), 5, 2)
    compare(blobs(20_000, 2, 5), 5, 1.7)
    compare(make_blobs(100_000, 20, centers=10, random_state=0)[0], 10, 2)


def photograph(path: Path | None) -> Image.Image:
    """Without a file: six of scikit-image's photographs, enlarged to 12 megapixels, with a sensor's grain."""
    if path:
        return Image.open(path).convert("RGB")
    names = ("astronaut", "coffee", "chelsea", "rocket", "retina", "immunohistochemistry")
    tiles = [np.asarray(Image.fromarray(getattr(skimage.data, name)()).resize((2000, 1000))) for name in names]
    pixels = np.vstack([np.hstack(tiles[row : row + 2]) for row in (0, 2, 4)])
    grain = np.random.default_rng(0).integers(-4, 5, pixels.shape, np.int16)
    return Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8))


def image(args: argparse.Namespace) -> None:
    def compare(picture: Image.Image) -> None:
        lab = skimage.color.rgb2lab(np.asarray(picture)).reshape(-1, 3)
        ours, theirs = race(
            f"segment {picture.size} k=8",
            lambda seed: segment(picture, 8, seed=seed),
            lambda seed: cluster.KMeans(8, random_state=seed).fit(lab).inertia_,
        )
        errors = [((lab - found.lab[found.labels.ravel()]) ** 2).sum() for found in ours]
        print(
            f"squared error {np.mean(errors) / np.mean(theirs) - 1:+.2%}, at worst {max(errors) / min(theirs) - 1:+.2%}"
        )

    compare(Image.fromarray(skimage.data.astronaut()))
    compare(photograph(args.picture))


def main() -> None:
    parts = {part.__name__: part for part in (kmeans, medoids, memory, fuzzy, image)}
    parser = data_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--picture", type=Path, help="a large photograph of your own")
    args = parser.parse_args()
    for name in args.only:
        parts[name](args)


if __name__ == "__main__":
    main()
