"""Up to a million documents, on one machine and on Dask.

The input is synthetic: runs of words from articles on one topic, recombined, with a long tail of invented words.
"""

import json
import random
import string
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path

from sklearn.metrics import adjusted_mutual_info_score

import docclust
from benchmarks import common
from docclust.notices import watching
from docclust.printable import json_bytes

K = 100
BLOCK_PASSES = ("Reading", "Cleaning", "Weighing", "Refining", "Assigning")


def write_crawl(data: Path, path: Path, count: int) -> list[str]:
    """Sorted by topic, as a crawl is by site. Returns the topics."""
    passages = defaultdict(list)
    for row in common.load_rows(data, "vntc10"):
        passages[row["label"]] += [line for line in row["text"].splitlines() if 80 < len(line) < 600]
    chance, topics = random.Random(count), sorted(passages)
    truth = [topics[number * len(topics) // count] for number in range(count)]
    with path.open("wb") as file:
        for topic in truth:
            own = passages[topic]
            near = chance.randrange(len(own))  # neighbouring passages come from one article
            invented = " ".join(
                "".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 9))) for _ in range(3)
            )
            file.write(
                json_bytes({"text": "\n".join([*own[near : near + 3], *chance.choices(own, k=6), invented])}) + b"\n"
            )
    return truth


def one_machine(data: Path, folder: Path, counts: list[int]) -> None:
    write_crawl(data, path := folder / "crawl.jsonl", 5000)
    seconds, _ = common.timed(partial(common.output_of, common.peer_command("kmeans", path, "vi", K)))
    print(f"peer, 5,000 documents: {5000 / seconds:.0f} a second", flush=True)
    for count in counts:
        truth, out = write_crawl(data, path, count), folder / "result.json"
        command = [*common.DOCCLUST, "cluster", path, "-k", K, "--memory", "3GB", "-o", out]
        seconds, megabytes = common.timed(partial(common.peak_megabytes, command))
        score = adjusted_mutual_info_score(truth, common.nearest_in(out.read_bytes()))
        print(
            f"{count:,} documents, {path.stat().st_size / 1e9:.2f} GB: {seconds:.1f} s, {count / seconds:.0f}/s, "
            f"{megabytes:.0f} MB, AMI {score:.3f}",
            flush=True,
        )


@contextmanager
def dask_cluster(folder: Path, workers: int) -> Iterator[str]:
    from distributed import Client

    found = folder / f"scheduler-{workers}.json"
    shared = [
        "--scheduler-file",
        str(found),
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
    ]
    roles = [["scheduler", "--port", "0"]] + [["worker", "--nthreads", "1", "--no-nanny"]] * workers
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *role, *shared], stderr=subprocess.DEVNULL) for role in roles
    ]
    try:
        with Client(scheduler_file=str(found), set_as_default=False) as client:
            client.wait_for_workers(workers)
            client.run(docclust.tokenize, "khởi động")
            yield json.loads(found.read_text())["address"]
            moved = client.run(
                lambda dask_worker: sum(transfer["total"] for transfer in dask_worker.transfer_incoming_log)
            )
            print(f"  {sum(moved.values()) / 1e6:.0f} MB went between workers")
    finally:
        for process in processes:
            process.kill()


def many_machines(data: Path, folder: Path, count: int) -> None:
    write_crawl(data, path := folder / "crawl.jsonl", count)
    alone = docclust.cluster(path, K).labels
    for workers in (1, 2):
        with dask_cluster(folder, workers) as address:
            marks: list[tuple[str, int, float]] = []
            with watching(lambda stage, done, _: marks.append((stage, done, time.perf_counter()))):  # noqa: B023
                result = docclust.cluster(path, K, scheduler=address)
            passes = sum(
                end - start for (_, _, start), (stage, done, end) in pairwise(marks) if done and stage in BLOCK_PASSES
            )
            same = (result.labels == alone).all()
            print(f"{workers} worker(s): block passes {passes:.1f} s, in all {result.seconds:.1f} s; same: {same}")


def main() -> None:
    parser = common.data_parser(__doc__)
    parser.add_argument("--documents", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--dask", action="store_true", help="compare one worker with two, on the first size")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.dask:
            many_machines(arguments.data, Path(folder), arguments.documents[0])
        else:
            one_machine(arguments.data, Path(folder), arguments.documents)


if __name__ == "__main__":
    main()
