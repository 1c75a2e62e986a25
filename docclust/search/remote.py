"""Hits from a SearXNG server."""

import time
from itertools import count
from urllib.parse import unquote

from docclust import __version__
from docclust.errors import InputError, UsageError
from docclust.notices import notify, progress
from docclust.read.limits import MB
from docclust.search.hits import Hit
from docclust.search.inputs import parse_results
from docclust.search.query import check_search

SECONDS = 30.0  # for one page
_PAGE_BYTES = 16 * MB
_ADVICE = {
    401: "it wants a password; write the address as https://USER:PASSWORD@host",
    403: "its JSON output is off; add json to search.formats in its settings.yml",
    404: "no SearXNG search is at this address",
    429: "its limiter refused the request; wait, or use a server of your own",
}


class SearxngServer:
    def __init__(self, url: str) -> None:
        import urllib3

        from docclust.read.web.client import trusted_roots

        try:
            parts = urllib3.util.parse_url(url.strip())
        except ValueError:
            parts = urllib3.util.Url()
        if parts.scheme not in ("http", "https") or not parts.host:
            raise UsageError("the SearXNG address must be like http://localhost:8888 or https://host/path")
        path = (parts.path or "").rstrip("/").removesuffix("/search") + "/search"
        self.address = parts._replace(auth=None, path=path, query=None, fragment=None).url
        own = [pair.partition("=") for pair in (parts.query or "").split("&") if pair]
        self.settings = {unquote(name): unquote(value.replace("+", " ")) for name, _, value in own}
        login = unquote(parts.auth) if parts.auth else None
        headers = urllib3.make_headers(accept_encoding=True, user_agent=f"docclust/{__version__}", basic_auth=login)
        self.pool = urllib3.PoolManager(headers=headers, ca_certs=trusted_roots())

    def page(self, query: str, number: int) -> list[Hit]:
        from urllib3.exceptions import HTTPError

        fields = self.settings | {"q": query, "format": "json", "pageno": str(number)}
        body, deadline = bytearray(), time.monotonic() + SECONDS
        try:
            # No redirect is followed: SearXNG answers a query that starts with `!!` with one to another site.
            with self.pool.request(
                "GET", self.address, fields=fields, timeout=SECONDS, retries=False, preload_content=False
            ) as answer:
                if answer.status != 200:
                    moved = "redirects are not followed; give its final address" if answer.status < 400 else "try later"
                    raise InputError(f"{self.address} gave HTTP {answer.status}: {_ADVICE.get(answer.status, moved)}")
                while piece := answer.read1(1 << 16, decode_content=True):
                    body += piece
                    if len(body) > _PAGE_BYTES or time.monotonic() > deadline:
                        raise InputError(
                            f"{self.address} sent over {_PAGE_BYTES // MB} MB or took over {SECONDS:.0f} s"
                        )
        except HTTPError as error:
            cause = getattr(error.__cause__, "strerror", None) or error.__cause__ or error
            raise InputError(f"no answer from {self.address}: {str(cause).lower()}") from error
        if not body.lstrip().startswith(b"{"):
            raise InputError(f"{self.address} did not answer with JSON; is it a SearXNG server?")
        return parse_results(bytes(body), f"the answer of {self.address}").hits


def searxng(url: str, query: str, top: int = 100) -> list[Hit]:
    """Page until there are `top` different hits, or a page brings no new one. Parameters in `url` are passed on."""
    check_search(query, top)
    server = SearxngServer(url)
    found: dict[str | Hit, Hit] = {}
    with server.pool:
        for number in count(1):
            before = len(found)
            progress("Searching", before, top)
            try:
                hits = server.page(query, number)
            except InputError as error:
                if not found:
                    raise
                notify(f"Only {before} results, since page {number} failed: {error}.")
                break
            for hit in hits:
                found.setdefault(hit.url or hit, hit._replace(id=hit.url or str(len(found))))
            if len(found) == before or len(found) >= top:
                break
    return list(found.values())[:top]
