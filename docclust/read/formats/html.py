"""Web pages: the title and the main text, without menus, comments or footers."""

import re
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

import turbohtml
from turbohtml import Node, PlainText

from docclust.read.content import TITLE_LENGTH, Content, titled
from docclust.read.decoding import decode, is_utf8, refuse_binary
from docclust.read.options import ReadOptions

_LAYOUT = PlainText(layout="strict", bullet="", table_cell_separator="\n")
_UNSEEN = "script, style, svg, template, noscript, iframe, link, img, picture, video, audio, select, button, input"
_FURNITURE = "nav, footer, aside, [role=navigation], [role=contentinfo], [role=banner], body > header:not(:has(h1))"
_SAVED_FROM = re.compile(rb"saved from url=\(\d+\)(http\S+)|Page saved with SingleFile\s+url: (http\S+)")
_SITE_SEPARATOR = re.compile(r" [|–—»·-] | :: ")


def parse(data: bytes, options: ReadOptions) -> Content:
    refuse_binary(decode(data[:2000]))
    # Pages that were saved again as UTF-8 often still declare their old encoding.
    page = turbohtml.parse(data, encoding="utf-8" if is_utf8(data) else None, detect_encoding=True, positions=False)
    url = _address(page, data)
    page.remove(_UNSEEN)
    title = _title(page)
    page.remove("head, title").remove(_FURNITURE)
    text = _trafilatura()(page.html, fast=True, include_comments=False) or plain_text(page)
    return Content(titled(title, text), title, url)


def plain_text(node: Node) -> str:
    return "\n".join(filter(None, map(str.strip, node.to_text(_LAYOUT).split("\n"))))


def markup_text(markup: str) -> str:
    """All the text of a piece of HTML, such as a cell or a feed's summary."""
    return plain_text(turbohtml.parse(markup, positions=False).remove(_UNSEEN))


@cache
def _trafilatura() -> Callable[..., Any]:
    with warnings.catch_warnings(action="ignore"):  # about SOCKS proxies, for a downloader that is not used
        from trafilatura import extract
    return extract


def _attribute(page: Node, selector: str, name: str) -> str:
    element = page.select_one(selector)
    return "" if element is None else " ".join(str(element.attrs.get(name) or "").split())


def _address(page: Node, data: bytes) -> str:
    if saved := _SAVED_FROM.search(data[:2000]):
        return decode(saved[1] or saved[2])
    declared = _attribute(page, "link[rel=canonical]", "href"), _attribute(page, 'meta[property="og:url"]', "content")
    return next((url for url in declared if url.startswith(("http://", "https://"))), "")


def _title(page: Node) -> str:
    """The headline, without the site's name that <title> tends to add."""
    element = page.select_one("title")
    declared = _attribute(page, 'meta[property="og:title"]', "content")
    declared = declared or ("" if element is None else " ".join(element.text.split()))
    headings = [" ".join(heading.text.split()) for heading in page.select("h1")[:10]]
    longest = max(_SITE_SEPARATOR.split(declared), key=len)
    echoed = [heading for heading in headings if heading in declared and 2 * len(heading) > len(longest)]
    return (max(echoed, key=len, default="") or longest or next(filter(None, headings), ""))[:TITLE_LENGTH]
