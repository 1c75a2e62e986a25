"""Markdown, without its markup and front matter."""

import re

from markdown_it import MarkdownIt
from turbohtml import parse as parse_html

from docclust.read.content import Content, first_line, titled
from docclust.read.decoding import decode, refuse_binary
from docclust.read.main_text import plain_text
from docclust.read.options import ReadOptions

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(?=#|[\w-]+ *[:=])(.*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_TITLE = re.compile(r"^title *[:=](.*)", re.MULTILINE | re.IGNORECASE)
_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_MARKDOWN.render("*a*")  # its rule tables fill on first use, which two threads must not share


def parse(data: bytes, options: ReadOptions) -> Content:
    source, title = refuse_binary(decode(data)).replace("\r\n", "\n").replace("\r", "\n"), ""
    if front := _FRONT_MATTER.match(source):
        source = source[front.end() :]
        if named := _TITLE.search(front[2]):
            title = named[1].strip().strip("\"'>|")
    page = parse_html(_MARKDOWN.render(source), positions=False).remove("script, style")
    text = plain_text(page)
    if not title and (heading := page.select_one("h1")) is not None:
        title = " ".join(heading.text.split())
    return Content(titled(title, text) if title not in text else text, title or first_line(text))
