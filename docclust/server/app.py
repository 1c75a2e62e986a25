"""The routes, put together."""

import mimetypes
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from docclust import __version__
from docclust.read.registry import FORMATS
from docclust.search import Index
from docclust.server import carrot2, searching, uploads
from docclust.server.guard import Guard
from docclust.server.jobs import Jobs, remove_abandoned
from docclust.server.limits import Desk, Limits
from docclust.server.messages import HANDLERS, Problem
from docclust.server.searching import Finder

_PAGE_FILES = Path(__file__).with_name("static")
# Windows' registry, which `mimetypes` asks, may call a script plain text.
for _suffix, _kind in {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}.items():
    mimetypes.add_type(_kind, _suffix)


def create_app(limits: Limits, finder: Finder | None = None, names: Iterable[str] = ()) -> ASGIApp:
    """`names` are the host names, beyond localhost, that the page and /api answer to."""
    desk, jobs = Desk(limits), Jobs(limits)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        remove_abandoned()
        try:
            yield
        finally:
            desk.close()
            await jobs.close_all()

    app = FastAPI(
        title="docclust",
        version=__version__,
        docs_url=None,  # both load their scripts from the web
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lifespan,
        exception_handlers=HANDLERS,
        responses={"default": {"model": Problem, "description": "A refusal or a failure"}},
    )
    for router in (carrot2.routes(desk), searching.routes(desk, finder), uploads.routes(jobs)):
        app.include_router(router)

    @app.head("/health", include_in_schema=False)
    @app.get("/health", tags=["Server"])
    async def health() -> dict[str, str]:
        """Answers once the server is ready, however busy it is."""
        return {"status": "ok", "version": __version__}

    @app.get("/api/info", tags=["Server"])
    async def info() -> dict[str, Any]:
        """What can be searched, what can be uploaded, and the limits."""
        return {
            "search": "local" if isinstance(finder, Index) else finder and "web",
            "documents": len(finder) if isinstance(finder, Index) else None,
            "suffixes": list(FORMATS),
            "limits": vars(limits),
        }

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_PAGE_FILES / "index.html", media_type="text/html")

    app.mount("/static", StaticFiles(directory=_PAGE_FILES))
    return Guard(app, names)
