"""Where each engine's response has its hits and its query."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from docclust.errors import InputError
from docclust.notices import notify
from docclust.read.cells import as_text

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
_SIGNS = ("hits.hits", "response.docs", "unresponsive_engines", *_WITHOUT_HITS)  # of a response: no hit has these
_ERRORS = ("error.reason", "error.msg", "error.message", "error.detail", "error")
_SOLR_SYNTAX = re.compile(
    r"""\{![^{}]*\} | (?<![\w.])[\w.*]+: | \[[^\[\]]*\]  # a parser, a field, a range
    | \b(?:AND|OR|NOT)\b | && | \|\| | [\^~][\d.]* | [*()"] | (?<!\S)\+""",
    re.VERBOSE,
)


def _at(value: Any, path: str) -> Any:
    for step in path.split("."):
        if isinstance(value, list) and step == "0":
            value = next(iter(value), None)
        else:
            value = value.get(step) if isinstance(value, Mapping) else None
    return value


def _first(response: Mapping[str, Any], paths: Iterable[str], kind: type) -> Any:
    return next((found for path in paths if isinstance(found := _at(response, path), kind)), None)


def _merged(*parts: Any) -> dict[str, Any]:
    """A hit's fields. Earlier parts, such as highlighted passages, stand in for what later ones lack."""
    return {
        name: cell for part in parts if isinstance(part, Mapping) for name, cell in part.items() if cell is not None
    }


def _unwrapped(record: Any) -> Any:
    """Elasticsearch wraps each hit's own fields."""
    if not (isinstance(record, dict) and ("_source" in record or "_index" in record)):
        return record
    return _merged({"id": record.get("_id")}, record.get("highlight"), record.get("fields"), record.get("_source"))


def _is_one_result(value: Mapping[str, Any]) -> bool:
    """As in JSON Lines with one line."""
    has_records = any(isinstance(inner, list) and inner and isinstance(inner[0], dict) for inner in value.values())
    return not has_records and any(isinstance(inner, str) for inner in value.values())


def _is_response(value: Any) -> bool:
    return isinstance(value, dict) and (
        any(_at(value, path) is not None for path in _SIGNS) or value.keys() >= {"query", "results"}
    )


def _of_response(response: Mapping[str, Any], source: str) -> tuple[list[Any], str | None]:
    records, query = _first(response, _HITS, list), _first(response, _QUERIES, str)
    if records is None:
        if error := _first(response, _ERRORS, str):
            raise InputError(f"{source}: the engine answered with an error, not with results: {error[:200]}")
        if not any(_at(response, path) is not None for path in _WITHOUT_HITS):
            if _is_one_result(response):
                return [_unwrapped(response)], None
            raise InputError(f"{source}: no list of results was found; give a JSON list, or an engine's whole response")
    records = list(map(_unwrapped, records or []))
    if isinstance(highlighting := response.get("highlighting"), Mapping):
        records = [_merged(highlighting.get(str(_at(record, "id"))), record) for record in records]
    if query and "responseHeader" in response:
        query = " ".join(_SOLR_SYNTAX.sub(" ", query).split())
    if not records and (silent := _first(response, ["unresponsive_engines"], list)):
        causes = (": ".join(as_text(engine).splitlines()) for engine in silent)
        notify(f"Some of SearXNG's engines did not answer ({', '.join(causes)[:200]}).")
    return records, query or None


def unpacked(value: Any, source: str) -> tuple[list[Any], str | None]:
    """The records and the query of a list of results, of a response, or of a list of a response's pages."""
    items = [value] if isinstance(value, Mapping) else list(value)
    if not (isinstance(value, Mapping) or (items and _is_response(items[0]))):
        return list(map(_unwrapped, items)), None
    if not all(isinstance(item, Mapping) for item in items):
        raise InputError(f"{source}: an engine's response is followed by something else; give only its pages")
    pages = [_of_response(page, source) for page in items]
    return [record for records, _ in pages for record in records], pages[0][1]
