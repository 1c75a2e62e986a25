"""Word documents: paragraphs, tables, text boxes and notes, without page headers or deleted text."""

import io
from collections.abc import Iterator
from typing import IO

from lxml import etree

from docclust.read.content import Content, with_property_title
from docclust.read.formats.office import is_compound, open_package
from docclust.read.limits import Unreadable
from docclust.read.options import ReadOptions

_TEXT_PARTS = ("word/document.xml", "word/document2.xml", "word/footnotes.xml", "word/endnotes.xml")
_SIGNS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_IN_PARAGRAPH = [f"{{*}}{name}" for name in ("t", *_SIGNS)]


def parse(data: bytes, options: ReadOptions) -> Content:
    stream = io.BytesIO(data)
    if is_compound(stream):
        raise Unreadable("encrypted, or an old .doc; save it as .docx without a password")
    with open_package(stream, len(data)) as package:
        names = set(package.namelist())
        if names.isdisjoint(_TEXT_PARTS):
            raise Unreadable("a zip, but not a Word document")
        lines = [line for name in _TEXT_PARTS if name in names for line in _paragraphs(package.open(name))]
        title = ""
        if "docProps/core.xml" in names:
            titles = etree.iterparse(package.open("docProps/core.xml"), tag="{*}title", resolve_entities=False)
            title = next((element.text or "" for _, element in titles), "")
    return with_property_title("\n".join(filter(None, lines)), title)


def _paragraphs(part: IO[bytes]) -> Iterator[str]:
    for _, paragraph in etree.iterparse(part, tag="{*}p", resolve_entities=False):
        # A text box is stored twice, the second time for old versions of Word.
        if next(paragraph.iterancestors("{*}Fallback"), None) is None:
            pieces = paragraph.iter(*_IN_PARAGRAPH)
            yield "".join(_SIGNS.get(piece.tag.rpartition("}")[2], piece.text or "") for piece in pieces).strip()
        paragraph.clear()
