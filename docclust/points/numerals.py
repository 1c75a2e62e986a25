"""Numbers as people write them: 1.5, 1,5, 1.234,5, 1 234, −3, (3), 12%, $4."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np

_UNIT = r"(?:[$€£¥₫đ%]|vnd|vnđ|usd)"
_WRITTEN = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+](?!.*?(?<!e)-)|)\s*{_UNIT}?\s*(?P<digits>-?[.,]?\d[\d.,\s']*?(?:e[-+]?\d+)?)\s*{_UNIT}?(?(open)\))",
    re.IGNORECASE,
)
_LONGEST = 64
_VOTES = 50


def _form(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"\d*|[1-9]\d{{0,2}}(?:[{grouping}\s']\d{{3}})+"
    return re.compile(rf"-?(?:{whole})(?:[{decimal}]\d*)?(?:e[-+]?\d+)?", re.IGNORECASE)


_FORMS = {".": _form(".", ","), ",": _form(",", ".")}


def number(cell: Any, mark: str) -> float:
    """The cell's value with `mark` as the decimal mark; NaN if it has none, or none that is finite."""
    if not isinstance(cell, str):
        numeric = isinstance(cell, int | float | Decimal) and not isinstance(cell, bool)
        return float(cell) if numeric and abs(float(cell)) < math.inf else math.nan
    written = len(cell) <= _LONGEST and _WRITTEN.fullmatch(cell.strip().replace("−", "-"))
    if not written or not _FORMS[mark].fullmatch(written["digits"]):
        return math.nan
    bare = re.sub(rf"[^-+\deE{mark}]", "", written["digits"]).replace(",", ".")
    value = float(bare) * (-1 if written["open"] or written["sign"] == "-" else 1)
    return value if math.isfinite(value) else math.nan


def numbers(cells: Sequence[Any], mark: str) -> np.ndarray:
    """`number` for a whole column, many times faster if every cell is plain. Infinity may stand where it gives NaN."""
    kinds = set(map(type, cells))
    text = "".join(cells) if kinds == {str} else ""
    if kinds <= {int, float} or (text and not any(sign in text for sign in "_.," if sign != mark)):
        with suppress(ValueError):
            plain = (cell.replace(",", ".") for cell in cells) if "," in text else cells
            return np.fromiter(map(float, plain), np.float64, len(cells))
    return np.array([number(cell, mark) for cell in cells])


def is_number(cell: Any) -> bool:
    return any(not math.isnan(number(cell, mark)) for mark in ".,")


def decimal_mark(cells: Iterable[Any]) -> str | None:
    """The mark shown by most of the cells that can be read only one way, such as 1,5 or 1,234.5; None if none can."""
    lead, seen = 0, 0
    for cell in cells:
        if isinstance(cell, str) and ("," in cell or "." in cell):
            vote = math.isnan(number(cell, ",")) - math.isnan(number(cell, "."))
            lead, seen = lead + vote, seen + abs(vote)
            if seen == _VOTES:
                break
    return None if not seen else "." if lead >= 0 else ","


def unclear_cell(cells: Sequence[Any]) -> int | None:
    """In a column that shows no decimal mark, the first cell that needs one.

    1,234 always does. 1.234 is a decimal, as programs write it, unless all end in 0, like the prices 1.250, 25.000.
    """
    marked = [at for at, cell in enumerate(cells) if isinstance(cell, str) and ("," in cell or "." in cell)]
    marked = [at for at in marked if is_number(cells[at])]
    if marked and all(number(cells[at], ",") % 10 == 0 for at in marked):
        return marked[0]
    return next((at for at in marked if "," in cells[at]), None)
