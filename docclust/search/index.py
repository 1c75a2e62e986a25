"""Searching local documents."""

from typing import NamedTuple, Self

import numpy as np

from docclust.errors import NO_WORDS, InputError
from docclust.notices import notify, tracked
from docclust.parallel import spans, thread_map
from docclust.read import Plan, load
from docclust.read.content import first_line
from docclust.records import Document, Part
from docclust.search.hits import Hit
from docclust.search.query import Word, check_search, joined, lack_accents, words_of
from docclust.search.ranking import DOCUMENTS_AT_ONCE, Ranker, pieces_of
from docclust.search.snippets import snippets
from docclust.store import release_freed_memory
from docclust.text.arrays import Offsets, offsets_of
from docclust.text.block import Block, merge
from docclust.text.languages import Mode
from docclust.text.mojibake import mend
from docclust.text.tokenizer import Tokenizer


class _Entry(NamedTuple):
    id: str
    title: str
    url: str
    body: bytes  # UTF-8 takes little more than half the memory of a Vietnamese string


def _entry(document: Document, garbled: bool) -> _Entry:
    text, title = (mend(document.text), mend(document.title)) if garbled else (document.text, document.title)
    title = title or first_line(text)
    opening, _, rest = text.lstrip().partition("\n")
    body = rest if opening.strip() == title else text
    return _Entry(document.id, title, document.url, body.encode(errors="replace"))


def _totals(block: Block, of_words: np.ndarray) -> Offsets:
    """A number for each word, added up over each document."""
    totals = np.empty(len(block), np.int64)
    for first, last in spans(len(block), DOCUMENTS_AT_ONCE):
        offsets = block.offsets[first : last + 1]
        running = offsets_of(of_words[block.tokens[offsets[0] : offsets[-1]]])
        totals[first:last] = np.diff(running[offsets - offsets[0]])
    return totals


class Index:
    """It holds the texts, so the plan may be closed. Searching only reads it, so threads may share it."""

    def __init__(self, plan: Plan, language: str = "auto") -> None:
        tokenizer = Tokenizer(str(language))

        def read(part: Part) -> tuple[Block, list[_Entry], list[str]]:
            documents = load(part)
            block = tokenizer([document.text for document in documents])
            entries = list(map(_entry, documents, block.documents["garbled"].tolist()))
            return block, entries, [document.problem for document in documents if document.problem]

        parts = list(tracked("Reading", thread_map(read, plan.parts), len(plan.parts)))
        if problems := [problem for _, _, own in parts for problem in own]:
            notify(f"{len(problems):,} of the documents could not be read and are not searched; first, {problems[0]}.")
        if not any(block.documents["terms"].any() for block, _, _ in parts):
            raise InputError(NO_WORDS)
        self._entries = [entry for _, entries, _ in parts for entry in entries]
        self._block = block = merge([block for block, _, _ in parts])
        del parts
        self._pieces = pieces_of(block.words)
        self._lengths = _totals(block, np.bincount(self._pieces.words, minlength=len(block.words.table)))
        self._typed_bare = 2 * _totals(block, block.words.table["mode"] == Mode.BARE) > np.diff(block.offsets)
        self._ranker: Ranker | None = None

    def __len__(self) -> int:
        return len(self._entries)

    def prepare(self) -> Self:
        """Index every word now, which repays itself after about twenty queries. Until then each indexes its own."""
        self._ranker = Ranker(self._block, self._lengths, self._pieces)
        release_freed_memory()
        return self

    def search(self, query: str, top: int = 100) -> list[Hit]:
        """The best documents that have any word of the query, stop words aside.

        Accents count only where both the query and the document have them.
        """
        return list(self.numbered(query, top).values())

    def numbered(self, query: str, top: int) -> dict[int, Hit]:
        """The hits of `search`, each under its document's number. Ids need not differ; these do."""
        check_search(query, top)
        words = [part for word in words_of(query) for part in self._known(word)]
        ranker = self._ranker or Ranker(self._block, self._lengths, self._pieces.sought(words))
        loosely = self._typed_bare | lack_accents(words)
        total, found = np.zeros(len(self)), np.zeros(len(self), np.bool_)
        for word in words:
            scores = ranker.scores(word, loosely)
            total += scores
            found |= word.telling & (scores > 0)
        rows = np.flatnonzero(found)
        rows = rows[np.argsort(-total[rows], kind="stable")[:top]]
        documents = {row: self.document(row) for row in rows.tolist()}
        telling = [word for word in words if word.telling]
        passages = snippets([document.text for document in documents.values()], telling, loosely[rows])
        return {
            row: Hit(document.id, document.title, passage, document.url)
            for (row, document), passage in zip(documents.items(), passages, strict=True)
        }

    def document(self, number: int) -> Document:
        """As it was read, but for a title that opened its text."""
        id_, title, url, body = self._entries[number]
        return Document(id_, body.decode(), title, url)

    def _known(self, word: Word) -> list[Word]:
        """Plain letters that make a Vietnamese word, but none of these documents', may be two English words."""
        _, keys, bare_keys = self._pieces
        is_unknown = len(word.keys) > 1 and word.keys == word.bare_keys and joined(word.keys) not in bare_keys
        return word.syllables() if is_unknown and all(key in keys for key in word.keys) else [word]
