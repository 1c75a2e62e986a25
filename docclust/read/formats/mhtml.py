"""A page saved as a single file."""

import email

from docclust.read.content import Content
from docclust.read.decoding import encodable
from docclust.read.formats import html
from docclust.read.limits import Unreadable
from docclust.read.options import ReadOptions


def parse(data: bytes, options: ReadOptions) -> Content:
    # Mail and editors change line ends and pad lines, which would undo the joins of quoted-printable text.
    data = b"\r\n".join(line.rstrip(b" \t") for line in data.splitlines())
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())
    for part in message.walk():
        page = part.get_payload(decode=True) if part.get_content_subtype() in ("html", "xhtml+xml") else None
        if isinstance(page, bytes):
            content = html.parse(page, options)
            url = encodable("".join(str(message["Snapshot-Content-Location"] or part["Content-Location"]).split()))
            return content._replace(url=url) if url.startswith(("http://", "https://")) else content
    raise Unreadable("a web archive with no page in it")
