"""`docclust.group`, warm, beside scikit-learn's `TfidfVectorizer().fit_transform` on the same texts.

Each list of results is seen once, so its new words are met cold. A list of 100 is one query of AMBIENT; longer
lists, and the Vietnamese ones, are the hits for common words in a set of articles.
"""

import multiprocessing
from functools import partial
from pathlib import Path
from statistics import median

from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.common import data_parser, load_rows, timed
from docclust.read import plan_texts
from docclust.search import Index, group, warm_up

Query = tuple[str, list[dict[str, str]]]
WORDS = {
    "20ng": ["system", "problem", "point", "power", "case", "line", "state"],
    "vntc27": ["đường", "cầu", "giải", "hàng", "nước", "đầu", "bàn"],
}


def race(queries: list[Query]) -> str:
    warm_up()
    TfidfVectorizer().fit_transform(["warm up"])
    ours, theirs = [], []
    for query, results in queries:
        ours.append(timed(partial(group, results, query))[0] * 1000)
        texts = [f"{result['title']} {result['snippet']}" for result in results]
        theirs.append(timed(partial(TfidfVectorizer().fit_transform, texts))[0] * 1000)
    return (
        f"{median(len(results) for _, results in queries):6.0f} results: {median(ours):6.1f} ms (first {ours[0]:.1f}), "
        f"scikit-learn {median(theirs):6.1f} ms, ratio {median(ours) / median(theirs):.2f}"
    )


def searched(data: Path, name: str) -> list[Query]:
    index = Index(plan_texts(row["text"] for row in load_rows(data, name, 10_000))).prepare()
    return [(word, [hit._asdict() for hit in index.search(word, 1000)]) for word in WORDS[name]]


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    ambient = [
        (row["query"], [{key: result[key] for key in ("title", "snippet", "url")} for result in row["results"]])
        for row in load_rows(data, "ambient")
    ]
    races = [("ambient", ambient)]
    for name in WORDS:
        queries = searched(data, name)
        races += [(name, [(word, hits[:100]) for word, hits in queries]), (name, queries)]
    races.append(("agnews", [("", [{"title": "", "snippet": row["text"]} for row in load_rows(data, "agnews")])]))
    for name, queries in races:
        with multiprocessing.get_context("spawn").Pool(1) as fresh:  # a process that has met none of the words
            print(f"{name:8}", fresh.apply(race, [queries]), flush=True)


if __name__ == "__main__":
    main()
