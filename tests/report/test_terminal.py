import io
import json
import os
import random
import re
import subprocess
import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from docclust.cli.console import shows_colour
from docclust.report.terminal import Screen, terminal_report
from docclust.report.wording import Wording


def shown(result, language="en", **screen):
    return terminal_report(result, Wording(language), Screen(**screen))


def flowing(result):
    return " ".join(shown(result).split())


@pytest.mark.parametrize("screen", [{}, {"columns": 120}, {"columns": 120, "lines": 50}])
def test_each_cluster_has_its_size_label_terms_title_and_subclusters(corpus, screen):
    text = " ".join(shown(corpus, **screen).split())
    for cluster in corpus.clusters:
        words = re.search(rf"{cluster.id} {cluster.size} [█-▏]+ {cluster.label} ([^»]*)»", text)[1] + cluster.label
        assert all(term.term.lower() in words.lower() for term in cluster.terms[:2])
        assert corpus.documents[cluster.example_rows[0]].title[:30] in text
        assert all(f"{cluster.id}.{child.id} {child.label[:10]}" in text for child in cluster.subclusters)


@pytest.mark.parametrize(("columns", "lines", "each"), [(80, 24, 2), (120, 24, 1), (120, 50, 2)])
def test_a_cluster_takes_two_lines_or_one_if_the_screen_is_wide_and_short(corpus, columns, lines, each):
    flat = replace(corpus, clusters=[replace(cluster, subclusters=[]) for cluster in corpus.clusters])
    table = shown(flat, columns=columns, lines=lines).split("\n\n")[1].splitlines()
    assert len(table) == 1 + each * corpus.k
    assert max(map(cell_len, table)) == columns


def test_all_the_terms_that_are_asked_for_are_shown(run, corpus_path):
    asked = ("cluster", corpus_path, "-k", 12, "--top-terms", 15)
    text = " ".join(run(*asked).stdout.split())
    for cluster in json.loads(run(*asked, "--format", "json").stdout)["clusters"]:
        assert ", ".join(term["term"] for term in cluster["terms"]) in text


def test_the_choice_of_k_and_the_measures_are_given(corpus):
    text = flowing(corpus)
    for choice in corpus.choices:
        assert f"Chose k = {choice.k} for" in text
        assert f"Runners-up: {', '.join(map(str, choice.runners_up))}." in text
        assert all(f" {k}:" in text for k in choice.scores)
    assert "a topic appears once per language" in text
    assert f"Silhouette {corpus.silhouette:.3f}" in text
    assert "AMI {:.3f}, NMI {:.3f}, ARI {:.3f}, purity {:.3f}".format(*corpus.agreement) in text


def test_weak_clusters_are_told_of_once(run, tmp_path):
    chance, words = random.Random(0), ["".join(letters) for letters in product("bdfgkmpz", "aiou", "bdkpz", "aou")]
    (tmp_path / "a.txt").write_text("\n".join(" ".join(chance.sample(words, 30)) for _ in range(200)))
    done = run("cluster", tmp_path / "a.txt", "--lines", "--language", "en", "-k", 4, "-o", tmp_path / "a.md")
    assert (done.stdout + done.stderr).count("clusters are weak") == 1
    assert "clusters are weak" in (tmp_path / "a.md").read_text(encoding="utf-8")


def test_the_first_line_counts_what_was_read(untidy):
    lines = shown(replace(untidy, seconds=1.26)).splitlines()
    assert lines[0] == "10 documents (7 vi, 1 other), 2 skipped, 1 copy, 1 outlier, 1.3 s"
    assert lines[1] == "Not read: d9: damaged"
    assert lines[3].split()[:3] == ["#", "size", "(distinct)"]
    assert lines[4].split()[:3] == ["0", "4", "(3)"]


@given(st.text(max_size=120), st.integers(60, 130), st.booleans(), st.sampled_from(["en", "vi"]))
def test_any_label_keeps_the_columns_aligned(hostile, label, columns, unicode, language):
    result = replace(hostile, clusters=[replace(hostile.clusters[0], label=label), hostile.clusters[1]])
    text = shown(result, language, columns=columns, unicode=unicode)
    width = columns
    assert max(map(cell_len, text.split("\n"))) <= width
    assert [cell_len(line) for line in text.split("\n") if re.match(r"[#01] ", line)] == [width] * 3
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", text)
    assert unicode or text.isascii()


def test_markup_is_shown_as_written(hostile):
    assert "[bold]rich[/bold]" in shown(hostile)


def test_colour_changes_nothing_else(corpus):
    coloured = shown(corpus, colour=True)
    assert "\x1b[1m" in coloured
    assert re.sub(r"\x1b\[\d+m", "", coloured) == shown(corpus)


@pytest.mark.parametrize(("terminal", "no_color", "wanted"), [(True, "", True), (True, "1", False), (False, "", False)])
def test_colour_is_for_terminals_that_want_it(monkeypatch, terminal, no_color, wanted):
    monkeypatch.setattr(sys, "stdout", type("Stream", (io.StringIO,), {"isatty": lambda _: terminal})())
    for name, value in {"NO_COLOR": no_color, "TERM": "xterm", "WT_SESSION": "1"}.items():
        monkeypatch.setenv(name, value)
    assert shows_colour() is wanted


def test_a_saved_models_ids_and_empty_clusters(assigned):
    assert re.findall(r"^ ?(\d+) +\d", shown(assigned), re.MULTILINE) == ["7", "3", "12"]


def test_representatives_and_documents_between_topics(fuzzy):
    assert "Representative: ngân hàng công bố lãi suất (d2)" in shown(fuzzy)
    assert "1 document sits between topics: » lãi suất ngân hàng tăng (55% in #0, 45% in #1)" in flowing(fuzzy)


def test_top_terms_is_honoured(run, folder):
    lines = run("cluster", folder, "-k", 2, "--top-terms", 2).stdout.splitlines()
    assert len(lines[4].split(",")) == 2


def test_a_console_that_is_not_utf8_gets_vietnamese_without_accents(run, folder, monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr(sys, "stdout", console)
    assert run("cluster", folder, "-k", 2).returncode == 0
    assert "cau thu bong da ghi ban" in console.buffer.getvalue().decode("ascii")


def command(folder, *more, **streams):
    return subprocess.run([sys.executable, "-m", "docclust", "cluster", folder, "-k", "2", *more], **streams)


def test_a_closed_pipe_is_no_fault_and_costs_no_file(folder, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    done = command(folder, "-o", tmp_path / "a.md", "-o", tmp_path / "b.md", stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == 0
    assert (tmp_path / "b.md").exists()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_gets_one_line(folder):
    with Path("/dev/full").open("wb") as full:
        done = command(folder, "--quiet", stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "docclust: cannot write to standard output: No space left on device\n")
