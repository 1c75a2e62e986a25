"""How to repeat a run. No path of this machine is part of it."""

import shlex
from dataclasses import fields
from pathlib import Path
from typing import Any

from docclust import __version__
from docclust.read import Plan, ReadOptions
from docclust.read.lines import LineRange
from docclust.report.sources import batch_of
from docclust.report.wording import Wording
from docclust.result import Result


def _reading(plan: Plan) -> ReadOptions:
    """The options that the parts were planned with. A range of lines knows only its columns."""
    if batch := next(filter(None, map(batch_of, plan.parts)), None):
        return batch.options
    ranges = {part.columns for part in plan.parts if isinstance(part, LineRange)}
    if len(ranges) != 1:
        return ReadOptions()
    columns = ranges.pop()
    return ReadOptions(columns.text, columns.id, columns.label) if columns else ReadOptions(lines=True)


def _command(result: Result) -> str:
    settings, reading, usual = result.settings, _reading(result.plan), ReadOptions()
    options: dict[str, Any] = {
        "-k": settings.k,
        "--k-range": settings.k_range and "{}:{}".format(*settings.k_range),
        "--seed": str(settings.seed),
        "--method": settings.method != "kmeans" and settings.method,
        "--fuzzifier": settings.fuzzifier,
        "--depth": settings.depth > 1 and settings.depth,
        "--top-terms": settings.top_terms != 10 and settings.top_terms,
        "--language": settings.tokenizer.language != "auto" and settings.tokenizer.language,
        "--no-outliers": not settings.outliers,
        "--plain": settings.plain,
        "--topics": settings.topics and "topics.txt",
        "--stop-words": settings.tokenizer.stop_words and "stop-words.txt",
        "--phrases": settings.tokenizer.phrases and "phrases.txt",
        "--urls": reading.urls and Path(reading.urls).name,
    }
    for name in (field.name for field in fields(reading) if field.name not in ("text_fields", "urls", "refresh")):
        options[f"--{name.replace('_', '-')}"] = getattr(reading, name) != getattr(usual, name) and getattr(
            reading, name
        )
    words = ["docclust", "cluster", "SOURCE"]
    for name, value in [*options.items(), *(("--text-field", name) for name in reading.text_fields)]:
        words += [name] if value is True else [name, str(value)] if value else []
    return shlex.join(words)


def recipe(result: Result, say: Wording) -> dict[str, Any]:
    """A command, unless a saved model gave the result; the settings by name; and the word lists that it names."""
    settings, tokenizer = result.settings, result.settings.tokenizer
    lists = {
        "topics.txt": [f"{name}: {', '.join(words)}" for name, words in settings.topics.items()],
        "stop-words.txt": tokenizer.stop_words,
        "phrases.txt": tokenizer.phrases,
    }
    return {
        "command": result.fit and _command(result),
        "settings": [
            (say("version"), f"docclust {__version__}"),
            (say("method"), settings.method + " (--plain)" * settings.plain),
            (say("clusters"), say("k_given" if settings.k else "k_found", k=result.k)),
            (say("seed"), str(settings.seed)),
            (say("language"), say(tokenizer.language)),
            (say("outliers"), say("set_apart" if settings.sets_outliers_apart else "assigned")),
            (say("time"), say("seconds", seconds=say.number(result.seconds, 1))),
        ],
        "lists": {name: "\n".join(lines) for name, lines in lists.items() if lines},
    }
