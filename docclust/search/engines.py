"""The files and responses that search results come in."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Any

from docclust.errors import InputError, UsageError
from docclust.read import ReadOptions, decode
from docclust.read.cells import Broken, as_text
from docclust.read.formats import jsonl
from docclust.read.limits import FILE_BYTES, READ_ERRORS, Unreadable, reason, too_large
from docclust.read.registry import FORMATS, Kind, split_suffix
from docclust.read.sources import identified
from docclust.read.storage import File, Spool
from docclust.search.hits import Results, hits_of

_SOURCE = "the input"
# Where the hits are: SearXNG, Elasticsearch, Solr, Brave, Google, a Carrot2 request, and lists under plain names.
_HITS = ("results", "hits.hits", "response.docs", "web.results", "items", "documents", "hits", "docs", "data")
_QUERIES = (
    "query",
    "responseHeader.params.q",
    "query.original",
    "queries.request.0.searchTerms",
    "parameters.queryHint",
)
_WITHOUT_HITS = ("query.original", "queries.request", "searchInformation")  # Brave and Google leave the list out
_ERRORS = ("error.reason", "error.msg", "error.message", "error.detail", "error")
_SOLR_SYNTAX = re.compile(r"\{![^{}]*\}|(?<![\w.])[\w.*]+:|\b(?:AND|OR|NOT)\b|\^[\d.]+|[*()\"]")


def _at(value: Any, path: str) -> Any:
    for step in path.split("."):
        if isinstance(value, list) and step == "0":
            value = next(iter(value), None)
        else:
            value = value.get(step) if isinstance(value, Mapping) else None
    return value


def _first(response: Mapping[str, Any], paths: Iterable[str], kind: type) -> Any:
    return next((found for path in paths if isinstance(found := _at(response, path), kind)), None)


def _with_highlights(fields: Any, highlights: Any) -> Any:
    """Highlighted passages stand in for the fields that the engine was not asked to return."""
    return {**highlights, **fields} if isinstance(highlights, Mapping) and isinstance(fields, Mapping) else fields


def _unwrapped(record: Any) -> Any:
    """Elasticsearch wraps each hit's own fields."""
    if not (isinstance(record, dict) and ("_source" in record or "_index" in record)):
        return record
    own = record.get("_source") or record.get("fields")
    return _with_highlights(
        {"id": record.get("_id"), **(own if isinstance(own, dict) else {})}, record.get("highlight")
    )


def _is_one_result(value: Mapping[str, Any]) -> bool:
    """As in JSON Lines with one line."""
    has_records = any(isinstance(inner, list) and inner and isinstance(inner[0], dict) for inner in value.values())
    return not has_records and any(isinstance(inner, str) for inner in value.values())


def _from_response(response: Mapping[str, Any], options: ReadOptions, source: str) -> Results:
    records, query = _first(response, _HITS, list), _first(response, _QUERIES, str)
    if records is None:
        if error := _first(response, _ERRORS, str):
            raise InputError(f"{source}: the engine answered with an error, not with results: {error[:200]}")
        if not any(_at(response, path) is not None for path in _WITHOUT_HITS):
            if _is_one_result(response):
                return Results(hits_of([_unwrapped(response)], options, source))
            raise InputError(f"{source}: no list of results was found; give a JSON list, or an engine's whole response")
    records = list(map(_unwrapped, records or []))
    if isinstance(highlighting := response.get("highlighting"), Mapping):
        records = [_with_highlights(record, highlighting.get(str(_at(record, "id")))) for record in records]
    if query and "responseHeader" in response:
        query = " ".join(_SOLR_SYNTAX.sub(" ", query).split())
    return Results(hits_of(records, options, source), query or None)


def _from_value(value: Any, options: ReadOptions, source: str) -> Results:
    if isinstance(value, Mapping):
        return _from_response(value, options, source)
    return Results(hits_of(list(map(_unwrapped, value)), options, source))


def _json(text: str) -> Any:
    try:
        return jsonl.loads(text.encode())
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise Unreadable(f"line {error.lineno} is not valid JSON ({error.msg}: column {error.colno})") from error
    except (RecursionError, ValueError) as error:
        raise Unreadable("nested about 1,000 levels deep, or holds too long a number") from error
    lines = enumerate(text.split("\n"), 1)
    return _sound(jsonl.parse_line(line.encode(), number) for number, line in lines if line.strip())


def _sound(records: Iterable[Any]) -> list[Any]:
    """A result that was left out would shift the positions of all the later ones."""
    rows = list(records)
    if broken := next((row for row in rows if isinstance(row, Broken)), None):
        raise Unreadable(broken.problem)
    return rows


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


def _table(data: bytes, options: ReadOptions, source: str) -> list[Any]:
    with closing(Spool()) as spool:
        file = identified(spool.holding(File(source, "", 0, split_suffix(source)[0]), [data]), options)
        format_ = FORMATS.get(".csv" if file.suffix == ".txt" else file.suffix)
        if not format_ or format_.kind is not Kind.TABLE or file.packing:
            raise Unreadable("give results as JSON, JSON Lines, CSV, a workbook or Carrot2's XML")
        return _sound(format_.module.records(file, options))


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
    return _from_value(results, options or ReadOptions(), _SOURCE)
