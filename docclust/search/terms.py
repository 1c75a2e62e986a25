"""From hits to vectors, without the words that cannot tell one meaning of the query from another."""

import re
from collections.abc import Callable
from functools import cache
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
_SIGNATURE = re.compile(r"(.+) [-|–—:·»]+ (.{3,60})")
_HOST = re.compile(r"//(?:www\.)?([^/?#:]+)\.\w")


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
    if (parts := _SIGNATURE.match(hit.title[:300])) and (host := _HOST.search(hit.url)):
        tail = without_accents(parts[2].lower()).replace(" ", "")
        if any(len(name) > 2 and name in tail and name not in query for name in host[1].split(".")):
            return parts[1]
    return hit.title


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
    if excluded_words:
        rows = np.flatnonzero(words["role"] <= Role.NEGATION)
        spelled = block.words.spell(rows)
        excluded = [excluded_words(word) or (not word.islower() and excluded_words(word.lower())) for word in spelled]
        words["role"][rows[np.array(excluded, np.bool_)]] = Role.PAUSE  # which no label reaches across
    # Words that only one hit has link nothing, but they show how little of it the shared words are.
    vocabulary = fit_vocabulary(block, fewest=1, spelled=False)
    counts = vocabulary.count(block)
    vectors = weigh(counts, idf(counts) * _worth(vocabulary.keys, block.words, query))
    vectors.eliminate_zeros()
    return Terms(block, vocabulary, vectors)
