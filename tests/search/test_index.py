import random
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import bm25s
import pytest

from docclust import Document, InputError, UsageError
from docclust.read import plan, plan_texts
from docclust.search import Index
from docclust.text.spelling import without_accents

FILLER = "Trời hôm ấy nắng nhẹ và gió mát. " * 20
TEXTS = {
    "rates": f"Tin ngân hàng\n{FILLER}Ngân hàng giảm lãi suất cho vay. {FILLER}",
    "yield": "Năng suất lúa tăng nên nông dân có lãi",
    "bare": "ngan hang tang lai suat tiet kiem",
    "rail": "Tuyến đường sắt mới",
    "sugar": "Giá đường tăng vì thiếu đường",
    "food": "Chế độ dinh dưỡng cho trẻ",
    "pupils": "Các em học sinh đến trường",
    "biology": "Ngành công nghệ sinh học phát triển",
    "cells": "The batteries are charging in the iPhone 15",
    "garbled": "Giá cà phê hôm nay".encode().decode("latin-1"),
    "empty": "",
}


@pytest.fixture(scope="module", params=["for each query", "prepared"])
def index(request):
    index = Index(plan_texts(Document(name, text) for name, text in TEXTS.items()))
    return index.prepare() if request.param == "prepared" else index


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("lãi suất", {"rates", "bare"}),
        ("lai suat", {"rates", "bare"}),
        (unicodedata.normalize("NFD", "LÃI SUẤT"), {"rates", "bare"}),
        ("đường", {"sugar", "rail"}),
        ("duong", {"sugar", "rail", "food"}),
        ("học sinh", {"pupils"}),
        ("sinh hoc", {"biology"}),
        ("battery", {"cells"}),
        ("the đường của", {"sugar", "rail"}),
        ("the", {"cells"}),
        ("15", {"cells"}),
        ("cà phê", {"garbled"}),
        ("zebra", set()),
        ("?!", set()),
    ],
)
def test_what_a_query_finds(index, query, found):
    assert {hit.id for hit in index.search(query)} == found


def test_ranking(index):
    assert [hit.id for hit in index.search("đường")] == ["sugar", "rail"]
    assert [hit.id for hit in index.search("đường sắt", top=1)] == ["rail"]


def test_the_order_is_that_of_bm25s_on_whole_documents():
    draw, words = random.Random(0), ["zebra", "quartz", "violin", "pepper", "rocket", "garden"]
    documents = [draw.choices(words, [1, 2, 4, 8, 16, 32], k=draw.randrange(40)) for _ in range(1500)]
    reference = bm25s.BM25()
    reference.index(documents, show_progress=False)
    texts = [" ".join(document) for document in documents]
    for index in (Index(plan_texts(texts)), Index(plan_texts(texts)).prepare()):
        for query in (["zebra"], ["quartz", "rocket"]):
            scores = reference.get_scores(query)
            found = scores[list(index.numbered(" ".join(query), len(texts)))]
            assert found.tolist() == pytest.approx(sorted(scores[scores > 0], reverse=True), rel=1e-5)


def test_preparing_changes_no_result(corpus):
    with plan([corpus]) as planned:
        lazy, prepared = Index(planned), Index(planned).prepare()
    draw = random.Random(0)
    for _ in range(30):
        words = lazy.document(draw.randrange(len(lazy))).text.split()
        query = " ".join(words[(start := draw.randrange(len(words))) : start + draw.randint(1, 4)])
        for typed in (query, without_accents(query.lower())):
            assert lazy.search(typed, 10) == prepared.search(typed, 10)


@pytest.mark.parametrize("query", ["lãi suất", "lai suat", "ngân hàng cho vay"])
def test_the_snippet_is_around_the_match(index, query):
    hit = next(hit for hit in index.search(query) if hit.id == "rates")
    assert hit.title == "Tin ngân hàng"
    assert "Ngân hàng giảm lãi suất cho vay." in hit.snippet
    assert hit.snippet[0] == hit.snippet[-1] == "…"
    assert len(hit.snippet) < 300


def test_a_snippet_does_not_open_with_punctuation():
    texts = ["one two three. " * 9 + "four " * extra + "zebra" + " five" * 50 for extra in range(4)]
    assert all(hit.snippet[2].isalpha() for hit in Index(plan_texts(texts)).search("zebra"))


def test_a_short_text_is_its_own_snippet(index):
    assert index.search("cà phê")[0].snippet == "Giá cà phê hôm nay"


def test_threads_agree(index):
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(index.search, ["duong", "lãi suất"] * 20))
    assert found == found[:2] * 20


def test_refusals(index):
    for query, top in ((" ", 5), ("a" * 2000, 5), ("lãi", 0)):
        with pytest.raises(UsageError):
            index.search(query, top)
    with pytest.raises(InputError, match="no usable words"):
        Index(plan_texts(["", "..."]))
