"""BM25 over local documents."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from docclust.errors import NO_WORDS, InputError
from docclust.notices import notify, progress, tracked
from docclust.parallel import thread_map
from docclust.read import Plan, load
from docclust.read.content import first_line
from docclust.records import Document, Part
from docclust.search.hits import Hit
from docclust.search.query import LONGEST_RUN, Word, check_search, joined, words_of
from docclust.search.snippets import snippets
from docclust.text.arrays import Keys, Mask, Offsets, number, offsets_of, take_spans
from docclust.text.block import Block, Words, merge
from docclust.text.languages import Mode
from docclust.text.mojibake import mend
from docclust.text.scan import scan
from docclust.text.spelling import KEY_BASE
from docclust.text.syllables import Role, describe
from docclust.text.tokenizer import Tokenizer


class _Entry(NamedTuple):
    id: str
    title: str
    url: str
    body: bytes  # UTF-8 takes little more than half the memory of a Vietnamese string


class _Pieces(NamedTuple):
    """What each word is found by: itself, and each run of its syllables, so that `đường` finds `đường sắt`."""

    keys: Keys
    bare_keys: Keys
    bounds: Offsets  # word w has the pieces bounds[w]:bounds[w + 1]


def _pieces(words: Words) -> _Pieces:
    table = words.table
    whole, compounds = np.flatnonzero(table["role"] < Role.PAUSE), np.flatnonzero(table["syllables"] > 1)
    found = scan(words.spell(compounds))
    syllables, sizes = describe(found.forms)[found.ids], np.diff(found.offsets)
    owners, size = np.repeat(compounds, sizes), np.repeat(sizes, sizes)
    left = np.repeat(found.offsets[1:], sizes) - np.arange(len(owners))
    parts = [(whole, table["term"][whole], table["bare"][whole])]
    keys = bare_keys = np.zeros(len(owners), np.uint64)
    for length in range(1, LONGEST_RUN + 1):
        following = np.roll(syllables, 1 - length)
        keys = keys * np.uint64(KEY_BASE) + following["key"]
        bare_keys = bare_keys * np.uint64(KEY_BASE) + following["bare_key"]
        inside = (length <= left) & (length < size)
        parts.append((owners[inside], keys[inside], bare_keys[inside]))
    owners, keys, bare_keys = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(owners, kind="stable")
    return _Pieces(keys[order], bare_keys[order], offsets_of(np.bincount(owners, minlength=len(table))))


class _Ranker:
    """The BM25 index of one spelling of the pieces: with their accents, or without."""

    def __init__(self, block: Block, keys: Keys, bounds: Offsets) -> None:
        from bm25s import BM25
        from bm25s.tokenization import Tokenized

        ids, firsts = number(keys)
        self._columns = {key: column for column, key in enumerate(keys[firsts].tolist())}
        self._size = len(block)
        tokens, offsets = take_spans(ids, bounds[block.tokens], bounds[block.tokens + 1])
        documents = [tokens.data[start:end] for start, end in pairwise(offsets[block.offsets].tolist())]
        self._bm25 = BM25(csc_backend="scipy", auto_compile=False)
        self._bm25.index(Tokenized(documents, self._columns), create_empty_token=False, show_progress=False)

    def __contains__(self, key: int) -> bool:
        return key in self._columns

    def scores(self, key: int | None) -> np.ndarray:
        if key not in self._columns:
            return np.zeros(self._size, np.float32)
        return self._bm25.get_scores_from_ids([self._columns[key]])


def _entry(document: Document, garbled: bool) -> _Entry:
    text, title = (mend(document.text), mend(document.title)) if garbled else (document.text, document.title)
    title = title or first_line(text)
    opening, _, rest = text.lstrip().partition("\n")
    body = rest if opening.strip() == title else text
    return _Entry(document.id, title, document.url, body.encode(errors="replace"))


def _typed_bare(block: Block) -> Mask:
    """Which documents are mostly Vietnamese without its accents."""
    bare = offsets_of((block.words.table["mode"] == Mode.BARE)[block.tokens])
    return 2 * np.diff(bare[block.offsets]) > np.diff(block.offsets)


class Index:
    """Built once and then only read, so threads may share it. It holds the texts: the plan may be closed."""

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
        progress("Indexing")
        self._entries = [entry for _, entries, _ in parts for entry in entries]
        self._typed_bare = np.concatenate([_typed_bare(block) for block, _, _ in parts])
        block = merge([block for block, _, _ in parts])
        del parts
        keys, bare_keys, bounds = _pieces(block.words)
        self._exact = _Ranker(block, keys, bounds)
        self._bare = self._exact if np.array_equal(keys, bare_keys) else _Ranker(block, bare_keys, bounds)

    def __len__(self) -> int:
        return len(self._entries)

    def search(self, query: str, top: int = 100) -> list[Hit]:
        """The best documents that have any word of the query, stop words aside.

        Accents count only where both the query and the document have them.
        """
        check_search(query, top)
        words = [part for word in words_of(query) for part in self._known(word)]
        loosely = self._typed_bare | all(word.keys == word.bare_keys for word in words)
        total, found = np.zeros(len(self)), np.zeros(len(self), np.bool_)
        for word in words:
            scores = np.maximum(self._exact.scores(joined(word.keys)), self._exact.scores(word.stem))
            scores = np.maximum(scores, self._bare.scores(joined(word.bare_keys)) * loosely)
            total += scores
            found |= word.telling & (scores > 0)
        rows = np.flatnonzero(found)
        rows = rows[np.argsort(-total[rows], kind="stable")[:top]]
        entries = [self._entries[row] for row in rows]
        telling = [word for word in words if word.telling]
        passages = snippets([entry.body.decode() for entry in entries], telling, loosely[rows])
        return [Hit(entry.id, entry.title, text, entry.url) for entry, text in zip(entries, passages, strict=True)]

    def _known(self, word: Word) -> list[Word]:
        """Plain letters that make a Vietnamese word, but none of these documents', may be two English words."""
        is_unknown = len(word.keys) > 1 and word.keys == word.bare_keys and joined(word.keys) not in self._bare
        return word.syllables() if is_unknown and all(key in self._exact for key in word.keys) else [word]
