"""Passages that a site repeats across its pages: footers, share prompts, disclaimers."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from docclust.jit import inlined, kernel
from docclust.text.arrays import Ids, Keys, Mask, Offsets, find
from docclust.text.block import Block
from docclust.text.syllables import Role

_WINDOW = 6  # words, about eight syllables
_LONG_RUN = 16  # words; a shorter repeat may be a set phrase, so it goes only where it fills whole sentences
_FEWEST_DOCUMENTS = 5
_SMALLEST_SHARE = 0.005
_OWN_SHARE = 0.1  # of a document that must be its own for it to count as "otherwise different"
_PAGE = 30  # words of its own; in a shorter text, such as a comment, a repeated sentence may be the whole point
# However long a passage is, it is not the document once this many documents add a sentence of their own to it.
_WIDESPREAD, _SENTENCE = 4, 10  # times the usual number of documents; words
_BASE = np.uint64(0xA0761D6478BD642F)
_LEAVING = np.uint64(pow(int(_BASE), _WINDOW, 2**64))
Roles = NDArray[np.uint8]


@kernel
def _windows(tokens: Ids, offsets: Offsets, terms: Keys, roles: Roles) -> Keys:
    """The key of the window of words that ends at each token, or 0."""
    keys = np.zeros(len(tokens), np.uint64)
    recent = np.zeros(8, np.uint64)
    for document in range(len(offsets) - 1):
        key, count = np.uint64(0), 0
        for at in range(offsets[document], offsets[document + 1]):
            if roles[tokens[at]] < Role.PAUSE.value:
                recent[count & 7] = terms[tokens[at]]
                key = key * _BASE + recent[count & 7]
                if count >= _WINDOW:
                    key -= recent[(count - _WINDOW) & 7] * _LEAVING
                count += 1
                if count >= _WINDOW:
                    keys[at] = key
    return keys


@kernel
def _documents_with(ids: Ids, offsets: Offsets, voters: Mask, distinct: int) -> Ids:
    counts, last = np.zeros(distinct, np.int32), np.full(distinct, -1, np.int32)
    for document in range(len(voters)):
        if voters[document]:
            for at in range(offsets[document], offsets[document + 1]):
                counts[ids[at]] += last[ids[at]] != document
                last[ids[at]] = document
    return counts


@inlined
def _uncover_set_phrases(roles: Roles, tokens: Ids, covered: NDArray[np.uint8]) -> None:
    """Leave non-zero only long runs and, in a page, whole sentences."""
    start = words = own = 0
    for at in range(len(tokens) + 1):
        if at < len(tokens) and (covered[at] or roles[tokens[at]] >= Role.PAUSE.value):
            words += covered[at]
            continue
        own += at < len(tokens)
        if words >= _LONG_RUN:
            for place in range(start, at):
                covered[place] *= 2
        start, words = at + 1, 0
    start, whole = 0, True
    for at in range(len(tokens)):
        whole &= covered[at] > 0 or roles[tokens[at]] >= Role.PAUSE.value
        if roles[tokens[at]] == Role.END.value or at == len(tokens) - 1:
            for place in range(start, at + 1):
                covered[place] = covered[place] == 2 or (whole and own >= _PAGE and covered[place] == 1)
            start, whole = at + 1, True


@kernel
def _strip(tokens: Ids, offsets: Offsets, roles: Roles, repeated: Mask) -> tuple[Ids, Offsets]:
    """Drop the words of the windows that end at the `repeated` tokens, unless no term would be left."""
    kept, kept_offsets = np.empty_like(tokens), np.zeros_like(offsets)
    covered = np.zeros(len(tokens), np.uint8)
    count = 0
    for document in range(len(offsets) - 1):
        first, last = offsets[document], offsets[document + 1]
        found = False
        for at in range(first, last):
            found |= repeated[at]
        if found:
            owed = 0
            for at in range(last - 1, first - 1, -1):
                owed = _WINDOW if repeated[at] else owed
                if owed and roles[tokens[at]] < Role.PAUSE.value:
                    covered[at] = 1
                    owed -= 1
            _uncover_set_phrases(roles, tokens[first:last], covered[first:last])
            found = False
            for at in range(first, last):
                found |= covered[at] == 0 and roles[tokens[at]] == Role.TERM.value
        for at in range(first, last):
            kept[count] = tokens[at]
            count += not (found and covered[at])
        kept_offsets[document + 1] = count
    return kept[:count], kept_offsets


def _columns(block: Block) -> tuple[Keys, Roles]:
    return block.words.table["term"].copy(), block.words.table["role"].copy()


@dataclass(frozen=True)
class Passages:
    keys: Keys = field(default_factory=lambda: np.empty(0, np.uint64))  # of their windows

    def strip(self, block: Block) -> Block:
        """The block without the passages. No document is emptied."""
        if not len(self.keys):
            return block
        terms, roles = _columns(block)
        repeated = find(self.keys, _windows(block.tokens, block.offsets, terms, roles)) >= 0
        tokens, offsets = _strip(block.tokens, block.offsets, roles, repeated)
        return replace(block, tokens=tokens, offsets=offsets)


@kernel
def _own_words(tokens: Ids, offsets: Offsets, roles: Roles, shared: Mask) -> tuple[Ids, Ids]:
    """How many of each document's words, numbers aside, lie in no shared window; and how many words it has."""
    own, total = np.zeros(len(offsets) - 1, np.int32), np.zeros(len(offsets) - 1, np.int32)
    for document in range(len(own)):
        owed = 0
        for at in range(offsets[document + 1] - 1, offsets[document] - 1, -1):
            if roles[tokens[at]] < Role.PAUSE.value:
                owed = _WINDOW if shared[at] else max(owed - 1, 0)
                own[document] += owed == 0 and roles[tokens[at]] != Role.NUMBER.value
                total[document] += 1
    return own, total


def find_passages(sample: Block) -> Passages:
    """`sample` holds no exact copies."""
    documents, offsets = len(sample), sample.offsets
    terms, roles = _columns(sample)
    windows = _windows(sample.tokens, offsets, terms, roles)
    many = max(_FEWEST_DOCUMENTS, int(_SMALLEST_SHARE * documents))
    ordered = np.sort(windows[windows != 0])
    common = np.unique(ordered[many - 1 :][ordered[many - 1 :] == ordered[: max(len(ordered) - many + 1, 0)]])
    if not len(common):
        return Passages()

    # Windows that are not common all take the id after the last.
    ids = find(common, windows) % (len(common) + 1)
    shared = _documents_with(ids, offsets, np.ones(documents, np.bool_), len(common) + 1) >= many
    shared[-1] = False
    # Near copies and filled-in forms have few words of their own; that makes them copies, not pages of one site.
    own, total = _own_words(sample.tokens, offsets, roles, shared[ids])
    pages = _documents_with(ids, offsets, own - _WINDOW >= _OWN_SHARE * total, len(common) + 1)
    short_pages = _documents_with(ids, offsets, own >= _SENTENCE, len(common) + 1)
    return Passages(common[((pages >= many) | (short_pages >= _WIDESPREAD * many))[:-1]])
