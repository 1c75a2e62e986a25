"""Which of a table's first rows is its header, if any is."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from statistics import median_high
from typing import Any, NamedTuple

from docclust.read import cells
from docclust.read.cells import as_name, folded, is_blank, is_numeric, mentions
from docclust.read.options import ReadOptions

Cells = Sequence[Any]

_LETTERHEAD_ROWS = 15
_NAME_WORDS, _PHRASE_WORDS = 4, 8
_MOST_NOTES = 2  # rows of questions, units or codes under a header
_WORDS = re.compile(r"\s*[^\d\s]\D*")
_SURVEY_MONKEY = "Open-Ended Response"  # its second row has this under each free answer
_TEXT_NAMES = cells.BODIES | cells.TITLES


class Header(NamedTuple):
    names: list[Any] | None  # None where the table has no header
    start: int  # the table's first row
    end: int  # the row after the header
    body: int  # the first row of data, after any notes on the columns


def is_header_name(cell: Any, options: ReadOptions, known: frozenset[str] = cells.KNOWN) -> bool:
    asked = (*options.text_fields, options.id_field, options.label_field)
    name = folded(cell) if isinstance(cell, str) else ""
    return name in known or name in [folded(field) for field in asked if field]


def find_header(grid: list[Cells], options: ReadOptions) -> Header:
    """`grid` is the top of the table, without its blank rows."""
    start = _by_width(grid, options)
    if start and (_is_data(grid[start:], options) or not _could_be_names(grid[start])):
        start = next((at for at in range(start) if _is_partial_header(grid[at:], options)), start)
    start = _by_names(grid, start, options)
    if _is_data(grid[start:], options):
        start = next((at for at in range(start) if not _is_caption(grid[at])), start)
        return Header(None, start, start, start)
    names, end = list(grid[start]), start + 1
    if end < len(grid) and _is_lower_tier(grid[end], names, options):
        names = [upper if is_blank(lower) else lower for upper, lower in zip_longest(names, grid[end], fillvalue="")]
        end += 1
    body = end
    while body < min(end + _MOST_NOTES, len(grid)) and _is_note(grid[body], grid[end + _MOST_NOTES :]):
        body += 1
    return Header(names, start, end, body)


def _filled(row: Cells) -> list[Any]:
    return [cell for cell in row if not is_blank(cell)]


def _numbers(row: Cells) -> list[str]:
    return [as_name(cell) for cell in _filled(row) if is_numeric(cell)]


def _unrepeated(rows: list[Cells]) -> list[Any]:
    """The first row's cells that do not come again in their columns, as categories do. A whole header may."""
    first = rows[0]
    again = {at for row in rows if row != first for at, cell in enumerate(row[: len(first)]) if cell == first[at]}
    return _filled([cell for at, cell in enumerate(first) if at not in again])


def _has_familiar_name(rows: list[Cells], options: ReadOptions) -> bool:
    """In the first row. `Date:` is a line of a letterhead."""
    names = _unrepeated(rows) if len(rows[0]) > 1 else rows[0]
    return any(is_header_name(cell, options) and not cell.endswith(":") for cell in names)


def _by_width(grid: list[Cells], options: ReadOptions) -> int:
    """The first row that is as wide as the table, or nearly so and with a familiar name in it."""
    filled = list(map(_filled, grid))
    usual = median_high(map(len, filled))
    if usual == 1:  # one column, or one that is filled: width tells little
        is_headed = _is_partial_header(grid, options)
        for at, row in enumerate(filled[:6]):
            names_text = any(is_header_name(cell, options, _TEXT_NAMES) for cell in row)
            if not _is_data(grid[at:], options) and (names_text or (len(row) > 1 and not is_headed)):
                return at
        return 0
    for at, row in enumerate(filled):
        if len(row) >= usual:
            return at
        if not _numbers(row) and len(grid[at]) >= usual:
            unnamed_index = len(row) == usual - 1 and is_blank(grid[at][0])
            familiar = _has_familiar_name(grid[at:], options)
            if (unnamed_index and (familiar or len(row) > 1)) or (familiar and 2 * len(row) > usual):
                return at
    return 0


def _could_be_names(row: Cells) -> bool:
    """Years, questions and short phrases."""
    return _are_years(_numbers(row)) and all(
        len(cell.split()) <= _PHRASE_WORDS or cell.rstrip().endswith("?") for cell in map(as_name, row)
    )


