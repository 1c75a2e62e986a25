"""Which terms are columns, how they are spelled, and how often each document uses them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from docclust.jit import kernel
from docclust.parallel import spans, thread_map
from docclust.text.arrays import Ids, Keys, Mask, Offsets, find, number, offsets_of
from docclust.text.block import Block, Words
from docclust.text.languages import Language, Mode
from docclust.text.spelling import KEY_BASE
from docclust.text.syllables import Role
from docclust.vectors.accents import Matches, is_bare, match_accents, no_matches

MOST_TERMS = 100_000  # in each language; past that the rarest are dropped
_SMALL = 50  # documents; so few need every word, even those that only one of them has
_ROWS_AT_ONCE = 2048
_SHORT = 30  # terms in a document
_SYLLABLE_SHARE, _NEGATION_SHARE = np.float32(0.4), np.float32(0.3)  # of a use, in a short document


@dataclass(frozen=True)
class Lexicon:
    """The terms of one pile of documents, commonest first."""

    keys: Keys
    spellings: list[str]
    accents: Matches

    def readings(self, words: np.ndarray) -> sparse.csr_matrix:
        """How much one use of each word counts for each term."""
        direct = np.where(words["role"] <= Role.NEGATION, find(self.keys, words["term"]), -1)
        if not len(self.accents.bare) or not (bare := is_bare(words)).any():
            return _selection(direct, len(self.keys))
        match_ids, firsts = number(self.accents.bare)
        match = np.where(bare, find(self.accents.bare[firsts], words["bare"]), -1)
        readings = _selection(np.where(match < 0, direct, -1), len(self.keys))
        if match.max() < 0:
            return readings
        columns = find(self.keys, self.accents.terms)
        known = (columns >= 0) & (self.accents.shares > 0)
        entries = self.accents.shares[known], (match_ids[known], columns[known])
        return readings + _selection(match, len(firsts)) @ sparse.csr_matrix(entries, (len(firsts), len(self.keys)))

    def short_readings(self, words: np.ndarray) -> sparse.csr_matrix:
        """The same in a short Vietnamese text, which has few words in common with any other.

        A compound counts for its syllables too, so that `giá` ties `tăng giá` to `giá cao`. A negation counts for
        less, or it would tie complaints on every subject.
        """
        rows = np.flatnonzero((words["head"] > 0) & (words["role"] == Role.TERM))
        syllables = words[np.repeat(rows, 2)]
        syllables["term"][::2] = words["head"][rows]
        syllables["term"][1::2] -= words["head"][rows] * np.uint64(KEY_BASE)
        syllables["bare"] = np.where(is_bare(words[rows]).repeat(2), syllables["term"], 0)
        offsets = np.searchsorted(rows, np.arange(len(words) + 1)) * 2
        parts = _ones(np.arange(len(syllables), dtype=np.int32), offsets, len(syllables)) @ self.readings(syllables)
        shares = sparse.diags(np.where(words["role"] == Role.NEGATION, _NEGATION_SHARE, np.float32(1)), format="csr")
        return shares @ self.readings(words) + _SYLLABLE_SHARE * parts


def _selection(columns: np.ndarray, width: int) -> sparse.csr_matrix:
    chosen = columns >= 0
    return _ones(columns[chosen], offsets_of(chosen), width)


def _ones(columns: Ids, offsets: Offsets, width: int) -> sparse.csr_matrix:
    narrow = offsets.astype(np.int32) if len(columns) < 2**31 else offsets  # or SciPy widens the columns to look
    return sparse.csr_matrix((np.ones(len(columns), np.float32), columns, narrow), (len(offsets) - 1, width))


@dataclass(frozen=True)
class Vocabulary:
    """Each pile has columns of its own, so that documents in different piles have nothing in common."""

    lexicons: Sequence[Lexicon]

    def __len__(self) -> int:
        return sum(len(lexicon.keys) for lexicon in self.lexicons)

    @cached_property
    def terms(self) -> list[str]:
        return [spelling for lexicon in self.lexicons for spelling in lexicon.spellings]

    @cached_property
    def keys(self) -> Keys:
        return np.concatenate([lexicon.keys for lexicon in self.lexicons])

    @property
    def piles(self) -> np.ndarray:
        """Each column's pile."""
        return np.repeat(np.arange(len(self.lexicons)), [len(lexicon.keys) for lexicon in self.lexicons])

    def count(self, block: Block, piles: np.ndarray | None = None, plain: bool = True) -> sparse.csr_matrix:
        """Documents by terms, float32. A word typed without accents may count in part for several terms.

        Unless `plain`, short Vietnamese documents have readings of their own.
        """
        words, facts = block.words.table, block.documents
        short = (facts["terms"] <= _SHORT) & (facts["language"] == Language.VI) & (not plain)
        each = [lexicon.readings(words) for lexicon in self.lexicons]
        if short.any():
            pairs = zip(each, self.lexicons, strict=True)
            each = [sparse.vstack([usual, lexicon.short_readings(words)], "csr") for usual, lexicon in pairs]
        readings = each[0] if len(each) == 1 else sparse.block_diag(each, "csr")
        shifts = (short * len(words)).astype(np.int32)  # to each document's own rows of the readings
        if piles is not None and len(each) > 1:
            shifts += piles.astype(np.int32) * each[0].shape[0]

        def count_rows(span: tuple[int, int]) -> sparse.csr_matrix:
            offsets = block.offsets[span[0] : span[1] + 1]
            tokens = block.tokens[offsets[0] : offsets[-1]]
            if (own := shifts[slice(*span)]).any():
                tokens = tokens + np.repeat(own, np.diff(offsets))
            counts = _ones(tokens, offsets - offsets[0], readings.shape[0]) @ readings
            counts.sort_indices()
            return counts

        parts = list(thread_map(count_rows, spans(len(block), _ROWS_AT_ONCE) or [(0, 0)]))
        return parts[0] if len(parts) == 1 else sparse.vstack(parts, "csr")


