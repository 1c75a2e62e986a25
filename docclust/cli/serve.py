"""`docclust serve`."""

import gc
import signal
import sys
from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Option

from docclust.cli.console import reporting
from docclust.cli.options import Quiet, expands
from docclust.cli.reading import reading_options
from docclust.cli.search import Searxng, Within
from docclust.errors import UsageError

if TYPE_CHECKING:
    from docclust.read import ReadOptions
    from docclust.server.searching import Finder

Host = Annotated[str, Option("--host", metavar="H", help="Where to listen. 0.0.0.0 lets in the whole network.")]
Port = Annotated[int, Option("--port", metavar="P", min=0, max=65535, help="0 takes any free port.")]
Names = Annotated[
    list[str] | None, Option("--allow-host", metavar="NAME", help="A name that the page is opened by. Repeatable.")
]
MaxBody = Annotated[int, Option("--max-body", metavar="MB", min=1, help="The largest request to group.")]
MaxDocuments = Annotated[int, Option("--max-documents", metavar="N", min=1, help="The most documents in one.")]
MaxRequests = Annotated[int, Option("--max-requests", metavar="N", min=1, help="The most requests at once.")]
MaxUpload = Annotated[int, Option("--max-upload", metavar="MB", min=1, help="The most that one job may hold.")]


def _finder(sources: list[str], searxng: str | None, reading: "ReadOptions") -> "Finder | None":
    from docclust import search
    from docclust.read import plan
    from docclust.search.remote import SearxngServer

    if searxng:
        SearxngServer(searxng)  # refuses a malformed address now, not at the first search
        return partial(search.searxng, searxng)
    if not (sources or reading.urls):
        return None
    with plan(sources, reading) as planned:
        index = search.Index(planned)
    index.search("năm year", 10)  # loads the kernels that only searching needs
    return index


@expands(reading=reading_options)
def serve(
    host: Host = "127.0.0.1",
    port: Port = 8080,
    sources: Within = None,
    searxng: Searxng = None,
    names: Names = None,
    max_body: MaxBody = 16,
    max_documents: MaxDocuments = 10_000,
    max_requests: MaxRequests = 128,
    max_upload: MaxUpload = 1024,
    *,
    reading: "ReadOptions",
    quiet: Quiet = False,
) -> None:
    """Serve the web page, and an HTTP API that Carrot2's clients can use."""
    if (sources or reading.urls) and searxng:
        raise UsageError("give --in SOURCE or --searxng URL, not both")
    with reporting(quiet):
        from docclust.notices import notify
        from docclust.search import Index
        from docclust.server.app import create_app
        from docclust.server.guard import host_name, is_loopback
        from docclust.server.indexing import start_indexing
        from docclust.server.limits import Limits
        from docclust.server.listening import Server, address_of, reserve

        if wrong := [name for name in names or () if not host_name(name) or "*" in name]:
            raise UsageError(f"--allow-host is {wrong[0]!r}; give one whole name, such as topics.example.org")
        listener = reserve(host, port)
        limits = Limits(max_body << 20, max_documents, max_requests, max_upload << 20)
        known = [*map(host_name, names or ()), *([host] if is_loopback(host) is None else [])]
        finder = _finder(sources or [], searxng, reading)
        app = create_app(limits, finder, known)
        if not is_loopback(listener.getsockname()[0]):
            notify("There is no login: whoever can reach this port can use the server, and read what it searches.")
        ready = f"Serving at {address_of(listener)} until Ctrl-C."
        server = Server(app, lambda: None if quiet else print(ready, file=sys.stderr, flush=True))
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        # Closing the terminal must delete the uploads too.
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    gc.freeze()  # what start-up made stays, so no request should wait while it is looked through again
    if isinstance(finder, Index):
        start_indexing(finder)
    with listener, reporting(quiet=True):  # a request's notices go to its client
        server.run([listener])
