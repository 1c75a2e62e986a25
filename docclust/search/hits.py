"""A search result, and how one is made from a record with fields of any name."""

import html
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from docclust.errors import InputError
from docclust.read import ReadOptions, cells
from docclust.read.cells import as_name, as_text, folded, mentions
from docclust.read.columns import SAMPLE_ROWS, Unclear, choose_columns, listed
from docclust.read.decoding import encodable

# Only the tags that engines put in snippets: `vector<int>` and `a < b` are text.
_ATTRIBUTES = r"""(?:\s+[\w-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*\s*/?>"""
_HIGHLIGHT = re.compile(rf"</?(?:a|b|i|u|em|strong|mark|span|font|code|small|sub|sup|wbr){_ATTRIBUTES}", re.I)
_BREAK = re.compile(rf"</?(?:br|p|div|li|ul|ol|h[1-6]|img){_ATTRIBUTES}", re.I)
_PAGE = re.compile(r"</(?:p|div|table|ul|ol|blockquote|figure|article|section|body)>", re.I)  # a field of HTML
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#x[0-9a-f]{1,6}|\w{2,32});", re.I)  # some engines escape twice
_USUAL = frozenset(["id", "title", "snippet", "url"])
_SNIPPETS = ("snippet", "content", "description", "body", "text")
_URLS = cells.URLS | {"permalink"}
_OF_OTHERS = frozenset(["image", "img", "thumbnail", "photo", "icon", "logo", "avatar", "anh", "author", "user", "id"])
_SENTENCE = 4  # words


class Hit(NamedTuple):
    """All four are plain text, never markup."""

    id: str = ""
    title: str = ""
    snippet: str = ""
    url: str = ""


class Results(NamedTuple):
    hits: list[Hit]
    query: str | None = None  # if the engine's response repeats it


def _untagged(markup: str) -> str:
    if _PAGE.search(markup):
        from docclust.read.formats.html import markup_text

        return markup_text(encodable(markup))
    return _BREAK.sub(" ", _HIGHLIGHT.sub("", markup))


def plain_text(markup: str) -> str:
    """A title or snippet without an engine's highlighting and entities."""
    text = _untagged(markup) if "<" in markup else markup
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text)
    return text if text.isascii() else encodable(text)


class _Fields(NamedTuple):
    id: str | None
    title: str | None
    snippet: Sequence[str]
    url: str | None


def _called(phrases: frozenset[str], names: Collection[str]) -> str | None:
    """A field of that very name, or else one such as `title_t`, but not `image_url` or `author.title`."""
    exact = (name for name in names if folded(name) in phrases)
    near = (name for name in names if mentions(name, phrases) and not mentions(name, _OF_OTHERS))
    return next(exact, None) or next(near, None)


def _choose_fields(rows: list[Mapping[str, Any]], options: ReadOptions, source: str) -> _Fields:
    names = dict.fromkeys(name for row in rows for name in row)
    is_told = options.text_fields or options.id_field
    if names.keys() <= _USUAL and not is_told:
        return _Fields("id", "title", ["snippet"], "url")
    # An index returns every field of its schema, also those that no hit has text in.
    examples = {name: text for row in reversed(rows) for name, cell in row.items() if cell and (text := as_text(cell))}
    filled = [name for name in names if name in examples]
    plain = {folded(name): name for name in reversed(filled)}
    title = _called(cells.TITLES, filled) or plain.get("name")
    url = _called(_URLS, [name for name in filled if "/" in examples[name]]) or plain.get("url")
    id_ = next((name for name in names if folded(name) in cells.IDS), None)
    snippet = [plain[name] for name in _SNIPPETS if name in plain]
    if snippet and not is_told:
        return _Fields(id_, title, snippet, url)
    try:
        columns = choose_columns(rows[:SAMPLE_ROWS], options, source)
    except Unclear:
        if is_told or not title:
            raise
        others = (name for name in filled if not mentions(name, cells.TITLES | cells.NEVER_TEXT))
        return _Fields(id_, title, [name for name in others if len(examples[name].split()) >= _SENTENCE], url)
    if options.text_fields or not snippet:
        snippet = [name for name in columns.text if name != title]
    return _Fields(columns.id or id_, title, snippet, url)


def _flattened(row: Mapping[Any, Any], depth: int = 3) -> dict[str, Any]:
    """Nested objects under dotted names."""
    flat: dict[str, Any] = {}
    for name, cell in row.items():
        if isinstance(cell, dict) and depth:
            flat |= {f"{name}.{inner}": value for inner, value in _flattened(cell, depth - 1).items()}
        else:
            flat[str(name)] = cell
    return flat


def hits_of(records: Sequence[Any], options: ReadOptions, source: str) -> list[Hit]:
    """From hits, strings and mappings. Without an id of its own, a hit takes its position."""
    rows = {at: record for at, record in enumerate(records) if type(record) is dict or isinstance(record, Mapping)}
    rows = {at: row if row.keys() <= _USUAL else _flattened(row) for at, row in rows.items()}
    fields = _choose_fields(list(rows.values()), options, source)
    hits = []
    for at, record in enumerate(records):
        if at in rows:
            hits.append(_hit(rows[at], at, fields))
        elif isinstance(record, Hit):
            hits.append(record if record.id else record._replace(id=str(at)))
        elif isinstance(record, str) or cells.is_blank(record):
            hits.append(Hit(str(at), plain_text(as_text(record))))
        else:
            wanted = listed(["title", "snippet", "url"])
            raise InputError(
                f"result {at + 1} of {source} is neither a text nor an object with fields such as {wanted}"
            )
    return hits


def _hit(row: Any, position: int, fields: _Fields) -> Hit:
    id_, title, snippets, url = fields
    if len(snippets) == 1:
        snippet = as_text(row.get(snippets[0]))
    else:
        snippet = "\n".join(dict.fromkeys(filter(None, [as_text(row.get(name)) for name in snippets])))
    address = as_text(row.get(url)).partition("\n")[0].strip()
    name = encodable(as_name(row[id_])) if id_ in row else ""
    return Hit(name or str(position), plain_text(as_text(row.get(title))), plain_text(snippet), encodable(address))
