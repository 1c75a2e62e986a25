"""A caller's texts: checked, and cut into units of work."""

from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from typing import Any

from docclust.errors import UsageError
from docclust.records import PART_BYTES, Document


def check_column(texts: object) -> None:
    """Refuse what would give letters, keys or the names of columns in place of texts."""
    if not isinstance(texts, Iterable) or isinstance(texts, str | bytes | Mapping) or getattr(texts, "ndim", 1) != 1:
        raise UsageError("expected a list of texts; of a table, pass its column of text")


def text_of(cell: Any) -> str:
    """A missing value or a number is no text. What may hold one is refused, lest it pass for empty."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, Document):
        return text_of(cell.text)
    if isinstance(cell, Iterable | PathLike):
        raise UsageError(f"the list holds {type(cell).__name__} objects; pass strings, or docclust.Document with ids")
    return ""


def batches(texts: Iterable[object]) -> Iterator[list[str]]:
    check_column(texts)
    batch: list[str] = []
    size = 0
    for text in map(text_of, texts):
        batch.append(text)
        size += len(text) + 16
        if size >= PART_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
