"""Updating a model against fitting it again: quality, new topics and time."""

import logging
import tempfile
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score as ami

import docclust
from benchmarks.common import data_parser, load_rows, timed
from docclust.model import Model, editing

BATCHES = 10


def halves(count: int, seed: int) -> list[np.ndarray]:
    return np.array_split(np.random.default_rng(seed).permutation(count), 2)


def quality(texts: np.ndarray, labels: np.ndarray, seeds: list[int]) -> None:
    """AMI over all the documents, outliers counted with their nearest cluster."""
    k, scores = len(set(labels)), []
    print("seed  one fit  half fit  updated  clusters")
    for seed in seeds:
        first, rest = halves(len(texts), seed)
        model = Model.of(docclust.cluster(texts[first], k, seed=seed))
        before = ami(labels, model.assign(texts).documents.nearest)
        for batch in np.array_split(rest, BATCHES):
            model.update(texts[batch])
        whole = docclust.cluster(texts, k, seed=seed)
        scores.append(
            [ami(labels, whole.documents.nearest), before, ami(labels, model.assign(texts).documents.nearest)]
        )
        print(f"{seed:4}  {scores[-1][0]:7.3f}  {before:8.3f}  {scores[-1][2]:7.3f}  {model.k:8}", flush=True)
    print("mean  {:7.3f}  {:8.3f}  {:7.3f}".format(*np.mean(scores, axis=0)))


def withheld(texts: np.ndarray, labels: np.ndarray, topics: list[str], seed: int) -> None:
    """Fit half without one topic; update with the topic alone, or with the whole other half."""
    first, rest = halves(len(texts), seed)
    print(f"{'withheld':18} {'batch':6} opened  recall  precision  fitted documents that stay")
    for topic in topics:
        fitted = first[labels[first] != topic]
        result = docclust.cluster(texts[fitted], len(set(labels)) - 1, seed=seed)
        for name, batch in (("alone", rest[labels[rest] == topic]), ("mixed", rest)):
            model = Model.of(result)
            new, wanted = model.update(texts[batch]).result.labels >= result.k, labels[batch] == topic
            stay = (model.predict(texts[fitted]) == result.labels)[result.labels >= 0].mean()
            found = f"{new[wanted].mean():6.2f}  {wanted[new].sum() / max(new.sum(), 1):9.2f}"
            print(f"{topic:18} {name:6} {model.k - result.k:6}  {found}  {stay:.3f}", flush=True)


def speed(texts: np.ndarray, k: int, seed: int) -> None:
    """One batch, from the model's file to the model's file, against a new fit and against pyvi with scikit-learn."""
    from pyvi.ViTokenizer import tokenize
    from sklearn.cluster import MiniBatchKMeans
    from sklearn.feature_extraction.text import HashingVectorizer

    first, rest = halves(len(texts), seed)
    batch = rest[: len(rest) // BATCHES]
    result = docclust.cluster(texts[first], k, seed=seed)

    def update(path: Path, rows: np.ndarray) -> None:
        with editing(path) as model:
            model.update(texts[rows])

    def peer() -> None:
        vectors = HashingVectorizer(n_features=2**17, alternate_sign=False).transform(map(tokenize, texts[batch]))
        MiniBatchKMeans(k, n_init=1, random_state=seed).partial_fit(vectors).predict(vectors)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.docclust")
        print(f"save, {len(first):,} fitted: {timed(lambda: result.save(path))[0]:.2f} s")
        print(f"file: {path.stat().st_size / 1e6:.1f} MB; load: {timed(lambda: docclust.load(path), 3)[0]:.3f} s")
        print(f"update with 10: {timed(lambda: update(path, rest[-10:]))[0]:.2f} s")
        print(f"update with {len(batch):,}: {(own := timed(lambda: update(path, batch))[0]):.2f} s")
        print(f"assign {len(texts):,}: {timed(lambda: docclust.load(path).assign(texts))[0]:.2f} s")
    for name, work in (("fit again", lambda: docclust.cluster(texts[np.r_[first, batch]], k)), ("peer", peer)):
        print(f"{name}: {(seconds := timed(work)[0]):.2f} s, {seconds / own:.1f} times the update")


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("part", choices=["quality", "withheld", "speed"])
    parser.add_argument("--set", default="vntc10")
    parser.add_argument("--topics", nargs="+", help="those to withhold; by default each in turn")
    parser.add_argument("--rows", type=int)
    parser.add_argument("--seeds", type=int, nargs="+", default=list(range(5)))
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    rows = load_rows(options.data, options.set, options.rows)
    texts, labels = np.array([row["text"] for row in rows], object), np.array([str(row["label"]) for row in rows])
    if options.part == "quality":
        quality(texts, labels, options.seeds)
    elif options.part == "withheld":
        withheld(texts, labels, options.topics or sorted(set(labels)), options.seeds[0])
    else:
        speed(texts, len(set(labels)), options.seeds[0])


if __name__ == "__main__":
    main()