@kernel
def _tally(
    tokens: Ids, offsets: Offsets, rows: Offsets, terms: Ids, roles: NDArray[np.uint8], tallies: NDArray[np.int32]
) -> None:
    """Fill the columns of `tallies`: each word's uses, its uses inside a sentence, and each term's documents."""
    for document in rows:
        inside = False
        for at in range(offsets[document], offsets[document + 1]):
            word = tokens[at]
            tallies[word, 0] += 1
            tallies[word, 1] += inside
            inside = roles[word] < Role.PAUSE.value or (inside and roles[word] == Role.PAUSE.value)
            tallies[terms[word], 2] += tallies[terms[word], 3] != document + 1 and roles[word] <= Role.NEGATION.value
            if roles[word] <= Role.NEGATION.value:
                tallies[terms[word], 3] = document + 1


@kernel
def _rescue(tokens: Ids, offsets: Offsets, rows: Offsets, terms: Ids, covered: Mask, whole: Mask, kept: Mask) -> None:
    """Keep all the terms of the documents marked `whole`, and of those that would otherwise have none."""
    for document in rows:
        at, end = offsets[document], offsets[document + 1]
        while at < end and not covered[tokens[at]]:
            at += 1
        if at == end or whole[document]:
            for at in range(offsets[document], end):
                kept[terms[tokens[at]]] = True


def _spellings(words: Words, terms: Ids, tallies: np.ndarray, wanted: np.ndarray) -> list[str]:
    """Each term's commonest form inside a sentence, where a capital means a name; ties go to lower case."""
    table, is_wanted = words.table, np.zeros(len(terms), np.bool_)
    is_wanted[wanted] = True
    rows = np.flatnonzero(is_wanted[terms] & (tallies[:, 0] > 0) & (table["role"] <= Role.NEGATION))
    capital = (words.text[words.bounds[rows]] - np.uint8(ord("A"))) < 26
    shorthand = (table["syllables"][rows] == 1) & (table["mode"][rows] == Mode.BARE)
    rows = rows[np.lexsort((table["written"][rows], ~capital, tallies[rows, 0], tallies[rows, 1], ~shorthand))]
    best = np.zeros(len(terms), np.int64)
    best[terms[rows]] = rows  # the last assignment stands
    return words.spell(best[wanted])


def fewest_documents(documents: int) -> int:
    """How many of a pile's documents must have a term for it to be a column."""
    return 1 if documents <= _SMALL else 2


def _fit_lexicon(block: Block, rows: Offsets, whole: Mask, fewest: int | None, accents: bool, spelled: bool) -> Lexicon:
    table = block.words.table
    terms, firsts = number(table["term"])
    keys, tallies = table["term"][firsts], np.zeros((len(table), 4), np.int32)
    _tally(block.tokens, block.offsets, rows, terms, table["role"].copy(), tallies)
    documents = tallies[: len(keys), 2].astype(np.float64)

    matches = match_accents(table, tallies[:, 0]) if accents else no_matches()
    sources, targets = find(keys, matches.bare), find(keys, matches.terms)
    borrowed = (sources >= 0) & (sources != targets) & (matches.shares > 0)
    is_read = np.zeros(len(keys), np.bool_)  # as itself, by some word
    matched = is_bare(table)
    matched[matched] = find(np.unique(matches.bare), table["bare"][matched]) >= 0
    is_read[terms[~matched & (tallies[:, 0] > 0) & (table["role"] <= Role.NEGATION)]] = True
    documents[targets[borrowed]] += documents[sources[borrowed]]

    kept = documents >= (fewest or fewest_documents(len(rows)))
    if fewest is None:
        covered = (kept[terms] | matched) & (table["role"] == Role.TERM)
        _rescue(block.tokens, block.offsets, rows, terms, covered, whole, kept)
    chosen = np.flatnonzero(kept & is_read)
    chosen = chosen[np.argsort(keys[chosen])]  # the keys differ, so this and the next are a quicker lexsort
    chosen = chosen[np.argsort(-documents[chosen], kind="stable")][:MOST_TERMS]
    useful = (matches.shares == 0) | (find(keys[chosen], matches.terms) >= 0)
    matches = Matches(*(column[useful] for column in matches))
    return Lexicon(keys[chosen], _spellings(block.words, terms, tallies, chosen) if spelled else [], matches)


def fit_vocabulary(
    block: Block,
    piles: np.ndarray | None = None,
    whole: Mask | None = None,
    fewest: int | None = None,
    accents: bool = True,
    spelled: bool = True,
) -> Vocabulary:
    """Terms that at least `fewest` documents of a pile use; by default as many as suits the pile's size.

    The documents marked `whole` keep all their terms. With `accents`, bare words count as their accented forms.
    Unless `spelled`, the terms have keys and no spellings, which are most of the work on a small block.
    """
    piles = np.zeros(len(block), np.int8) if piles is None else piles
    whole = np.zeros(len(block), np.bool_) if whole is None else whole
    members = [np.flatnonzero(piles == pile) for pile in range(piles.max(initial=0) + 1)]
    return Vocabulary([_fit_lexicon(block, rows, whole, fewest, accents, spelled) for rows in members])
