"""For each document, the passage that most ties it to its cluster, with the words that do so marked."""

from collections.abc import Iterator

import numpy as np

from docclust.errors import CHANGED, InputError
from docclust.parallel import thread_map
from docclust.read import load
from docclust.records import Document, Part
from docclust.report.sources import rereading
from docclust.result import Result
from docclust.text.arrays import take_spans
from docclust.text.block import Block
from docclust.text.mojibake import mend
from docclust.text.scan import scan
from docclust.text.syllables import Role

MARK = 0x7F  # stands before and after each marked word
_SEARCHED = 18_000_000  # characters, over all the documents
_FEWEST_SEARCHED, _MOST_SEARCHED = 400, 6000  # at the start of each
_BATCH = 1_500_000  # characters
_NOTABLE = 0.3  # of the score of an excerpt's best word
_TOP_TERMS = 10  # of a cluster, which are always marked
_MID_SENTENCE = 0.5  # what a passage is worth if it starts inside a sentence
_STRIDE = 16  # words between such starts


def _body(document: Document, title: str, garbled: bool, length: int) -> str:
    """The start of the text, without a first line that only repeats the title."""
    text, length = mend(document.text[: 4 * length]) if garbled else document.text, length + len(title)
    text = (text if len(text) <= length else text[:length].rsplit(" ", 1)[0] + " …").lstrip()
    line, _, rest = text.partition("\n")
    return rest if line.strip() == title and rest.strip() else text


def _scores(result: Result, block: Block, owners: np.ndarray, centroids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What each word adds to its document's cosine with the centroid at the given place, and if it is a top term."""
    table, first, columns = block.words.table, 0, []
    for lexicon in result.space.vocabulary.lexicons:
        readings = lexicon.readings(table).tocoo()
        by_share = np.argsort(readings.data, kind="stable")
        columns.append(np.full(len(table), -1, np.int32))
        columns[-1][readings.row[by_share]] = first + readings.col[by_share]  # the last assignment stands
        first += len(lexicon.keys)
    column = np.stack(columns)[result.space.piles.of(block.documents)[owners], block.tokens]
    centroid = centroids[owners]
    weights = np.where((column >= 0) & (centroid >= 0), result.centroids[centroid, column], 0)
    weights = weights.clip(0)  # a medoid's projection has terms below 0
    least = np.array([min((term.weight for term in one.terms[:_TOP_TERMS]), default=1) for one in result.clusters])
    return weights * result.space.weights[column], weights > np.maximum(least - 1e-6, 0)[centroid]


def _windows(
    block: Block, owners: np.ndarray, scores: np.ndarray, starts: np.ndarray, ends: np.ndarray, length: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each document that has words, the first of its best passage and the one past the last."""
    roles = block.words.table["role"][block.tokens]
    opens = np.append(True, roles[:-1] == Role.END) & (roles < Role.PAUSE)
    filled = block.offsets[:-1][np.diff(block.offsets) > 0]
    opens[filled] = True
    firsts = np.flatnonzero(opens | ((np.arange(len(roles)) - block.offsets[owners]) % _STRIDE == 0))
    lasts = np.clip(np.searchsorted(ends, starts[firsts] + length), firsts + 1, block.offsets[owners[firsts] + 1])
    sums = np.append(0, np.cumsum(np.sqrt(scores), dtype=np.float64))
    # A passage is better for coming to the point early, and for being the document's opening.
    worth = sums[lasts] - sums[firsts] + 0.1 * (sums[(firsts + lasts) // 2] - sums[firsts])
    worth *= np.where(firsts == block.offsets[owners[firsts]], 1.15, np.where(opens[firsts], 1, _MID_SENTENCE))
    best = np.lexsort((-worth, owners[firsts]))[np.searchsorted(firsts, filled)]
    return firsts[best], lasts[best]


def _marked(result: Result, texts: list[str], centroids: np.ndarray, length: int) -> list[str]:
    block, found = result.space.tokenizer(texts), scan(texts)
    excerpts = [""] * len(texts)
    if not len(block.tokens):
        return excerpts
    owners = np.repeat(np.arange(len(texts)), np.diff(block.offsets))
    syllables = np.append(0, np.cumsum(block.words.table["syllables"][block.tokens], dtype=np.int64))
    syllables += np.append((found.offsets - syllables[block.offsets])[owners], len(found.ids) - syllables[-1])
    starts, ends = found.starts[syllables[:-1]], found.ends[syllables[1:] - 1]
    scores, is_top = _scores(result, block, owners, centroids)
    firsts, lasts = _windows(block, owners, scores, starts, ends, length)

    words, bounds = take_spans(np.arange(len(scores), dtype=np.int32), firsts, lasts)
    best = np.repeat(np.maximum.reduceat(scores[words], bounds[:-1]), lasts - firsts)
    marked = words[(scores[words] > _NOTABLE * best) | is_top[words]]
    text, places = take_spans(found.data, starts[firsts], ends[lasts - 1])
    text[(text < ord(" ")) | (text == MARK)] = ord(" ")
    shifts = (places[:-1] - starts[firsts])[np.searchsorted(firsts, marked, "right") - 1]
    cuts = np.concatenate([ends[marked] + shifts, places[1:], starts[marked] + shifts])
    signs = np.repeat(np.array([MARK, 0, MARK], np.uint8), [len(marked), len(firsts), len(marked)])
    passages = np.insert(text, cuts, signs).tobytes().decode(errors="replace").split("\0")

    roles, documents = block.words.table["role"], owners[firsts]
    cut_before = (firsts > block.offsets[documents]) & (roles[block.tokens[firsts - 1]] != Role.END)
    cut_after = (lasts < block.offsets[documents + 1]) & (roles[block.tokens[lasts - 1]] != Role.END)
    for at, passage, before, after in zip(
        documents.tolist(), passages, cut_before.tolist(), cut_after.tolist(), strict=False
    ):
        excerpts[at] = "… " * before + passage[: 2 * length].strip() + " …" * (after and not passage.endswith("…"))
    return excerpts


def excerpts(result: Result, rows: np.ndarray, length: int) -> list[str]:
    """Of about `length` bytes each, for ascending rows."""
    catalog, places = result.documents.catalog, {cluster.id: at for at, cluster in enumerate(result.clusters)}
    searched = min(max(_SEARCHED // max(len(rows), 1), _FEWEST_SEARCHED), _MOST_SEARCHED)

    def of_batch(batch: list[tuple[Part, int, np.ndarray]]) -> list[str]:
        texts, nearest = [], []
        for part, first, positions in batch:
            own = first + positions
            with rereading():
                documents = load(part, positions.tolist())
            for row, document, garbled in zip(own.tolist(), documents, catalog.facts["garbled"][own], strict=True):
                if document.id != catalog.ids[row]:
                    raise InputError(CHANGED)
                texts.append(_body(document, catalog.titles[row], garbled, searched))
            nearest += [places.get(cluster, -1) for cluster in result.documents.nearest[own].tolist()]
        return _marked(result, texts, np.array(nearest), length)

    def batches() -> Iterator[list[tuple[Part, int, np.ndarray]]]:
        """Several parts at a time, since each call of the tokenizer has a cost for each distinct word."""
        batch, size = [], 0
        for part, first, positions in zip(
            result.plan.parts, catalog.offsets.tolist(), catalog.by_part(rows), strict=False
        ):
            if len(positions):
                batch.append((part, first, positions))
                size += len(positions) * searched
            if size >= _BATCH:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    return [excerpt for found in thread_map(of_batch, batches()) for excerpt in found]
