"""What Word files and workbooks share: both are zips, unless they are encrypted."""

import zipfile
from typing import IO

from docclust.read.limits import Unreadable, too_large, unpacked_limit

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def is_compound(stream: IO[bytes]) -> bool:
    """Office wraps in this container both its old formats and whatever has a password."""
    stream.seek(0)
    start = stream.read(4)
    stream.seek(0)
    return start == _COMPOUND_FILE


def open_package(stream: IO[bytes], size: int) -> zipfile.ZipFile:
    try:
        package = zipfile.ZipFile(stream)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise Unreadable("damaged, cut off, or not the Office file that its name says") from error
    if sum(member.file_size for member in package.infolist()) > unpacked_limit(size):
        raise too_large(unpacked_limit(size), "unpacks to more than")
    return package
