"""Users' text, made safe to show."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from operator import methodcaller

# Controls (terminal escapes among them), direction overrides and the lone surrogates of undecodable file names.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_SIGNED_NUMBER = re.compile(r"[+-][0-9]+([.,][0-9]+)*([eE][+-]?[0-9]+)?")
_FIGURE = re.compile(r"[-+0-9.,e%]+")
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$#]")


def one_line(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub(" ", text).split())


def csv_cell(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula. Quoting is left to the CSV writer."""
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def markdown_text(text: str) -> str:
    """One line that shows as written in a table cell, a heading or the middle of a paragraph."""
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([csv_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue()


def json_bytes(value: object) -> bytes:
    """NumPy's arrays and numbers may be among the values. NaN is written as null."""
    import msgspec

    return msgspec.json.encode(value, enc_hook=methodcaller("tolist"))


def script_json(value: object) -> bytes:
    """With no `<` left, no text can end the script element that holds it."""
    return json_bytes(value).replace(b"<", rb"\u003c")


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header."""
    header, *body = ([markdown_text(cell) for cell in row] for row in rows)
    rule = ["--:" if _holds_figures(column) else "---" for column in zip(*rows, strict=True)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body))


def _holds_figures(column: Sequence[str]) -> bool:
    return all(map(_FIGURE.fullmatch, column[1:]))


def plain_table(rows: Sequence[Sequence[str]]) -> str:
    """Aligned columns under the first row, with those that hold numbers set to the right."""
    from rich.cells import cell_len

    columns = []
    for column in zip(*rows, strict=True):
        cells = [one_line(cell) for cell in column]
        width, numeric = max(map(cell_len, cells)), _holds_figures(cells)
        gaps = [" " * (width - cell_len(cell)) for cell in cells]
        columns.append([gap + cell if numeric else cell + gap for gap, cell in zip(gaps, cells, strict=True)])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))
