import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from docclust import InputError, UsageError
from docclust.notices import collecting
from docclust.search import remote, searxng


class Engine(BaseHTTPRequestHandler):
    """Three pages of ten results, each repeating one of the page before; later pages repeat the last."""

    def do_GET(self):
        address = urlsplit(self.path)
        asked = dict(parse_qsl(address.query))
        self.server.asked.append(asked | {"path": address.path, "login": self.headers["Authorization"]})
        page = int(asked["pageno"])
        first = 9 * (min(page, 3) - 1)
        results = [
            {"title": f"java {'coffee' if at % 2 else 'compiler'}", "content": "", "url": f"https://example.com/{at}"}
            for at in range(first, first + 10)
        ]
        status, body = self.server.faults.get(page, (200, json.dumps({"query": asked["q"], "results": results})))
        if status is None:
            return
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def engine():
    with ThreadingHTTPServer(("127.0.0.1", 0), Engine) as server:
        server.asked, server.faults, server.url = [], {}, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(("top", "count", "pages"), [(5, 5, 1), (15, 15, 2), (100, 28, 4)])
def test_paging(engine, top, count, pages):
    assert [hit.url for hit in searxng(engine.url, "java", top)] == [f"https://example.com/{at}" for at in range(count)]
    assert len(engine.asked) == pages


def test_the_request(engine):
    searxng(engine.url.replace("//", "//me:secret@") + "/find/search/?language=vi", "đường&format=csv #1", 1)
    sent = {"q": "đường&format=csv #1", "format": "json", "pageno": "1", "language": "vi"}
    assert engine.asked == [sent | {"path": "/find/search", "login": "Basic bWU6c2VjcmV0"}]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ((403, ""), "search.formats"),
        ((302, ""), "redirects are not followed"),
        ((200, "<html>"), "did not answer with JSON"),
        ((200, "{"), "not valid JSON"),
        ((200, " " * 20_000), "sent over"),
        ((None, ""), "no answer"),
    ],
)
def test_faults(engine, monkeypatch, fault, cause):
    monkeypatch.setattr(remote, "_PAGE_BYTES", 10_000)
    engine.faults[1] = fault
    with pytest.raises(InputError, match=cause) as error:
        searxng(engine.url.replace("//", "//me:secret@"), "java")
    assert len(engine.asked) == 1
    assert "secret" not in str(error.value)


def test_a_later_fault_keeps_the_earlier_pages(engine):
    engine.faults[2] = 429, ""
    with collecting() as notices:
        assert len(searxng(engine.url, "java")) == 10
    assert "page 2 failed" in notices[0]


def test_the_address_must_be_http():
    with pytest.raises(UsageError):
        searxng("file:///results.json", "java")


def test_the_command(engine, run):
    reply = json.loads(run("search", "java", "--searxng", engine.url, "--top", 12, "--format", "json").stdout)
    assert [cluster["documents"] for cluster in reply["clusters"]] == [list(range(0, 12, 2)), list(range(1, 12, 2))]
