"""Every term that a model keeps count of: those that it clusters by, and rare ones that may come to matter."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from docclust.text.arrays import Keys, Mask, find, number
from docclust.text.block import Block
from docclust.text.languages import Language
from docclust.vectors.accents import Matches, no_matches
from docclust.vectors.lexicon import Lexicon
from docclust.vectors.selection import MOST_TERMS, fewest_documents
from docclust.vectors.space import Piles, Space
from docclust.vectors.vocabulary import Vocabulary, fit_vocabulary

MOST_RARE_TERMS = 100_000  # in each language; past that, those not met for longest are forgotten


@dataclass(frozen=True)
class Pile:
    language: Language | None  # None where all documents are one pile
    clustered: bool  # false while the language has too few documents for clusters of its own
    documents: int  # over which the terms were counted
    accents: Matches


@dataclass(frozen=True)
class Terms:
    """One entry for each term of each pile, pile after pile."""

    each_pile: Sequence[Pile]
    pile: NDArray[np.int8]
    keys: Keys
    spellings: np.ndarray  # of str; blank for a rare term that only one document has
    frequencies: NDArray[np.int64]  # how many documents have it
    weights: NDArray[np.float32]  # 0 for a rare term

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def columns(self) -> NDArray[np.int64]:
        """The terms that vectors are made of."""
        return np.flatnonzero(self.weights > 0)

    @property
    def piles(self) -> Piles:
        return Piles(tuple(own.language for own in self.each_pile if own.clustered and own.language is not None))

    def pile_of(self, documents: np.ndarray) -> NDArray[np.int8]:
        """As `Piles.of`, but a language without clusters is counted apart, ready for the day that it has some."""
        return self.piles.of(documents) | self.piles.strangers(documents)

    def take(self, chosen: np.ndarray) -> Self:
        columns = (self.pile, self.keys, self.spellings, self.frequencies, self.weights)
        return type(self)(self.each_pile, *(column[chosen] for column in columns))

    def vocabulary(self, piles: int) -> Vocabulary:
        owns = ((self.pile == index, pile.accents) for index, pile in enumerate(self.each_pile[:piles]))
        return Vocabulary([Lexicon(self.keys[own], self.spellings[own].tolist(), accents) for own, accents in owns])


def terms_of(space: Space) -> Terms:
    """The terms of a fit, not yet counted."""
    lexicons, spoken = space.vocabulary.lexicons, space.piles.languages
    piles = [Pile(code, True, 0, own.accents) for code, own in zip(spoken or [None], lexicons, strict=True)]
    if len(spoken) == 1:
        piles.append(Pile(Language.EN if spoken[0] == Language.VI else Language.VI, False, 0, no_matches()))
    pile, spellings = space.vocabulary.piles.astype(np.int8), np.array(space.vocabulary.terms, object)
    return Terms(piles, pile, space.vocabulary.keys, spellings, np.zeros(len(pile), np.int64), space.weights)


def moved(matrix: sparse.csr_matrix, places: np.ndarray, width: int) -> sparse.csr_matrix:
    """The same rows, with column j at places[j]."""
    return sparse.csr_matrix((matrix.data, places[matrix.indices], matrix.indptr), (matrix.shape[0], width))


def _more_accents(old: Matches, found: Matches, weighed: Keys) -> Matches:
    """A bare word that the model already reads in some way is still read in that way."""
    read = np.concatenate([old.bare, weighed])
    news = find(read[number(read)[1]], found.bare) < 0
    return Matches(*(np.append(getattr(old, name), getattr(found, name)[news]) for name in Matches._fields))


def counted(terms: Terms, block: Block, plain: bool) -> tuple[Terms, np.ndarray, sparse.csr_matrix]:
    """The terms with the block's counted in, its new ones as rare; where the former terms now are; and its counts."""
    pile_of = terms.pile_of(block.documents)
    piles, pile, keys, spellings = list(terms.each_pile), [terms.pile], [terms.keys], [terms.spellings.copy()]
    for index, found in enumerate(fit_vocabulary(block, pile_of, fewest=1, accents=not plain).lexicons):
        own, spelled = np.flatnonzero(terms.pile == index), np.array(found.spellings, object)
        places = find(terms.keys[own], found.keys)
        news, again = places < 0, own[places[places >= 0]]
        spellings[0][again] = np.where(terms.spellings[again] == "", spelled[~news], terms.spellings[again])
        pile.append(np.full(news.sum(), index, np.int8))
        keys.append(found.keys[news])
        spellings.append(spelled[news])
        piles[index] = replace(
            piles[index],
            documents=piles[index].documents + int(np.count_nonzero(pile_of == index)),
            accents=_more_accents(piles[index].accents, found.accents, terms.keys[own[terms.weights[own] > 0]]),
        )
    added = (0, sum(map(len, keys[1:])))
    numbers = np.pad(terms.frequencies, added), np.pad(terms.weights, added)
    grown = Terms(piles, np.concatenate(pile), np.concatenate(keys), np.concatenate(spellings), *numbers)
    order = np.argsort(grown.pile, kind="stable")
    grown = grown.take(order)
    counts = grown.vocabulary(len(piles)).count(block, pile_of, plain)
    frequencies = grown.frequencies + counts.getnnz(axis=0)
    return replace(grown, frequencies=frequencies), np.argsort(order)[: len(terms)], counts


def worth_weighing(terms: Terms, insisted: np.ndarray) -> Mask:
    """Those with a weight, those that enough documents now have, and those `insisted` on: the commonest of them."""
    chosen = terms.weights > 0
    chosen[insisted] = True
    for index, pile in enumerate(terms.each_pile):
        own = terms.pile == index
        chosen |= own & (terms.frequencies >= fewest_documents(pile.documents)) & (terms.spellings != "")
        ranked = np.flatnonzero(own & chosen)
        ranked = ranked[np.argsort(-terms.frequencies[ranked], kind="stable")]
        chosen[ranked[MOST_TERMS if pile.clustered else 0 :]] = False
    return chosen


def pruned(terms: Terms, lately: np.ndarray) -> tuple[Terms, np.ndarray]:
    """Forget what there is no room or need for. Rare terms are kept latest first. Also returns which terms stay."""
    rank = np.full(len(terms), 2)
    rank[lately] = 1
    rank[terms.columns] = 0
    kept, piles = [], []
    for index, pile in enumerate(terms.each_pile):
        own = np.flatnonzero((terms.pile == index) & ((terms.frequencies > 0) | (rank == 0)))
        kept.append(own[np.argsort(rank[own], kind="stable")][: np.count_nonzero(rank[own] == 0) + MOST_RARE_TERMS])
        useful = (pile.accents.shares == 0) | (find(terms.keys[kept[-1]], pile.accents.terms) >= 0)
        piles.append(replace(pile, accents=Matches(*(column[useful] for column in pile.accents))))
    # A word of one document may be somebody's name, and the next document to have it will spell it again.
    spellings = np.where((terms.frequencies > 1) | (rank == 0), terms.spellings, "")
    staying = np.concatenate(kept)
    return replace(terms, each_pile=piles, spellings=spellings).take(staying), staying
