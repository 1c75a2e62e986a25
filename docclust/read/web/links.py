"""The pages that a feed, a sitemap or a page leads to."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from lxml import etree

from docclust.read.content import titled
from docclust.read.formats.html import markup_text, parse_page
from docclust.read.limits import Unreadable
from docclust.read.web.addresses import parsed, site

_NOT_A_PAGE = re.compile(
    r"\.(jpe?g|png|gif|webp|svg|ico|avif|mp[34]|avi|mov|webm|css|js|json|xml|rss|atom|woff2?"
    r"|zip|rar|7z|tar|gz|xz|exe|dmg|apk|iso|csv|xlsx?|doc|pptx?)$",
    re.IGNORECASE,
)


class Link(NamedTuple):
    url: str  # empty for a feed's entry that has no page
    title: str = ""
    text: str = ""  # what a feed says of the page
    entry: str = ""  # the feed's name and the entry's number


def listed_links(body: bytes, base: str, name: str) -> Iterator[Link]:
    """A feed's entries, or a sitemap's pages or further sitemaps."""
    root = None
    with suppress(etree.XMLSyntaxError):
        root = etree.fromstring(body.lstrip(), etree.XMLParser(recover=True, resolve_entities=False))
    if root is not None and root.tag.endswith(("urlset", "sitemapindex")):
        locations = (element.text for element in root.iterfind("*/{*}loc") if (element.text or "").strip())
        yield from (Link(_joined(base, location)) for location in locations)
        return
    import feedparser

    # Given bytes, it would try them as a path.
    feed = feedparser.parse(io.BytesIO(body), sanitize_html=False, resolve_relative_uris=False)
    for number, entry in enumerate(feed.entries, 1):
        title = " ".join(markup_text(entry.get("title", "")).split())
        summary = entry["content"][0]["value"] if entry.get("content") else entry.get("summary", "")
        url = _joined(base, entry["link"]) if entry.get("link") else ""
        yield Link(url, title, titled(title, markup_text(summary)), f"{name}#{number}")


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
            if site(target) == home and not _NOT_A_PAGE.search(urlsplit(target).path):
                yield Link(target)


def _joined(base: str, link: str) -> str:
    try:
        return urljoin(base, link.strip())
    except ValueError:
        return link  # it keeps its row, as an address that is not valid
