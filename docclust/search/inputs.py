"""Search results from whatever holds them: bytes, a file or Python's own objects."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Any

from docclust.errors import InputError, UsageError
from docclust.read import ReadOptions, decode
from docclust.read.cells import as_text
from docclust.read.formats import jsonl
from docclust.read.limits import FILE_BYTES, READ_ERRORS, Unreadable, reason, too_large
from docclust.read.registry import FORMATS, Kind, split_suffix
from docclust.read.sources import identified
from docclust.read.storage import File, Spool
from docclust.read.table import every_row
from docclust.search.engines import unpacked
from docclust.search.hits import Results, hits_of

_SOURCE = "the input"
_JSON_OPENING = re.compile(r'^(?:\[\s*)?\{\s*"', re.MULTILINE)
_NOT_BLANK = re.compile(r"\S")


def _from_value(value: Any, options: ReadOptions, source: str) -> Results:
    records, query = unpacked(value, source)
    return Results(hits_of(records, options, source), query)


def _json_pieces(text: str) -> Iterator[str]:
    """Values that follow one another: JSON Lines, or the pages that `curl` has fetched."""
    decoder, end = json.JSONDecoder(strict=False), 0
    while found := _NOT_BLANK.search(text, end):
        _, end = decoder.raw_decode(text, found.start())
        yield text[found.start() : end]


def _json(text: str) -> Any:
    try:
        try:
            return jsonl.loads(text.encode())
        except json.JSONDecodeError:
            return [jsonl.as_record(jsonl.loads(piece.encode())) for piece in _json_pieces(text.rstrip())]
    except json.JSONDecodeError as error:
        raise Unreadable(f"line {error.lineno} is not valid JSON ({error.msg}: column {error.colno})") from error
    except (RecursionError, ValueError) as error:
        raise Unreadable("nested about 1,000 levels deep, or holds too long a number") from error


def _xml(text: str) -> dict[str, Any]:
    from lxml import etree

    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError as error:
        raise Unreadable(f"not valid XML ({error.msg})") from error
    if root.tag != "searchresult":
        raise Unreadable("XML results must be in Carrot2's format, inside <searchresult>")
    etree.strip_elements(root, etree.Entity, with_tail=False)
    documents = [
        {"id": document.get("id")}
        | {field.get("key", field.tag): "".join(field.itertext()).strip() for field in document}
        for document in root.iterfind("document")
    ]
    return {"query": as_text(root.findtext("query")).strip(), "documents": documents}


def _lines(text: str) -> list[str]:
    if _JSON_OPENING.search(text):
        raise Unreadable("other text, such as HTTP headers or a comment, stands above the JSON; remove it")
    return [line for line in text.splitlines() if line.strip()]


def _table(data: bytes, options: ReadOptions, source: str) -> list[Any]:
    with closing(Spool()) as spool:
        suffix = split_suffix(source)[0].removesuffix(".txt")  # which may hold a table, or not
        file = identified(spool.holding(File(source, "", 0, suffix), [data]), options)
        if file.suffix == ".txt" and not file.packing:  # no header, so its first line is a result too
            return _lines(decode(data))
        format_ = FORMATS.get(file.suffix)
        if not format_ or format_.kind is not Kind.TABLE or file.packing:
            raise Unreadable("give results as JSON, JSON Lines, CSV, a workbook or Carrot2's XML")
        return every_row(file, options)


def parse_results(data: bytes, source: str = _SOURCE, options: ReadOptions | None = None) -> Results:
    """Read JSON, JSON Lines, a table, Carrot2's XML or an engine's response. `source` names it in messages."""
    options = options or ReadOptions()
    try:
        if len(data) > FILE_BYTES:
            raise too_large(FILE_BYTES)
        text = decode(data)
        opening = text.lstrip()[:1]
        if not opening:
            raise Unreadable("it is empty")
        is_table = source.lower().endswith((".csv", ".tsv")) or opening not in "[{<"
        value = _table(data, options, source) if is_table else _xml(text.lstrip()) if opening == "<" else _json(text)
    except READ_ERRORS as error:
        raise InputError(f"cannot read {source}: {reason(error)}") from error
    return _from_value(value, options, source)


def results_of(results: Any, options: ReadOptions | None = None) -> Results:
    """One string or a path names a file. Strings in a list are always texts, so no text is ever opened as a file."""
    if isinstance(results, Results):
        return results
    if isinstance(results, str | PathLike):
        try:
            data = Path(results).read_bytes()
        except OSError as error:
            raise InputError(f"cannot read {str(results)[:200]}: {reason(error)}") from error
        return parse_results(data, str(results), options)
    if isinstance(results, bytes):
        return parse_results(results, options=options)
    if not isinstance(results, Iterable) or getattr(results, "ndim", 1) != 1:
        raise UsageError("expected a list of results, an engine's response or a path; of a table, pass its records")
    if hasattr(results, "keys") and not hasattr(results, "ndim"):  # Elasticsearch's client gives no true mapping
        results = dict(results)
    return _from_value(results, options or ReadOptions(), _SOURCE)
