"""Fetching one address politely: robots.txt, a limit for each host, time-outs, retries and a size cap."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urljoin

import certifi
import urllib3
from protego import Protego
from urllib3 import exceptions
from urllib3.util import Retry, Url, make_headers

from docclust import __version__
from docclust.read import limits
from docclust.read.decoding import decode
from docclust.read.limits import Unreadable, too_large
from docclust.read.web.addresses import Host, Reach, parsed, resolve
from docclust.read.web.cache import Cache, Response

T = TypeVar("T")

AGENT = "docclust"
REQUESTS_PER_HOST = 4
SILENCE_SECONDS = 15.0
PAGE_SECONDS = 120.0
LONGEST_WAIT = 60.0  # seconds; a site that asks for more is left alone
BACKOFF_SECONDS = 0.5
_ATTEMPTS = 3
_REDIRECTS = 10
_PASSING = {408, 429, 500, 502, 503, 504}
_HEADERS = make_headers(accept_encoding=True, user_agent=f"{AGENT}/{__version__} (document clustering)")


class _Gate:
    """One host's turn-taking."""

    def __init__(self) -> None:
        self.slots = threading.Semaphore(REQUESTS_PER_HOST)
        self.lock = threading.Lock()
        self.opens = 0.0

    def wait(self, spacing: float, closing: threading.Event) -> None:
        while True:
            with self.lock:
                left = self.opens - time.monotonic()
                if left <= 0:
                    self.opens = time.monotonic() + spacing
                    return
            if left > LONGEST_WAIT:
                raise Unreadable(f"the site asks for a pause of more than {LONGEST_WAIT:.0f} seconds; try again later")
            if closing.wait(left):
                raise Unreadable("interrupted")

    def pause(self, seconds: float) -> None:
        with self.lock:
            self.opens = max(self.opens, time.monotonic() + seconds)


