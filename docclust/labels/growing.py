"""Grow a term into the phrase that its cluster's documents usually have it in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from docclust.jit import inlined, kernel
from docclust.text.arrays import Ids, Keys, Mask, Offsets, number
from docclust.text.block import Block
from docclust.text.languages import Mode
from docclust.text.spelling import key_of
from docclust.text.syllables import Role

MEMBERS = 400  # of each cluster that are read
JOINERS = ("-", "&")  # as in `GD-ĐT`
_USES = 3  # of a term that count in one document
_SUPPORT = 0.45  # of a term's uses that must share a phrase
_SYLLABLE_SUPPORT = 0.28  # the same for a lone Vietnamese syllable, which says little by itself
_SYLLABLES = 5  # in a phrase
_SHORT = 12  # tokens in a document that is little more than a phrase itself
_MOSTLY = 0.6  # of a phrase's uses
_JOINER_KEYS = tuple(np.uint64(key_of(joiner)) for joiner in JOINERS)

SPAN_FIELDS = np.dtype(
    [
        ("start", "<i8"),
        ("length", "<i8"),  # 0 if no member has the term
        ("document", "<i8"),
        ("members", "<i8"),  # that have the term
        ("after_number", "?"),  # mostly, as a unit is
        ("before_number", "?"),
        ("in_name", "?"),  # it is mostly a part of some longer Vietnamese name
    ],
    align=True,
)


class Text(NamedTuple):
    tokens: Ids
    offsets: Offsets
    shouted: Mask  # of each document
    same: Ids  # of each word: one number for all the forms of a term, for all negations, and for all joiners
    roles: NDArray[np.uint8]
    sizes: NDArray[np.uint8]  # in syllables; 0 for a joiner
    supports: NDArray[np.float64]
    usual: NDArray[np.float64]  # how well each word stands for its term in the whole collection
    naming: Mask  # a syllable with one capital, in Vietnamese text


def as_text(block: Block) -> tuple[Text, Keys]:
    """Also returns the key of each number in `same`."""
    words, table = block.words, block.words.table
    joins = (table["term"] == _JOINER_KEYS[0]) | (table["term"] == _JOINER_KEYS[1])
    keys = np.where(table["role"] == Role.NEGATION, np.uint64(0), np.where(joins, _JOINER_KEYS[0], table["term"]))
    same, firsts = number(keys)
    uses = np.bincount(block.tokens[:1_000_000], minlength=len(table))
    usual = 1 + uses / np.maximum(np.bincount(same, uses)[same], 1) - (table["mode"] == Mode.BARE)
    sizes = table["syllables"] * ~joins
    naming = (sizes == 1) & (table["mode"] != Mode.ENGLISH)
    supports = np.where(naming, _SYLLABLE_SUPPORT, _SUPPORT)
    if naming.any():
        naming[naming] = _titled(words.text, words.bounds[:-1][naming], words.bounds[1:][naming])
    shouted, roles = block.documents["shouted"].copy(), table["role"].copy()
    return Text(block.tokens, block.offsets, shouted, same, roles, sizes, supports, usual, naming), keys[firsts]


def _titled(text: NDArray[np.uint8], starts: Offsets, ends: Offsets) -> Mask:
    """Which words of UTF-8 begin with A to Z or Đ, and do not end in a capital as abbreviations do."""
    first, second, last = text[starts], text[np.minimum(starts + 1, ends - 1)], text[ends - 1]
    capital, (lead, trail) = np.uint8(ord("A")), "Đ".encode()
    return ((first - capital < 26) | ((first == lead) & (second == trail))) & (last - capital >= 26)


@inlined
def _word_at(text: Text, document: int, at: int) -> int:
    """Or -1 outside the document."""
    if at < text.offsets[document] or at >= text.offsets[document + 1]:
        return -1
    return text.tokens[at]


@kernel
def _commonest(text: Text, places: Offsets, owners: Offsets, shift: np.int64, votes: Ids) -> tuple[int, int]:
    """The word that stands most often at `shift` from the places, and how often."""
    best, most = -1, 0
    for counting in (1, 0):  # the second round clears the votes
        for use in range(len(places)):
            word = _word_at(text, owners[use], places[use] + shift)
            if word >= 0:
                same = text.same[word]
                votes[same] = (votes[same] + (text.roles[word] < Role.NUMBER.value or text.sizes[word] == 0)) * counting
                if votes[same] > most:
                    best, most = same, votes[same]
    return best, most


@inlined
def _is_brief_denial(text: Text, document: int) -> bool:
    """Such as `cannot log in`, which is best named whole even where no other document agrees."""
    start, end, denies = text.offsets[document], text.offsets[document + 1], False
    for at in range(start, min(end, start + _SHORT)):
        denies |= text.roles[text.tokens[at]] == Role.NEGATION.value
    return denies and end - start <= _SHORT


@kernel
def _grow(text: Text, places: Offsets, owners: Offsets, votes: Ids) -> tuple[int, int]:
    """Extend a term's uses word by word while enough agree, and put those first. Returns how many, and their length."""
    head, count = text.tokens[places[0]], len(places)
    needed, size = text.supports[head] * count, int(text.sizes[head])
    back, length = np.int64(-1), np.int64(1)  # a plain number would compile the callee once more for that value
    while size < _SYLLABLES and length < 2 * _SYLLABLES:
        same, most = _commonest(text, places[:count], owners, back, votes)
        after, most_after = _commonest(text, places[:count], owners, length, votes)
        shift = length if most_after > most else -1
        if shift > 0:
            same, most = after, most_after
        if most < needed:
            break
        first = last = -1
        for use in range(count):
            word = _word_at(text, owners[use], places[use] + shift)
            if word >= 0 and text.same[word] == same:
                first, last = use if first < 0 else first, use
        added = text.tokens[places[first] + shift]
        brief = count == 1 and _is_brief_denial(text, owners[0])
        negates = shift < 0 and text.roles[added] == Role.NEGATION.value
        if not negates and ((owners[first] == owners[last] and not brief) or size + text.sizes[added] > _SYLLABLES):
            break
        kept = 0
        for use in range(count):
            word = _word_at(text, owners[use], places[use] + shift)
            if word >= 0 and text.same[word] == same:
                places[kept], owners[kept] = places[use] - (shift < 0), owners[use]
                kept += 1
        count, length, size = kept, length + 1, size + int(text.sizes[added])
        needed = max(needed, _SUPPORT * count)
    return count, int(length)


