"""Short names for clusters: their most telling terms, each grown into the phrase that it usually stands in."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from docclust.jit import inlined, kernel
from docclust.text.arrays import Ids, Keys, Offsets, find, number, offsets_of, take_spans
from docclust.text.block import Block
from docclust.text.languages import Mode
from docclust.text.spelling import without_accents
from docclust.text.syllables import Role
from docclust.text.wordlists import shipped
from docclust.vectors.vocabulary import Vocabulary

_CANDIDATES = 12  # terms of each cluster that are grown into phrases
_MEMBERS = 400  # of each cluster that are read
_USES = 3  # of a term that count in one document
_SUPPORT = 0.45  # of a term's uses that must share a phrase
_SYLLABLE_SUPPORT = 0.28  # the same for a lone Vietnamese syllable, which says little by itself
_SYLLABLES = 5  # in a phrase
_SHORT = 12  # tokens in a document that is little more than a phrase itself
_PARTICLES = frozenset(["in", "out", "up", "off", "down"])
_SAME_START = 5  # letters that make `Japan` and `Japanese` repeat each other
_LENGTH = 42  # characters in a label, past its first phrase
_TERM, _NEGATION = int(Role.TERM), int(Role.NEGATION)  # an enum's attributes are slow to reach


class _Text(NamedTuple):
    tokens: Ids
    offsets: Offsets
    same: Ids  # of each word: one number for all the forms of a term, and for all negations
    roles: NDArray[np.uint8]
    sizes: NDArray[np.uint8]  # in syllables
    supports: NDArray[np.float64]
    usual: NDArray[np.float64]  # how well each word stands for its term in the whole collection


class _Word(NamedTuple):
    text: str
    role: int
    english: bool
    term: int


class Phrase(NamedTuple):
    text: str
    score: float
    parts: frozenset[str]  # its syllables and stems, to tell when two phrases repeat each other


@inlined
def _commonest(text: _Text, places: Offsets, owners: Offsets, count: int, shift: int, votes: Ids) -> tuple[int, int]:
    """The word that stands most often at `shift` from the places, and how often."""
    best, most = -1, 0
    for counting in (1, 0):  # the second round clears the votes
        for use in range(count):
            at = places[use] + shift
            if text.offsets[owners[use]] <= at < text.offsets[owners[use] + 1]:
                word = text.same[text.tokens[at]]
                votes[word] = (votes[word] + (text.roles[text.tokens[at]] < Role.NUMBER.value)) * counting
                if votes[word] > most:
                    best, most = word, votes[word]
    return best, most


@inlined
def _is_brief_denial(text: _Text, document: int) -> bool:
    """Such as `cannot log in`, which is best named whole even where no other document agrees."""
    start, end, denies = text.offsets[document], text.offsets[document + 1], False
    for at in range(start, min(end, start + _SHORT)):
        denies |= text.roles[text.tokens[at]] == Role.NEGATION.value
    return denies and end - start <= _SHORT


@kernel
def _grow(text: _Text, places: Offsets, owners: Offsets, count: int, votes: Ids) -> tuple[int, int, int]:
    """Extend a term's uses word by word while enough of them agree. Returns the best written span, and its document."""
    head = text.tokens[places[0]]
    needed, length, size = text.supports[head] * count, 1, int(text.sizes[head])
    while size < _SYLLABLES:
        word, most = _commonest(text, places, owners, count, -1, votes)
        after, most_after = _commonest(text, places, owners, count, length, votes)
        shift = length if most_after > most else -1
        if shift > 0:
            word, most = after, most_after
        if most < needed:
            break
        first = last = -1
        for use in range(count):
            at = places[use] + shift
            if text.offsets[owners[use]] <= at < text.offsets[owners[use] + 1] and text.same[text.tokens[at]] == word:
                first, last = use if first < 0 else first, use
        added = text.tokens[places[first] + shift]
        brief = count == 1 and _is_brief_denial(text, owners[0])
        negates = shift < 0 and text.roles[added] == Role.NEGATION.value
        if not negates and ((owners[first] == owners[last] and not brief) or size + text.sizes[added] > _SYLLABLES):
            break
        kept = 0
        for use in range(count):
            at = places[use] + shift
            if text.offsets[owners[use]] <= at < text.offsets[owners[use] + 1] and text.same[text.tokens[at]] == word:
                places[kept], owners[kept] = places[use] - (shift < 0), owners[use]
                kept += 1
        count, length, size = kept, length + 1, size + int(text.sizes[added])
        needed = max(needed, _SUPPORT * count)

    best, top = 0, -1.0
    for stage in range(3):  # count each word's forms inside sentences, choose the commonest span, clear the votes
        for use in range(count):
            score = 0.0
            for at in range(places[use], places[use] + length):
                word = text.tokens[at]
                inside = at > text.offsets[owners[use]] and text.roles[text.tokens[at - 1]] != Role.END.value
                votes[word] = 0 if stage == 2 else votes[word] + (stage == 0 and inside)
                score += votes[word] / count + text.usual[word]
            if stage == 1 and score > top:
                best, top = use, score
    return places[best], length, owners[best]


