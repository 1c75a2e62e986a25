import json
import shlex
import unicodedata
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import docclust
from docclust import Document
from docclust.report.html import sampling
from docclust.report.html.content import content
from docclust.report.html.excerpts import excerpts
from docclust.report.html.layout import layout
from docclust.report.wording import Wording


@pytest.fixture
def opened(page, tmp_path):
    def opened(result, **options):
        result.write(tmp_path / "report.html", **options)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    return opened


def texts(page, selector):
    return page.locator(selector).all_inner_texts()


def test_a_cluster_opens_with_its_terms_documents_and_sources(opened, corpus, corpus_path):
    page, cluster = opened(corpus), corpus.clusters[3]
    assert texts(page, "#sizes .name > :first-child") == [one.label for one in corpus.clusters]
    page.locator("#sizes button").nth(3).click()
    assert texts(page, "#terms li > :first-child") == [term.term for term in cluster.terms]
    assert texts(page, "#members .id")[:3] == cluster.examples
    assert cluster.terms[0].term.lower() in [word.lower() for word in texts(page, "#members mark")]
    link = page.locator("#members a").first.evaluate("link => link.href")
    assert Path(url2pathname(urlsplit(link).path)).samefile(corpus_path / cluster.examples[0])
    page.locator("#subclusters button").first.click()
    assert len(texts(page, "#members .id")) == cluster.subclusters[0].distinct
    assert texts(page, "#curves text.chosen") and page.locator("#curves circle").count() == sum(
        len(one.scores) for one in corpus.choices
    )
    assert texts(page, "#measures dd:not(.gloss)") == [f"{value:.3f}" for value in corpus.agreement[:4]]


def test_the_map_names_a_document_and_opens_it(opened, corpus):
    page = opened(corpus)
    point = page.evaluate("({x: map.points[5].x, y: map.points[5].y, row: map.points[5].at})")
    found = corpus.documents[point.pop("row")]
    page.locator("canvas").hover(position=point)
    assert texts(page, "#tip b") == [found.title]
    page.locator("canvas").click(position=point)
    assert texts(page, ".wanted .id") == [found.id]


def test_search_ignores_accents_and_case(opened, untidy):
    page = opened(untidy)
    for query in ["bong da", "BÓNG ĐÁ", unicodedata.normalize("NFD", "đá bóng"), "cau th"]:
        page.fill("#search", query)
        assert sorted(texts(page, "#hits .id")) == ["d3", "d4", "d5"]
    page.fill("#search", "ca thu")
    assert texts(page, "#hits .id") == []
    page.fill("#search", "(.*")
    assert texts(page, "#found") == ["0 documents match “(.*”"]
    page.fill("#search", "ghi ban")
    page.click("#hits .link")
    assert "d3" in texts(page, "#members .id")
    assert page.locator("#results").is_hidden()


def test_what_was_set_apart_is_listed_with_reasons(opened, fuzzy):
    page = opened(fuzzy)
    assert texts(page, "#members .id")[0] == "d2"
    assert "+ 1 copy" in texts(page, "#members .tag")
    tags = []
    for button in page.locator("#kinds button").all():
        button.click()
        tags.append(texts(page, "#kind-list .tag"))
    assert tags == [
        [fuzzy.documents[7].reason],
        [f"copy of {fuzzy.documents[0].duplicate_of or 'd0'}"],
        ["no text", "d9: damaged"],
        ["55% in #0, 45% in #1"],
    ]


def test_users_text_stays_text(opened, hostile):
    page = opened(hostile)
    titles = []
    for _ in hostile.clusters:
        titles += page.locator("#members .title").all_text_contents()
        assert set(page.locator("a.title").evaluate_all("links => links.map(link => link.protocol)")) <= {"https:"}
        page.click("#next")
    assert sorted(titles) == sorted(hostile.documents.catalog.titles)
    assert page.locator("img, [onclick]").count() == 0
    assert page.locator("script").count() == 2


def test_vietnamese_fits_a_phone(opened, corpus, page):
    page.set_viewport_size({"width": 360, "height": 740})
    opened(corpus, language="vi")
    assert texts(page, "h1") == [f"96 văn bản trong {corpus.k} cụm"]
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_saved_models_result(opened, assigned):
    page = opened(assigned)
    assert texts(page, "#sizes .badge") == ["7", "3", "12"]
    page.select_option("#chooser", "3")
    assert set(texts(page, "#members mark")) >= {"cầu thủ", "bóng đá"}
    page.select_option("#chooser", "12")
    assert texts(page, "#members .document") == []
    assert page.locator("#command").is_hidden()


def test_one_document_and_none_in_any_cluster(opened, assigned):
    assert texts(opened(docclust.cluster(["lãi suất"], 1)), "h1") == ["1 document in 1 cluster"]
    nowhere = replace(assigned.documents, outcome=np.full(10, 6, np.uint8), nearest=np.full(10, -1, np.int32))
    clusters = [replace(one, size=0, distinct=0, example_rows=[]) for one in assigned.clusters]
    assert opened(replace(assigned, documents=nowhere, clusters=clusters)).locator("#map").is_hidden()


