"""Crawls: WARC, and WET, which holds the pages' text. One pass finds the records; each is read where it lies."""

import zlib
from collections.abc import Iterator
from typing import Any

from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType

from docclust.read.limits import MB, Unreadable, too_large, unpacked_limit
from docclust.read.registry import MEDIA_TYPES
from docclust.read.storage import File, open_location
from docclust.records import Document

_WITH_PAGES = WarcRecordType.response | WarcRecordType.resource | WarcRecordType.conversion
_SPOILT = "is cut off, or its line ends were changed by an editor or a transfer as text; use the original file"


def can_seek(file: File) -> bool:
    """Crawlers compress each record apart; a WARC that was compressed whole must be unpacked first."""
    if file.member or file.packing != ".gz":
        return False
    with open_location(file.location) as stream:
        unpacker = zlib.decompressobj(wbits=31)
        first = unpacker.decompress(stream.read(MB), 16 * MB)
    return unpacker.eof and b"\r\n\r\nWARC/1." not in first


def pages(file: File, prefix: str) -> Iterator[File | Document]:
    found = unpacked = 0
    with open_location(file.location) as stream:
        source: Any = stream
        try:
            # Headers whose lines end in LF run together, into a record of no known type.
            for record in ArchiveIterator(source, _WITH_PAGES | WarcRecordType.unknown, auto_decode="none"):
                if record.record_type == WarcRecordType.unknown:
                    if "\n" in str(record.headers.get("WARC-Type")) or record.headers.get("Content-Length") is None:
                        raise Unreadable(f"the record at byte {record.stream_pos:,} {_SPOILT}")
                    continue
                unpacked += record.content_length
                if unpacked > unpacked_limit(file.size):
                    raise too_large(unpacked_limit(file.size), "unpacks to more than")
                if page := _page(record, file, prefix):
                    found += 1
                    yield page
        except OSError as error:
            raise Unreadable(f"damaged, cut off or not a WARC, after {found:,} pages ({error})") from error
    if not found:
        raise Unreadable("the crawl holds no pages (pictures, scripts and redirects are left out)")


def _page(record: WarcRecord, file: File, prefix: str) -> File | Document | None:
    """None for what is no page: pictures, scripts, redirects and the crawler's own notes."""
    url = (record.headers.get("WARC-Target-URI") or "").strip("<>")
    status = (record.http_headers and record.http_headers.status_code) or 200
    media_type = record.http_content_type if record.is_http else record.headers.get("Content-Type")
    suffix = MEDIA_TYPES.get((media_type or "text/html").partition(";")[0].strip().lower())
    size, offset = record.content_length, record.stream_pos
    if record.consume() < size or record.headers.get("Content-Length") is None:
        problem = f"{file.name}: the record at byte {offset:,} {_SPOILT}"
        return Document(prefix + url or file.name, url=url, problem=problem)
    if not suffix or 300 <= status < 400 or not url.startswith(("http://", "https://")) or url.endswith("/robots.txt"):
        return None
    if status >= 400:
        return Document(prefix + url, url=url, problem=f"{url}: the crawler got HTTP {status}")
    return File(prefix + url, file.location, size, suffix, label=file.label, url=url, record=offset)


def payload(crawl: Any, record: int, limit: int) -> bytes:
    crawl.seek(record)
    data = next(iter(ArchiveIterator(crawl, auto_decode="all"))).reader.read(limit + 1)
    if len(data) > limit:
        raise too_large(limit)
    return data
