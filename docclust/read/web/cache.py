"""Responses kept on disk for a day, so that a second run downloads nothing."""

import hashlib
import json
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from docclust.errors import InputError
from docclust.files import replacing

_KEPT_SECONDS = 24 * 3600


class Response(NamedTuple):
    url: str
    status: int
    media_type: str
    location: str  # where a redirect leads
    reach: int  # of the host that answered
    body: bytes


class Cache:
    """It only saves time: what cannot be read or written is fetched again."""

    def __init__(self) -> None:
        self._folder = user_cache_path("docclust") / "web"
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for path in self._folder.glob("*.response"):
                if not self._is_fresh(path):
                    path.unlink()

    def get(self, url: str) -> Response | None:
        path = self._path(url)
        with suppress(OSError, ValueError, TypeError, zlib.error):
            if self._is_fresh(path):
                head, _, body = zlib.decompress(path.read_bytes()).partition(b"\n")
                return Response._make([*json.loads(head), body])
        return None

    def put(self, response: Response) -> None:
        with suppress(InputError), replacing(self._path(response.url)) as draft:
            draft.write_bytes(zlib.compress(json.dumps(response[:-1]).encode() + b"\n" + response.body, 1))

    def _path(self, url: str) -> Path:
        return self._folder / f"{hashlib.sha256(url.encode()).hexdigest()}.response"

    @staticmethod
    def _is_fresh(path: Path) -> bool:
        return time.time() - path.stat().st_mtime < _KEPT_SECONDS
