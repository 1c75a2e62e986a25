"""Agreement with the true topics (AMI), beside scikit-learn on the same terms, and what survives dirty input."""

import random
import unicodedata
from collections.abc import Callable
from statistics import mean
from typing import Any

from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.metrics import adjusted_mutual_info_score as ami
from sklearn.preprocessing import normalize

import docclust
from benchmarks import common

SETS = ("vntc10", "vntc27", "dantri-titles", "20ng", "bbc", "agnews", "stackoverflow", "reuters")
Sample = Callable[[str, int], tuple[list[str], list[str]]]


def score(texts: list[str], truth: list[str], given: bool = True, **options: Any) -> float:
    return ami(truth, docclust.cluster(texts, len(set(truth)) if given else None, **options).documents.nearest)


def topics(sample: Sample, seed: int) -> None:
    print(f"{'':14} k given  chosen   fuzzy medoids   plain  KMeans LSA+KMeans")
    table = []
    for name in SETS:
        texts, truth = sample(name, 5000)
        if not texts:
            continue
        vectors, peer = (
            docclust.TextVectorizer().fit_transform(texts),
            KMeans(len(set(truth)), n_init=3, random_state=seed),
        )
        options = ({}, {"given": False}, {"method": "fuzzy"}, {"method": "medoids"}, {"plain": True})
        spaces = (vectors, normalize(TruncatedSVD(100, random_state=seed).fit_transform(vectors)))
        row = [score(texts, truth, seed=seed, **own) for own in options] + [
            ami(truth, peer.fit_predict(x)) for x in spaces
        ]
        table.append(row)
        print(f"{name:14}", *(f"{value:7.3f}" for value in row), flush=True)
    print(f"{'mean':14}", *(f"{mean(column):7.3f}" for column in zip(*table, strict=True)))


def _bare(text: str) -> str:
    letters = unicodedata.normalize("NFD", text.replace("đ", "d").replace("Đ", "D"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def dirty(sample: Sample, seed: int) -> None:
    texts, truth = sample("vntc10", 2000)
    footers = [" ".join(text.split()[:80]) for text in sample("vntc27", 4)[0]]
    clean = score(texts, truth, seed=seed)
    for name, spoiled in {
        "a third in mojibake": [text if row % 3 else text.encode().decode("latin-1") for row, text in enumerate(texts)],
        "half without accents": [text if row % 2 else _bare(text) for row, text in enumerate(texts)],
        "four sites' footers": [f"{text}\n{footers[row % 4]}" for row, text in enumerate(texts)],
    }.items():
        print(f"{name}: {score(spoiled, truth, seed=seed) / clean:.0%} of the clean AMI")


def mixed(sample: Sample, seed: int) -> None:
    (texts, truth), (english, english_truth) = sample("vntc10", 4000), sample("bbc", 2000)
    for k in (len({*truth, *english_truth}), None):
        found = docclust.cluster(texts + english, k, seed=seed).documents.nearest
        kept = ami(truth, found[: len(texts)]) / score(texts, truth, bool(k), seed=seed)
        english_kept = ami(english_truth, found[len(texts) :]) / score(english, english_truth, bool(k), seed=seed)
        print(f"k {k or 'chosen'}: Vietnamese keeps {kept:.0%} of its AMI alone, English {english_kept:.0%}")


def outliers(sample: Sample, seed: int) -> None:
    """Four topics, with two strangers from each of the others."""
    for name in ("vntc27", "20ng"):
        texts, truth = sample(name, 5000)
        by_topic = [
            [text for text, own in zip(texts, truth, strict=True) if own == topic] for topic in sorted(set(truth))
        ]
        scores = []
        for turn in range(3):
            random.Random(seed + turn).shuffle(by_topic)
            strangers = [text for own in by_topic[4:] for text in own[:2]]
            flagged = docclust.cluster(strangers + [text for own in by_topic[:4] for text in own], 4).labels < 0
            scores.append(2 * flagged[: len(strangers)].sum() / (flagged.sum() + len(strangers)))
        print(f"{name}: outlier F1 {mean(scores):.3f}")


def main() -> None:
    measures = {measure.__name__: measure for measure in (topics, dirty, mixed, outliers)}
    parser = common.data_parser(__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--skip", type=int, default=0, help="rows to pass over; 10000 gives rows not tuned on")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    def sample(name: str, count: int) -> tuple[list[str], list[str]]:
        rows = common.load_rows(arguments.data, name, arguments.skip + count)[arguments.skip :]
        return [row["text"] for row in rows], [row["label"] for row in rows]

    measures[arguments.measure](sample, arguments.seed)


if __name__ == "__main__":
    main()
