"""One start of SphericalKMeans against one of KMeans: the same float32 matrix, one core's time, until none moves."""

import time

import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from threadpoolctl import threadpool_limits

from benchmarks.common import data_parser, load_rows
from docclust.clustering.rows import cluster_sums
from docclust.clustering.spherical_kmeans import SphericalKMeans


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--set", default="20ng")
    parser.add_argument("-k", type=int, nargs="+", default=[20, 100, 1000], help="KMeans takes minutes at 1,000")
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    vectorizer = TfidfVectorizer(stop_words="english", min_df=2, max_df=0.5, sublinear_tf=True, dtype=np.float32)
    vectors = vectorizer.fit_transform(row["text"] for row in load_rows(args.data, args.set))
    print(f"{args.set}: {vectors.shape[0]:,} x {vectors.shape[1]:,}; means of {args.seeds} seeds")
    SphericalKMeans(2).fit(vectors[:100])  # loads the kernels

    def measure(model: KMeans | SphericalKMeans) -> tuple[float, float]:
        start, labels = time.process_time(), model.fit_predict(vectors)
        return time.process_time() - start, np.sqrt(cluster_sums(vectors, labels, model.n_clusters)[1]).sum() / len(
            labels
        )

    with threadpool_limits(1):
        for k in args.k:
            seeds = range(args.seeds)
            ours = np.mean([measure(SphericalKMeans(k, n_init=1, random_state=s, n_jobs=1)) for s in seeds], axis=0)
            theirs = np.mean([measure(KMeans(k, n_init=1, tol=0, random_state=s)) for s in seeds], axis=0)
            print(
                f"k={k:<5} SphericalKMeans {ours[0]:6.2f} s, mean cosine {ours[1]:.3f}   "
                f"KMeans {theirs[0]:6.2f} s, mean cosine {theirs[1]:.3f}   {theirs[0] / ours[0]:.1f}x as fast",
                flush=True,
            )


if __name__ == "__main__":
    main()
