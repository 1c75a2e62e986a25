"""The reports' own words, in English or Vietnamese."""

from pathlib import Path
from typing import Any

import orjson

from docclust.errors import UsageError


class Wording:
    """Called with a key and the values for its blanks. A pair of strings is for one and for more, by the value `n`."""

    def __init__(self, language: str = "en") -> None:
        if language not in ("en", "vi"):
            raise UsageError(f"the report's language is {language!r}; use en or vi")
        self.language = str(language)
        self.strings = orjson.loads((Path(__file__).parent / "strings" / f"{language}.json").read_bytes())

    def __call__(self, key: str, **values: Any) -> str:
        text = self.strings[key]
        if isinstance(text, list):
            text = text[values["n"] != 1]
        shown = {name: value if isinstance(value, str) else self.number(value) for name, value in values.items()}
        return text.format_map(shown)

    def number(self, value: float, places: int = 0) -> str:
        shown = f"{value:,.{places}f}"
        return shown.translate(str.maketrans(",.", ".,")) if self.language == "vi" else shown

    def reason(self, english: str) -> str:
        """A reader's own words have no translation."""
        return self.strings["reasons"].get(english, english)
