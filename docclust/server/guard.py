"""Keeping other websites away from everything but the stateless Carrot2 routes."""

from collections.abc import Iterable
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from docclust.server.messages import refusal

_PRIVATE_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def host_name(authority: str) -> str:
    """Of `name:port`, in lower case; empty if it is anything more."""
    try:
        parts = urlsplit(f"//{authority}")
    except ValueError:
        return ""
    return (parts.hostname or "") if parts.netloc == authority and "@" not in authority else ""


def is_loopback(name: str) -> bool | None:
    """None for what is not an IP address."""
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return None


class Guard:
    def __init__(self, app: ASGIApp, names: Iterable[str]) -> None:
        """`names` are those that the operator says this server goes by."""
        self._app, self._names = app, {name.lower() for name in names}
        packed = GZipMiddleware(app, minimum_size=1024, compresslevel=1)
        self._open = CORSMiddleware(packed, ["*"], allow_methods=["GET", "POST"], allow_headers=["*"])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_privately(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _PRIVATE_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] != "http" or scope["path"] == "/health":
            await self._app(scope, receive, send)
        elif scope["path"].startswith("/service/"):
            await self._open(scope, receive, send)
        else:
            objection = self._objection(scope)
            await (refusal(403, objection) if objection else self._app)(scope, receive, send_privately)

    def _objection(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not self._goes_by(host_name(host), scope["server"][0]):
            return f"this server does not go by the name {host!r}; start it with --allow-host NAME if it should"
        if scope["path"] == "/":  # a link may lead to the page, which holds no data
            return None
        site, origin = headers.get("sec-fetch-site"), headers.get("origin", "").partition("://")[2]
        is_own = "origin" not in headers or origin.lower() == host.lower() or host_name(origin) in self._names
        if site != "same-origin" and not (is_own and site in (None, "none")):
            return "requests from other websites are refused"
        return None

    def _goes_by(self, name: str, own_address: str) -> bool:
        """Another site can point a name of its own at this machine, but can never have an address as its name."""
        if name == "localhost" or name in self._names:
            return True
        loopback = is_loopback(name)
        return loopback is not None and (loopback or not is_loopback(own_address))
