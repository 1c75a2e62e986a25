"""Every feature through every interface that has it, on a tiny, a usual and a ten-times input, as a Markdown table.

Texts come from the far end of each set, which nothing was tuned on. Python and HTTP are warm; the command and the peer
are whole processes, unless the peer is marked as warm.
"""

import html
import json
import logging
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cache, cached_property, partial
from http.client import HTTPConnection
from pathlib import Path
from shutil import copyfile, make_archive
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from xlsxwriter import Workbook

import docclust
from benchmarks import common
from benchmarks.family import blobs, photograph
from benchmarks.server import call, run_job, server
from docclust.image import read_picture, segment
from docclust.points import cluster_points, read_points
from docclust.read import plan
from docclust.search import Index

Work = Callable[[], Any]


class Ways(NamedTuple):
    command: list[Any]
    python: Work
    http: Work | None = None
    peer: Work | None = None


def peer(job: str, path: Path, language: str, *arguments: Any) -> Work:
    return partial(common.output_of, common.peer_command(job, path, language, *arguments))


class Bench:
    def __init__(self, data: Path, folder: Path, port: int) -> None:
        self.folder, self.port = folder, port
        self.load = cache(lambda name: [row["text"] for row in common.load_rows(data, name)][::-1])

    @cached_property
    def photograph(self) -> Image.Image:
        return photograph(None)

    def post(self, path: str, body: bytes) -> bytes:
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            return call(connection, "POST", path, body)

    def jsonl(self, texts: list[str]) -> Path:
        return common.write_jsonl(self.folder / "texts.jsonl", texts)

    def cluster(self, texts: list[str], k: int, source: Path | None = None, **options: Any) -> Ways:
        source, k = source or self.jsonl(texts), min(k, len(set(texts)) // 2)
        flags = [word for name, value in options.items() for word in (f"--{name}", value)]
        return Ways(
            common.cluster_command(source, k, *flags),
            partial(docclust.cluster, source, k, **options),
            None if options else partial(run_job, self.port, source.name, source.read_bytes(), {"k": k}),
            peer(options.get("method", "kmeans"), source, common.language_of(texts), k),
        )

    def books(self, count: int) -> Ways:
        return self.cluster(["\n".join(self.load("20ng")[start::count][:300]) for start in range(count)], 4)

    def pages(self, count: int) -> Ways:
        texts = self.load("20ng")[:count]
        (site := self.folder / f"site{count}").mkdir()
        for number, text in enumerate(texts):
            body = "".join(f"<p>{html.escape(part)}</p>" for part in text.split("\n\n"))
            (site / f"{number}.html").write_bytes(f"<nav><a href=/>Home</a></nav><main>{body}</main>".encode())
        return self.cluster(texts, 20, Path(make_archive(str(site), "zip", site)))

    def workbook(self, count: int) -> Ways:
        texts = self.load("dantri-titles")[:count]
        with Workbook(path := self.folder / "texts.xlsx") as book:
            book.add_worksheet().write_column(0, 0, ["Nội dung", *texts])
        return self.cluster(texts, 8, path)

    def report(self, count: int) -> Ways:
        path, out = self.jsonl(self.load("vntc27")[:count]), self.folder / "report.html"
        return Ways(
            [*common.DOCCLUST, "cluster", path, "-o", out],
            lambda: docclust.cluster(path).write(out),
            partial(run_job, self.port, path.name, path.read_bytes(), {}),
            peer("choose", path, "vi"),
        )

    def with_model(self, count: int, verb: str) -> Ways:
        fitted, saved, theirs = (self.folder / name for name in ("fitted.docclust", "model.docclust", "peer.pickle"))
        if not fitted.exists():
            docclust.cluster(earlier := self.jsonl(self.load("vntc27")[-2000:]), 27).save(fitted)
            peer("save", earlier, "vi", 27, theirs)()
        path = self.jsonl(self.load("vntc27")[:count])
        copyfile(fitted, saved)
        return Ways(
            [*common.DOCCLUST, verb, saved, path],
            lambda: getattr(docclust.load(fitted), verb)(path),
            None,
            peer(verb, path, "vi", theirs),
        )

    def tokenize(self, count: int) -> Ways:
        from pyvi.ViTokenizer import tokenize

        lines = [" ".join(text.split()[:100]) for text in self.load("vntc10")[:count]]
        (path := self.folder / "lines.txt").write_bytes("\n".join(lines).encode())
        ours, theirs = partial(docclust.tokenize, lines), lambda: list(map(tokenize, lines))
        return Ways([*common.DOCCLUST, "tokenize", path], ours, None, theirs)

    def group(self, count: int) -> Ways:
        texts = self.load("20ng")[:count]
        hits = [{"title": text.partition("\n")[0], "snippet": text.partition("\n")[2][:200]} for text in texts]
        (path := self.folder / "hits.json").write_text(body := json.dumps(hits), encoding="utf-8")
        snippets = [" ".join(hit.values()) for hit in hits]
        return Ways(
            [*common.DOCCLUST, "group", path],
            partial(docclust.group, hits),
            partial(self.post, "/api/group", body.encode()),
            lambda: KMeans(8).fit(TfidfVectorizer().fit_transform(snippets)),
        )

    def search(self, count: int) -> Ways:
        path = self.jsonl(self.load("vntc10")[:count])
        return Ways(
            [*common.DOCCLUST, "search", "thi truong", "--in", path],
            lambda: docclust.group(Index(plan([path])).search("thi truong", 100), "thi truong"),
            None,
            peer("search", path, "vi", "thị_trường"),
        )

    def points(self, count: int) -> Ways:
        path = self.folder / "points.csv"
        np.savetxt(path, blobs(count, 4, 5), "%.6f", ",", header="a,b,c,d", comments="")
        return Ways(
            [*common.DOCCLUST, "points", path, "-k", 5, "--format", "json"],
            lambda: cluster_points(read_points(path), 5),
            None,
            lambda: KMeans(5, n_init=10).fit(np.loadtxt(path, delimiter=",", skiprows=1)),
        )

    def image(self, pixels: int) -> Ways:
        side, path = int(pixels**0.5), self.folder / "picture.jpg"
        self.photograph.resize((side, side)).save(path)
        return Ways(
            [*common.DOCCLUST, "image", path, "-k", 8, "-o", self.folder / "out.png"],
            lambda: segment(read_picture(path), 8),
            None,
            lambda: KMeans(8).fit(np.asarray(Image.open(path), np.float32).reshape(-1, 3)),
        )

    def cases(self) -> Iterator[tuple[str, tuple[int, int], Callable[[int], Ways]]]:
        """Each one's name, its tiny and usual sizes, and what to time at a size."""
        load, usual = self.load, (20, 1000)
        yield "headlines", usual, lambda n: self.cluster(load("stackoverflow")[:n], 20)
        yield "articles, k = 2", usual, lambda n: self.cluster(load("vntc10")[:n], 2)
        yield "posts, k = 1,000", usual, lambda n: self.cluster(load("20ng")[:n], 1000)
        yield "books", (4, 6), self.books
        yield "two languages", usual, lambda n: self.cluster(load("vntc27")[: n // 2] + load("20ng")[: n // 2], 20)
        yield "HTML in a zip", usual, self.pages
        yield "90% copies", usual, lambda n: self.cluster(load("20ng")[: max(n // 10, 4)] * 10, 20)
        yield "headlines in a workbook", (20, 400), self.workbook
        yield "subclusters", usual, lambda n: self.cluster(load("20ng")[:n], 6, depth=2)
        yield "medoids", usual, lambda n: self.cluster(load("20ng")[:n], 20, method="medoids")
        yield "fuzzy", usual, lambda n: self.cluster(load("20ng")[:n], 20, method="fuzzy")
        yield "k chosen, with a report", usual, self.report
        yield "assign", usual, partial(self.with_model, verb="assign")
        yield "update", usual, partial(self.with_model, verb="update")
        yield "tokenize (warm peer)", usual, self.tokenize
        yield "group (warm peer)", (10, 100), self.group
        yield "search", usual, self.search
        yield "points (warm peer)", (20, 10_000), self.points
        yield "image (warm peer)", (4096, 1_000_000), self.image


def main() -> None:
    parser = common.data_parser(__doc__)
    parser.add_argument("only", nargs="*", help="words of the cases' names")
    arguments = parser.parse_args()
    logging.getLogger("docclust").setLevel(logging.ERROR)
    print("| Case | Size | Command, s | MB | Python, s | HTTP, s | Peer, s | Against the peer | Growth |")
    print("|---|" + "--:|" * 8)
    with tempfile.TemporaryDirectory() as folder, server() as (_, port):
        bench = Bench(arguments.data, Path(folder), port)
        for name, (tiny, usual), prepare in bench.cases():
            if arguments.only and not any(word in name for word in arguments.only):
                continue
            before = None
            for size in (tiny, usual, 10 * usual):
                ways = prepare(size)
                if size == tiny:  # loads the kernels and libraries
                    ways.python()
                    if "warm" in name and ways.peer:
                        ways.peer()
                command, python, http, theirs = (
                    way and common.timed(way)[0] for way in (partial(common.output_of, ways.command), *ways[1:])
                )
                megabytes = common.peak_megabytes(ways.command) if size > usual else None
                ratio = theirs and theirs / (python if "warm" in name else command)
                growth = python / before if size > usual else None
                figures = zip(
                    (command, megabytes, python, http, theirs, ratio, growth), (2, 0, 3, 3, 3, 1, 1), strict=True
                )
                cells = ["" if value is None else f"{value:.{digits}f}" for value, digits in figures]
                print(f"| {name if size == tiny else ''} | {size:,} | {' | '.join(cells)} |", flush=True)
                before = python


if __name__ == "__main__":
    main()
