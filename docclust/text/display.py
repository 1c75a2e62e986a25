"""The segmenter's work, as text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from docclust.parallel import thread_map
from docclust.records import PART_BYTES
from docclust.text.block import Block
from docclust.text.languages import Mode
from docclust.text.spelling import as_written, canonical_words
from docclust.text.syllables import Role, shorthand
from docclust.text.tokenizer import Tokenizer


def batches(texts: Iterable[str]) -> Iterator[list[str]]:
    """Texts in units of work."""
    batch: list[str] = []
    size = 0
    for text in texts:
        batch.append(text)
        size += len(text) + 16
        if size >= PART_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _by_document(block: Block, spelled: Sequence[str | None]) -> list[list[str]]:
    words = np.array(spelled, object)[block.tokens].tolist()
    offsets = block.offsets.tolist()
    return [words[start:end] for start, end in pairwise(offsets)]


def _segmented(block: Block) -> list[str]:
    text, bounds = block.words.text.tobytes(), block.words.bounds.tolist()
    forms = (text[start:end].decode() for start, end in pairwise(bounds))
    spelled = [
        "_".join(as_written(form).replace("_", " ").split()) if syllables > 1 else as_written(form) or form
        for form, syllables in zip(forms, block.words.table["syllables"].tolist(), strict=True)
    ]
    return [" ".join(words).replace(" \n", "\n").replace("\n ", "\n") for words in _by_document(block, spelled)]


def _terms(block: Block) -> list[list[str]]:
    table = block.words.table
    rows = np.flatnonzero(table["role"] <= Role.NEGATION)
    spelled: list[str | None] = [None] * len(table)
    for row, word, mode in zip(rows.tolist(), block.words.spell(rows), table["mode"][rows].tolist(), strict=True):
        term = canonical_words(word)
        spelled[row] = term if mode == Mode.ENGLISH else " ".join(shorthand().get(part, part) for part in term.split())
    return [list(filter(None, words)) for words in _by_document(block, spelled)]


def segmented(texts: Iterable[str], tokenizer: Tokenizer) -> Iterator[str]:
    """Each text with spaces between its words and `_` between a word's syllables."""
    for lines in thread_map(lambda batch: _segmented(tokenizer(batch, cased=True)), batches(texts)):
        yield from lines


def terms(texts: Iterable[str], tokenizer: Tokenizer) -> Iterator[list[str]]:
    """Each text's terms in lower case, stop words gone. English words are shown whole, though counted by stem."""
    for lists in thread_map(lambda batch: _terms(tokenizer(batch)), batches(texts)):
        yield from lists
