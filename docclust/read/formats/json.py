"""JSON, in the shapes that programs export tables in; and the way in to JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from docclust.read.cells import BODIES, Broken, Record, folded
from docclust.read.columns import Unclear, listed
from docclust.read.decoding import decode
from docclust.read.formats import jsonl
from docclust.read.grid import named_rows
from docclust.read.limits import FILE_BYTES, MB, Unreadable
from docclust.read.options import ReadOptions
from docclust.read.storage import File, read_bytes, read_head


def holds_lines(file: File) -> bool:
    """Either suffix is used for either form, so the first lines decide."""
    lines = [line for line in decode(read_head(file, MB)).split("\n", 20) if line.strip()][:2]
    whole = any(line.startswith("{") and not isinstance(jsonl.parse_line(line.encode(), 1), Broken) for line in lines)
    if file.suffix == ".json":
        return len(lines) > 1 and whole and all(line.startswith("{") for line in lines)
    return not (lines and re.match(r"\s*\[\s*(\{|$)", lines[0]))


def records(file: File, options: ReadOptions) -> Iterator[Record]:
    if holds_lines(file):
        return jsonl.records(file, options)
    try:
        value = jsonl.loads(read_bytes(file, FILE_BYTES))
    except json.JSONDecodeError as error:
        raise Unreadable(f"line {error.lineno} is not valid JSON ({error.msg}: column {error.colno})") from error
    except Unreadable:
        raise
    except (RecursionError, ValueError) as error:
        raise Unreadable("nested about 1,000 levels deep, or holds too long a number") from error
    rows = _rows(value, options, file.name)
    if rows and all(isinstance(row, list) for row in rows):
        return named_rows(enumerate(rows, 1), options, file.name)
    return map(jsonl.as_record, rows)


def _rows(value: Any, options: ReadOptions, table: str) -> list[Any]:
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if options.sheet in value:
        return _rows(value[options.sheet], ReadOptions(), table)
    text_names = BODIES | set(map(folded, options.text_fields))
    lists = [key for key, inner in value.items() if isinstance(inner, list) and inner and isinstance(inner[0], dict)]
    # An article may list its comments, but a response's short "message" does not make it an article.
    own_text = [inner for key, inner in value.items() if isinstance(inner, str) and folded(key) in text_names]
    if own_text and (not lists or max(map(len, own_text)) > 200):
        return [value]
    if len(lists) > 1:
        raise Unclear(f"{table} holds several lists: {listed(lists)}; choose one with --sheet")
    if lists:
        return value[lists[0]]
    inners = list(value.values())
    if inners and all(isinstance(inner, list) for inner in inners) and len(set(map(len, inners))) == 1:
        return [dict(zip(value, row, strict=True)) for row in zip(*inners, strict=True)]
    if inners and all(isinstance(inner, dict) for inner in inners):
        if all(key.isdecimal() for key in inners[0]):  # as pandas writes by default: column, then row
            return [{name: column.get(key) for name, column in value.items()} for key in inners[0]]
        if len(inners) == 1:
            return _rows(inners[0], options, table)
        return [{"id": key} | inner for key, inner in value.items()]
    return [value]
