"""The template, the styles, the script and the content, as one file."""

import re
from base64 import b64encode
from hashlib import sha256
from html import escape
from pathlib import Path

from docclust.printable import script_json
from docclust.report import summary
from docclust.report.html.content import content
from docclust.report.notebook import cluster_table
from docclust.report.wording import Wording
from docclust.result import Result

_SCRIPTS = ("text.js", "documents.js", "map.js", "clusters.js", "quality.js", "page.js")


def _asset(name: str) -> str:
    return (Path(__file__).parent / "assets" / name).read_text(encoding="utf-8")


def _allowed(inline: str) -> str:
    return f"'sha256-{b64encode(sha256(inline.encode()).digest()).decode()}'"


def page(result: Result, say: Wording, folder: Path | None) -> bytes:
    """`folder` is where the page will be, for its links to local files; None leaves those out."""
    style, script = _asset("page.css"), "\n".join(['"use strict";', *map(_asset, _SCRIPTS)])
    blanks = {
        "code": say.language,
        "policy": f"default-src 'none'; script-src {_allowed(script)}; style-src {_allowed(style)}; img-src data:; "
        "base-uri 'none'; form-action 'none'",
        "headline": escape(summary.headline(result, say)),
        "style": style,
        "script": script,
        "table": cluster_table(result, say),
    }
    before, after = (
        re.sub(r"\{\{(\w+)\}\}", lambda blank: blanks.get(blank[1]) or escape(say(blank[1])), half).encode()
        for half in _asset("page.html").split("{{content}}")
    )
    return before + script_json(content(result, say, folder)) + after
