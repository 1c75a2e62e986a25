"""Users' text, made safe to show."""

import re

# Controls (terminal escapes among them), direction overrides and the lone surrogates of undecodable file names.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_SIGNED_NUMBER = re.compile(r"[+-][0-9]+([.,][0-9]+)*([eE][+-]?[0-9]+)?")
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$#]")


def one_line(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub(" ", text).split())


def csv_cell(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula. Quoting is left to the CSV writer."""
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def markdown_text(text: str) -> str:
    """One line that shows as written in a table cell, a heading or the middle of a paragraph."""
    return _MARKUP.sub(r"\\\g<0>", one_line(text))
