"""The word lists that ship with docclust, and the user's own."""

from collections.abc import Iterable
from functools import cache
from os import PathLike
from pathlib import Path

from docclust.errors import UsageError
from docclust.read import read_text

WordList = Iterable[str] | PathLike[str] | None


def entries(text: str) -> list[str]:
    """Entries are separated by line ends or commas; a line that starts with # is a comment."""
    lines = (line for line in text.splitlines() if not line.lstrip().startswith("#"))
    return [entry.strip() for line in lines for entry in line.split(",") if entry.strip()]


@cache
def shipped(name: str) -> frozenset[str]:
    return frozenset(entries((Path(__file__).parent / f"{name}.txt").read_text(encoding="utf-8").lower()))


def words_of(words: object) -> tuple[str, ...]:
    """A caller's list of words, checked."""
    listed = tuple(words) if isinstance(words, Iterable) else (words,)
    for word in listed:
        if not isinstance(word, str):
            raise UsageError(f"a list of words holds {word!r}; give strings")
    return listed


def own_list(words: WordList) -> tuple[str, ...]:
    """The user's words, or those in the file that a string or path names."""
    listed = entries(read_text(words)) if isinstance(words, str | PathLike) else () if words is None else words
    return tuple(sorted(set(words_of(listed))))
