"""The segmenter's work, as text."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from docclust.parallel import thread_map
from docclust.text.arrays import take_spans
from docclust.text.block import Block
from docclust.text.inputs import batches
from docclust.text.languages import Mode
from docclust.text.spelling import canonical_words, visible
from docclust.text.syllables import Role, spelled_out
from docclust.text.tokenizer import Tokenizer


def _segmented(texts: list[str], tokenizer: Tokenizer) -> list[str]:
    found, _, _, joined = tokenizer.segment(texts, cased=True)
    forms = np.frombuffer(visible("\0".join([*found.forms, ""])).encode(), np.uint8)
    ends = np.flatnonzero(forms == 0) + 1
    starts = np.r_[0, ends[:-1]]
    # Each token brings the byte after it for a separator, unless a line or a text ends there.
    is_newline = (forms[starts[: len(ends)]] == ord("\n"))[found.ids]
    last = is_newline | np.roll(is_newline, -1)
    last[found.offsets[found.offsets > 0] - 1] = True
    text, places = take_spans(forms, starts[found.ids], ends[found.ids] - last)
    text[places[np.flatnonzero(joined)] - 1] = ord("_")
    printed = np.maximum(text, (text == 0) * np.uint8(ord(" "))).data
    return [str(printed[start:end], "utf-8") for start, end in pairwise(places[found.offsets].tolist())]


def _terms(block: Block) -> list[list[str]]:
    table = block.words.table
    rows = np.flatnonzero(table["role"] <= Role.NEGATION)
    spelled: list[str | None] = [None] * len(table)
    for row, word, mode in zip(rows.tolist(), block.words.spell(rows), table["mode"][rows].tolist(), strict=True):
        term = canonical_words(word)
        spelled[row] = term if mode == Mode.ENGLISH else spelled_out(term)
    words = np.array(spelled, object)[block.tokens].tolist()
    return [list(filter(None, words[start:end])) for start, end in pairwise(block.offsets.tolist())]


def segmented(texts: Iterable[str], tokenizer: Tokenizer) -> Iterator[str]:
    """Each text with spaces between its words and `_` between a word's syllables."""
    for lines in thread_map(lambda batch: _segmented(batch, tokenizer), batches(texts)):
        yield from lines


def terms(texts: Iterable[str], tokenizer: Tokenizer) -> Iterator[list[str]]:
    """Each text's terms in lower case, stop words gone. English words are shown whole, though counted by stem."""
    for lists in thread_map(lambda batch: _terms(tokenizer(batch)), batches(texts)):
        yield from lists