@kernel
def _phrases(text: _Text, members: Offsets, bounds: Offsets, heads: NDArray[np.int32]) -> NDArray[np.int64]:
    """For each cluster's head terms: the start, length and document of a phrase, and how many members have the term."""
    found = np.zeros((len(heads), heads.shape[1], 4), np.int64)
    slots, votes = np.full(len(text.same), -1, np.int32), np.zeros(len(text.same), np.int32)
    places = np.empty((heads.shape[1], _USES * _MEMBERS), np.int64)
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
                    found[cluster, slot, 3] += count == 0 or owners[slot, count - 1] != document
                    places[slot, count], owners[slot, count] = at, document
                    counts[slot] += 1
        for slot in range(heads.shape[1]):
            if counts[slot]:
                start, length, owner = _grow(text, places[slot], owners[slot], counts[slot], votes)
                found[cluster, slot, 0], found[cluster, slot, 1], found[cluster, slot, 2] = start, length, owner
            slots[heads[cluster, slot]] = -1
    return found


def _as_text(block: Block) -> tuple[_Text, Keys]:
    table = block.words.table
    keys = np.where(table["role"] == Role.NEGATION, np.uint64(0), table["term"])
    same, firsts = number(keys)
    uses = np.bincount(block.tokens[:1_000_000], minlength=len(table))
    usual = uses / np.maximum(np.bincount(same, uses)[same], 1) - (table["mode"] == Mode.BARE)
    sizes = table["syllables"].copy()
    supports = np.where((sizes == 1) & (table["mode"] != Mode.ENGLISH), _SYLLABLE_SUPPORT, _SUPPORT)
    return _Text(block.tokens, block.offsets, same, table["role"].copy(), sizes, supports, usual + 1), keys[firsts]


def top_columns(rows: np.ndarray, count: int) -> NDArray[np.int64]:
    """The columns of each row's largest values, largest first; ties go to the earlier column."""
    found = np.empty((len(rows), min(count, rows.shape[1])), np.int64)
    if found.size:
        _top_columns(np.ascontiguousarray(rows, np.float32), found)
    return found


@kernel
def _top_columns(rows: NDArray[np.float32], found: NDArray[np.int64]) -> None:
    for row in range(len(rows)):
        values, best, held = rows[row], found[row], 0
        for column in range(len(values)):
            if held < len(best) or values[column] > values[best[-1]]:
                held = min(held + 1, len(best))
                place = held - 1
                while place and values[best[place - 1]] < values[column]:
                    best[place] = best[place - 1]
                    place -= 1
                best[place] = column


def _spelled(block: Block, starts: np.ndarray, ends: np.ndarray) -> list[list[_Word]]:
    """The words of each span of tokens."""
    tokens, bounds = take_spans(block.tokens, starts, ends)
    places, firsts = number(tokens.astype(np.uint64))
    rows = block.words.table[tokens[firsts]]
    columns = rows["role"], rows["mode"] == Mode.ENGLISH, rows["term"]
    known = list(map(_Word, block.words.spell(tokens[firsts]), *(column.tolist() for column in columns)))
    words = [known[place] for place in places.tolist()]
    return [words[start:end] for start, end in itertools.pairwise(bounds.tolist())]


def _trimmed(words: list[_Word], length: int) -> list[_Word]:
    """A span without the function words at its edges, save a leading negation and the `in` of `cannot log in`.

    `words` holds one more than the span's `length`, unless the document ends there.
    """
    if length == 1:
        return words[:1]
    roles = [word.role for word in words[:length]]
    terms = [place for place, role in enumerate(roles) if role == _TERM]
    telling = [at for at in terms if not words[at].text.isascii() or words[at].text not in shipped("vague")] or terms
    first, last = min(telling[0], roles.index(_NEGATION) if _NEGATION in roles else length), telling[-1] + 1
    if last < length and words[last].text.lower() in _PARTICLES:
        closes = last + 1 == len(words) or words[last + 1].role >= Role.STOP
        last += closes and roles[first] == _NEGATION
    return words[first:last]


