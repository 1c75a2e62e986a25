"""Carrot2's word and label filters, as predicates that cannot hang the server."""

import time
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import prod
from typing import NamedTuple

import regex

from docclust.errors import UsageError
from docclust.server.parameters import Dictionary

SECONDS = 1.0  # for compiling and matching all of a request's word filters, and as much for its label filters
_LONGEST = 10_000  # characters in one entry
_MOST_UNROLLED = 500_000

_WILDCARDS = {"*": "*", "*?": "*", "?": "?", "+": "?*", "+?": "?*"}
_GLOB_TOKEN = regex.compile(r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')(?!\S)|\S+""")
_QUOTED = regex.compile(r"\\Q(.*?)(?:\\E|\Z)|\\.", regex.DOTALL)
# Java's kinds of group. The others, such as recursion and verbose mode, would slip past `_unrolled`.
_OTHER_GROUP = regex.compile(r"\\.(*SKIP)(*FAIL)|\(\?(?![:=!>]|<[=!a-zA-Z]|[imsu-]*[:)])", regex.DOTALL)


def _normal(text: str) -> str:
    return unicodedata.normalize("NFC", text)


class _Step(NamedTuple):
    """Of a glob."""

    wildcard: str = ""
    word: str = ""  # in lower case


def _glob(entry: str) -> list[_Step]:
    steps = []
    for token in _GLOB_TOKEN.findall(entry.lower()):
        if token in _WILDCARDS:
            steps += [_Step(wildcard) for wildcard in _WILDCARDS[token]]
        else:
            quoted = len(token) > 1 and token[0] == token[-1] and token[0] in "\"'"
            steps.append(_Step(word=regex.sub(r"\\(.)", r"\1", token[1:-1] if quoted else token)))
    return steps


def _fits(steps: list[_Step], words: list[str]) -> bool:
    ends = {0}  # how many words the steps so far can have taken
    for step in steps:
        if step.wildcard == "*":
            ends = set(range(min(ends), len(words) + 1))
        else:
            ends = {end + 1 for end in ends if end < len(words) and (step.wildcard or words[end] == step.word)}
        if not ends:
            return False
    return len(words) in ends


def _unrolled(pattern: str) -> int:
    """At most how long the compiled pattern is: the compiler writes out repeats, and has no time-out."""
    of_groups = [int(least or 1) + 1 for least in regex.findall(r"\)(?:\+|\{(\d{1,99}))", pattern)]
    of_others = [int(least) for least in regex.findall(r"(?<!\))\{(\d{1,99})", pattern)]
    return (len(pattern) + sum(of_others)) * prod(of_groups)


class Filter:
    """Whether a text is excluded. `forms` gives the spellings of it that regular expressions are tried on."""

    def __init__(self, dictionaries: Sequence[Dictionary], forms: Callable[[str], set[str]]) -> None:
        self._forms = forms
        self._left, self._room = SECONDS, _MOST_UNROLLED
        self._exact = {_normal(entry).lower() for dictionary in dictionaries for entry in dictionary.exact or ()}
        self._globs: dict[str, list[list[_Step]]] = defaultdict(list)  # by a word that the text must have
        self._patterns = []
        self._start()
        for steps in map(_glob, self._entries(dictionary.glob for dictionary in dictionaries)):
            if words := [step.word for step in steps if not step.wildcard]:  # Carrot2 too passes over the others
                self._globs[words[0]].append(steps)
        for entry in self._entries(dictionary.regexp for dictionary in dictionaries):
            self._patterns.append(self._compile(entry))
        self._left = self._remaining()
        self._known: dict[str, bool] = {}

    def __call__(self, text: str) -> bool:
        if text not in self._known:
            self._start()
            self._known[text] = self._matches(text)
            self._left = self._remaining()
        return self._known[text]

    def _matches(self, text: str) -> bool:
        words = text.lower().split()
        if " ".join(words) in self._exact:
            return True
        if any(self._remaining() and _fits(steps, words) for word in words for steps in self._globs.get(word, ())):
            return True
        forms = self._forms(text)
        try:
            return any(
                pattern.search(form, timeout=self._remaining(), concurrent=True)
                for pattern in self._patterns
                for form in forms
            )
        except TimeoutError:
            raise _too_slow() from None

    def _entries(self, lists: Iterable[list[str] | None]) -> Iterable[str]:
        for entry in dict.fromkeys(entry for entries in lists for entry in entries or ()):
            if len(entry) > _LONGEST:
                raise UsageError(f"a filter is over the limit of {_LONGEST:,} characters; split it into several")
            self._remaining()
            yield _normal(entry)

    def _compile(self, entry: str) -> "regex.Pattern[str]":
        pattern = _QUOTED.sub(lambda found: found[0] if found[1] is None else regex.escape(found[1]), entry)
        self._room -= _unrolled(pattern)
        if self._room < 0:
            raise UsageError(f"the regular expressions repeat too much, at {entry[:80]!r}; simplify them")
        try:
            if _OTHER_GROUP.search(pattern):
                raise regex.error("this kind of group or flag is not supported")
            return regex.compile(pattern, cache_pattern=False)
        except (regex.error, RecursionError, ValueError, OverflowError) as error:
            raise UsageError(f"cannot use the regular expression {entry[:80]!r}: {error}") from error

    def _start(self) -> None:
        self._deadline = time.thread_time() + self._left

    def _remaining(self) -> float:
        left = self._deadline - time.thread_time()
        if left <= 0:
            raise _too_slow()
        return left


def word_filter(dictionaries: Sequence[Dictionary] | None) -> Filter | None:
    return Filter(dictionaries, lambda word: {word.lower()}) if dictionaries else None


def label_filter(dictionaries: Sequence[Dictionary] | None) -> Filter | None:
    """Carrot2 capitalises its labels and we do not, so an entry that was written for either will match."""

    def forms(label: str) -> set[str]:
        return {label, " ".join(word[0].upper() + word[1:] for word in label.split())}

    return Filter(dictionaries, forms) if dictionaries else None


def _too_slow() -> UsageError:
    return UsageError(f"the filters took over {SECONDS:g} s; use fewer or simpler regular expressions")
