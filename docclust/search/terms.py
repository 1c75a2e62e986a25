"""From hits to vectors, without the words that cannot tell one meaning of the query from another."""

from collections.abc import Callable
from functools import cache
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from docclust.search.hits import Hit
from docclust.search.query import term_keys
from docclust.text.arrays import Keys, find
from docclust.text.block import Block, Words
from docclust.text.english import english_term
from docclust.text.languages import Mode
from docclust.text.spelling import canonical_words, key_of, without_accents
from docclust.text.syllables import Role
from docclust.text.tokenizer import Tokenizer
from docclust.text.wordlists import shipped
from docclust.vectors.vocabulary import Vocabulary, fit_vocabulary
from docclust.vectors.weights import idf, weigh

Excluded = Callable[[str], bool] | None

_NO_NAME = 0.7  # the weight of an English word that is also written in lower case
_GENERAL = 0.25  # of a word such as `homepage` or `available`
# Names are joined by these; any other function word inside a label would make it a scrap of a sentence.
_JOINERS = np.array(
    [key_of(word) for word in ("of", "the", "and", "from", "for", "on", "in", "to", *ascii_lowercase)], np.uint64
)
_LONGEST_SIGNATURE = 50  # letters


class Terms(NamedTuple):
    block: Block
    vocabulary: Vocabulary
    vectors: csr_matrix  # unit rows; empty for a hit with no telling word


@cache
def _general_words() -> Keys:
    words = [canonical_words(word) for word in shipped("general")]
    keys = {key_of(word) for word in words} | {english_term(word)[0] for word in words if word.isascii()}
    return np.array(sorted(keys), np.uint64)


def _unsigned(hit: Hit, query: str) -> str:
    """The title without the site's name at its end, which would group the hits by site."""
    _, title, _, url = hit
    if url and ("-" in title or "|" in title) and (cut := max(title.rfind(" - "), title.rfind(" | "))) > 0:
        tail = without_accents(title[cut:].lower()).replace(" ", "")
        for name in url.partition("//")[2].partition("/")[0].split(".")[:-1]:
            if len(name) > 2 and name in tail and name not in query and len(tail) < _LONGEST_SIGNATURE:
                return title[:cut]
    return title


def _worth(terms: Keys, words: Words, query: str) -> np.ndarray:
    """What a hundred snippets are too few to show: that names tell more than other words, and the query nothing."""
    table, worth = words.table, np.ones(len(terms) + 1, np.float32)  # the last place is for words that are no terms
    columns = find(terms, table["term"])
    worth[columns[(table["mode"] == Mode.ENGLISH) & (words.text[words.bounds[:-1]] >= ord("a"))]] = _NO_NAME
    worth[find(terms, _general_words())] = _GENERAL
    asked = np.array(list(term_keys(query)), np.uint64)
    worth[find(terms, asked)] = worth[columns[find(asked, table["bare"]) >= 0]] = 0
    return worth[:-1]


def terms_of(hits: list[Hit], query: str, tokenizer: Tokenizer, excluded_words: Excluded) -> Terms:
    letters = without_accents(query.lower()).replace(" ", "")
    block = tokenizer([f"{_unsigned(hit, letters)}\n{hit.snippet}" for hit in hits])
    words = block.words.table
    loose = (words["mode"] == Mode.ENGLISH) & (words["role"] == Role.STOP) & (find(_JOINERS, words["term"]) < 0)
    words["role"][loose] = Role.PAUSE  # which no label reaches across
    if excluded_words:
        rows = np.flatnonzero(words["role"] <= Role.NEGATION)
        spelled = block.words.spell(rows)
        excluded = [excluded_words(word) or (not word.islower() and excluded_words(word.lower())) for word in spelled]
        words["role"][rows[np.array(excluded, np.bool_)]] = Role.PAUSE
    # Words that only one hit has link nothing, but they show how little of it the shared words are.
    vocabulary = fit_vocabulary(block, fewest=1, spelled=False)
    counts = vocabulary.count(block)
    vectors = weigh(counts, idf(counts) * _worth(vocabulary.keys, block.words, query))
    vectors.eliminate_zeros()
    return Terms(block, vocabulary, vectors)
