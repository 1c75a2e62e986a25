"""The source files, copied into a folder for each cluster."""

import filecmp
import os
import re
import shutil
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count
from os import PathLike
from pathlib import Path

from docclust.errors import InputError, UsageError
from docclust.files import check_writable, replacing
from docclust.notices import notify, tracked
from docclust.printable import one_line
from docclust.read import Plan
from docclust.read.own import FOLDER_MARK
from docclust.report.sources import may_hold_files
from docclust.result import Outcome, Result

_NO_FILES = "there are no files to copy: the documents are rows, pages or members of archives; write .csv or .xlsx"
_FORBIDDEN = re.compile(r'[<>:"/\\|?*]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³]|conin\$|conout\$) *(\.|$)", re.IGNORECASE)
_FOLDER_BYTES, _FILE_BYTES = 80, 120  # Windows allows a whole path 260 characters


def portable_name(name: str, most_bytes: int) -> str:
    """A single name that Windows, macOS and Linux all accept."""
    name = one_line(_FORBIDDEN.sub(" ", unicodedata.normalize("NFC", name))).lstrip(". ")
    name = name.encode()[:most_bytes].decode(errors="ignore").rstrip(". ")
    return f"_{name}" if not name or _DEVICE.match(name) else name


def _named(paths: list[str]) -> dict[str, Path]:
    """A name for each file, none the same as another's but for letter case."""
    named: dict[str, Path] = {}
    taken: set[str] = set()
    tried: Counter[str] = Counter()
    for path in map(Path, dict.fromkeys(paths)):
        stem, suffix = portable_name(path.stem, _FILE_BYTES), path.suffix and f".{portable_name(path.suffix, 12)}"
        name = plain = stem + suffix
        while name.casefold() in taken:
            tried[plain.casefold()] += 1
            name = f"{stem} ({tried[plain.casefold()] + 1}){suffix}"
        taken.add(name.casefold())
        named[name] = path
    return named


def _is_earlier_copy(folder: Path, files: dict[str, Path]) -> bool:
    """Whether a run made this folder and it holds nothing but some of these very files."""
    if folder.is_symlink() or not (folder / FOLDER_MARK).is_file():
        return False
    held = (entry for entry in folder.iterdir() if not entry.name.startswith("."))
    return all(entry.name in files and filecmp.cmp(entry, files[entry.name], shallow=False) for entry in held)


def _folder_for(root: Path, name: str, files: dict[str, Path]) -> Path:
    candidates: Iterator[Path] = (root / (name if turn == 1 else f"{name} ({turn})") for turn in count(1))
    folder = next(one for one in candidates if not os.path.lexists(one) or _is_earlier_copy(one, files))
    if not folder.exists():
        folder.mkdir(parents=True)
        (folder / FOLDER_MARK).touch()
    return folder


def check_folder(root: Path, plan: Plan | None) -> None:
    """Refuse what `copy_to` could not do, and make nothing."""
    nearest = next(folder for folder in (root, *root.absolute().parents) if os.path.lexists(folder))
    if not nearest.is_dir():
        raise UsageError(f"{nearest} is not a folder; name a folder to copy the files to")
    try:
        check_writable(nearest / FOLDER_MARK)
    except InputError as error:
        raise InputError(f"cannot write in {nearest}; choose another place") from error
    if plan and not may_hold_files(plan):
        raise UsageError(_NO_FILES)


def copy_to(result: Result, folder: str | PathLike[str]) -> int:
    """Copy each document that is a file into its cluster's folder, and say how many there are. Nothing is replaced."""
    root, documents = Path(folder).expanduser(), result.documents
    check_folder(root, result.plan)
    digits = len(str(max(cluster.id for cluster in result.clusters)))
    names = {one.id: portable_name(f"{one.id:0{digits}} {one.label}", _FOLDER_BYTES) for one in result.clusters}
    groups = defaultdict(list)
    columns = documents.catalog.paths, documents.cluster.tolist(), documents.outcome.tolist()
    for path, cluster, outcome in zip(*columns, strict=True):
        if path and os.access(path, os.R_OK) and Path(path).is_file():
            groups[names.get(cluster) or ("outliers" if outcome < Outcome.NO_WORDS else "skipped")].append(path)
    if not groups:
        raise InputError(_NO_FILES)
    copies: list[tuple[Path, Path]] = []
    try:
        for name, paths in groups.items():
            files = _named(paths)
            place = _folder_for(root, name, files)
            copies += [(source, place / own) for own, source in files.items()]
    except OSError as error:
        raise InputError(f"cannot write in {root}: {error.strerror or error}") from error
    for source, target in tracked("Copying", copies, len(copies)):
        if not target.exists():
            with replacing(target) as draft:
                shutil.copy2(source, draft)
    if left := len(documents) - sum(map(len, groups.values())):
        notify(f"Not copied, since they are not files that can be read: {left:,} of the documents.")
    if {mark.parent for mark in root.glob(f"*/{FOLDER_MARK}")} - {target.parent for _, target in copies}:
        notify(f"{root} also holds the folders of an earlier run; they were left as they are.")
    return len(copies)
