"""Listing a folder, without the things that nobody means as documents."""

import os
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from docclust.read.limits import reason
from docclust.read.own import FOLDER_MARK

_SYSTEM_NAMES = {"__macosx", "thumbs.db", "desktop.ini", "$recycle.bin", "system volume information"}
# What browsers add to a saved page's name for its pictures and scripts, in English and Vietnamese.
_ASSET_ENDINGS = ("_files", "-files", ".files", "_tệp", "_tập tin")
_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")


class Found(NamedTuple):
    relative: str  # with forward slashes
    location: str
    size: int
    problem: str = ""


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _SYSTEM_NAMES


def _holds_assets(folder: str, lowered_neighbours: Collection[str]) -> bool:
    folder = folder.lower()
    stems = (folder.removesuffix(ending) for ending in _ASSET_ENDINGS if folder.endswith(ending))
    return any(stem + suffix in lowered_neighbours for stem in stems for suffix in _PAGE_SUFFIXES)


def wanted(relatives: Iterable[str]) -> set[str]:
    """Those paths of a flat listing, such as a zip's, that a walk of the same folder would meet."""
    paths = set(relatives)
    lowered = {path.lower() for path in paths}

    @cache
    def is_entered(folder: str) -> bool:
        steps = folder.split("/")
        above = ("/".join(steps[: depth + 1]) for depth in range(len(steps)))
        return not any(_is_hidden(step) and step not in (".", "..") for step in steps) and not any(
            _holds_assets(one, lowered) or f"{one}/{FOLDER_MARK}" in paths for one in above
        )

    places = ((path, *path.rpartition("/")) for path in paths)
    return {path for path, folder, _, name in places if not _is_hidden(name) and is_entered(folder)}


def walk(root: Path) -> list[Found]:
    """The files under an absolute, resolved folder, sorted by relative path."""
    return sorted(_walk(root))


def _walk(root: Path) -> Iterator[Found]:
    pending, seen = [("", str(root))], {root}
    while pending:
        prefix, folder = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            yield Found(prefix or ".", folder, 0, reason(error))
            continue
        names = {entry.name.lower() for entry in entries}
        if prefix and FOLDER_MARK in names:
            continue
        for entry in entries:
            if _is_hidden(entry.name):
                continue
            try:
                if entry.is_file():
                    yield Found(prefix + entry.name, entry.path, entry.stat().st_size)
                elif not entry.is_dir():
                    entry.stat()  # a broken link raises; pipes and devices are left alone
                elif not _holds_assets(entry.name, names) and _is_new(Path(entry.path), root, seen):
                    pending.append((f"{prefix}{entry.name}/", entry.path))
            except OSError as error:
                yield Found(prefix + entry.name, entry.path, 0, reason(error))


def _is_new(folder: Path, root: Path, seen: set[Path]) -> bool:
    """A link is followed once, and only out of the tree: what is inside is met under its own name."""
    real = folder.resolve()
    if real in seen or (real != folder and (real.is_relative_to(root) or root.is_relative_to(real))):
        return False
    seen.add(real)
    return True
