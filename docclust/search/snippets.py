"""The passage of a document that best shows why it was found."""

from itertools import pairwise

import numpy as np

from docclust.search.query import Word, places
from docclust.text.scan import scan
from docclust.text.spelling import as_written

_TOKENS = 48  # in a snippet
_LEAD = 16  # of those, before the first match
_LONGEST = 600  # characters, should the tokens be links or encoded data


def _opening(matches: np.ndarray) -> int:
    """The first match of the passage with the most different words of the query, then with the most uses of them."""
    at = np.flatnonzero(matches >= 0)
    if not len(at):
        return 0
    merit = (np.searchsorted(at, at + _TOKENS - _LEAD) - np.arange(len(at))) / _TOKENS
    for word in np.unique(matches[at]):
        own = at[matches[at] == word]
        merit += np.searchsorted(own, at + _TOKENS - _LEAD) > np.searchsorted(own, at)
    return int(at[merit.argmax()])


def snippets(texts: list[str], words: list[Word], loosely: np.ndarray) -> list[str]:
    """Plain text around the matches, with an ellipsis wherever it is cut. Without a match, a text's opening."""
    found = scan(texts)
    matches = places(words, found, loosely)
    passages = []
    for first, last in pairwise(found.offsets.tolist()):
        start = max(first, min(first + _opening(matches[first:last]) - _LEAD, last - _TOKENS))
        end = min(start + _TOKENS, last)
        text = found.data[found.starts[start] : found.ends[end - 1]].tobytes().decode() if end > start else ""
        text = text.lstrip(".,;:!?) \n") if start > first else text
        cut = end < last or len(text) > _LONGEST
        passages.append("… " * (start > first) + as_written(text[:_LONGEST]) + " …" * cut)
    return passages
