"""Plain text."""

from docclust.read.content import Content, first_line
from docclust.read.decoding import decode, refuse_binary
from docclust.read.limits import Unreadable
from docclust.read.options import ReadOptions


def parse(data: bytes, options: ReadOptions) -> Content:
    if data.startswith((b"%PDF-", b"{\\rtf")):
        raise Unreadable("a PDF or RTF file under a text file's name")
    text = refuse_binary(decode(data))
    return Content(text, first_line(text))