def _is_caption(row: Cells) -> bool:
    """A title, or a line such as `Date:` and its value."""
    first, *others = map(as_name, _filled(row))
    names_text = first.endswith("?") or (len(first.split()) <= _NAME_WORDS and mentions(first, _TEXT_NAMES))
    return first.endswith(":") or not (others or names_text)


def _is_partial_header(rows: list[Cells], options: ReadOptions) -> bool:
    """Whether the first row names some of the columns."""
    return not _is_caption(rows[0]) and _could_be_names(rows[0]) and not _is_data(rows, options)


def _by_names(grid: list[Cells], guess: int, options: ReadOptions) -> int:
    """A letterhead can be as wide as its table, so a row of familiar names overrules a guess that has none."""
    is_wordy = not _numbers(grid[guess])
    if is_wordy and _has_familiar_name(grid[guess:], options):
        return guess
    at = next((at for at in range(min(len(grid), _LETTERHEAD_ROWS)) if _is_plainly_header(grid, at, options)), guess)
    return guess if at == guess + 1 and is_wordy and _is_lower_tier(grid[at], grid[guess], options) else at


def _is_plainly_header(grid: list[Cells], at: int, options: ReadOptions) -> bool:
    """Half its names are familiar, and it is unlike the rows around it: words over numbers, or the widest so far."""
    row = _filled(grid[at])
    if _numbers(row) or not _could_be_names(row) or not _has_familiar_name(grid[at:], options):
        return False
    short = [cell for cell in _unrepeated(grid[at:]) if len(cell.split()) <= _NAME_WORDS]
    familiar = sum(is_header_name(cell, options) or mentions(cell, cells.KNOWN) for cell in short)
    stands_out = any(map(_numbers, grid[at + 1 : at + 2])) or all(len(_filled(above)) < len(row) for above in grid[:at])
    return stands_out and 2 * familiar >= max(len(row), 3)


def _is_data(rows: list[Cells], options: ReadOptions) -> bool:
    """Whether the first row, the would-be header, is only the first of a table that has none."""
    filled, unrepeated, numbers = _filled(rows[0]), _unrepeated(rows), _numbers(rows[0])
    if any(is_header_name(cell, options) for cell in (unrepeated if len(filled) > 1 else filled)):
        return False
    numbers_follow = any(map(_numbers, rows[1:2]))
    if numbers:
        years = _are_years(numbers) and not (numbers_follow and all(_are_years(_numbers(row)) for row in rows))
        positions = numbers == list(map(str, range(len(numbers))))  # as pandas names columns
        return not years and not (positions and (len(numbers) > 2 or (len(rows) > 1 and not numbers_follow)))
    if numbers_follow:
        return False
    # A sentence is a document, unless it reads as a survey's question or names its column.
    return (len(filled) <= 2 or len(unrepeated) < len(filled)) and any(
        len(cell.split()) > 3
        and not cell.rstrip().endswith(("?", ":"))
        and not (len(cell.split()) <= _PHRASE_WORDS and mentions(cell, _TEXT_NAMES))
        for cell in filled
    )


def _are_years(numbers: list[str]) -> bool:
    return all(len(number) == 4 and number.isdecimal() and 1900 <= int(number) <= 2100 for number in numbers)


def _is_lower_tier(row: Cells, header: Cells, options: ReadOptions) -> bool:
    """Names, half or more of them familiar, some of them under the blank that a merged cell leaves."""
    filled = [(cell, upper) for cell, upper in zip(row, header, strict=False) if not is_blank(cell)]
    named = 2 * sum(is_header_name(cell, options) for cell, _ in filled) >= len(filled) > 1
    named = named and not any(is_numeric(cell) or len(cell.split()) > _NAME_WORDS for cell, _ in filled)
    return named and any(is_blank(upper) for _, upper in filled)


def _is_note(row: Cells, data: list[Cells]) -> bool:
    """Under the header, official forms put (1), (2), (3); others put units, or a survey's questions and codes."""
    filled, numbers = [as_name(cell) for cell in _filled(row)], _numbers(row)
    if len(row) > 1 and all(cell[0] + cell[-1] in ("()", "[]") for cell in filled):
        return numbers[:1] in ([], ["(1)"])  # accountants put negative numbers in brackets
    # Different words over columns of numbers; one word, or the same twice, may be an `N/A`.
    over_numbers = {
        cell
        for cell, *column in zip(row, *data, strict=False)
        if isinstance(cell, str) and _WORDS.fullmatch(cell) and all(map(is_numeric, column))
    }
    return not numbers and (_SURVEY_MONKEY in filled or (len(data) > 2 and len(over_numbers) > 1))
