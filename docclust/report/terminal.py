"""The report that every run prints. It uses plain ANSI codes: rich's console takes ten times as long to import."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import starmap

from rich.cells import cell_len, set_cell_size

from docclust.printable import one_line
from docclust.report import summary
from docclust.report.wording import Wording
from docclust.result import Cluster, Result

_NARROWEST, _WIDE, _WIDEST = 40, 120, 160
_OTHER_LINES = 10  # about, above and below the clusters
_FEW_CLUSTERS = 4  # which leave room for all their terms and typical documents
_USUAL_TERMS = 10  # any other number was asked for, and is shown in full
_BETWEEN = 3
_BOLD, _DIM, _BLUE = "1", "2", "36"
_STAND_INS = str.maketrans("đĐ‘’“”–—·»", "dD''\"\"--|>")


def as_ascii(text: str) -> str:
    """Vietnamese can still be read without its accents."""
    letters = unicodedata.normalize("NFKD", text.translate(_STAND_INS))
    return (
        "".join(letter for letter in letters if not unicodedata.combining(letter)).encode("ascii", "replace").decode()
    )


@dataclass(frozen=True)
class Screen:
    columns: int = 80
    lines: int = 24
    colour: bool = False
    unicode: bool = True

    @property
    def width(self) -> int:
        return min(max(self.columns, _NARROWEST), _WIDEST)

    def clean(self, text: str) -> str:
        return one_line(unicodedata.normalize("NFC", text) if self.unicode else as_ascii(text))

    def styled(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.colour and text.strip() else text

    def cut(self, text: str, width: int) -> str:
        text, dots = self.clean(text), "…" if self.unicode else "..."
        return text if cell_len(text) <= width else set_cell_size(text, max(width - len(dots), 0)).rstrip() + dots

    def wrapped(self, pieces: Iterable[str], first: str, rest: str) -> Iterator[str]:
        """Lines that break only between pieces, after the indents `first` and `rest`."""
        line, indent = "", first
        for piece in (self.cut(piece, self.width - len(rest)) for piece in pieces):
            if line and len(indent) + cell_len(line) + 1 + cell_len(piece) > self.width:
                yield indent + line
                line, indent = "", rest
            line = f"{line} {piece}" if line else piece
        if line:
            yield indent + line

    def paragraph(self, text: str) -> Iterator[str]:
        return self.wrapped(text.split(), "", "  ")

    def bar(self, share: float, width: int) -> str:
        if not self.unicode:
            return ("#" * max(round(share * width), share > 0)).ljust(width)
        whole, eighths = divmod(max(round(8 * share * width), share > 0), 8)
        return ("█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()).ljust(width)


class _Table:
    """A cluster has a line of figures, label and terms, and its typical document below that, or else beside it."""

    def __init__(self, result: Result, say: Wording, screen: Screen) -> None:
        self.result, self.say, self.screen = result, say, screen
        self.is_full = result.k <= _FEW_CLUSTERS or result.settings.top_terms != _USUAL_TERMS
        self.is_beside = not self.is_full and screen.width >= _WIDE and 2 * result.k + _OTHER_LINES > screen.lines
        self.largest = max(max(cluster.size for cluster in result.clusters), 1)
        self.id_width = max(len(str(cluster.id)) for cluster in result.clusters)
        self.size_width = max(len(say.number(self.largest)), len(say("column_size")))
        self.distinct_width = max(len(self._distinct(cluster)) for cluster in result.clusters)
        self.bar_width = max(screen.width // 16, 6)
        self.indent = " " * (self.id_width + self.size_width + self.distinct_width + self.bar_width + 4)
        self.room = screen.width - len(self.indent) - len("  0.00")
        self.names_width = self.room * 11 // 20 if self.is_beside else self.room

    def _distinct(self, cluster: Cluster) -> str:
        return f" ({self.say.number(cluster.distinct)})" if cluster.distinct != cluster.size else ""

    def heading(self) -> str:
        screen, say = self.screen, self.say
        figures = f"{'#':>{self.id_width}} {say('column_size'):>{self.size_width}}"
        figures += f" ({say('column_distinct')})" if self.distinct_width else ""
        names = say("n_clusters", n=self.result.k) + ("" if self.is_full else f" · {say('column_terms')}")
        last = say("column_cohesion")
        line = figures.ljust(len(self.indent) - 1) + " " + names
        line = line[: screen.width - len(last) - 1].ljust(screen.width - len(last)) + last
        return screen.styled(line if screen.unicode else as_ascii(line), _DIM)

    def _other_terms(self, cluster: Cluster, room: int) -> str:
        """As many as fit of the top terms that the label does not hold."""
        named, shown = f" {cluster.label.casefold().replace(',', ' ')} ", ""
        for term in (term.term for term in cluster.terms if f" {term.term.casefold()} " not in named):
            longer = f"{shown}, {self.screen.clean(term)}" if shown else f" {self.screen.clean(f'· {term}')}"
            if cell_len(longer) > room:
                break
            shown = longer
        return shown

    def _row(self, number: str, label: str, cluster: Cluster, beside: str = "") -> str:
        screen, say = self.screen, self.say
        label = screen.cut(label, self.names_width)
        terms = "" if self.is_full else self._other_terms(cluster, self.names_width - cell_len(label))
        if beside:
            terms += " " * (self.names_width + 2 - cell_len(label + terms))
        last = say.number(cluster.cohesion, 2).rjust(screen.width - len(self.indent) - cell_len(label + terms + beside))
        return (
            f"{number:>{self.id_width}} {say.number(cluster.size):>{self.size_width}}"
            f"{screen.styled(self._distinct(cluster).ljust(self.distinct_width), _DIM)} "
            f"{screen.styled(screen.bar(cluster.size / self.largest, self.bar_width), _BLUE)}  "
            f"{screen.styled(label, _BOLD) if number else label}{terms}{screen.styled(beside + last, _DIM)}"
        )

    def _title(self, row: int, room: int, before: str = "", after: str | None = None) -> str:
        """A title, and after it the id if there is room."""
        screen, catalog = self.screen, self.result.documents.catalog
        note = f" ({screen.clean(after or catalog.ids[row])})"
        title = screen.cut(f"» {before}{catalog.titles[row] or catalog.ids[row]}", room - (len(note) if after else 0))
        return title + note if cell_len(title + note) <= room else title

    def document(self, row: int, before: str = "", after: str | None = None) -> str:
        title = self._title(row, self.screen.width - len(self.indent), before, after)
        return self.indent + self.screen.styled(title, _DIM)

    def cluster(self, cluster: Cluster) -> Iterator[str]:
        typical = summary.typical_rows(self.result, cluster)[: None if self.result.k <= _FEW_CLUSTERS else 1]
        titles = [(row, f"{self.say('representative')}: " * is_centre) for row, is_centre in typical]
        beside = ""
        if self.is_beside and titles:
            row, before = titles.pop()
            beside = self._title(row, self.room - self.names_width - 2, before)
        yield self._row(str(cluster.id), cluster.label, cluster, beside)
        if self.is_full:
            terms = [term.term + "," * (place < len(cluster.terms)) for place, term in enumerate(cluster.terms, 1)]
            yield from self.screen.wrapped(terms, self.indent, self.indent)
        yield from starmap(self.document, titles)
        for child in cluster.subclusters:
            yield self._row("", f"{cluster.id}.{child.id} {child.label}", child)


def terminal_report(result: Result, say: Wording, screen: Screen) -> str:
    table = _Table(result, say, screen)
    lines = [*screen.paragraph(summary.what_was_read(result, say))]
    lines += [*screen.paragraph(summary.first_unreadable(result, say)), "", table.heading()]
    for cluster in result.clusters:
        lines += table.cluster(cluster)
    if between := summary.describe_between(result, say, _BETWEEN):
        lines += ["", *screen.paragraph(say("n_between", n=len(summary.between_topics(result)[0])))]
        lines += [table.document(row, after=shares) for row, shares in between]
    if findings := summary.findings(result, say):
        lines += ["", *(line for finding in findings for line in screen.paragraph(finding))]
    return "".join(f"{line.rstrip()}\n" for line in lines)
