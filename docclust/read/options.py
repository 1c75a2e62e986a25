"""How sources are to be read."""

from dataclasses import dataclass
from os import PathLike

from docclust.errors import UsageError


@dataclass(frozen=True)
class ReadOptions:
    text_fields: tuple[str, ...] = ()  # left empty, the text columns are chosen
    id_field: str | None = None
    label_field: str | None = None
    labels_from_folders: bool = False
    sheet: str | None = None  # a name, or a number from 1
    lines: bool = False
    urls: str | PathLike[str] | None = None  # a file of addresses, one a line
    crawl: int = 0
    max_pages: int = 1000
    refresh: bool = False  # download again what the cache holds
    extractor: str = "accurate"

    def __post_init__(self) -> None:
        fields = (self.text_fields,) if isinstance(self.text_fields, str) else tuple(self.text_fields or ())
        object.__setattr__(self, "text_fields", fields)
        if self.extractor not in ("accurate", "fast"):
            raise UsageError(f"the extractor is {self.extractor!r}; choose accurate or fast")
        if self.crawl < 0 or self.max_pages < 1:
            raise UsageError("the crawl depth must be 0 or more, and the most pages 1 or more")
        if self.label_field and self.labels_from_folders:
            raise UsageError("give --label-field or --labels-from-folders, not both")
        if self.label_field in fields:
            raise UsageError(f"{self.label_field!r} is both text and label; labels must stay out of the text")