class Client:
    """Threads may share it."""

    def __init__(self, refresh: bool = False) -> None:
        self._refresh = refresh
        self._cache = Cache()
        self._pools = urllib3.PoolManager(num_pools=64, maxsize=REQUESTS_PER_HOST, ca_certs=trusted_roots())
        self._closing = threading.Event()
        self._locks: dict[tuple[str, str], threading.Lock] = {}
        self._known: dict[tuple[str, str], Any] = {}
        self.from_cache: set[str] = set()

    def close(self) -> None:
        self._closing.set()
        self._pools.clear()

    def fetch(self, url: str, reach: Reach, obey_robots: bool = True) -> Response:
        """The page at the end of any redirects. No step goes further in than `reach`, or than the step before."""
        for _ in range(_REDIRECTS):
            response = self._step(parsed(url), reach, obey_robots)
            if not response.location:
                return response
            try:
                url, reach = urljoin(response.url, response.location), Reach(response.reach)
            except ValueError as error:
                raise Unreadable("redirects to an address that is not valid") from error
        raise Unreadable(f"more than {_REDIRECTS} redirects")

    def _step(self, url: Url, reach: Reach, obey_robots: bool) -> Response:
        cached = None if self._refresh else self._cache.get(url.url)
        if (cached.reach if cached else self._host(url).reach) > reach:
            raise Unreadable("leads to a private address, which is fetched only if you name it yourself")
        if cached:
            self.from_cache.add(url.url)
            return cached
        spacing = 0.0
        if obey_robots:
            robots = self._once("robots", f"{url.scheme}://{url.netloc}", lambda: self._robots(url))
            if not robots.can_fetch(url.url, AGENT):
                raise Unreadable("forbidden by the site's robots.txt")
            spacing = robots.crawl_delay(AGENT) or 0.0
        response = self._download(url, spacing)
        if response.status < 400 or response.status in (404, 410):
            self._cache.put(response)
        return response

    def _once(self, kind: str, name: str, work: Callable[[], T]) -> T:
        """Do the work once for all threads. A failure is remembered too, so a dead site costs one time-out."""
        key = kind, name
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._known:
                try:
                    self._known[key] = work()
                except Unreadable as error:
                    self._known[key] = error
        if isinstance(self._known[key], Unreadable):
            raise Unreadable(str(self._known[key]))
        return self._known[key]

    def _host(self, url: Url) -> Host:
        return self._once("host", str(url.host), lambda: resolve(str(url.host)))

    def _robots(self, url: Url) -> Protego:
        response = self.fetch(urljoin(url.url, "/robots.txt"), self._host(url).reach, obey_robots=False)
        if response.status >= 500 or response.status == 429:
            raise Unreadable(f"the site's robots.txt gives HTTP {response.status}, so nothing may be fetched for now")
        return Protego.parse(decode(response.body[: limits.MB]) if response.status == 200 else "")

    def _download(self, url: Url, spacing: float) -> Response:
        gate, host = self._once("gate", str(url.host), _Gate), self._host(url)
        with gate.slots:
            for attempt in range(_ATTEMPTS):
                gate.wait(spacing, self._closing)
                last = attempt == _ATTEMPTS - 1 or self._closing.is_set()
                try:
                    response, asked_pause = self._request(
                        url, host.addresses[attempt % len(host.addresses)], host.reach
                    )
                except exceptions.HTTPError as error:
                    if last or isinstance(error, exceptions.SSLError | exceptions.DecodeError):
                        raise Unreadable(_cause(error)) from error
                    self._closing.wait(BACKOFF_SECONDS * 2**attempt)
                    continue
                if response.status in _PASSING:
                    gate.pause(asked_pause)
                if last or response.status not in _PASSING:
                    break
                self._closing.wait(0 if asked_pause else BACKOFF_SECONDS * 2**attempt)
        return response

    def _request(self, url: Url, address: str, reach: Reach) -> tuple[Response, float]:
        """The response, and the seconds that its Retry-After asks for."""
        named = {"server_hostname": str(url.host).strip("[]")} if url.scheme == "https" else {}
        pool = self._pools.connection_from_host(address, url.port, url.scheme, named)
        answer = pool.urlopen(
            "GET",
            url.request_uri,
            headers=_HEADERS | {"Host": str(url.netloc)},
            retries=False,
            redirect=False,
            timeout=SILENCE_SECONDS,
            preload_content=False,
        )
        try:
            body = self._body(answer)
        except BaseException:
            answer.close()
            raise
        finally:
            answer.release_conn()
        pause = 0.0
        with suppress(exceptions.InvalidHeader):
            pause = Retry().get_retry_after(answer) or 0.0
        media_type = answer.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        location = decode((answer.get_redirect_location() or "").encode("latin-1", "replace"))
        return Response(url.url, answer.status, media_type, location, reach, body), pause

    def _body(self, answer: urllib3.BaseHTTPResponse) -> bytes:
        if (answer.length_remaining or 0) > limits.DOWNLOAD_BYTES:
            raise too_large(limits.DOWNLOAD_BYTES)
        body, deadline = bytearray(), time.monotonic() + PAGE_SECONDS
        while piece := answer.read1(1 << 16, decode_content=True):
            body += piece
            if len(body) > limits.DOWNLOAD_BYTES:
                raise too_large(limits.DOWNLOAD_BYTES)
            if time.monotonic() > deadline or self._closing.is_set():
                raise Unreadable(f"timed out: not complete after {PAGE_SECONDS:.0f} seconds")
        return bytes(body)


def trusted_roots() -> str:
    """certifi's, since Python on macOS may have none, unless the user names their own."""
    return os.environ.get("SSL_CERT_FILE") or certifi.where()


def _cause(error: exceptions.HTTPError) -> str:
    if isinstance(error, exceptions.NewConnectionError):
        return f"cannot connect: {getattr(error.__cause__, 'strerror', None) or 'no route to the host'}".lower()
    if isinstance(error, exceptions.TimeoutError):
        return f"timed out: no answer for {SILENCE_SECONDS:.0f} seconds"
    if isinstance(error, exceptions.SSLError):
        return f"no secure connection ({error})"
    return "the answer was cut off or damaged"
