"""Finding a page's main text.

A density score in C settles most pages, several times as fast as trafilatura. It is trusted when the element that it
picks holds most of the page's own words; the other pages go to trafilatura, unless `fast` is asked for.
"""

import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

from turbohtml import Document, Element, Node, PlainText, parse

UNSEEN = "script, style, svg, template, noscript, iframe, img, picture, video, audio, select, button, input, textarea"
_FURNITURE = (
    "nav, footer, aside, figcaption, dialog, body > header, [role=navigation], [role=contentinfo], [role=banner], "
    "#footer, .footer, #menu, .menu, #sidebar, #comments, .comments, .comment-list, .comments-area"
)
_SUSPECT_NAMES = (
    "comment related share social newsletter promo advert caption sidebar breadcrumb cookie subscribe footer menu "
    "binhluan binh-luan lienquan lien-quan quangcao quang-cao"
)
_SUSPECTS = ":is(div, section, ul, ol, p, form, figure, header):is({})".format(
    ", ".join(f"[class*={name} i], [id*={name} i]" for name in _SUSPECT_NAMES.split())
)
# Without these, a page is one run of paragraphs and there is nothing to choose between.
_CHOICES = "a[href], :is(div, section, article, main, header, form, center):not(:only-child), table"
_LAYOUT = PlainText(layout="strict", bullet="", table_cell_separator="\n")
_TRUSTED_SHARE = 0.6
_LINK_SHARE = 0.7  # of a block's text, past which it is a list of links
_SHORT = 500  # characters; less gives a score nothing to go on
_LARGE = 500_000  # characters of markup, past which trafilatura takes seconds
_TOO_DEEP = "/*" * 100
_HEADLINE_WORDS = 5
_TEASER_RATIO = 6  # how many times as long as its headline a teaser may be
_LEAD_LENGTH = 60


def plain_text(node: Node) -> str:
    return "\n".join(filter(None, map(str.strip, node.to_text(_LAYOUT).split("\n"))))


def main_text(page: Document, summary: str, fast: bool) -> str:
    """The page is used up. `summary` is its description, which newspapers also print above the article."""
    if page.xpath(_TOO_DEEP):  # scoring costs size times depth
        return plain_text(page.remove("nav, footer"))
    for element in page.select(_FURNITURE):
        if element.select_one("h1") is None or element.tag in ("nav", "footer"):
            _drop(element)
    unpruned = page.html
    _drop_suspects(page)
    whole = plain_text(page)
    if whole and page.select_one(_CHOICES) is None:
        return whole
    headlines = [] if sum(map(_is_headline, page.select("h1"))) == 1 else _linked_headlines(page)
    text = _article(page, None if fast or len(unpruned) > _LARGE else unpruned)
    if not text or _is_listing(text, whole, headlines):
        return whole or plain_text(parse(unpruned))  # a thread of comments has nothing else
    opening = summary[:_LEAD_LENGTH]
    if len(opening) < _LEAD_LENGTH or opening in text:
        return text
    return next((f"{line}\n{text}" for line in whole.split("\n") if opening in line), text)


def _article(page: Document, markup: str | None) -> str:
    """`markup` is for trafilatura, which is left out without it."""
    own_size = _own_size(page)
    if own_size <= _SHORT:
        return plain_text(_without_links(page))
    main = _densest(page, own_size)
    share = 0 if main is None else _own_size(main) / own_size
    if markup and share < _TRUSTED_SHARE:
        text = _trafilatura()(markup, fast=True, include_comments=False)
        if text and len(text) < 1.1 * own_size:  # when it finds no article it gives everything, menus too
            return text
    return plain_text(_without_links(page if main is None or share < _TRUSTED_SHARE / 2 else main))


def _drop(element: Element) -> None:
    # An unclosed <nav> holds the rest of the page.
    if element.tag not in ("html", "body") and element.select_one("main, article h1") is None:
        element.extract()


def _size(node: Node) -> int:
    return sum(map(len, node.stripped_strings))


def _own_size(node: Node) -> int:
    """The text outside links."""
    return _size(node) - sum(map(_size, node.select("a[href]")))


def _drop_suspects(page: Document) -> None:
    """Names such as `with-sidebar` are also given to what wraps the article."""
    suspects = page.select(_SUSPECTS)
    half = _own_size(page) / 2 if suspects else 0
    for element in suspects:
        if element.select_one("h1") is None and (len(element.text) <= half or _own_size(element) <= half):
            _drop(element)


def _is_headline(element: Element) -> bool:
    return len(element.text.split()) >= _HEADLINE_WORDS


def _linked_headlines(page: Document) -> list[str]:
    return [" ".join(link.text.split()) for link in page.select("a[href]") if _is_headline(link)]


def _is_listing(text: str, whole: str, headlines: list[str]) -> bool:
    """What was taken for an article is only a teaser or two, or is teasers with their headlines between them."""
    if len(headlines) < 3:
        return False
    if len(text) < _SHORT:
        return sum(map(len, headlines)) > len(text)
    lines = text.split("\n")
    between = set(whole[max(whole.find(lines[0]), 0) : whole.rfind(lines[-1])].split("\n")).intersection(headlines)
    return len(between) >= 3 and _TEASER_RATIO * sum(map(len, between)) > len(text)


def _densest(page: Document, own_size: int) -> Element | None:
    # The score goes by names too, and would shun a wrapper of the whole article for a word in its class.
    wrapper = page.select_one("body")
    while wrapper is not None:
        wrapper.attrs.pop("class", None)
        wrapper.attrs.pop("id", None)
        children = (child for child in wrapper.children if isinstance(child, Element))
        wrapper = next((child for child in children if 2 * _own_size(child) > own_size), None)
    return page.strip_tags("form").main_content()


def _without_links(node: Node) -> Node:
    for block in node.select(":is(div, ul, ol, li, p, section, h2, h3, h4):has(a[href])"):
        if _own_size(block) < (1 - _LINK_SHARE) * _size(block):
            block.extract()
    return node


@cache
def _trafilatura() -> Callable[..., Any]:
    with warnings.catch_warnings(action="ignore"):  # about SOCKS proxies, for a downloader that is not used
        from trafilatura import extract
    return extract
