"""`docclust.tokenize`."""

from collections.abc import Iterable
from typing import Any, Literal, overload

from docclust.parallel import using_jobs
from docclust.text import display
from docclust.text.tokenizer import Tokenizer
from docclust.text.wordlists import WordList


@overload
def tokenize(text: str, *, terms: Literal[False] = False, **options: Any) -> str: ...
@overload
def tokenize(text: str, *, terms: Literal[True], **options: Any) -> list[str]: ...
@overload
def tokenize(text: Iterable[str], *, terms: Literal[False] = False, **options: Any) -> list[str]: ...
@overload
def tokenize(text: Iterable[str], *, terms: Literal[True], **options: Any) -> list[list[str]]: ...
def tokenize(  # type: ignore[misc]
    text: str | Iterable[str],
    *,
    terms: bool = False,
    language: str = "auto",
    stop_words: WordList = None,
    phrases: WordList = None,
    jobs: int | None = None,
) -> Any:
    """Segment a text, or each of many (which is much faster than one call for each).

    Gives the text with a word's syllables joined by `_` or, with `terms`, the list of terms that clustering would use.
    """
    show, tokenizer = display.terms if terms else display.segmented, Tokenizer.of(language, stop_words, phrases)
    with using_jobs(jobs):
        shown = list(show([text] if isinstance(text, str) else text, tokenizer))
    return shown[0] if isinstance(text, str) else shown
