"""The first pass: read and tokenise every part, and keep a few facts on each document."""

from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from docclust.notices import tracked
from docclust.read import Plan, load
from docclust.records import Document, Part
from docclust.store import Store
from docclust.text.arrays import Mask, Offsets, offsets_of
from docclust.text.block import Block, merge
from docclust.text.mojibake import mend
from docclust.text.tokenizer import Tokenizer

_TITLE_LENGTH = 140


@dataclass(frozen=True)
class Catalog:
    """Columns with one entry for each document, in input order."""

    ids: list[str]
    titles: list[str]
    urls: list[str]
    paths: list[str]
    labels: list[str | None]
    problems: list[str]
    facts: np.ndarray  # DOCUMENT_FIELDS
    blank: Mask
    offsets: Offsets  # part p holds the rows offsets[p]:offsets[p + 1]

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def parts(self) -> int:
        return len(self.offsets) - 1

    def cut(self, values: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
        """Each part's share of values that stand for these ascending rows."""
        return np.split(values, np.searchsorted(rows, self.offsets[1:-1]))

    def by_part(self, rows: np.ndarray) -> list[np.ndarray]:
        """Ascending rows as positions inside each part."""
        return [piece - start for piece, start in zip(self.cut(rows, rows), self.offsets, strict=False)]


def _title(document: Document, garbled: bool) -> str:
    title = document.title or document.text[: 3 * _TITLE_LENGTH].lstrip().partition("\n")[0]
    title = (mend(title) if garbled else title).strip()
    return title if len(title) <= _TITLE_LENGTH else title[:_TITLE_LENGTH].rsplit(" ", 1)[0] + "…"


def _read_part(tokenizer: Tokenizer, part: Part, _: None) -> tuple[Block, Catalog]:
    documents = load(part)
    block = tokenizer([document.text for document in documents])
    return block, Catalog(
        ids=[document.id for document in documents],
        titles=list(map(_title, documents, block.documents["garbled"].tolist())),
        urls=[document.url for document in documents],
        paths=[document.path for document in documents],
        labels=[document.label for document in documents],
        problems=[document.problem for document in documents],
        facts=block.documents,
        blank=np.array([not document.text or document.text.isspace() for document in documents], np.bool_),
        offsets=offsets_of([len(documents)]),
    )


def read_catalog(store: Store, plan: Plan, tokenizer: Tokenizer) -> Catalog:
    """Leaves each part's block in the store."""
    store.fill(plan.parts)
    reading = store.advance(partial(_read_part, tokenizer), [None] * len(plan.parts))
    parts = list(tracked("Reading", reading, len(plan.parts)))
    lists = ("ids", "titles", "urls", "paths", "labels", "problems")
    return Catalog(
        **{name: list(chain.from_iterable(getattr(part, name) for part in parts)) for name in lists},
        facts=np.concatenate([part.facts for part in parts]),
        blank=np.concatenate([part.blank for part in parts]),
        offsets=offsets_of([len(part) for part in parts]),
    )


def _take(block: Block, rows: np.ndarray) -> tuple[Block, np.ndarray]:
    """A block that holds these rows, and where. Most of a block is not worth copying out."""
    return (block, rows) if 2 * len(rows) > len(block) else (block.take(rows).compact(), np.arange(len(rows)))


def gather(store: Store, catalog: Catalog, rows: np.ndarray) -> Block:
    """These documents, in this order, as one block."""
    ascending = np.sort(rows)
    blocks, places = zip(*store.map(_take, catalog.by_part(ascending)), strict=True)
    starts = offsets_of([len(block) for block in blocks])
    merged = np.concatenate([own + start for own, start in zip(places, starts, strict=False)])
    return merge(blocks).take(merged[np.searchsorted(ascending, rows)])


def _kept_if(block: Block, wanted: bool) -> tuple[Block | None, None]:
    return block if wanted else None, None


def drop_blocks_without(store: Store, catalog: Catalog, rows: np.ndarray) -> None:
    """Free the blocks that hold none of these ascending rows, if they are enough to be worth a pass."""
    wanted = [len(own) > 0 for own in catalog.by_part(rows)]
    if 2 * sum(wanted) < len(wanted):
        list(store.advance(_kept_if, wanted))


def leading(catalog: Catalog, rows: np.ndarray, most_rows: int, most_terms: int, fewest_rows: int) -> np.ndarray:
    """The first of some shuffled rows: a sample whose size follows from the data alone."""
    affordable = int(np.searchsorted(np.cumsum(catalog.facts["terms"][rows[:most_rows]]), most_terms))
    return rows[: max(affordable, fewest_rows)]
