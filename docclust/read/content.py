"""What a format's parser finds in one document."""

import re
from typing import NamedTuple

TITLE_LENGTH = 300
_DEFAULT_TITLE = re.compile(r"^(microsoft |untitled|\(?anonymous|(word )?document\d*$|powerpoint )|\.\w{3,4}$", re.I)


class Content(NamedTuple):
    text: str
    title: str = ""
    url: str = ""


def titled(title: str, body: str) -> str:
    """The body under its title, which is given once."""
    if not title:
        return body
    lines = body.lstrip().split("\n", 4)
    own = " ".join(title.split()).casefold()
    if any(len(line) < 2 * len(title) and " ".join(line.split()).casefold() == own for line in lines):
        return body
    return f"{title}\n{body.lstrip().removeprefix(title + ' ')}".rstrip()


def first_line(text: str) -> str:
    """The opening line, if it is short enough to be a title and more follows."""
    line, _, rest = text[: 2 * TITLE_LENGTH].lstrip().replace("\r", "\n").partition("\n")
    return line.strip() if rest.strip() and len(line) <= TITLE_LENGTH else ""


def with_property_title(text: str, title: str) -> Content:
    """For files whose properties give a title, which is often only a program's default."""
    title = " ".join(title.split())[:TITLE_LENGTH]
    if not title or not text.strip() or _DEFAULT_TITLE.search(title):
        return Content(text, first_line(text))
    return Content(titled(title, text), title)
