"""The pages that a feed, a sitemap or a page leads to."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

import turbohtml
from lxml import etree

from docclust.read.content import titled
from docclust.read.decoding import decode
from docclust.read.formats.html import markup_text, parse_page
from docclust.read.limits import Unreadable
from docclust.read.registry import split_suffix
from docclust.read.web.addresses import parsed, site

_NOT_PAGES = frozenset(
    [".jpg", ".jpeg", ".png", ".gif", ".webp", ".svg", ".ico", ".avif", ".mp3", ".mp4", ".avi", ".mov", ".webm", ".css", ".js", ".json", ".xml", ".rss", ".atom", ".woff", ".woff2", ".zip", ".rar", ".7z", ".tar", ".exe", ".dmg", ".apk", ".iso", ".csv", ".xls", ".xlsx", ".doc", ".ppt", ".pptx"]
)


class Link(NamedTuple):
    url: str  # empty for a feed's entry that has no page
    title: str = ""
    text: str = ""  # what a feed says of the page
    entry: str = ""  # the feed's name and the entry's number


def listed_links(body: bytes, base: str, name: str) -> Iterator[Link]:
    """A feed's entries, or a sitemap's pages or further sitemaps."""
    if feed := turbohtml.parse(decode(body), positions=False).feed():
        for number, entry in enumerate(feed.entries, 1):
            title = " ".join(markup_text(entry.title or "").split())
            summary = entry.content if isinstance(entry.content, str) else entry.summary
            url = _joined(base, entry.link) if entry.link else ""
            yield Link(url, title, titled(title, markup_text(summary or "")), f"{name}#{number}")
        return
    root = None
    with suppress(etree.XMLSyntaxError):
        root = etree.fromstring(body.lstrip(), etree.XMLParser(recover=True, resolve_entities=False))
    for location in [] if root is None else root.iterfind("*/{*}loc"):
        if (location.text or "").strip():
            yield Link(_joined(base, location.text))


def same_site_links(body: bytes, url: str) -> Iterator[Link]:
    try:
        page = parse_page(body)
    except Unreadable:
        return
    if page.select_one("meta[name=robots i]:is([content*=nofollow i], [content=none i])") is not None:
        return
    base, home = page.base_url(url), site(url)
    for anchor in page.select("a[href]:not([rel~=nofollow i])"):
        with suppress(Unreadable, ValueError):
            target = parsed(_joined(base, str(anchor.attrs["href"] or ""))).url
            suffix, packing = split_suffix(urlsplit(target).path)
            if site(target) == home and suffix not in _NOT_PAGES and not packing:
                yield Link(target)


def _joined(base: str, link: str) -> str:
    try:
        return urljoin(base, link.strip())
    except ValueError:
        return link  # it keeps its row, as an address that is not valid
