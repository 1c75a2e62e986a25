import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import docclust


@pytest.fixture
def folder(tmp_path, set_a):
    for name, text in [*zip("123456", set_a, strict=True), ("0", ""), ("3b", "")]:
        (tmp_path / f"{name}.txt").write_text(text, encoding="utf-8")
    (tmp_path / "7.txt").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    return tmp_path


def test_json_has_a_row_for_every_file(run, folder):
    printed = json.loads(run("cluster", folder, "-k", 2, "--format", "json", "--top-terms", 2).stdout)
    rows = {row["id"]: row for row in printed["documents"]}
    assert list(rows) == [f"{name}.txt" for name in ("0", 1, 2, 3, "3b", 4, 5, 6, 7)]
    empty = {"cluster": None, "nearest": None, "similarity": None, "status": "empty", "reason": "no text"}
    assert empty.items() <= rows["3b.txt"].items()
    assert rows["7.txt"]["status"] == "unreadable"
    bank = printed["clusters"][rows["1.txt"]["cluster"]]
    assert (printed["k"], bank["size"], sorted(bank["examples"])) == (2, 3, ["1.txt", "2.txt", "3.txt"])
    assert {term["term"] for term in bank["terms"]} == {"lãi suất", "ngân hàng"}


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["nowhere"], 1, "nowhere"),
        (["empty"], 1, "empty"),
        ([".", "-k", "0"], 2, "-k"),
        ([".", "-k", "two"], 2, "-k"),
        ([".", "-k", "10"], 1, "only 6"),
        ([".", "--k-range", "5"], 2, "5:40"),
        ([".", "--stop-words", "missing.txt"], 1, "missing.txt"),
        ([".", "--no-such-option"], 2, "--no-such-option"),
    ],
)
def test_bad_input_gets_one_line(run, folder, monkeypatch, arguments, code, cause):
    (folder / "empty").mkdir()
    monkeypatch.chdir(folder)
    done = run("cluster", *arguments)
    assert (done.returncode, done.stdout) == (code, "")
    (line,) = done.stderr.splitlines()
    assert cause in line


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "docclust", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "cluster" in done.stdout
    assert not {line.split()[-1] for line in done.stderr.splitlines()} & {
        "numpy",
        "numba",
        "scipy",
        "sklearn",
        "fastapi",
    }


def test_a_first_run_says_that_it_compiles_even_with_nowhere_to_cache(tmp_path):
    """A file in the way stands for a read-only folder, since permissions do not bind root."""
    shutil.copytree(Path(docclust.__file__).parent, tmp_path / "docclust", ignore=shutil.ignore_patterns("__pycache__"))
    for package in tmp_path.rglob("__init__.py"):
        (package.parent / "__pycache__").touch()
    blocked = str(tmp_path / "docclust" / "__pycache__" / "home")
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "LOCALAPPDATA", "NUMBA_CACHE_DIR"], blocked)
    command = [sys.executable, "-m", "docclust", "tokenize"]
    done = subprocess.run(
        command, input="lãi suất".encode(), cwd=tmp_path, env=os.environ | places, capture_output=True
    )
    assert (done.stdout.decode(), done.returncode) == ("lãi_suất\n", 0)
    assert b"Compiling" in done.stderr
