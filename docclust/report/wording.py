"""The reports' own words, in English or Vietnamese."""

import re
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from docclust.errors import UsageError


def _strings(name: str) -> dict[str, Any]:
    return msgspec.json.decode((Path(__file__).parent / "strings" / f"{name}.json").read_bytes())


class Wording:
    """Called with a key and the values for its blanks. A pair of strings is for one and for more, by the value `n`."""

    def __init__(self, language: str = "en") -> None:
        if language not in ("en", "vi"):
            raise UsageError(f"the report's language is {language!r}; use en or vi")
        self.language = str(language)
        self.strings = _strings(self.language)

    def __call__(self, key: str, **values: Any) -> str:
        text = self.strings[key]
        if isinstance(text, list):
            text = text[values["n"] != 1]
        shown = {name: value if isinstance(value, str) else self.number(value) for name, value in values.items()}
        return text.format_map(shown)

    def number(self, value: float, places: int = 0) -> str:
        shown = f"{value:,.{places}f}"
        return shown.translate(str.maketrans(",.", ".,")) if self.language == "vi" else shown

    def message(self, english: str) -> str:
        """A notice or a reason, which may follow the name of its file. A rare one stays in English."""
        for pattern, translation in self._messages:
            if found := pattern.fullmatch(english):
                name, *values, stop = found.groups("")
                return name + translation.format(*values) + stop
        return english

    @cached_property
    def _messages(self) -> list[tuple[re.Pattern[str], str]]:
        translations = {} if self.language == "en" else _strings(f"{self.language}-messages")
        return [
            (re.compile(f"(.*: )??{'(.+?)'.join(map(re.escape, english.split('{}')))}([.])?"), translation)
            for english, translation in translations.items()
        ]
