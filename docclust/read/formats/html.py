"""Web pages: the title and the main text, without menus, comments or footers."""

import re

import turbohtml
from turbohtml import Document, Node

from docclust.read.content import TITLE_LENGTH, Content, titled
from docclust.read.decoding import decode, is_utf8, refuse_binary
from docclust.read.main_text import UNSEEN, main_text, plain_text
from docclust.read.options import ReadOptions

_SAVED_FROM = re.compile(rb"saved (?:from url=\(\d+\)|with SingleFile\s+url: )(http\S+)")
_SITE_SEPARATOR = re.compile(r" [|–—»·-] | :: ")
# HTML, unlike XHTML, would take the rest of the page for this element's content.
_SELF_CLOSED = re.compile(rb"<(?:script|title|style|textarea|iframe)\b[^<>]*/>")


def parse(data: bytes, options: ReadOptions) -> Content:
    page = parse_page(data)
    url = _address(page, data)
    title = _title(page.remove(UNSEEN))
    summary = _attribute(page, 'meta[property="og:description"], meta[name=description]', "content")
    text = main_text(page.remove("head, title"), summary, fast=options.extractor == "fast")
    return Content(titled(title, text), title, url)


def parse_page(data: bytes) -> Document:
    if "/1999/xhtml" in refuse_binary(decode(data[:2000])):
        data = _SELF_CLOSED.sub(b"", data)
    # Pages that were saved again as UTF-8 often still declare their old encoding.
    return turbohtml.parse(data, encoding="utf-8" if is_utf8(data) else None, detect_encoding=True, positions=False)


def markup_text(markup: str) -> str:
    """All the text of a piece of HTML, such as a cell or a feed's summary."""
    return plain_text(turbohtml.parse(markup, positions=False).remove(UNSEEN))


def _attribute(page: Node, selector: str, name: str) -> str:
    element = page.select_one(selector)
    return "" if element is None else " ".join(str(element.attrs.get(name) or "").split())


def _address(page: Node, data: bytes) -> str:
    if saved := _SAVED_FROM.search(data[:2000]):
        return decode(saved[1])
    declared = _attribute(page, "link[rel=canonical]", "href"), _attribute(page, 'meta[property="og:url"]', "content")
    return next((url for url in declared if url.startswith(("http://", "https://"))), "")


def _title(page: Node) -> str:
    """The headline, without the site's name that <title> tends to add."""
    element = page.select_one("title")
    declared = _attribute(page, 'meta[property="og:title"]', "content")
    declared = declared or ("" if element is None else " ".join(element.text.split()))
    headings = [" ".join(heading.text.split()) for heading in page.select("h1")[:10]]
    pieces = _SITE_SEPARATOR.split(declared)
    longest = pieces[0] if pieces[0] in headings else max(pieces, key=len)
    echoed = [heading for heading in headings if heading in declared and 2 * len(heading) > len(longest)]
    return (max(echoed, key=len, default="") or longest or next(filter(None, headings), ""))[:TITLE_LENGTH]
