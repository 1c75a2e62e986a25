"""From a port to a running server."""

import logging
import os
import socket
from collections.abc import Callable
from types import FrameType
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from docclust.errors import InputError
from docclust.search import warm_up

_SHUTDOWN_SECONDS = 3


def reserve(host: str, port: int) -> socket.socket:
    """Claim the port before the slow start-up. Connections are refused until the server is ready."""
    listener = None
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        family, kind, protocol, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        listener = socket.socket(family, kind, protocol)
        if os.name == "posix":  # elsewhere it would let two servers share the port
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        if listener:
            listener.close()
        cause = str(getattr(error, "strerror", None) or error).lower()
        raise InputError(f"cannot listen on {host}, port {port}: {cause}; choose another --host or --port") from error
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


async def _rehearse(app: ASGIApp) -> None:
    """The framework and the threads set themselves up on their first request, so let that not be a client's."""
    body = b'{"documents": [{"title": "coffee beans"}, {"title": "roasting coffee"}]}'

    async def receive() -> dict[str, Any]:
        return {"type": "http.request", "body": body}

    async def send(_: object) -> None:
        pass

    for path, query in (("/service/cluster", b"template=lingo"), ("/api/group", b"")):
        scope = {"type": "http", "method": "POST", "path": path, "query_string": query, "server": ("127.0.0.1", 0)}
        await app(scope | {"headers": [(b"host", b"localhost")]}, receive, send)


class Server(uvicorn.Server):
    def __init__(self, app: ASGIApp, on_ready: Callable[[], None]) -> None:
        # No access log: its addresses would hold queries and the ids of jobs.
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            server_header=False,
            ws="none",
            timeout_keep_alive=30,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        super().__init__(config)
        self._app, self._on_ready = app, on_ready
        warm_up()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await _rehearse(self._app)
        await super().startup(sockets)
        self._on_ready()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        logging.disable()  # requests and workers that are cut short have not failed
        super().handle_exit(sig, frame)
