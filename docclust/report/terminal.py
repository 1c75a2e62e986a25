"""The report that every run prints. It uses plain ANSI codes: rich's console takes ten times as long to import."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size

from docclust.printable import one_line
from docclust.report import summary
from docclust.report.wording import Wording
from docclust.result import Cluster, Result

_NARROWEST, _WIDEST = 40, 120
_FEW_CLUSTERS = 4  # which leave room for all their terms and typical documents
_USUAL_TERMS = 10  # any other number was asked for, and is shown in full
_BETWEEN = 3
_BOLD, _DIM, _BLUE = "1", "2", "36"
_STAND_INS = str.maketrans({"đ": "d", "Đ": "D", "‘": "'", "’": "'", "“": '"', "”": '"', "–": "-", "—": "-"})


def as_ascii(text: str) -> str:
    """Vietnamese can still be read without its accents."""
    letters = unicodedata.normalize("NFKD", text.translate(_STAND_INS))
    return (
        "".join(letter for letter in letters if not unicodedata.combining(letter)).encode("ascii", "replace").decode()
    )


@dataclass(frozen=True)
class Screen:
    columns: int = 80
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
    def __init__(self, result: Result, say: Wording, screen: Screen) -> None:
        self.result, self.say, self.screen = result, say, screen
        self.largest = max(max(cluster.size for cluster in result.clusters), 1)
        self.names = ["size"]
        self.names += ["distinct"] * any(cluster.distinct != cluster.size for cluster in result.clusters)
        self.names += ["cohesion", *["language"] * summary.is_bilingual(result)]
        self.headings = [screen.clean(say(f"column_{name}")) for name in self.names]
        rows = [self.headings, *map(self._figures, result.clusters)]
        self.widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        self.indent = " " * (max(len(str(cluster.id)) for cluster in result.clusters) + 2)
        spare = screen.width - len(self.indent) - sum(self.widths) - 2 * len(self.widths) - 1
        longest = max(cell_len(screen.clean(cluster.label)) for cluster in result.clusters)
        self.bar_width = min(max(spare - longest - 1, spare // 7), spare // 4)
        self.label_width = spare - self.bar_width

    def _figures(self, cluster: Cluster) -> list[str]:
        number = self.say.number
        figures = {"size": number(cluster.size), "distinct": number(cluster.distinct), "language": cluster.language}
        figures["cohesion"] = number(cluster.cohesion, 2)
        return [figures[name] for name in self.names]

    def _line(self, number: str, label: str, share: float, figures: list[str], style: str) -> str:
        screen = self.screen
        name = f"{number.rjust(len(self.indent) - 2)}  {screen.cut(label, self.label_width)}"
        gap = " " * (len(self.indent) + self.label_width + 1 - cell_len(name))
        shown = "".join(figure.rjust(width + 2) for figure, width in zip(figures, self.widths, strict=True))
        return screen.styled(name, style) + gap + screen.styled(screen.bar(share, self.bar_width), _BLUE) + shown

    def heading(self) -> str:
        return self._line("#", self.say("n_clusters", n=self.result.k), 0, self.headings, _DIM)

    def document(self, row: int, before: str = "", after: str | None = None) -> str:
        """A title, and after it the id if there is room."""
        screen, catalog = self.screen, self.result.documents.catalog
        room = screen.width - len(self.indent) - 2
        note = f" ({screen.clean(after or catalog.ids[row])})"
        title = screen.cut(before + (catalog.titles[row] or catalog.ids[row]), room - (len(note) if after else 0))
        note = note if cell_len(title + note) <= room else ""
        return screen.styled(f"{self.indent}{'»' if screen.unicode else '>'} {title}{note}", _DIM)

    def cluster(self, cluster: Cluster) -> Iterator[str]:
        yield self._line(str(cluster.id), cluster.label, cluster.size / self.largest, self._figures(cluster), _BOLD)
        terms = [term.term + "," * (place < len(cluster.terms)) for place, term in enumerate(cluster.terms, 1)]
        lines = list(self.screen.wrapped(terms, self.indent, self.indent))
        is_brief = self.result.k > _FEW_CLUSTERS and self.result.settings.top_terms == _USUAL_TERMS
        yield from [line.removesuffix(",") for line in lines[:1]] if is_brief else lines
        typical = summary.typical_rows(self.result, cluster)
        for row, is_centre in typical if self.result.k <= _FEW_CLUSTERS else typical[:1]:
            yield self.document(row, f"{self.say('representative')}: " * is_centre)
        for child in cluster.subclusters:
            label = f"{cluster.id}.{child.id} {child.label}"
            yield self._line("", label, child.size / self.largest, self._figures(child), "0")


def terminal_report(result: Result, say: Wording, screen: Screen) -> str:
    table = _Table(result, say, screen)
    lines = [*screen.paragraph(summary.what_was_read(result, say)), "", table.heading()]
    for cluster in result.clusters:
        lines += table.cluster(cluster)
    if between := summary.describe_between(result, say, _BETWEEN):
        lines += ["", *screen.paragraph(say("n_between", n=len(summary.between_topics(result)[0])))]
        lines += [table.document(row, after=shares) for row, shares in between]
    if findings := summary.findings(result, say):
        lines += ["", *(line for finding in findings for line in screen.paragraph(finding))]
    return "".join(f"{line.rstrip()}\n" for line in lines)
