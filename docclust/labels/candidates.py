"""The phrases that could name each cluster."""

import itertools

import numpy as np
from numpy.typing import NDArray

from docclust.jit import kernel
from docclust.labels.growing import MEMBERS, SPAN_FIELDS, as_text, grow
from docclust.labels.wording import Phrase, Word, phrase_of, trimmed
from docclust.text.arrays import find, number, offsets_of, take_spans
from docclust.text.block import Block
from docclust.text.languages import Mode
from docclust.text.syllables import spelled_out
from docclust.vectors.vocabulary import Vocabulary

_CANDIDATES = 12  # terms of each cluster that are grown into phrases
_UNIT, _PART_OF_NAME, _BARE = 0.4, 0.3, 0.6  # what `tỷ đồng`, `Nguyễn Thị` and `do an` are worth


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


def _specific_terms(centroids: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Each cluster's best columns, by weight times the root of its share of that term's weight; and those merits."""
    merits = np.maximum(centroids, 0)  # a medoid's projection has terms below 0
    totals = np.maximum(merits.sum(axis=0), np.float32(1e-12))
    for own in merits:  # in place: at k = 1,000 each copy is hundreds of megabytes
        own *= np.sqrt(own / totals)
    columns = top_columns(merits, most)
    return columns, np.take_along_axis(merits, columns, axis=1)


def _spelled(block: Block, starts: np.ndarray, ends: np.ndarray) -> list[list[Word]]:
    """The words of each span of tokens, with shorthand in full."""
    tokens, bounds = take_spans(block.tokens, starts, ends)
    places, firsts = number(tokens.astype(np.uint64))
    rows, texts = block.words.table[tokens[firsts]], block.words.spell(tokens[firsts])
    english = rows["mode"] == Mode.ENGLISH
    for row in np.flatnonzero(~english).tolist():
        texts[row] = spelled_out(texts[row])
    known = list(map(Word, texts, rows["role"].tolist(), english.tolist(), rows["term"].tolist()))
    words = [known[place] for place in places.tolist()]
    return [words[start:end] for start, end in itertools.pairwise(bounds.tolist())]


def candidate_phrases(
    block: Block, clusters: np.ndarray, centroids: np.ndarray, vocabulary: Vocabulary, most: int = _CANDIDATES
) -> list[list[Phrase]]:
    """Up to `most` phrases that could name each cluster, best first. `clusters` gives each document's, or -1."""
    columns, merits = _specific_terms(centroids, most)
    text, keys = as_text(block)
    heads = np.where(merits > 0, find(keys, vocabulary.keys[columns].ravel()).reshape(columns.shape), np.int32(-1))
    order = np.argsort(clusters, kind="stable")
    edges = np.searchsorted(clusters[order], np.arange(len(centroids) + 1)).tolist()
    members = [order[start : min(end, start + MEMBERS)] for start, end in itertools.pairwise(edges)]
    sizes = np.array([len(rows) for rows in members])
    spans = np.zeros(heads.shape, SPAN_FIELDS)
    grow(text, np.concatenate(members), offsets_of(sizes), heads, spans)

    named, slots = np.nonzero(spans["length"])
    spans = spans[named, slots]
    scores = merits[named, slots] * np.sqrt(spans["members"] / sizes[named])
    scores[spans["after_number"]] *= _UNIT
    scores[spans["in_name"]] *= _PART_OF_NAME
    scores[block.words.table["mode"][block.tokens[spans["start"]]] == Mode.BARE] *= _BARE
    ends = np.minimum(spans["start"] + spans["length"] + 1, block.offsets[spans["document"] + 1])
    words = map(
        trimmed, _spelled(block, spans["start"], ends), spans["length"].tolist(), spans["before_number"].tolist()
    )
    candidates: list[list[Phrase]] = [[] for _ in members]
    for cluster, phrase in zip(named.tolist(), map(phrase_of, words, scores.tolist()), strict=True):
        candidates[cluster].append(phrase)
    return [sorted(phrases, key=lambda phrase: -phrase.score) for phrases in candidates]
