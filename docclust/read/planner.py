"""Working out, file by file, which parts there are to read."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

from docclust.errors import InputError
from docclust.notices import notify, progress
from docclust.read.cells import Record
from docclust.read.columns import SAMPLE_ROWS, Columns, Unclear, choose_columns, listed, sound_rows
from docclust.read.decoding import has_lost_letters
from docclust.read.limits import ARCHIVE_DEPTH, READ_ERRORS, Unreadable, reason, too_large, unpacked_limit
from docclust.read.lines import as_utf8, line_ranges
from docclust.read.options import ReadOptions
from docclust.read.own import is_own_output
from docclust.read.parts import Batcher, Plan
from docclust.read.registry import FORMATS, Kind
from docclust.read.storage import File, Spool, chunks, opened
from docclust.read.workers import offload
from docclust.records import PART_BYTES, Document

_MADE_OF_LINES = {"plain", "markdown", "delimited"}
_JUDGED_ROWS = 50
_NOTICES = 3  # of unclear tables in folders; the rest say so only in their rows


@dataclass
class Allowance:
    """How much more may be unpacked from one of the user's files, through all its layers."""

    limit: int
    used: int = 0

    def spend(self, size: int) -> None:
        self.used += size
        if self.used > self.limit:
            raise too_large(self.limit, "unpacks to more than")


@dataclass(frozen=True)
class Place:
    """How a file was come by."""

    alone: bool = False  # the only source, so the ids inside it need no prefix
    named: bool = False  # by the user, not met in a folder
    depth: int = 0  # archives around it
    allowance: Allowance | None = None