def _readability(text: str, english: bool, compound: bool) -> float:
    """Names, compounds and nouns say what a topic is; lone verbs and syllables seldom do."""
    if text.lower() in shipped("vague"):
        return 0.25
    if " " in text:
        return 1.1 if english else 1.25 if compound else 1.0
    if english:
        is_verb_or_adverb = text.endswith(("ed", "ly")) and not text.endswith("eed")
        return 0.5 if text.islower() and (len(text) < 3 or is_verb_or_adverb) else 1.0
    return 0.6 if len(text) < 3 or not text.isascii() else 0.9


def _phrase(words: list[_Word], merit: float) -> Phrase:
    text, parts = " ".join([word.text for word in words]), []
    for word in words:
        if word.role == _TERM:
            parts.append(str(word.term))
            parts += [part[:_SAME_START] for part in without_accents(word.text.lower()).split()]
    if text.isupper() and " " in text and (text.count(" ") > 1 or not text.replace("Đ", "D").isascii()):
        text = text.lower()  # shouting, not an abbreviation
    compound = any(" " in word.text for word in words)
    return Phrase(text, merit * _readability(text, words[0].english, compound), frozenset(parts))


def candidate_phrases(
    block: Block, clusters: np.ndarray, centroids: np.ndarray, vocabulary: Vocabulary, most: int = _CANDIDATES
) -> list[list[Phrase]]:
    """Up to `most` phrases that could name each cluster, best first. `clusters` gives each document's, or -1."""
    centroids = np.maximum(centroids, 0)  # a medoid's projection has terms below 0
    specific = centroids * np.sqrt(centroids / np.maximum(centroids.sum(axis=0), np.float32(1e-12)))
    columns = top_columns(specific, most)
    text, keys = _as_text(block)
    merits = np.take_along_axis(specific, columns, axis=1)
    heads = np.where(merits > 0, find(keys, vocabulary.keys[columns].ravel()).reshape(columns.shape), np.int32(-1))
    order = np.argsort(clusters, kind="stable")
    edges = np.searchsorted(clusters[order], np.arange(len(centroids) + 1)).tolist()
    members = [order[start : min(end, start + _MEMBERS)] for start, end in itertools.pairwise(edges)]
    sizes = np.array([len(rows) for rows in members])
    found = _phrases(text, np.concatenate(members), offsets_of(sizes), heads)

    named, slots = np.nonzero(found[:, :, 1])
    starts, lengths, owners, having = found[named, slots].T
    scores = merits[named, slots] * np.sqrt(having / sizes[named])
    spans = _spelled(block, starts, np.minimum(starts + lengths + 1, block.offsets[owners + 1]))
    candidates: list[list[Phrase]] = [[] for _ in members]
    for cluster, words, length, score in zip(named.tolist(), spans, lengths.tolist(), scores.tolist(), strict=True):
        candidates[cluster].append(_phrase(_trimmed(words, length), score))
    return [sorted(phrases, key=lambda phrase: -phrase.score) for phrases in candidates]


def _chosen(phrases: Sequence[Phrase], most: int) -> list[str]:
    chosen: list[Phrase] = []
    for phrase in phrases:
        if len(chosen) == most:
            break
        fits = not chosen or sum(len(other.text) + 2 for other in chosen) + len(phrase.text) <= _LENGTH
        worthy = len(chosen) < 2 or phrase.score >= 0.5 * chosen[0].score
        if fits and worthy and not any(phrase.parts & other.parts for other in chosen):
            chosen.append(phrase)
    return [phrase.text for phrase in chosen]


def _options(phrases: Sequence[Phrase], most: int) -> Iterator[list[str]]:
    """Labels for one cluster, best first, and without end."""
    for skip, keep in itertools.product(range(6), (2, 1, 0)):
        yield _chosen([*phrases[:keep], *phrases[keep + skip :]], most)
    yield from ([phrase.text] for phrase in phrases)
    *others, last = _chosen(phrases, most) or ["…"]
    yield from ([*others, f"{last} ({number})"] for number in itertools.count(2))


def distinct_labels(candidates: Sequence[Sequence[Phrase]], taken: Sequence[str] = (), most: int = 3) -> list[str]:
    """A label of up to `most` phrases for each cluster, unlike the others and those `taken`. The first choose first."""
    used = {frozenset(), *(frozenset(label.lower().split(", ")) for label in taken)}
    labels = []
    for phrases in candidates:
        label = next(option for option in _options(phrases, most) if frozenset(map(str.lower, option)) not in used)
        used.add(frozenset(map(str.lower, label)))
        labels.append(", ".join(label))
    return labels
