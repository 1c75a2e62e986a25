"""CSV and TSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, tee

from docclust.read.cells import Record
from docclust.read.decoding import text_lines
from docclust.read.grid import named_rows
from docclust.read.header import is_header_name
from docclust.read.limits import TEXT_BYTES
from docclust.read.options import ReadOptions
from docclust.read.storage import File, open_location

_DELIMITERS = "\t;|,"  # a tie goes to the one that prose uses least
_NO_DELIMITER = "\x1f"
_NUMBER = re.compile(r"[-+]?(\d*[.,])?\d+(e[-+]?\d+)?", re.IGNORECASE)
_GROUPED = re.compile(r"(\S*[,;|])?-?\d{1,3}( \d{3})+([.,]\d+)?")
_SAMPLE_LINES = 300
_HEADER_LINES = 30


def records(file: File, options: ReadOptions) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), TEXT_BYTES))
    with open_location(file.location) as stream:
        lines = text_lines(stream)
        top = list(islice(lines, _SAMPLE_LINES))
        if top and top[0].lower().startswith("sep=") and len(top[0].rstrip("\r\n")) == 5:  # Excel's own hint
            delimiter, top[0] = top[0][4], "\n"
        else:
            delimiter = _delimiter(top, options)
        yield from named_rows(_rows(chain(top, lines), delimiter), options, file.name)


def looks_like_table(head: str, options: ReadOptions) -> bool:
    """For text with no name to go by: columns were asked for, or a familiar header is near the top."""
    lines = head.splitlines(keepends=True)
    top = islice(_rows(lines, _delimiter(lines, options)), _HEADER_LINES)
    familiar = (sum(is_header_name(cell, options) for cell in row) for _, row in top)
    # Under a letterhead, one familiar word could be chance.
    return bool(options.text_fields) or any(count > (at >= 5) for at, count in enumerate(familiar))


def is_tabbed_sheet(head: str, options: ReadOptions) -> bool:
    """For a .txt file, which is what Excel saves as "Unicode Text": a familiar header over rows of its own width."""
    rows = [row for _, row in _rows(head.splitlines(keepends=True), "\t") if row]
    even = len(rows) > 1 and len(rows[0]) > 1 and 2 * sum(len(row) == len(rows[0]) for row in rows) > len(rows)
    return even and any(is_header_name(cell, options) for cell in rows[0])


def _delimiter(lines: list[str], options: ReadOptions) -> str:
    """The one that cuts the most rows into equally many cells; a familiar header counts for more."""
    if _are_spaced_numbers(lines):
        return " "

    def fit(delimiter: str) -> tuple[bool, float]:
        rows = [row for _, row in _rows(lines, delimiter) if any(map(str.strip, row))]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            return False, 0
        width, count = max(widths.items(), key=lambda pair: (pair[1], pair[0]))
        headed = any(len(row) > 1 and any(is_header_name(cell, options) for cell in row) for row in rows[:10])
        # Under a title the header comes later, but under a lone header the commas are the text's own.
        if not headed and len(rows[0]) < width and any(is_header_name(row[0], options) for row in rows[:3]):
            return False, 0
        from_header = len(rows) - next(at for at, row in enumerate(rows) if len(row) > 1)
        return headed, count / max(from_header, len(rows) - 3) + count / len(rows) / 100

    fits = {delimiter: fit(delimiter) for delimiter in _DELIMITERS if any(delimiter in line for line in lines)}
    best = max(fits, key=fits.__getitem__, default=None)
    return best if best and fits[best] > (False, 0.7) else _NO_DELIMITER


def _are_spaced_numbers(lines: list[str]) -> bool:
    """As `np.savetxt` and course notes have them, with a name in a row at most. `1 250 000` is one number."""
    rows = [cells for line in lines if (cells := line.split())]
    if len(rows) < 2 or any("\t" in line for line in lines) or len(set(map(len, rows))) > 1:
        return False
    numeric = all(sum(map(bool, map(_NUMBER.fullmatch, row))) >= max(len(row) - 1, 2) for row in rows[1:])
    return numeric and not all(_GROUPED.fullmatch(" ".join(row)) for row in rows[1:])


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Rows with the line that each starts on. A stray quote spoils its own line and swallows no others."""
    source, number = iter(lines), 1
    while True:
        ahead, source = tee(source)  # `source` stays at the start of the row that is being read
        reader, first = csv.reader(ahead, delimiter=delimiter, strict=True, skipinitialspace=delimiter == " "), number
        try:
            for row in reader:
                yield number, row
                while number < first + reader.line_num:
                    next(source)
                    number += 1
            return
        except csv.Error:
            yield number, next(csv.reader([next(source).rstrip("\r\n")], delimiter=delimiter), [])
            number += 1
