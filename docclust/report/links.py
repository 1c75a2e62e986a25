"""Links to the sources, which can only ever open a page or a file."""

import os
import re
from pathlib import Path
from urllib.parse import quote

_WEB = re.compile(r"https?://[^\s/\\][^\x00-\x1f\x7f\ud800-\udfff]*", re.IGNORECASE)


def web_link(url: str) -> str:
    return url if _WEB.fullmatch(url) else ""


def file_link(path: str, folder: Path) -> str:
    """Relative to the report's folder, so that the two can move together."""
    try:
        return quote(os.fsencode(os.path.relpath(path, folder).replace(os.sep, "/")))
    except ValueError:  # on another drive
        return Path(path).as_uri()
