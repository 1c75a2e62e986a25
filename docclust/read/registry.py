"""Which module reads which file. A new format is a module in formats/ and a line here."""

import re
from enum import Enum, auto
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from docclust.read.decoding import decode
from docclust.read.limits import FILE_BYTES, TEXT_BYTES
from docclust.read.storage import UNPACKERS

_imported = cache(import_module)


class Kind(Enum):
    DOCUMENT = auto()  # parse(data, options) -> Content
    TABLE = auto()  # records(file, options) -> Iterator[Record]
    CRAWL = auto()  # pages(file, prefix) -> Iterator[File | Document]
    ARCHIVE = auto()  # members(file, options) -> Iterator[File]


class Format(NamedTuple):
    module_name: str
    kind: Kind
    limit: int = TEXT_BYTES
    # Roughly how long one document holds the GIL. It sizes the parts and tells when processes pay.
    seconds_each: float = 0
    seconds_per_mb: float = 0

    @property
    def module(self) -> ModuleType:
        return _imported(f"docclust.read.formats.{self.module_name}")

    def seconds(self, size: int) -> float:
        return self.seconds_each + self.seconds_per_mb * size / 1e6


FORMATS = {
    suffix: format_
    for suffixes, format_ in {
        ".txt .text": Format("plain", Kind.DOCUMENT),
        ".md .markdown": Format("markdown", Kind.DOCUMENT, TEXT_BYTES, 0.0003, 0.5),
        ".html .htm .xhtml": Format("html", Kind.DOCUMENT, TEXT_BYTES, 0.0001, 0.018),
        ".mht .mhtml": Format("mhtml", Kind.DOCUMENT, TEXT_BYTES, 0.002, 0.03),
        ".pdf": Format("pdf", Kind.DOCUMENT, FILE_BYTES, 0.002, 0.1),
        ".docx": Format("docx", Kind.DOCUMENT, FILE_BYTES, 0.0005, 0.05),
        ".csv .tsv": Format("delimited", Kind.TABLE),
        ".xlsx .xlsm .xls .ods": Format("workbook", Kind.TABLE),
        ".json .jsonl .ndjson": Format("json", Kind.TABLE),
        ".parquet": Format("parquet", Kind.TABLE),
        ".warc .wet": Format("warc", Kind.CRAWL),
        ".zip": Format("zip", Kind.ARCHIVE),
    }.items()
    for suffix in suffixes.split()
}
MEDIA_TYPES = {"text/html": ".html", "application/xhtml+xml": ".html", "text/plain": ".txt", "application/pdf": ".pdf"}
MEDIA_TYPES |= {
    "text/markdown": ".md",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
}
LISTING = ".feed"  # a feed or a sitemap, which names pages to fetch

_PACKED_STARTS = {b"\x1f\x8b": ".gz", b"\xfd7zXZ": ".xz"}
_STARTS = {b"%PDF-": ".pdf", b"PK\3\4": ".zip", b"PAR1": ".parquet", b"WARC/": ".warc", b"\xd0\xcf\x11\xe0": ".xls"}
_OFFICE_FOLDERS = {b"word/": ".docx", b"xl/": ".xlsx", b"opendocument.spreadsheet": ".ods"}
_LISTING_ROOT = re.compile(r"(?:<[?!][^>]*>\s*)*<(?:rss|feed|rdf:RDF|urlset|sitemapindex)\b")
SNIFFED_BYTES = 8192


def split_suffix(name: str) -> tuple[str, str]:
    """The format's suffix and the packing's, in lower case: `a.CSV.gz` gives `.csv` and `.gz`."""
    stem, dot, last = name.rpartition("/")[2].lower().rpartition(".")
    if dot + last in UNPACKERS:
        return split_suffix(stem)[0], dot + last
    return dot and dot + last, ""


def sniff_packing(head: bytes) -> str:
    return next((packing for start, packing in _PACKED_STARTS.items() if head.startswith(start)), "")


def sniff(head: bytes) -> str:
    """The suffix that a file with no telling name should have had."""
    suffix = next((suffix for start, suffix in _STARTS.items() if head.startswith(start)), None)
    if suffix == ".zip":
        return next((office for folder, office in _OFFICE_FOLDERS.items() if folder in head), suffix)
    text = decode(head).lstrip()
    if suffix or _LISTING_ROOT.match(text):
        return suffix or LISTING
    if re.match(r'\{\s*"|\[\s*[\[{"\]]', text):
        return ".json"
    return ".html" if re.match("<[!?a-zA-Z]", text) else ".txt"
