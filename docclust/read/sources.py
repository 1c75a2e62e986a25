"""What the user names: folders, files, standard input and addresses."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from os import PathLike
from pathlib import Path

from docclust.errors import InputError, UsageError
from docclust.notices import notify
from docclust.read.decoding import decode, read_text, refuse_binary
from docclust.read.folders import Found, walk, wanted
from docclust.read.formats.delimited import is_tabbed_sheet, looks_like_table
from docclust.read.limits import READ_ERRORS, Unreadable, reason
from docclust.read.options import ReadOptions
from docclust.read.own import MODEL_SUFFIX
from docclust.read.parts import Plan
from docclust.read.planner import Place, Planner
from docclust.read.registry import FORMATS, LISTING, SNIFFED_BYTES, sniff, sniff_packing, split_suffix
from docclust.read.storage import File, Spool, chunks, read_head

Source = str | PathLike[str]
_STDIN = "stdin"
_SCHEME = re.compile("[a-zA-Z][a-zA-Z0-9+]+://")


def plan(sources: Sequence[Source], options: ReadOptions | None = None) -> Plan:
    """Find every document of the sources, and cut them into parts."""
    options = options or ReadOptions()
    given = [os.fspath(source) for source in ([sources] if isinstance(sources, str | PathLike) else sources)]
    addresses = _listed_addresses(options.urls) if options.urls else []
    if not given and not addresses:
        raise UsageError("name a folder, file or URL to read, or - for standard input")
    if options.crawl and not addresses and not any(map(_is_web, given)):
        raise UsageError("--crawl follows links from a URL, and no source is one")
    names = source_names([source for source in given if not _is_web(source)])
    planner = Planner(options, Spool())
    if options.urls:
        planner.paths.append(str(Path(options.urls).absolute()))
    try:
        entries = [(_is_web(source), source) for source in given] + [(True, address) for address in addresses]
        entries = list(dict.fromkeys(entries))
        for on_web, group in groupby(entries, key=lambda entry: entry[0]):
            if on_web:
                from docclust.read.web.crawl import add_addresses

                add_addresses(planner, [address for _, address in group], alone=len(entries) == 1)
                continue
            for _, source in group:
                _add_source(planner, source, names[source], alone=len(entries) == 1)
        planned = planner.finish(given[0] if given else str(options.urls))
        return replace(planned, sources=[_lasting(source) for source in dict.fromkeys(given)])
    except BaseException:
        planner.spool.close()
        raise


def _local(source: str) -> Path:
    return Path(source).expanduser() if source.startswith("~") and not Path(source).exists() else Path(source)


def _lasting(source: str) -> str | Path:
    if source == "-" or _SCHEME.match(source) or _local(source).is_fifo():
        return source
    return _local(source).absolute()


def _hint(missing: str) -> str:
    if missing.isdecimal():
        return f"; for that many clusters, write -k {missing}"
    if "*" in missing:
        return "; name the folder, or leave the pattern unquoted"
    return "; a web address starts with https://" if missing.startswith("www.") else ""


def _is_web(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def _listed_addresses(path: Source) -> list[str]:
    lines = (line.strip() for line in read_text(path).splitlines())
    addresses = [line for line in lines if line and not line.startswith("#")]
    if not addresses:
        raise InputError(f"{path} lists no addresses; write one URL on each line")
    return addresses


def source_names(sources: list[str]) -> dict[str, str]:
    """Each source's last name, or its whole path where two would share one."""
    names = {source: _STDIN if source == "-" else Path(os.path.abspath(source)).name for source in sources}  # noqa: PTH100
    uses = Counter(names.values())
    return {source: _shown(name if uses[name] == 1 else Path(source).as_posix()) for source, name in names.items()}


def _shown(name: str) -> str:
    """A file name that is not UTF-8 keeps its bytes as escapes."""
    return name if name.isascii() else os.fsencode(name).decode("utf-8", "backslashreplace")