@inlined
def _inside_sentence(text: Text, document: int, at: int) -> bool:
    return (at > text.offsets[document]) & (text.roles[text.tokens[at - 1]] != Role.END.value)


@kernel
def _best_written(text: Text, places: Offsets, owners: Offsets, length: int, votes: Ids) -> int:
    """The use whose words have their commonest forms inside sentences. A shouted one comes last."""
    best, top = 0, -1.0
    for stage in range(3):  # count the forms, choose, clear the votes
        for use in range(len(places)):
            score = 0.0
            for at in range(places[use], places[use] + length):
                word = text.tokens[at]
                votes[word] = (
                    0 if stage == 2 else votes[word] + (stage == 0 and _inside_sentence(text, owners[use], at))
                )
                score += votes[word] / len(places) + text.usual[word]
            if text.shouted[owners[use]]:
                score = 0.0
            if stage == 1 and score > top:
                best, top = use, score
    return best


@kernel
def _surroundings(text: Text, places: Offsets, owners: Offsets, length: int) -> tuple[bool, bool, bool]:
    """The last three of `SPAN_FIELDS`."""
    after_number = before_number = in_name = 0
    for use in range(len(places)):
        document, first, last = owners[use], places[use], places[use] + length - 1
        cut = False
        word = _word_at(text, document, first - 1)
        if word >= 0:
            after_number += text.roles[word] == Role.NUMBER.value
            cut = text.naming[word] and text.naming[text.tokens[first]] and _inside_sentence(text, document, first - 1)
        word = _word_at(text, document, last + 1)
        if word >= 0:
            before_number += text.roles[word] == Role.NUMBER.value
            cut |= text.naming[word] and text.naming[text.tokens[last]] and _inside_sentence(text, document, last)
        in_name += cut
    most = _MOSTLY * len(places)
    return after_number > most, before_number > most, in_name > most


@kernel
def grow(text: Text, members: Offsets, bounds: Offsets, heads: NDArray[np.int32], spans: np.ndarray) -> None:
    """Fill `spans` with a phrase for each of each cluster's head terms."""
    slots, votes = np.full(len(text.same), -1, np.int32), np.zeros(len(text.same), np.int32)
    places = np.empty((heads.shape[1], _USES * MEMBERS), np.int64)
    owners, counts = np.empty_like(places), np.zeros(heads.shape[1], np.int64)
    for cluster in range(len(heads)):
        for slot in range(heads.shape[1]):
            counts[slot] = 0
            if heads[cluster, slot] >= 0:
                slots[heads[cluster, slot]] = slot
        for document in members[bounds[cluster] : bounds[cluster + 1]]:
            for at in range(text.offsets[document], text.offsets[document + 1]):
                slot = slots[text.same[text.tokens[at]]]
                if slot < 0 or text.roles[text.tokens[at]] != Role.TERM.value:
                    continue
                count = counts[slot]
                if count < _USES or owners[slot, count - _USES] != document:
                    spans[cluster, slot].members += count == 0 or owners[slot, count - 1] != document
                    places[slot, count], owners[slot, count] = at, document
                    counts[slot] += 1
        for slot in range(heads.shape[1]):
            if counts[slot]:
                count, length = _grow(text, places[slot, : counts[slot]], owners[slot], votes)
                uses, span = places[slot, :count], spans[cluster, slot]
                best = _best_written(text, uses, owners[slot], length, votes)
                span.start, span.length, span.document = uses[best], length, owners[slot, best]
                span.after_number, span.before_number, span.in_name = _surroundings(text, uses, owners[slot], length)
            slots[heads[cluster, slot]] = -1
