"""What the benchmarks share: the data folder, timing and the installed command."""

import argparse
import json
import lzma
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

import psutil

DOCCLUST = [sys.executable, "-m", "docclust"]


def data_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of labelled data; see docs/figures.md")
    return parser


def load_rows(data: Path, name: str, limit: int | None = None) -> list[dict[str, Any]]:
    """The rows of NAME.jsonl or NAME.jsonl.xz, anywhere under the data folder."""
    path = next(data.rglob(f"{name}.jsonl*"), None) or sys.exit(f"no {name}.jsonl under {data}")
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in islice(lines, limit)]


def write_jsonl(path: Path, texts: list[str]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for number, text in enumerate(texts):
            print(json.dumps({"id": str(number), "text": text}, ensure_ascii=False), file=file)
    return path


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The median seconds that `work` takes, and what it last returned."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return median(seconds), result


def output_of(command: list[Any]) -> bytes:
    return subprocess.run([str(word) for word in command], capture_output=True, check=True).stdout


def peak_megabytes(command: list[Any]) -> float:
    """The most memory that a command and its children hold at once. Polling slows them: time another run."""
    process = psutil.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            held = [member.memory_full_info() for member in (process, *process.children(recursive=True))]
            peak = max(peak, sum(getattr(info, "pss", info.rss) for info in held))
        time.sleep(0.02)
    if process.returncode:
        sys.exit(f"failed: {command}")
    return peak / 2**20


def peer_command(job: str, path: Path, language: str, *arguments: Any) -> list[Any]:
    return [sys.executable, "-m", "benchmarks.peer", job, path, language, *arguments]


def cluster_command(source: Path, k: int | None, *options: Any) -> list[Any]:
    return [*DOCCLUST, "cluster", source, "--format", "json", *(["-k", k] if k else []), *options]


def nearest_in(printed: bytes) -> list[int]:
    """Each document's cluster in the command's JSON. An outlier counts with its nearest, so hiding it gains nothing."""
    return [-1 if row["nearest"] is None else row["nearest"] for row in json.loads(printed)["documents"]]


def language_of(texts: list[str]) -> str:
    """For the peer, which has to be told."""
    return "vi" if sum("ư" in text for text in texts[:200]) > len(texts[:200]) / 10 else "en"
