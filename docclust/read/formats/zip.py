"""Zip archives, read in place."""

import unicodedata
from collections.abc import Iterator
from zipfile import BadZipFile, ZipFile, ZipInfo

from docclust.read.decoding import decode
from docclust.read.folders import wanted
from docclust.read.limits import Unreadable
from docclust.read.options import ReadOptions
from docclust.read.registry import split_suffix
from docclust.read.storage import File, open_location

_UTF8_FLAG = 0x800


def members(file: File, options: ReadOptions) -> Iterator[File]:
    try:
        with open_location(file.location) as stream, ZipFile(stream) as archive:
            listing = [(_name(member), member) for member in archive.infolist() if not member.is_dir()]
    except (BadZipFile, NotImplementedError, ValueError) as error:
        raise Unreadable("the zip is cut off or damaged: its list of files cannot be read") from error
    kept = wanted(name for name, _ in listing)
    for name, member in listing:
        if name in kept:
            label = (name.rpartition("/")[0] or file.label) if options.labels_from_folders else None
            suffix, packing = split_suffix(name)
            yield File(f"{file.name}!{name}", file.location, member.file_size, suffix, packing, "", label, "", member)


def _name(member: ZipInfo) -> str:
    """macOS writes decomposed UTF-8 names without saying so; Windows writes its code page, and at times backslashes."""
    name = member.filename
    if not (name.isascii() or member.flag_bits & _UTF8_FLAG) and name == member.orig_filename:
        stored = name.encode("cp437")  # the code page of English Windows, which has its letters below 0xC0
        name = decode(stored) if max(stored) >= 0xC0 else name
    return unicodedata.normalize("NFC", name).replace("\\", "/")
