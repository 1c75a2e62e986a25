"""A grouping as a terminal listing, JSON, CSV or Markdown."""

from collections.abc import Iterator

from docclust.printable import csv_text, json_bytes, markdown_table, markdown_text, one_line
from docclust.search.hits import Hit
from docclust.search.result import Grouping

_OTHERS = "Other results"


def _sections(grouping: Grouping) -> Iterator[tuple[str, list[int]]]:
    yield from ((group.label, group.positions) for group in grouping.groups)
    if grouping.unassigned:
        yield _OTHERS, grouping.unassigned


def _summary(grouping: Grouping) -> str:
    hits, groups = len(grouping.hits), len(grouping.groups)
    asked = f' for "{grouping.query}"' if grouping.query else ""
    if not hits:
        return f"No results{asked}"
    return f"{hits:,} result{'s' * (hits != 1)}{asked} in {groups or 'no'} group{'s' * (groups != 1)}"


def _place(hit: Hit, position: int) -> str:
    return hit.url or (hit.id if hit.id != str(position) else "")


def as_table(grouping: Grouping, width: int) -> str:
    """Each group's results by rank, cut to the terminal's width. Addresses stay whole, so that they can be opened."""

    def line(text: str) -> str:
        text, room = one_line(text), max(width - 8, 20)
        return text if len(text) <= room else text[: room - 1] + "…"

    lines = [one_line(_summary(grouping))]
    for label, positions in _sections(grouping):
        lines += ["", f"{one_line(label)} ({len(positions):,})"]
        for position in positions:
            hit = grouping.hits[position]
            first, *rest = list(
                filter(None, [line(hit.title), line(hit.snippet), one_line(_place(hit, position))])
            ) or [""]
            lines += [f"{position + 1:5}  {first}".rstrip(), *(f"       {text}" for text in rest)]
    return "\n".join(lines) + "\n"


def as_json(grouping: Grouping) -> str:
    return json_bytes(grouping.as_dict()).decode() + "\n"


def as_csv(grouping: Grouping) -> str:
    """One row for each result, group after group. Leftovers have no group number and no label."""
    groups = [(number, group.label, group.positions) for number, group in enumerate(grouping.groups)]
    rows = [
        [number, label, position + 1, *grouping.hits[position]]
        for number, label, positions in [*groups, ("", "", grouping.unassigned)]
        for position in positions
    ]
    return csv_text([["group", "label", "rank", *Hit._fields], *rows])


def as_markdown(grouping: Grouping) -> str:
    lines = [f"# {markdown_text(_summary(grouping))}"]
    for label, positions in _sections(grouping):
        hits = [(position, grouping.hits[position]) for position in positions]
        rows = [[str(position + 1), hit.title, hit.snippet, _place(hit, position)] for position, hit in hits]
        table = markdown_table([["rank", "title", "snippet", "where"], *rows])
        lines += ["", f"## {markdown_text(label)} ({len(positions):,})", "", table]
    return "\n".join(lines) + "\n"
