"""Choosing a table's text columns, and turning its rows into documents."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from docclust.errors import InputError
from docclust.read import cells
from docclust.read.cells import Broken, Record, as_name, as_text, folded, mentions
from docclust.read.content import titled
from docclust.read.limits import Unreadable
from docclust.read.options import ReadOptions
from docclust.read.storage import File
from docclust.records import Document

SAMPLE_ROWS = 1000
_DOMINANCE = 3  # a column with this many times the words of any other is plainly the text


class Unclear(InputError):
    """The table can be read, but the user must say which sheet or columns are meant."""


@dataclass(frozen=True)
class Columns:
    text: tuple[str, ...]
    title: str | None = None
    id: str | None = None
    url: str | None = None
    label: str | None = None
    is_obvious: bool = False  # no other column could be the text

    def document(self, record: Record, number: int, prefix: str, file: File) -> Document:
        row = (record.cells or {}) if isinstance(record, Broken) else record
        name = prefix + ((self.id and as_name(_cell(row, self.id))) or str(number))
        if isinstance(record, Broken):
            return Document(name, fields=record.cells, problem=f"{file.name}: {record.problem}")
        title = " ".join(_text(row, self.title).split()) if self.title else ""
        if len(self.text) == 1:
            text = _text(row, self.text[0])
        else:
            text = "\n".join(filter(None, [_text(row, column) for column in self.text if column != self.title]))
            text = titled(title, text) if self.title in self.text else text
        label = (as_name(_cell(row, self.label)) or None) if self.label else file.label
        return Document(name, text, title, as_text(_cell(row, self.url)).strip() if self.url else "", "", label, row)


def _cell(row: Any, column: str) -> Any:
    """A dotted name reaches into nested objects."""
    if column in row:
        return row[column]
    outer, _, inner = column.partition(".")
    return _cell(row[outer], inner) if isinstance(row.get(outer), dict) else None


def _text(row: Mapping[str, Any], column: str) -> str:
    text = as_text(_cell(row, column))
    if text.startswith("<") and text.rstrip().endswith(">") and "</" in text:
        from docclust.read.formats.html import markup_text

        return markup_text(text)
    return text


def field_names(row: Mapping[str, Any], depth: int = 3) -> Iterator[str]:
    for name, cell in row.items():
        if isinstance(cell, dict) and depth:
            yield from (f"{name}.{inner}" for inner in field_names(cell, depth - 1))
        else:
            yield name


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(f'"{name[:60]}"' for name in names[:30])
    return shown + (f" and {len(names) - 30} more" if len(names) > 30 else "")


def find_name(asked: str, names: Sequence[str]) -> str | None:
    """The name itself, or the only one that differs in no more than case, accents and spacing."""
    if asked in names:
        return asked
    alike = [name for name in names if folded(name) == folded(asked)]
    return alike[0] if len(alike) == 1 else None


def sound_rows(sample: Sequence[Record]) -> list[Mapping[str, Any]]:
    """A table that has none is unreadable."""
    rows = [record for record in sample if not isinstance(record, Broken)]
    if not rows:
        raise Unreadable(next((row.problem for row in sample if isinstance(row, Broken)), "the table has no rows"))
    return rows


def choose_columns(rows: Sequence[Mapping[str, Any]], options: ReadOptions, table: str) -> Columns:
    names = list(dict.fromkeys(name for row in rows for name in field_names(row)))

    def asked(name: str) -> str:
        if (found := find_name(name, names)) is None:
            raise Unclear(f'{table} has no column "{name}"; its columns are {listed(names)}')
        return found

    def called(phrases: frozenset[str], among: Sequence[str] = names) -> str | None:
        return next((name for name in among if folded(name) in phrases), None)

    id_ = asked(options.id_field) if options.id_field else called(cells.IDS)
    label = asked(options.label_field) if options.label_field else None
    text = list(dict.fromkeys(map(asked, options.text_fields)))
    if not text:
        candidates = [name for name in names if name not in (id_, label)]
        text = _text_columns({name: [as_text(_cell(row, name)) for row in rows] for name in candidates}, table)
    if not text:
        raise Unclear(f"{table} has no column that looks like text; choose with --text-field from {listed(names)}")
    title = called(cells.TITLES, [*text, *names])
    others = (name for name in names if name not in (*text, id_, label) and folded(name) not in cells.NEVER_TEXT)
    is_obvious = list(map(folded, text)) == ["text"] and not any(
        _has_words([as_text(_cell(row, name)) for row in rows]) for name in others
    )
    return Columns(tuple(text), title, id_, called(cells.URLS), label, is_obvious)


def _text_columns(values: dict[str, list[str]], table: str) -> list[str]:
    volume = {name: sum(map(len, column)) for name, column in values.items()}
    named: list[str] = []
    unnamed: list[str] = []
    for name, column in values.items():
        filled = [cell[:300] for cell in column if cell.strip()]
        header = folded(name.rpartition(".")[2]) or folded(name)
        if header in cells.BODIES or header in cells.TITLES:
            # `text` is taken at its word; `Đánh giá` or `subject` may hold marks or categories.
            if filled and (header == "text" or (_has_words(filled) and not _is_category(filled))):
                named.append(name)
        elif len(header.split()) <= 4 and mentions(header, cells.NEVER_TEXT):
            continue
        elif filled and _has_words(filled) and not _is_category(filled) and not _is_names(filled):
            if mentions(header, cells.BODIES | cells.TITLES) and _mean_words(filled) >= 2:
                named.append(name)
            elif _mean_words(filled) >= (3 if len(values) > 1 else 1):
                unnamed.append(name)
    unnamed.sort(key=lambda name: -volume[name])
    if not unnamed or any(volume[name] >= volume[unnamed[0]] for name in named):
        return named
    if any(not mentions(name, cells.TITLES) and _DOMINANCE * volume[name] > volume[unnamed[0]] for name in named):
        return named
    rivals = [name for name in unnamed if _DOMINANCE * volume[name] > volume[unnamed[0]]]
    if len(rivals) > 1:
        raise Unclear(f"{table} has several columns that could be the text: {listed(rivals)}; choose with --text-field")
    return [name for name in values if name in named or name in rivals]


def _mean_words(filled: list[str]) -> float:
    return fmean(len(cell.split()) for cell in filled)


def _has_words(filled: list[str]) -> bool:
    """Not numbers, dates, codes or addresses."""
    words = [word for cell in filled[:100] for word in cell.split()[:20]]
    plain = sum(word[0].isalpha() and not any(sign in word for sign in "0123456789@/") for word in words)
    return 2 * plain > len(words)


def _is_category(filled: list[str]) -> bool:
    distinct = len(set(filled))
    return distinct <= min(50, len(filled) / 2) and _mean_words(filled) < 5


def _is_names(filled: list[str]) -> bool:
    """People and places: a few words, each with a capital."""
    words = [word for cell in filled[:100] for word in cell.split() if word[0].isalpha()]
    return _mean_words(filled) <= 5 and sum(word[0].isupper() for word in words) > 0.8 * len(words)
