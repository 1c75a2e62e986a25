"""The readers: main text against trafilatura, one collection in six formats, and each reader at two sizes."""

import gzip
import json
import re
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.common import DOCCLUST, data_parser, load_rows, output_of, timed
from docclust.notices import log
from docclust.parallel import job_count, thread_map, using_jobs
from docclust.read import ReadOptions, load, plan
from tests.read import samples

Files = dict[str, str | bytes]
_ROUNDS = 10  # copies of the pages, for a crawl's worth


def read_texts(source: Path, jobs: int | None = None, extractor: str = "accurate") -> list[str]:
    with using_jobs(jobs), plan([source], ReadOptions(extractor=extractor)) as planned:
        return [document.text for documents in thread_map(load, planned.parts) for document in documents]


def shingles(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[start : start + 4]) for start in range(len(words) - 3))


def f1(found: list[str], truths: list[str]) -> float:
    """Of the precision and the recall, each averaged over the pages."""
    pairs = list(zip(map(shingles, found), map(shingles, truths), strict=True))
    precision = fmean((ours & true).total() / max(ours.total(), 1) for ours, true in pairs)
    recall = fmean((ours & true).total() / max(true.total(), 1) for ours, true in pairs)
    return 2 * precision * recall / (precision + recall)


def pages(data: Path, scratch: Path) -> None:
    import trafilatura

    truth = json.loads((data / "pages/en-truth.json").read_bytes())
    truths = [truth[name]["articleBody"] for name in sorted(truth)]
    folder = data / "pages/en"

    def loop() -> list[str]:
        markups = (gzip.decompress(path.read_bytes()) for path in sorted(folder.iterdir()))
        return [trafilatura.extract(markup, fast=True, include_comments=False) or "" for markup in markups]

    files = {f"{copy}/{path.name}": path.read_bytes() for copy in range(_ROUNDS) for path in folder.iterdir()}
    crawl = samples.write(scratch, files)
    peer_speed = None
    for name, work, repeats in [
        ("trafilatura loop, fast=True", loop, 3),
        ("accurate, one core", partial(read_texts, folder, 1), 3),
        ("fast, one core", partial(read_texts, folder, 1, "fast"), 3),
        (f"accurate, {len(files)} pages, {job_count()} cores, with start-up", partial(read_texts, crawl), 1),
        (f"fast, {len(files)} pages, {job_count()} cores", partial(read_texts, crawl, None, "fast"), 1),
    ]:
        seconds, texts = timed(work, repeats)
        speed = len(texts) / seconds
        peer_speed = peer_speed or speed
        print(f"{name:48} F1 {f1(texts[: len(truths)], truths):.3f} {speed:6.0f} pages/s {speed / peer_speed:5.1f}x")


def articles(data: Path, count: int) -> list[str]:
    """Each short enough for an Excel cell, with none of the controls that XML forbids."""
    texts = (re.sub("[\x00-\x09\x0b-\x1f]", "", row["text"]) for row in load_rows(data, "vntc10", 2 * count))
    return [text for text in texts if len(text) < 32_000][:count]


def as_folder(suffix: str, encode: Callable[[str], str | bytes], texts: list[str]) -> Files:
    return {f"{number:06}{suffix}": encode(text) for number, text in enumerate(texts)}


def as_table(name: str, encode: Callable[[list[list[str]]], str | bytes], texts: list[str]) -> Files:
    return {name: encode([["id", "text"], *([str(number), text] for number, text in enumerate(texts))])}


def as_crawl(texts: list[str]) -> Files:
    records = (
        samples.warc_record(f"http://a.vn/{at}", samples.as_page(text), packed=True) for at, text in enumerate(texts)
    )
    return {"a.warc.gz": b"".join(records)}


# Each with a usual number of articles.
WRITERS: dict[str, tuple[int, Callable[[list[str]], Files]]] = {
    "JSON Lines": (1000, partial(as_table, "a.jsonl", samples.as_jsonl)),
    ".txt folder": (1000, partial(as_folder, ".txt", str)),
    "UTF-16 folder": (1000, partial(as_folder, ".txt", lambda text: text.encode("utf-16"))),
    "zip": (1000, lambda texts: {"a.zip": samples.as_zip(as_folder(".txt", str, texts))}),
    "CSV": (1000, partial(as_table, "a.csv", samples.as_csv)),
    "XLSX": (1000, partial(as_table, "a.xlsx", samples.as_xlsx)),
    "CSV, gzip": (1000, partial(as_table, "a.csv.gz", lambda rows: gzip.compress(samples.as_csv(rows).encode(), 1))),
    "XLS": (1000, partial(as_table, "a.xls", samples.as_xls)),
    "ODS": (1000, partial(as_table, "a.ods", samples.as_ods)),
    "JSON": (1000, partial(as_table, "a.json", samples.as_json)),
    "Parquet": (1000, partial(as_table, "a.parquet", samples.as_parquet)),
    "WARC": (200, as_crawl),
    "HTML folder": (200, partial(as_folder, ".html", samples.as_page)),
    "MHTML folder": (100, partial(as_folder, ".mht", samples.as_mhtml)),
    "Markdown folder": (200, partial(as_folder, ".md", str)),
    "PDF folder": (100, partial(as_folder, ".pdf", samples.as_pdf)),
    "DOCX folder": (20, partial(as_folder, ".docx", samples.as_docx)),
    "one PDF": (50, lambda texts: {"a.pdf": samples.as_pdf("\n".join(texts))}),
    "one DOCX": (50, lambda texts: {"a.docx": samples.as_docx("\n".join(texts))}),
    "one HTML page": (50, lambda texts: {"a.html": samples.as_page("\n".join(texts))}),
}


def formats(data: Path, scratch: Path) -> None:
    texts, first = articles(data, 2000), None
    for name, (_, writer) in list(WRITERS.items())[:6]:
        command = [*DOCCLUST, "cluster", samples.write(scratch / name, writer(texts)), "-k", 10, "--format", "json"]
        seconds, output = timed(partial(output_of, command), 3)
        clusters = [document["cluster"] for document in json.loads(output)["documents"]]
        first = first or (seconds, clusters)
        print(f"{name:16} {seconds:5.2f} s {seconds / first[0]:5.2f}x  same clusters: {clusters == first[1]}")


def sizes(data: Path, scratch: Path) -> None:
    texts = articles(data, 10_000)
    for name, (usual, writer) in WRITERS.items():
        folders = [samples.write(scratch / f"{name} {count}", writer(texts[:count])) for count in (usual, 10 * usual)]
        small, large = (timed(partial(read_texts, folder, 1), 3)[0] for folder in folders)
        print(f"{name:16} {usual:5} articles {1000 * small:6.1f} ms, ten times as many {1000 * large:6.0f} ms")


def main() -> None:
    sections = {section.__name__: section for section in (pages, formats, sizes)}
    parser = data_parser(__doc__)
    parser.add_argument("--only", choices=sections)
    arguments = parser.parse_args()
    log.disabled = True
    for name in [arguments.only] if arguments.only else sections:
        with tempfile.TemporaryDirectory() as scratch:
            sections[name](arguments.data, Path(scratch))


if __name__ == "__main__":
    main()
