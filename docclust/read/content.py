"""What a format's parser finds in one document."""

from typing import NamedTuple

TITLE_LENGTH = 300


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
    line, _, rest = text[: 2 * TITLE_LENGTH].lstrip().partition("\n")
    return line.strip() if rest.strip() and len(line) <= TITLE_LENGTH else ""
