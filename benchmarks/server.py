"""The server under load: its first request, 32 clients, its memory, and small requests beside a large upload."""

import html
import io
import json
import re
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import count, takewhile
from pathlib import Path
from statistics import median, quantiles

import psutil

from benchmarks.common import DOCCLUST, data_parser, load_rows, timed
from docclust.server.worker import OUTPUTS

CLIENTS = 32
REQUESTS = 2000
ROUNDS = 3
PAGES = 10_000
CLUSTER = "/service/cluster?template=lingo"


def request_bodies(data: Path) -> list[bytes]:
    """Each has 100 results: English ones for ambiguous queries, then Vietnamese headlines."""
    lists = [
        (row["query"], [{"title": hit["title"], "snippet": hit["snippet"]} for hit in row["results"]])
        for row in load_rows(data, "ambient")
    ]
    headlines = [{"title": row["text"]} for row in load_rows(data, "dantri-titles", 1000)]
    lists += [("", headlines[start : start + 100]) for start in range(0, len(headlines), 100)]
    return [json.dumps({"parameters": {"queryHint": query}, "documents": hits}).encode() for query, hits in lists]


def zip_of_pages(data: Path) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number, row in enumerate(load_rows(data, "vntc10", PAGES)):
            paragraphs = "".join(f"<p>{html.escape(line)}</p>" for line in row["text"].splitlines())
            archive.writestr(f"{number}.html", f"<nav><a href=/>Trang chủ</a></nav><article>{paragraphs}</article>")
    return packed.getvalue()


@contextmanager
def server() -> Iterator[tuple[psutil.Process, int]]:
    with psutil.Popen([*DOCCLUST, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, next(int(found[1]) for line in process.stderr if (found := re.search(r":(\d+)/", line)))
        finally:
            process.terminate()


def call(connection: HTTPConnection, method: str, path: str, body: bytes | None = None) -> bytes:
    connection.request(method, path, body)
    response = connection.getresponse()
    answer = response.read()
    if response.status >= 300:
        sys.exit(f"{method} {path} gave {response.status}: {answer!r}")
    return answer


def load(port: int, bodies: list[bytes], answers: list[bytes], clients: int, goes_on: Callable[[int], bool]) -> str:
    """Any error, or any answer unlike the first to the same request, ends the benchmark."""
    numbers = count()

    def client(_: int) -> list[float]:
        waits = []
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            for number in takewhile(goes_on, numbers):
                start = time.perf_counter()
                if call(connection, "POST", CLUSTER, bodies[number % len(bodies)]) != answers[number % len(bodies)]:
                    sys.exit(f"request {number} got another answer than before")
                waits.append(1000 * (time.perf_counter() - start))
        return waits

    with ThreadPoolExecutor(clients) as pool:
        seconds, waits = timed(lambda: [wait for own in pool.map(client, range(clients)) for wait in own])
    return (
        f"{len(waits):,} requests, {len(waits) / seconds:.0f} a second, "
        f"median {median(waits):.1f} ms, 99th percentile {quantiles(waits, n=100)[-1]:.1f} ms"
    )


def run_job(port: int, name: str, upload: bytes, settings: dict[str, int], outputs: Iterable[str] = ()) -> float:
    """Upload a file, cluster it and fetch the outputs named. Returns the seconds until the topics were known."""
    start = time.perf_counter()
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        job = "/api/jobs/" + json.loads(call(connection, "POST", "/api/jobs"))["id"]
        call(connection, "PUT", f"{job}/files/{name}", upload)
        state = json.loads(call(connection, "POST", f"{job}/run", json.dumps(settings).encode()))
        while state["state"] in ("queued", "running"):
            time.sleep(0.02)
            state = json.loads(call(connection, "GET", job))
        seconds = time.perf_counter() - start
        for output in outputs:
            call(connection, "GET", f"{job}/{output}")
        call(connection, "DELETE", job)
    return seconds if state["result"] else sys.exit(state["error"])


def cluster_upload(port: int, upload: bytes) -> str:
    whole, topics = timed(lambda: run_job(port, "pages.zip", upload, {}, OUTPUTS))
    return f"{PAGES:,} pages uploaded and clustered in {topics:.1f} s; every output fetched after {whole:.1f} s"


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("part", choices=["clients", "upload"])
    arguments = parser.parse_args()
    bodies, start = request_bodies(arguments.data), time.perf_counter()
    with server() as (process, port), closing(HTTPConnection("127.0.0.1", port)) as connection:
        print(f"ready after {time.perf_counter() - start:.1f} s")
        firsts = [timed(lambda body=body: call(connection, "POST", CLUSTER, body)) for body in bodies]
        waits, answers = [1000 * seconds for seconds, _ in firsts], [answer for _, answer in firsts]
        print(f"first request {waits[0]:.1f} ms; the next ten, each new, {median(waits[1:11]):.1f} ms at the median")
        print(f"first Vietnamese request {waits[-10]:.1f} ms; the next nine {median(waits[-9:]):.1f} ms")
        if arguments.part == "clients":
            print("1 client:", load(port, bodies, answers, 1, lambda number: number < REQUESTS / 4))
            for _ in range(ROUNDS):
                figures = load(port, bodies, answers, CLIENTS, lambda number: number < REQUESTS)
                print(f"{CLIENTS} clients: {figures}; then {process.memory_info().rss / 2**20:.1f} MB")
            return
        upload = zip_of_pages(arguments.data)
        print("alone:", cluster_upload(port, upload))
        with ThreadPoolExecutor(1) as pool:
            job = pool.submit(cluster_upload, port, upload)
            print(f"{CLIENTS} clients beside it:", load(port, bodies, answers, CLIENTS, lambda _: not job.done()))
            print(f"meanwhile: {job.result()}; then {process.memory_info().rss / 2**20:.1f} MB")


if __name__ == "__main__":
    main()
