"""How to repeat a run. Sources are named as the links are: from the report's folder, or not at all."""

import os
import shlex
from dataclasses import fields
from pathlib import Path
from typing import Any

from docclust import __version__
from docclust.read import Plan, ReadOptions
from docclust.report.links import web_link
from docclust.report.wording import Wording
from docclust.result import Result

_STAND_IN = "SOURCE"


def _source(source: str | Path, folder: Path) -> str:
    """A pipe cannot be named again, and an address's password or query may be a secret."""
    if isinstance(source, str):
        return source if web_link(source) and not set("@?#") & set(source) else _STAND_IN
    try:
        path = os.path.relpath(source.parent.resolve() / source.name, folder.resolve()).replace(os.sep, "/")
    except ValueError:  # on another drive
        return _STAND_IN
    if not path.isprintable():
        return _STAND_IN
    return f"./{path}" if path.startswith(("-", "~")) or path == _STAND_IN else path


def _sources(plan: Plan, folder: Path | None) -> list[str]:
    if folder is None or plan.sources is None:
        return [_STAND_IN]
    return [_source(source, folder) for source in plan.sources]


def _command(result: Result, sources: list[str]) -> str:
    settings, reading, usual = result.settings, result.plan.options, ReadOptions()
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
    words = ["docclust", "cluster", *sources]
    for name, value in [*options.items(), *(("--text-field", name) for name in reading.text_fields)]:
        words += [name] if value is True else [name, str(value)] if value else []
    return shlex.join(words)


def recipe(result: Result, say: Wording, folder: Path | None) -> dict[str, Any]:
    """A command, unless a saved model gave the result; the settings by name; and the word lists that it names."""
    settings, tokenizer = result.settings, result.settings.tokenizer
    lists = {
        "topics.txt": [f"{name}: {', '.join(words)}" for name, words in settings.topics.items()],
        "stop-words.txt": tokenizer.stop_words,
        "phrases.txt": tokenizer.phrases,
    }
    sources = _sources(result.plan, folder)
    return {
        "command": result.fit and _command(result, sources),
        "note": say("model_note" if not result.fit else "repeat_note" if _STAND_IN in sources else "repeat_here"),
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