class Planner:
    def __init__(self, options: ReadOptions, spool: Spool) -> None:
        self.options, self.spool = options, spool
        self.batcher = Batcher(options, spool)
        self.paths: list[str] = []
        self.failures: list[str] = []
        self.unknown: Counter[str] = Counter()
        self.has_tables = False
        self._told: set[tuple[str, ...]] = set()

    def add_found(self, files: Iterable[File], place: Place) -> None:
        """The files of a folder or an archive."""
        for file in files:
            if is_own_output(file):
                continue
            if file.suffix in FORMATS:
                self.add(file, place)
            else:
                self.unknown[file.suffix + file.packing or "no suffix"] += 1

    def add(self, file: File, place: Place) -> None:
        if file.path:
            self.paths.append(file.path)
        format_ = FORMATS[file.suffix]
        by_line = self.options.lines and format_.module_name in _MADE_OF_LINES
        if format_.kind is Kind.DOCUMENT and not by_line:
            self.batcher.add_file(file)
            return
        progress("Reading")
        try:
            if not file.size and not place.alone:
                self.batcher.add_row(Document(file.name, path=file.path, label=file.label))
            elif by_line:
                self.add_lines(file, place)
            else:
                self._add_collection(file, place)
        except Unclear as error:
            if place.named:
                raise
            if len(self.failures) < _NOTICES:
                notify(f"{error}.")
            self.fail(file, str(error))
        except READ_ERRORS as error:
            self.fail(file, f"{file.name}: {reason(error)}")

    def fail(self, file: File, problem: str) -> None:
        self.failures.append(problem)
        self.batcher.add_row(Document(file.name, url=file.url, path=file.path, label=file.label, problem=problem))

    def add_lines(self, file: File, place: Place) -> None:
        for plain in self._unpacked(file, place):
            self._add_ranges(as_utf8(plain, self.spool), "" if place.alone else f"{file.name}#", None)

    def _add_collection(self, file: File, place: Place) -> None:
        format_ = FORMATS[file.suffix]
        place = replace(place, allowance=place.allowance or Allowance(unpacked_limit(file.size)))
        in_place = format_.kind is Kind.CRAWL and format_.module.can_seek(file)
        for plain in [file] if in_place else self._unpacked(file, place):
            if format_.kind is Kind.TABLE:
                self._add_table(plain, "" if place.alone else f"{file.name}#")
            elif format_.kind is Kind.CRAWL:
                for page in format_.module.pages(plain, "" if place.alone else f"{file.name}!"):
                    (self.batcher.add_file if isinstance(page, File) else self.batcher.add_row)(page)
            else:
                self._add_archive(plain, place)

    def _unpacked(self, file: File, place: Place) -> Iterator[File]:
        """Yield the file as plain bytes that can be sought in. Damage is raised once what precedes it has been used."""
        if not (file.packing or file.member):
            yield file
            return
        allowance = place.allowance or Allowance(unpacked_limit(file.size))
        damage: list[Exception] = []

        def sound_pieces() -> Iterator[bytes]:
            try:
                with opened(file) as stream:
                    for piece in chunks(stream):
                        allowance.spend(len(piece) if file.packing else 0)  # members were counted with their archive
                        yield piece
            except Unreadable:
                raise
            except READ_ERRORS as error:
                damage.append(error)

        plain = self.spool.holding(file, sound_pieces())
        if plain.size or not damage:
            yield plain
        if damage:
            raise damage[0]

    def _add_archive(self, file: File, place: Place) -> None:
        if place.depth == ARCHIVE_DEPTH:
            raise Unreadable(f"nested deeper than the limit of {ARCHIVE_DEPTH} archives")
        members = list(FORMATS[file.suffix].module.members(file, self.options))
        if place.allowance:
            place.allowance.spend(sum(member.size for member in members if member.suffix in FORMATS))
        self.add_found(members, Place(depth=place.depth + 1, allowance=place.allowance))

    def _add_table(self, file: File, prefix: str) -> None:
        self.has_tables = True
        format_ = FORMATS[file.suffix]
        by_range = format_.module_name == "json" and format_.module.holds_lines(file)
        if by_range:
            file = as_utf8(file, self.spool)
        records: Iterator[Record] = format_.module.records(file, self.options)
        sample = list(islice(records, SAMPLE_ROWS))
        columns = choose_columns(sound_rows(sample), self.options, file.name)
        if not (self.options.text_fields or columns.is_obvious or columns.text in self._told):
            self._told.add(columns.text)
            notify(f"{file.name}: the text is taken from {listed(columns.text)}; --text-field chooses others.")
        if has_lost_letters(columns.document(record, 0, prefix, file).text for record in sample[:_JUDGED_ROWS]):
            notify(f'{file.name}: many letters were saved as "?"; save the original again as .xlsx or "CSV UTF-8".')
        if by_range:
            self._add_ranges(file, prefix, columns)
            return
        for number, record in enumerate(chain(sample, records), 1):
            self.batcher.add_row(columns.document(record, number, prefix, file))

    def _add_ranges(self, file: File, prefix: str, columns: Columns | None) -> None:
        for part in line_ranges(file, prefix, columns):
            if file.size > PART_BYTES // 16:
                self.batcher.add_part(part)
            else:  # small files share parts
                for row in part.read():
                    self.batcher.add_row(row)

    def finish(self, first_source: str) -> Plan:
        self.check_found(first_source if first_source != "-" else "standard input", 0)
        if len(self.failures) == self.batcher.count:
            others = len(self.failures) - 1
            raise InputError(self.failures[0] + (f" (and {others:,} more could not be read)" if others else ""))
        if self.unknown:
            notify(f"Passed over files of types that are not read: {self._unknown_types()}.")
        options = self.options
        for_tables = {"--text-field": options.text_fields, "--id-field": options.id_field}
        for_tables |= {"--label-field": options.label_field, "--sheet": options.sheet}
        if not self.has_tables and (idle := [name for name, value in for_tables.items() if value]):
            notify(f"No table was read, so {' and '.join(idle)} had no effect.")
        return Plan(offload(self.batcher.finish()), self.paths, self.spool, options)

    def check_found(self, source: str, count_before: int) -> None:
        if self.batcher.count == count_before:
            others = f" (it holds only {self._unknown_types()})" if self.unknown else ""
            raise InputError(
                f"no documents in {source}{others}; `docclust cluster --help` lists the types that are read"
            )

    def _unknown_types(self) -> str:
        common = sorted(self.unknown.items(), key=lambda pair: (-pair[1], pair[0]))
        return ", ".join(f"{count:,} {suffix}" for suffix, count in common[:8]) + (", ..." if common[8:] else "")