def _add_source(planner: Planner, source: str, name: str, alone: bool) -> None:
    try:
        located = locate(source, name, planner.spool)
        if not isinstance(located, File):
            count = planner.batcher.count
            planner.add_found(_folder_files(planner, located, "" if alone else f"{name}/", name), Place())
            planner.check_found(source, count)
            return
        file = identified(located, planner.options)
    except READ_ERRORS as error:
        raise InputError(f"cannot read {source}: {reason(error)}") from error
    if planner.options.labels_from_folders and file.path:
        file = file._replace(label=_shown(Path(file.path).parent.name))
    place = Place(alone=alone, named=True)
    if file.suffix == LISTING:
        from docclust.read.web.crawl import add_saved_listing

        add_saved_listing(planner, file)
    elif file.suffix == ".txt" and not file.path and not _SCHEME.match(source):
        if not planner.options.lines:  # piped text is hardly ever meant as one document
            notify(f"{name}: each line is taken as a document; if it is a table, give --text-field.")
        planner.add_lines(file, place)
    else:
        planner.add(file, place)


def locate(source: str, name: str, spool: Spool) -> File | list[Found]:
    """The file that a source names, or what is in the folder."""
    if source == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise UsageError("- reads standard input, but nothing is piped in")
        return spool.holding(File(name, "", 0, ""), chunks(sys.stdin.buffer))
    if _SCHEME.match(source):
        return _locate_remote(source, name)
    path = _local(source)
    if not source or not path.exists():
        raise InputError(f"{source or repr(source)} does not exist{_hint(source)}")
    if path.is_dir():
        return walk(path.resolve())
    if path.is_file():
        location = str(path.absolute())
        return File(name, location, path.stat().st_size, *split_suffix(path.name), path=location)
    if not path.is_fifo():
        raise Unreadable("not a file, folder or pipe")
    with path.open("rb") as pipe:
        return spool.holding(File(name, "", 0, split_suffix(path.name)[0]), chunks(pipe))


def _locate_remote(url: str, name: str) -> File | list[Found]:
    try:
        import fsspec

        filesystem, root = fsspec.core.url_to_fs(url)
    except (ImportError, ValueError) as error:
        raise InputError(f"cannot read {url}: {error}; such addresses need fsspec and its driver") from error
    if not filesystem.exists(root):
        raise InputError(f"{url} does not exist")
    if not filesystem.isdir(root):
        return File(name, url, filesystem.size(root), *split_suffix(root))
    listing = {path.removeprefix(root).lstrip("/"): info for path, info in filesystem.find(root, detail=True).items()}
    return [Found(path, f"{url.rstrip('/')}/{path}", listing[path]["size"]) for path in sorted(wanted(listing))]


def _folder_files(planner: Planner, listing: Iterable[Found], prefix: str, folder_name: str) -> Iterator[File]:
    labelled = planner.options.labels_from_folders
    for relative, location, size, problem in listing:
        name = _shown(relative)
        label = (name.rpartition("/")[0] or (folder_name if prefix else None)) if labelled else None
        suffix, packing = split_suffix(name)
        file = File(prefix + name, location, size, suffix, packing, "" if "://" in location else location, label)
        if problem and (suffix in FORMATS or name.endswith(("/", "."))):
            planner.fail(file, f"{file.name}: {problem}")
        else:
            yield file


def identified(file: File, options: ReadOptions) -> File:
    """The file with its format, judged by its first bytes where the name does not tell."""
    if file.suffix == ".txt" and not options.lines:
        with suppress(*READ_ERRORS):  # its reader will say what is wrong
            if is_tabbed_sheet(decode(read_head(file, SNIFFED_BYTES)), options):
                return file._replace(suffix=".tsv")
    if file.suffix in FORMATS:
        return file
    if file.suffix == MODEL_SUFFIX:
        raise Unreadable("it is a model, not documents; give it first, to `docclust assign` or `docclust update`")
    if not file.packing:
        file = file._replace(packing=sniff_packing(read_head(file, 8)))
    head = read_head(file, SNIFFED_BYTES)
    suffix = sniff(head)
    if file.suffix and suffix in (".zip", ".xls"):  # .pptx, .epub and .doc start as these do
        raise Unreadable(f"{file.suffix} files are not read; save it as .docx, .pdf, .xlsx or text")
    if suffix in (".txt", ".json", ".html") and options.lines:
        suffix = ".txt"
    elif suffix == ".txt":
        suffix = ".csv" if looks_like_table(refuse_binary(decode(head)), options) else suffix
    return file._replace(suffix=suffix)
