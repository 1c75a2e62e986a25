import json
import sys
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Event, Thread

import pytest

from docclust import Document
from docclust.read import plan_texts
from docclust.search import Hit, Index, searxng
from docclust.server import indexing


def members(response):
    assert response.status_code == 200, response.text
    return sorted(cluster["documents"] for cluster in response.json()["clusters"])


def test_a_list_an_object_and_an_engines_response(client, java):
    brave = {"query": {"original": "java"}, "web": {"results": [{"title": title, "description": ""} for title in java]}}
    for address, body in [("?query=java", java), ("", {"query": "java", "results": java}), ("", brave)]:
        response = client.post(f"/api/group{address}", json=body)
        assert members(response) == [[0, 1], [2, 3]]
        assert response.json()["query"] == "java"
        assert [hit["title"] for hit in response.json()["results"]] == java


def test_an_option_in_the_address_overrides_the_body(client, set_a):
    assert len(members(client.post("/api/group", json={"results": set_a, "k": 3}))) == 3
    assert len(members(client.post("/api/group?k=2", json={"results": set_a, "k": 3}))) == 2
    assert client.post("/api/group?language=auto", json={"results": set_a, "language": "de"}).status_code == 200


def test_pages_count_together_towards_the_limit(serve, java):
    client, page = serve(documents=8), {"query": "java", "results": java}
    assert members(client.post("/api/group", json=[page] * 2)) == [[0, 1, 4, 5], [2, 3, 6, 7]]
    assert client.post("/api/group", json=[page] * 3).status_code == 413


def test_searches_are_answered_while_the_index_is_built(serve, java, monkeypatch, eventually):
    index, go, usual = Index(plan_texts(java)), Event(), sys.getswitchinterval()
    monkeypatch.setattr(indexing, "_WAIT_SECONDS", 0)
    monkeypatch.setattr(index, "prepare", lambda: go.wait(60) and Index.prepare(index))
    indexing.start_indexing(index)
    client = serve(index)
    early = client.get("/api/search?q=java")
    go.set()
    assert members(early) == [[0, 1], [2, 3]]
    eventually(lambda: sys.getswitchinterval() == usual)
    assert client.get("/api/search?q=java").json() == early.json()


def test_no_hits_and_one_hit(client):
    assert client.post("/api/group", json=[]).json()["results"] == []
    one = client.post("/api/group", json=["giá vàng"]).json()
    assert (one["clusters"], one["unassigned"]) == ([], [0])
    none = client.get("/api/search?q=zzzqqq").json()
    assert (none["clusters"], none["results"]) == ([], [])


def test_a_string_is_never_opened_as_a_path(client, tmp_path):
    path = tmp_path / "private.json"
    path.write_text('["secret plans", "secret plans"]')
    for body in (str(path), [str(path)], {"results": str(path)}, {"results": [], "stop_words": str(path)}):
        assert "secret plans" not in client.post("/api/group", json=body).text
    assert client.post("/api/group", json=str(path)).status_code == 400


@pytest.mark.parametrize("query", ["", "q=%20", "q=a&top=0", "q=a&top=5000", "q=a&in=corpus", "q=a&language=de"])
def test_a_wrong_search(client, query):
    response = client.get(f"/api/search?{query}")
    assert (response.status_code, response.json()["type"]) == (400, "BAD_REQUEST")


def test_local_hits_name_no_path_of_the_server(client, corpus):
    response = client.get("/api/search", params={"q": "ngan hang", "top": 5})
    assert len(response.json()["results"]) == 5
    assert "ngân hàng" in response.text and str(corpus) not in response.text


def test_a_local_hit_opens_its_own_text(serve):
    texts = ["Rice\nrice is grown in the delta", "rice " + "x " * 200_000, "tea"]
    client = serve(Index(plan_texts(Document("same id", text) for text in texts)))
    numbers = client.get("/api/search?q=rice").json()["numbers"]
    short, long = (client.get(f"/api/documents/{number}").json() for number in numbers)
    assert (short["title"], short["text"], short["cut"]) == ("Rice", "rice is grown in the delta", False)
    assert (long["text"], long["cut"]) == (texts[1][:200_000], True)
    assert [client.get(f"/api/documents/{wrong}").status_code for wrong in (3, -1, "a.txt")] == [404, 400, 400]
    for headers in ({"Host": "other.example"}, {"Origin": "https://other.example"}, {"Sec-Fetch-Site": "cross-site"}):
        assert client.get("/api/documents/0", headers=headers).status_code == 403


@pytest.mark.parametrize(
    ("query", "matches"),
    [
        ("the batteries", ["batteries", "battery"]),
        ("duong", ["duong", "dưỡng", "đường"]),
        ("đường sắt", ["duong", "sat", "sắt", "đường"]),
        ("duong sat", ["duong", "sat", "sắt", "đường"]),
        ("đường bộ", ["duong", "đường"]),
        ("?", []),
    ],
)
def test_the_words_to_highlight(serve, query, matches):
    hits = [Hit("", "The Battery", "batteries"), Hit("", "Đường sắt", "dinh dưỡng"), Hit("", "duong sat")]
    assert serve(lambda *_: hits).get("/api/search", params={"q": query}).json()["matches"] == matches


def test_nothing_to_search(serve):
    client = serve()
    assert client.get("/api/info").json()["search"] is None
    assert "--in SOURCE" in client.get("/api/search?q=a").json()["message"]
    assert client.get("/api/documents/0").status_code == 404


def test_searxng(serve, java):
    class Engine(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if "q=java" in self.path else 403)
            self.end_headers()
            hits = [{"title": title, "content": "", "url": f"https://example.com/{title}"} for title in java]
            self.wfile.write(json.dumps({"results": hits}).encode())

    with HTTPServer(("127.0.0.1", 0), Engine) as engine:
        Thread(target=engine.serve_forever, args=(0.01,), daemon=True).start()
        client = serve(partial(searxng, f"http://me:hunter2@127.0.0.1:{engine.server_port}"))
        assert members(client.get("/api/search?q=java")) == [[0, 1], [2, 3]]
        refused = client.get("/api/search?q=other")
        engine.shutdown()
    assert refused.status_code == 502 and "search.formats" in refused.text and "hunter2" not in refused.text


def test_every_route_is_described_and_documented(client, corpus):
    manual = (corpus.parent / "docs" / "server.md").read_text(encoding="utf-8")
    paths = client.get("/openapi.json").json()["paths"]
    assert {"/service/cluster", "/api/group", "/health"} <= paths.keys()
    assert [path for path in paths if path not in manual] == []
    assert client.get("/docs").status_code == 404


def test_a_fault_is_logged_and_not_shown(serve):
    def broken(query, top):
        raise RuntimeError("/home/someone/secret")

    response = serve(broken).get("/api/search?q=a")
    assert (response.status_code, response.json()["type"]) == (500, "UNHANDLED_ERROR")
    assert "secret" not in response.text
