"""Which of a pile's words become terms, and how each is spelled."""

import numpy as np
from numpy.typing import NDArray

from docclust.jit import kernel
from docclust.text.arrays import Ids, Mask, Offsets, find, number
from docclust.text.block import Block, Words
from docclust.text.languages import Mode
from docclust.text.syllables import Role
from docclust.vectors.accents import Matches, is_bare, match_accents, no_matches
from docclust.vectors.lexicon import Lexicon

MOST_TERMS = 100_000  # in each language; past that the rarest are dropped
_SMALL = 50  # documents; so few need every word, even those that only one of them has


@kernel
def _tally(
    tokens: Ids, offsets: Offsets, rows: Offsets, shouted: Mask, terms: Ids, roles: NDArray[np.uint8],
    tallies: NDArray[np.int32],
) -> None:  # fmt: skip
    """Fill the columns of `tallies`: each word's uses, its claim to spell its term, and each term's documents.

    The claim is 2 for each use inside a sentence, and 1 for having any use. Shouted uses count for neither.
    """
    for document in rows:
        inside, cased = False, not shouted[document]
        for at in range(offsets[document], offsets[document + 1]):
            word = tokens[at]
            tallies[word, 0] += 1
            if cased:
                tallies[word, 1] = (tallies[word, 1] + 2 * inside) | 1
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


def fit_lexicon(block: Block, rows: Offsets, whole: Mask, fewest: int | None, accents: bool, spelled: bool) -> Lexicon:
    table = block.words.table
    terms, firsts = number(table["term"])
    keys, tallies = table["term"][firsts], np.zeros((len(table), 4), np.int32)
    _tally(block.tokens, block.offsets, rows, block.documents["shouted"].copy(), terms, table["role"].copy(), tallies)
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