def test_a_large_result_is_sampled_and_says_so(opened, monkeypatch):
    result = docclust.cluster(Path(__file__).parents[1] / "data" / "comments.jsonl", 2)
    page = opened(result)
    assert page.locator(".note").count() == result.weak
    page.click("#members .next")
    assert texts(page, "#members .pager span") == [f"9–16 of {result.clusters[0].distinct}"]
    monkeypatch.setattr(sampling, "MOST_LISTED", 100)
    monkeypatch.setattr(sampling, "MOST_MAPPED", 40)
    opened(result)
    assert "lists a sample of 100 of the 240 documents" in texts(page, "#warnings")[0]
    assert "A sample of 40 of the 240 documents" in texts(page, "#map-note")[0]
    assert texts(page, "#members .id")[0] in result.clusters[0].examples


def test_slow_files_are_quoted_only_in_part(corpus, monkeypatch):
    monkeypatch.setattr(sampling, "_PARSING_SECONDS", 0)
    shown = content(
        replace(corpus, clusters=[replace(one, subclusters=[]) for one in corpus.clusters]), Wording(), None
    )
    assert not shown["allQuoted"]
    assert all(shown["documents"]["excerpt"][row] for one in corpus.clusters for row in one.example_rows)


def test_without_local_links_no_path_is_in_the_page(folder, tmp_path):
    secret = folder.rename(tmp_path / "private-place")
    result = replace(docclust.cluster(secret, 2), notices=[f"{secret}: a notice"])
    result.write(tmp_path / "a.html")
    result.write(tmp_path / "b.html", local_links=False)
    assert b'"private-place/1.txt"' in (tmp_path / "a.html").read_bytes()
    assert b"private-place" not in (tmp_path / "b.html").read_bytes()


def test_the_command_in_the_report_repeats_the_run(run, corpus_path, tmp_path, monkeypatch):
    options = {"k_range": (3, 5), "seed": 9, "outliers": False, "stop_words": ["bank"], "topics": {"Ball": ["bóng"]}}
    result = docclust.cluster(corpus_path / "vi", extractor="fast", **options)
    recipe = content(result, Wording(), tmp_path)["recipe"]
    monkeypatch.chdir(tmp_path)
    for name, text in recipe["lists"].items():
        Path(name).write_text(text, encoding="utf-8")
    words = shlex.split(recipe["command"])[1:]
    again = json.loads(run(*words, "--format", "json").stdout)["documents"]
    assert [(one["cluster"], one["similarity"]) for one in again] == [
        (one.cluster, one.similarity) for one in result.documents
    ]


@pytest.mark.parametrize(
    ("source", "named"),
    [
        (Path("tin tức"), "tin tức"),
        (Path("-k"), "./-k"),
        (Path("a\udcff"), "SOURCE"),
        ("-", "SOURCE"),
        ("https://example.org/feed", "https://example.org/feed"),
        ("https://example.org/feed?key=secret", "SOURCE"),
        ("https://me:secret@example.org/", "SOURCE"),
    ],
)
def test_the_command_names_its_sources_but_no_secret(set_a, tmp_path, source, named):
    result = docclust.cluster(set_a, 2)
    result.plan.sources = [tmp_path / source if isinstance(source, Path) else source]
    for folder, wanted in ((tmp_path, named), (None, "SOURCE")):
        recipe = content(result, Wording(), folder)["recipe"]
        assert shlex.split(recipe["command"])[2] == wanted
        assert ("SOURCE" in recipe["note"]) == (wanted == "SOURCE")


def test_an_excerpt_is_the_passage_on_the_topic_mended_and_marked(set_a):
    long = "Tin mới\n" + "Và thì là mà của những. " * 40 + "Nay NGÂN HÀNG và lãi suất. " + "Và thì là mà của. " * 40
    garbled = "cầu thủ bóng đá sút".encode().decode("latin-1")
    result = docclust.cluster([*set_a, long, garbled, "ngan hang tang lai suat"], 2, outliers=False)
    found = [excerpt.replace("\x7f", "*") for excerpt in excerpts(result, np.arange(6, 9), 100)]
    assert found[0].startswith("Nay *NGÂN HÀNG* và *lãi suất*. Và thì")
    assert found[1].startswith("*cầu thủ* *bóng đá*")
    assert found[2].startswith("*ngan hang*")


@given(
    st.lists(st.one_of(st.text(max_size=8), st.sampled_from(["lãi suất", "bóng đá", "\x7f", "\n", "\0"])), max_size=12)
)
def test_an_excerpt_of_any_text_has_paired_marks_and_spoils_no_other(untidy, pieces):
    texts = [" ".join(pieces), "lãi suất", *[""] * 8]
    planned = docclust.read.plan_texts(Document(f"d{at}", text) for at, text in enumerate(texts))
    first, second = excerpts(replace(untidy, plan=planned), np.arange(2), 60)
    assert first.count("\x7f") % 2 == 0
    assert second == "\x7flãi suất\x7f"


def test_on_the_map_a_documents_neighbour_is_of_its_cluster(corpus):
    points = layout(corpus.vectors, corpus.centroids, corpus.documents.nearest).T
    distances = np.linalg.norm(points[:, None] - points, axis=2) + 9 * np.eye(len(points))
    assert (corpus.documents.nearest[distances.argmin(axis=1)] == corpus.documents.nearest).mean() > 0.9
    assert distances.min() > 0.01
    assert (points.min(), points.max()) == (0, 1)
