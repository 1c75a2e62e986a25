"""A real server on loopback. The address guards are tried with a fake resolver and transport, and connect nowhere."""

import gzip
import socket
import ssl
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from docclust.errors import InputError
from docclust.notices import collecting
from docclust.read import limits
from docclust.read.web import cache, client
from docclust.read.web.cache import Response
from tests.read.samples import as_pdf, read, write


class Site(ThreadingHTTPServer):
    """`pages` maps a path to a body, to (status, headers, body), or to a function that gives either."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages, self.asked, self.agents = {}, [], set()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.agents.add(self.headers["User-Agent"])
        page = self.server.pages.get(self.path, (404, {}, ""))
        page = page() if callable(page) else page
        status, headers, body = page if isinstance(page, tuple) else (200, {}, page)
        body = body.encode() if isinstance(body, str) else body
        with suppress(OSError):
            self.send_response(status)
            for name, value in ({"Content-Type": "text/html", "Content-Length": len(body)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setattr(client, "BACKOFF_SECONDS", 0.001)


@pytest.fixture
def site():
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def links(*paths):
    return "".join(f'<a href="{path}">x</a>' for path in paths)


def test_a_page_is_downloaded_once(site):
    site.pages = {"/old": (301, {"Location": "/tin"}, ""), "/tin": "<title>Tin</title><p>giá vàng"}
    (document,) = read(site.url + "/old")
    assert document[:4] == (site.url + "/old", "Tin\ngiá vàng", "Tin", site.url + "/old")
    assert read(site.url + "/old") == [document]
    assert site.asked == ["/robots.txt", "/old", "/tin"]
    assert all(agent.startswith("docclust/") for agent in site.agents)
    site.pages["/tin"] = "mới"
    assert read(site.url + "/old", refresh=True)[0].text == "mới"


def test_failures_keep_their_rows(site, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "DOWNLOAD_BYTES", 10_000)
    monkeypatch.setattr(client, "SILENCE_SECONDS", 0.3)
    site.pages = {
        "/robots.txt": "User-agent: *\nDisallow: /*.secret$\nAllow: /open.secret$",
        "/open.secret": "tốt",
        "/loop": (302, {"Location": "/loop"}, ""),
        "/local": (302, {"Location": "file:///notes.txt"}, ""),
        "/huge": "x" * 20_000,
        "/bomb": (200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(1_000_000))),
        "/slow": lambda: time.sleep(1) or "late",
        "/down": (500, {}, ""),
        "/logo": (200, {"Content-Type": "image/png"}, b"\x89PNG"),
    }
    causes = {
        "/open.secret": "",
        "/a.secret": "robots.txt",
        "/none": "HTTP 404",
        "/loop": "redirects",
        "/local": "only addresses",
        "/huge": "limit",
        "/bomb": "limit",
        "/slow": "timed out",
        "/down": "HTTP 500",
        "/logo": "not a page",
    }
    expected = {site.url + path: cause for path, cause in causes.items()} | {"file:///notes.txt": "only addresses"}
    documents = read(urls=write(tmp_path, {"urls": "# mine\n\n" + "\r\n".join(expected)}) / "urls")
    assert [document.id for document in documents] == list(expected)
    assert documents[0].text == "tốt"
    assert [document.problem for document in documents if expected[document.id] not in document.problem] == []
    assert "/a.secret" not in site.asked


def test_a_lone_failure_is_one_line_and_shows_no_password(site):
    with pytest.raises(InputError, match="HTTP 404"):
        read(site.url)
    with pytest.raises(InputError, match="password") as refusal:
        read(site.url.replace("//", "//me:hunter2@"))
    assert "hunter2" not in str(refusal.value)


def test_retry_after_is_respected(site):
    times = []
    site.pages["/"] = lambda: times.append(time.monotonic()) or ("ok" if times[1:] else (429, {"Retry-After": 1}, ""))
    assert read(site.url)[0].text == "ok"
    assert times[1] - times[0] >= 1
    site.pages["/never"] = (503, {"Retry-After": 3600}, "")
    with pytest.raises(InputError, match="pause"):
        read(site.url + "/never")


def test_requests_overlap_but_only_so_far(site):
    active, most, full = [], [], threading.Barrier(client.REQUESTS_PER_HOST, timeout=5)

    def page():
        active.append(1)
        most.append(len(active))
        full.wait()
        time.sleep(0.02)
        active.pop()
        return "ok"

    site.pages = {f"/{number}": page for number in range(3 * client.REQUESTS_PER_HOST)}
    assert {document.text for document in read(*(site.url + path for path in site.pages))} == {"ok"}
    assert max(most) == client.REQUESTS_PER_HOST


def test_crawl(site):
    site.pages = {
        "/": links("/a", "a#top", "/b.pdf", "/logo.png", "http://elsewhere.invalid/", "mailto:a@b.vn", "/again"),
        "/a": links("/", "/deep"),
        "/again": (301, {"Location": "/"}, ""),
        "/b.pdf": (200, {"Content-Type": "application/octet-stream"}, as_pdf("lãi suất")),
        "/deep": links("/deeper"),
    }
    documents = read(site.url + "/", crawl=2)
    assert [document.id.removeprefix(site.url) for document in documents] == ["/", "/a", "/b.pdf", "/deep"]
    assert documents[2].text == "lãi suất"
    with collecting() as notices:
        assert len(read(site.url, crawl=5, max_pages=2)) == 2
    assert "--max-pages" in notices[0]


def test_feeds(site):
    items = "<item><link>/a</link></item><item><title>Tin</title><link>/gone</link>"
    items += "<description><![CDATA[<b>tóm</b> tắt]]></description></item><item><title>Lẻ</title></item>"
    site.pages = {
        "/rss": f'<?xml version="1.0"?><rss version="2.0"><channel>{items}</channel></rss>',
        "/atom": '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="/a"/></entry></feed>',
        "/a": "<p>cả bài",
    }
    found = [(document.id.removeprefix(site.url), document.text) for document in read(site.url + "/rss")]
    assert found == [("/a", "cả bài"), ("/gone", "Tin\ntóm tắt"), ("/rss#3", "Lẻ")]
    assert read(site.url + "/atom")[0].text == "cả bài"


def test_an_index_of_sitemaps(site):
    space = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
    pages = "".join(f"<url><loc> {site.url}/{number}?a&amp;b </loc></url>" for number in range(5))
    site.pages = {f"/{number}?a&b": f"trang {number}" for number in range(5)} | {
        "/sitemap.xml": f"<sitemapindex {space}><sitemap><loc>{site.url}/1.xml.gz</loc></sitemap></sitemapindex>",
        "/1.xml.gz": gzip.compress(f"<urlset {space}>{pages}</urlset>".encode()),
    }
    assert [document.text for document in read(site.url + "/sitemap.xml", max_pages=2)] == ["trang 0", "trang 1"]


def test_a_table_on_the_web(site):
    site.pages["/t.csv"] = (200, {"Content-Type": "text/plain"}, "id,text\n7,giá vàng\n")
    assert read(site.url + "/t.csv")[0][:2] == ("7", "giá vàng")


def test_https_checks_the_name(site, tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("right.test").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    monkeypatch.setattr(client, "resolve", lambda _: client.Host(["127.0.0.1"], client.Reach.PRIVATE))
    plain = site.get_request
    site.get_request = lambda: (context.wrap_socket(plain()[0], server_side=True), ("127.0.0.1", 0))
    site.pages["/"] = "kín"
    right, wrong = read(*(f"https://{name}.test:{site.server_port}/" for name in ("right", "wrong")))
    assert right.text == "kín"
    assert "no secure connection" in wrong.problem


@pytest.fixture
def fake_web(monkeypatch):
    """Hosts, pages and the addresses that would have been connected to."""
    hosts, pages, connected = {"news.test": ["93.184.216.34"]}, {}, []

    def request(_, url, address, reach):
        connected.append(address)
        status, location, body = pages.get(url.url, (404, "", ""))
        return Response(url.url, status, "text/html", location, reach, body.encode()), 0

    monkeypatch.setattr(socket, "getaddrinfo", lambda name, *_, **__: [(0, 0, 0, "", (ip, 0)) for ip in hosts[name]])
    monkeypatch.setattr(client.Client, "_request", request)
    return hosts, pages, connected


INNER = "127.0.0.1 10.1.2.3 192.168.0.1 169.254.0.9 100.64.0.1 0.0.0.0 ::1 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1"


@pytest.mark.parametrize("address", INNER.split())
def test_a_public_site_never_leads_inside(fake_web, address):
    hosts, pages, connected = fake_web
    hosts["inner.test"] = hosts["www.news.test"] = [address]
    pages["http://news.test/"] = (200, "", links("http://www.news.test/"))
    pages["http://news.test/go"] = (302, "http://inner.test/", "")
    pages["http://news.test/map"] = (200, "", "<urlset><url><loc>http://inner.test/</loc></url></urlset>")
    documents = read("http://news.test/", "http://news.test/go", "http://news.test/map", crawl=1)
    assert ["private address" in document.problem for document in documents] == [False, True, True, True]
    assert set(connected) == {"93.184.216.34"}


def test_neither_the_cache_nor_a_second_answer_leads_inside(fake_web):
    hosts, pages, connected = fake_web
    hosts["inner.test"], hosts["news.test"] = ["10.0.0.1"], ["10.0.0.2", "93.184.216.34"]
    pages["http://inner.test/"] = (200, "", "secret")
    pages["http://news.test/"] = (302, "http://inner.test/", "")
    assert read("http://inner.test/")[0].text == "secret"
    with pytest.raises(InputError, match="private address"):
        read("http://news.test/")
    assert "10.0.0.2" not in connected
