"""From addresses to spooled pages, a level of links at a time, so that the order never depends on timing."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from multiprocessing.pool import ThreadPool
from typing import NamedTuple
from urllib.parse import urlsplit

from docclust.notices import notify, tracked
from docclust.read.limits import DOWNLOAD_BYTES, READ_ERRORS, Unreadable, reason
from docclust.read.planner import Place, Planner
from docclust.read.registry import (
    FORMATS,
    LISTING,
    MEDIA_TYPES,
    SNIFFED_BYTES,
    Kind,
    sniff,
    sniff_packing,
    split_suffix,
)
from docclust.read.storage import File, read_bytes, read_head
from docclust.read.web.addresses import Reach, parsed
from docclust.read.web.cache import Response
from docclust.read.web.client import REQUESTS_PER_HOST, Client
from docclust.read.web.links import Link, listed_links, same_site_links
from docclust.records import Document

_THREADS = 32
_LISTING_DEPTH = 3  # an index of indexes of sitemaps
_PASSWORD = re.compile("(?<=://)[^/?#]*@")
_TABLE_TYPES = {"text/csv": ".csv", "text/tab-separated-values": ".tsv", "application/x-ndjson": ".jsonl"}


class _Visit(NamedTuple):
    link: Link
    reach: Reach
    named: bool = False  # by the user
    steps: int = 0  # links followed to get here
    listings: int = 0  # feeds and sitemaps passed through


class _Fetched(NamedTuple):
    file: File
    final_url: str = ""
    reach: Reach = Reach.PUBLIC
    problem: str = ""


def add_addresses(planner: Planner, addresses: list[str], alone: bool) -> None:
    _Crawl(planner, alone).run([_Visit(Link(address), Reach.LINK_LOCAL, named=True) for address in addresses])


def add_saved_listing(planner: Planner, file: File) -> None:
    """A feed or sitemap on disk came from some site, and is trusted no further than a public one."""
    planner.paths += [file.path] if file.path else []
    crawl = _Crawl(planner, alone=False)
    try:
        crawl.run(crawl.listed(_Visit(Link(""), Reach.PUBLIC), _Fetched(file)))
    except READ_ERRORS as error:
        planner.fail(file, f"{file.name}: {reason(error)}")


class _Crawl:
    def __init__(self, planner: Planner, alone: bool) -> None:
        self.planner, self.alone = planner, alone
        self.options = planner.options
        self.client = Client(self.options.refresh)
        self.queued: set[str] = set()
        self.kept: set[str] = set()
        self.room = self.options.max_pages
        self.counts: Counter[str] = Counter()

    def run(self, visits: list[_Visit]) -> None:
        self.queued.update(_normal(visit.link.url) for visit in visits)
        threads = ThreadPool(_THREADS)  # daemon threads: Ctrl-C does not wait for a silent server
        try:
            while visits:
                found: list[_Visit] = []
                waiting = iter(visits)
                while batch := list(islice(waiting, self._batch_size(visits, found))):
                    futures = {at: threads.apply_async(self._fetch, [batch[at]]) for at in _hosts_in_turn(batch)}
                    for at, visit in enumerate(tracked("Fetching", batch, len(batch))):
                        found += self._take(visit, futures.pop(at).get())
                self.counts["left"] += sum(1 for _ in waiting)
                visits = found
        finally:
            self.client.close()
            threads.terminate()
        self._report()

    def _batch_size(self, visits: list[_Visit], found: list[_Visit]) -> int:
        """Addresses that the user named are all fetched; the others while there is room."""
        if visits[0].named:
            return len(visits)
        if visits[0].link.url.endswith((".xml", ".xml.gz")):  # the first of an index's many sitemaps may be enough
            return min(self.room, REQUESTS_PER_HOST) if self.room > len(found) else 0
        return max(self.room, 0)

    def _fetch(self, visit: _Visit) -> _Fetched:
        url = _PASSWORD.sub("", visit.link.url)
        file = File(url or visit.link.entry, "", 0, "", url=url)
        if not url:
            return _Fetched(file)
        try:
            response = self.client.fetch(visit.link.url, visit.reach)
            if response.status >= 300:
                raise Unreadable(f"HTTP {response.status}")
            file = _identified(self.planner.spool.holding(file, [response.body]), response)
        except READ_ERRORS as error:
            return _Fetched(file, problem=reason(error))
        return _Fetched(file, response.url, min(Reach(response.reach), Reach.PRIVATE))

    def _take(self, visit: _Visit, fetched: _Fetched) -> list[_Visit]:
        """Add what was fetched to the plan, and return where it leads."""
        file, link, problem = fetched.file, visit.link, fetched.problem
        if fetched.final_url in self.kept and not visit.named:
            return []
        if fetched.final_url:
            self.kept.add(fetched.final_url)
            self.queued.add(fetched.final_url)
        if file.suffix == LISTING:
            try:
                return self.listed(visit, fetched)
            except READ_ERRORS as error:
                problem = reason(error)
        self.room -= 1
        is_page = file.suffix in FORMATS and FORMATS[file.suffix].kind is Kind.DOCUMENT
        if not problem and (is_page or (visit.named and file.suffix in FORMATS)):
            self.counts["cached"] += fetched.final_url in self.client.from_cache
            self.planner.add(file, Place(alone=self.alone and visit.named, named=visit.named))
        elif link.text:
            self.counts["summaries"] += bool(link.url)
            self.planner.batcher.add_row(Document(file.name, link.text, link.title, file.url))
        else:
            self.planner.fail(file, f"{file.name}: {problem or 'not a page or a document'}")
        if problem or file.suffix != ".html" or visit.steps >= self.options.crawl:
            return []
        with suppress(*READ_ERRORS):
            links = same_site_links(read_bytes(file, DOWNLOAD_BYTES), fetched.final_url)
            return [_Visit(new, fetched.reach, False, visit.steps + 1, visit.listings) for new in self._new(links)]
        return []

    def listed(self, visit: _Visit, fetched: _Fetched) -> list[_Visit]:
        if visit.listings == _LISTING_DEPTH:
            raise Unreadable(f"sitemaps nested deeper than the limit of {_LISTING_DEPTH}")
        links = list(listed_links(read_bytes(fetched.file, DOWNLOAD_BYTES), fetched.final_url, fetched.file.name))
        if not links:
            raise Unreadable("a feed or sitemap that lists nothing")
        return [_Visit(link, fetched.reach, False, visit.steps, visit.listings + 1) for link in self._new(links)]

    def _new(self, links: Iterable[Link]) -> Iterator[Link]:
        for link in links:
            address = _normal(link.url)
            if not address or address not in self.queued:
                self.queued.add(address)
                yield link

    def _report(self) -> None:
        if self.counts["left"]:
            notify(f"Stopped at {self.options.max_pages:,} pages with more to fetch; --max-pages raises the limit.")
        if count := self.counts["summaries"]:
            notify(f"{count:,} of the feed's pages could not be fetched, so the feed's own summaries stand in.")
        if count := self.counts["cached"]:
            notify(f"{count:,} of the pages came from the last day's cache; --refresh downloads them again.")


def _normal(url: str) -> str:
    try:
        return parsed(url).url
    except Unreadable:
        return url


def _hosts_in_turn(visits: list[_Visit]) -> list[int]:
    """An order in which the threads do not all queue at one host."""
    seen: Counter[str] = Counter()
    turns = []
    for visit in visits:
        host = visit.link.url.partition("//")[2].partition("/")[0]
        turns.append(seen[host])
        seen[host] += 1
    return sorted(range(len(visits)), key=turns.__getitem__)


def _identified(file: File, response: Response) -> File:
    """Servers often mislabel feeds and downloads, so the bytes and the name are heard too."""
    file = file._replace(packing=sniff_packing(response.body))
    sniffed = sniff(read_head(file, SNIFFED_BYTES))
    named, declared = split_suffix(urlsplit(response.url).path)[0], MEDIA_TYPES.get(response.media_type)
    if sniffed in (LISTING, ".pdf"):
        return file._replace(suffix=sniffed)
    if declared and declared != ".txt":
        return file._replace(suffix=declared)
    if named in FORMATS:
        return file._replace(suffix=named)
    if response.media_type.startswith(("image/", "video/", "audio/", "font/")):
        return file
    return file._replace(suffix=_TABLE_TYPES.get(response.media_type) or declared or sniffed)
