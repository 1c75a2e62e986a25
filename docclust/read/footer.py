"""What offices put under a table: a row of totals, and a block of signatures."""

import re
import unicodedata
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from docclust.notices import notify
from docclust.read.cells import as_name, is_blank

Row = tuple[int, Sequence[Any]]  # the line that it starts on, and its cells

_LAST_ROWS = 12
# With their accents: Công and Tống are names.
_TOTAL = re.compile(
    r"(tổng( cộng| số)?|cộng|sum|tong (cong|so)|(grand )?totals?)\s*:?|tổng (cộng|số)\b[^:]{0,30}:.{0,30}"
)
_FIGURE = re.compile(r"[-+($€₫]?\d[\d\s.,%)]*(\S+( \S+)?)?|-")  # with a unit of a word or two
_SIGNATURE = re.compile(r"người lập( biểu| bảng| báo cáo)?|\(ký\b.{0,40}\)|(prepared|approved) by:?")
_PLACE_AND_DATE = re.compile(r"([^,]{1,30}, ?)?ngày[\d .…]+tháng[\d .…]+năm[\d .…]*")


def without_footer(rows: Iterable[Row], width: int, table: str) -> Iterator[Row]:
    last: deque[Row] = deque()
    try:
        for row in rows:
            last.append(row)
            if len(last) > _LAST_ROWS:
                yield last.popleft()
    except Exception:  # the rows before the damage are sound
        yield from last
        raise
    words = [[_plain(cell) for cell in row if not is_blank(cell)] for _, row in last]
    signed = _signatures_start(words, width)
    left_out = [row[0] for at, row in enumerate(last) if at >= signed or (width > 1 and _is_total(words[at]))]
    if left_out:
        lines = f"line{'s' * (len(left_out) > 1)} {', '.join(map(str, left_out))}"
        notify(f"{table}: left out {lines} as totals or signatures.")
    yield from (row for row in last if row[0] not in left_out)


def _plain(cell: Any) -> str:
    return " ".join(unicodedata.normalize("NFC", as_name(cell)[:200]).lower().split())


def _is_total(cells: list[str]) -> bool:
    return bool(_TOTAL.fullmatch(cells[0])) and all(map(_FIGURE.fullmatch, cells[1:]))


def _signatures_start(rows: list[list[str]], width: int) -> int:
    """The block runs to the end, in rows that are mostly blank. It may open with a place and date."""
    sparse = len(rows)
    while sparse and 2 * len(rows[sparse - 1]) <= width:
        sparse -= 1
    for at in range(sparse, len(rows)):
        if any(map(_SIGNATURE.fullmatch, rows[at])):
            return at - (at > sparse and all(map(_PLACE_AND_DATE.fullmatch, rows[at - 1])))
    return len(rows)
