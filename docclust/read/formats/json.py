"""JSON, in the shapes that programs export tables in; and the way in to JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from docclust.read.cells import BODIES, TITLES, Broken, Record, folded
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
    lists, own_text = _lists_of(dict, value), _own_text(value, options)
    # An article may list its comments, but a response's short "message" does not make it an article.
    if own_text and (not lists or max(map(len, own_text)) > 200):
        return [value]
    if len(lists) > 1:
        raise Unclear(f"{table} holds several lists: {listed(lists)}; choose one with --sheet")
    if lists:
        return value[lists[0]]
    objects = [inner for inner in value.values() if isinstance(inner, dict)]
    wrappers = [inner for inner in objects if _lists_of(dict, inner) and not _own_text(inner, options)]
    if len(wrappers) == 1 or (len(objects) == len(value) == 1 and not _is_numbered(objects[0])):
        return _rows((wrappers or objects)[0], options, table)
    return _turned(value) or [value]


def _lists_of(kind: type, value: dict[str, Any]) -> list[str]:
    return [key for key, inner in value.items() if isinstance(inner, list) and inner and isinstance(inner[0], kind)]


def _own_text(value: dict[str, Any], options: ReadOptions) -> list[str]:
    names = BODIES | set(map(folded, options.text_fields))
    return [inner for key, inner in value.items() if isinstance(inner, str) and folded(key) in names]


def _is_numbered(value: dict[str, Any]) -> bool:
    return all(key.isdecimal() for key in value)


def _turned(value: dict[str, Any]) -> list[Any]:
    """The rows of an object that holds a table by column or by id; none if it is one document."""
    inners, kinds = list(value.values()), set(map(type, value.values()))
    if "columns" in _lists_of(str, value) and "data" in _lists_of(list, value):  # pandas' "split"
        names = list(map(str, value["columns"]))
        return [dict(zip(names, row, strict=False)) for row in value["data"] if isinstance(row, list)]
    if kinds == {list} and len(set(map(len, inners))) == 1:
        return [dict(zip(value, row, strict=True)) for row in zip(*inners, strict=True)]
    if kinds == {dict} and _is_numbered(inners[0]):  # as pandas writes by default: column, then row
        return [{name: column.get(key) for name, column in value.items()} for key in inners[0]]
    if kinds == {dict}:
        return [{"id": key} | inner for key, inner in value.items()]
    if kinds - {type(None)} == {str} and all(re.search(r"\d", key) for key in value):
        return [{"id": key, "text": text} for key, text in value.items()]
    # "comments" are documents; an article's "content" or "paragraphs" are its own text.
    plural = [key for key in _lists_of(str, value) if folded(key).endswith("s") and folded(key)[:-1] in BODIES]
    if len(plural) == 1 and not TITLES.intersection(map(folded, value)):
        return [{plural[0]: text} for text in value[plural[0]]]
    return []
