"""Topics that the user names in advance, each with a few words."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
from scipy import sparse

from docclust.errors import InputError, UsageError
from docclust.read import read_text
from docclust.text.tokenizer import Tokenizer
from docclust.text.wordlists import entries, words_of
from docclust.vectors.vocabulary import Vocabulary

TopicList = Mapping[str, Iterable[str]] | PathLike[str] | str | None


def own_topics(topics: TopicList) -> dict[str, tuple[str, ...]]:
    """From a mapping, or a file with lines such as `Football: cầu thủ, bóng đá, striker`."""
    if not isinstance(topics, str | PathLike):
        if topics is not None and not isinstance(topics, Mapping):
            raise UsageError("topics must map each name to its words, or name a file")
        given = (topics or {}).items()
        if not all(str(name).strip() for name, _ in given):
            raise UsageError("a topic's name is blank; give each a name")
        return {str(name): words_of(entries(words) if isinstance(words, str) else words) for name, words in given}
    named: dict[str, tuple[str, ...]] = {}
    for number, line in enumerate(read_text(topics).splitlines(), 1):
        name, colon, words = (piece.strip() for piece in line.partition(":"))
        if line.strip() and not name.startswith("#"):
            if not name or (colon and not words):
                raise InputError(f"{topics}, line {number}: write a topic as `name: word, word`")
            named[name] = (*named.get(name, ()), *entries(words if colon else name))
    return named


def seed_counts(
    topics: Mapping[str, tuple[str, ...]], tokenizer: Tokenizer, vocabulary: Vocabulary
) -> sparse.csr_matrix:
    """Topics by terms. A lone word does not show its language, so each is looked up as both, in every pile."""
    texts = ["\n".join(words) for words in topics.values()]
    blocks = [replace(tokenizer, language=language)(texts) for language in ("vi", "en")]
    piles = range(len(vocabulary.lexicons))
    counts: Any = sum(vocabulary.count(block, np.full(len(texts), pile)) for block in blocks for pile in piles)
    for name, found in zip(topics, counts.getnnz(axis=1), strict=True):
        if not found:
            raise InputError(f"no word of the topic {name!r} occurs in enough documents; add other words to it")
    return counts.minimum(1).tocsr()
