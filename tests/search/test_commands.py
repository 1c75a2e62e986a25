import csv
import io
import json
import sys
from pathlib import Path

import pytest

CORPUS = Path(__file__).parents[2] / "corpus"
TITLES = ["java coffee beans", "java compiler error", "=1+1 | \x1b[2J<i", "java compiler flags", "java coffee roast"]


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "results.json"
    path.write_text(json.dumps({"query": "java", "results": [{"title": title} for title in TITLES]}))
    return path


def test_json_from_standard_input(run, saved, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(saved.read_bytes())))
    reply = json.loads(run("group", "--format", "json").stdout)
    assert [cluster["documents"] for cluster in reply["clusters"]] == [[0, 4], [1, 3]]
    assert reply["clusters"][0].keys() == {"labels", "documents", "clusters", "score"}
    assert reply["unassigned"] == [2]
    assert reply["results"][1] == {"id": "1", "title": TITLES[1], "snippet": "", "url": ""}


def test_every_format_keeps_text_as_text(run, saved, tmp_path):
    table = run("group", saved, "-o", tmp_path / "out.CSV", "-o", tmp_path / "out.md").stdout
    assert table.startswith('5 results for "java" in 2 groups')
    assert table.endswith("Other results (1)\n    3  =1+1 | [2J<i\n")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "out.CSV").read_text(encoding="utf-8-sig"))))
    assert [(row["group"], row["rank"]) for row in rows] == [("0", "1"), ("0", "5"), ("1", "2"), ("1", "4"), ("", "3")]
    assert rows[-1]["title"].startswith("'=")
    assert r"| 3 | =1+1 \| \[2J\<i |" in (tmp_path / "out.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(("text", "said"), [("[]", "No results\n"), ('["one"]', "1 result in no groups\n")])
def test_few_hits(run, saved, text, said):
    saved.write_text(text)
    done = run("group", saved, "-k", 3)
    assert done.returncode == 0
    assert done.stdout.startswith(said)


def test_mistakes_get_one_line(run, saved, tmp_path):
    (tmp_path / "cut.json").write_text('[{"title": ')
    calls = [
        (1, "group", tmp_path / "cut.json"),
        (2, "group", saved, "-o", saved),
        (2, "group", saved, "-o", tmp_path / "out.pdf"),
        (2, "search", "java"),
        (2, "search", "", "--in", CORPUS),
        (2, "search", "java", "--in", saved, "-o", saved),
    ]
    for code, *arguments in calls:
        done = run(*arguments)
        assert (done.returncode, done.stdout) == (code, "")
        assert done.stderr.splitlines()[-1].startswith("docclust: ")


def test_searching_the_sample_corpus(run):
    reply = json.loads(run("search", "ngan hang", "--in", CORPUS, "--top", 5, "--format", "json").stdout)
    assert len(reply["results"]) == 5
    assert all("ngân hàng" in f"{hit['title']} {hit['snippet']}".lower() for hit in reply["results"])
