import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest

from docclust import Document, InputError, UsageError
from docclust.read import plan_texts
from docclust.search import Index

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


@pytest.fixture(scope="module")
def index():
    return Index(plan_texts(Document(name, text) for name, text in TEXTS.items()))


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


@pytest.mark.parametrize("query", ["lãi suất", "lai suat", "ngân hàng cho vay"])
def test_the_snippet_is_around_the_match(index, query):
    hit = next(hit for hit in index.search(query) if hit.id == "rates")
    assert hit.title == "Tin ngân hàng"
    assert "Ngân hàng giảm lãi suất cho vay." in hit.snippet
    assert hit.snippet[0] == hit.snippet[-1] == "…"
    assert len(hit.snippet) < 300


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
