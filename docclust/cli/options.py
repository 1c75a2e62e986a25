"""Options that mean the same in every command."""

import inspect
from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from docclust.errors import UsageError


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"
    markdown = "markdown"


class Method(StrEnum):
    kmeans = "kmeans"
    medoids = "medoids"
    pam = "pam"
    clara = "clara"
    fuzzy = "fuzzy"


class Language(StrEnum):
    auto = "auto"
    vi = "vi"
    en = "en"


K = Annotated[int | None, Option("-k", metavar="N", min=1, help="How many clusters. Left out, it is chosen.")]
KRange = Annotated[str | None, Option("--k-range", metavar="LOW:HIGH", help="Bounds on the chosen k, such as 5:40.")]
Seed = Annotated[int, Option("--seed", metavar="N", min=0, max=2**32 - 1, help="One seed gives one result.")]
OutputFormat = Annotated[Format, Option("--format", case_sensitive=False, help="What to print.")]
Outputs = Annotated[
    list[Path] | None, Option("-o", "--output", metavar="FILE", help="Write a file; format by suffix. Repeatable.")
]
MethodChoice = Annotated[Method, Option("--method", case_sensitive=False, help="Which of the k-means family.")]
TopTerms = Annotated[int, Option("--top-terms", metavar="N", min=1, help="Terms to show for each cluster.")]
LanguageChoice = Annotated[
    Language, Option("--language", case_sensitive=False, help="Read all text as one language, or decide as it comes.")
]
StopWords = Annotated[Path | None, Option("--stop-words", metavar="FILE", help="More words to drop, one a line.")]
Phrases = Annotated[Path | None, Option("--phrases", metavar="FILE", help="Phrases to keep whole, one a line.")]
NoOutliers = Annotated[bool, Option("--no-outliers", help="Set nothing apart for fitting no cluster.")]
Jobs = Annotated[int | None, Option("--jobs", metavar="N", min=1, help="Cores to use. Default: all.")]
Fuzzifier = Annotated[
    float | None,
    Option(
        "--fuzzifier", metavar="M", help="How soft --method fuzzy is; above 1. Default: 2, or for text what suits it."
    ),
]
Memory = Annotated[
    str | None,
    Option("--memory", metavar="SIZE", help="Such as 3GB; past it, work waits on disk. Default: half of what is free."),
]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Work on a Dask cluster: `local`, or tcp://HOST:PORT.")
]
Quiet = Annotated[bool, Option("--quiet", "-q", help="No progress or notices.")]


def expands(**builders: Callable[..., Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Share a group of options: the command's parameter NAME gives way to the parameters of the builder NAME."""
    groups = {name: inspect.signature(builder).parameters for name, builder in builders.items()}

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def expanded(**given: Any) -> None:
            built = {name: builders[name](**{key: given.pop(key) for key in group}) for name, group in groups.items()}
            command(**given, **built)

        parameters = [
            parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
            for name, own in inspect.signature(command).parameters.items()
            for parameter in groups.get(name, {name: own}).values()
        ]
        vars(expanded)["__signature__"] = inspect.Signature(parameters)
        expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return expanded

    return decorate


def parse_k_range(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    low, _, high = text.partition(":")
    if not (low.strip().isdecimal() and high.strip().isdecimal()):
        raise UsageError(f"--k-range is {text!r}; write two numbers, such as 5:40")
    return int(low), int(high)
