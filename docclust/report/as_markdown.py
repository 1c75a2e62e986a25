"""A summary to paste into a wiki, a ticket or a message."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from docclust.printable import markdown_table, markdown_text
from docclust.report import summary
from docclust.report.links import web_link
from docclust.report.wording import Wording
from docclust.result import Result

_LISTED = 20  # of the outliers, the copies and so on


def _document(result: Result, row: int) -> str:
    catalog = result.documents.catalog
    title, name = markdown_text(catalog.titles[row]), markdown_text(catalog.ids[row])
    shown = title or name
    if link := web_link(catalog.urls[row]):
        shown = f"[{shown}]({quote(link, safe='%/:?#=&@+,;~!$')})"
    # At the start of an item these would open another list.
    shown = re.sub(r"^(\d*)([-+.)])", r"\1\\\2", shown)
    return f"{shown} ({name})" if title else shown


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _set_apart(result: Result, say: Wording) -> Iterator[str]:
    kinds = summary.kinds(result)
    sections = [("between", len(summary.between_topics(result)[0]), summary.describe_between(result, say, _LISTED))]
    for name, rows in zip(kinds._fields, kinds, strict=True):
        shown = rows[:_LISTED].tolist()
        notes = [
            say("copy_of", title=one.duplicate_of) if name == "copies" else say.message(one.reason or "")
            for one in result.documents.at(shown)
        ]
        sections.append((name, len(rows), list(zip(shown, notes, strict=True))))
    for name, count, listed in sections:
        if count:
            yield f"## {say(name)} ({say.number(count)})"
            items = [f"{_document(result, row)}: {markdown_text(note)}" for row, note in listed]
            yield _bullets(items + [say("and_more", n=count - _LISTED)] * (count > _LISTED))


def markdown(result: Result, say: Wording) -> str:
    blocks = [
        "<!-- docclust -->",
        f"# {summary.headline(result, say)}",
        summary.what_was_read(result, say),
        markdown_table(summary.cluster_rows(result.clusters, say)),
        _bullets(map(markdown_text, [*summary.findings(result, say), *[say("weak")] * result.weak])),
    ]
    for cluster in result.clusters:
        typical = summary.typical_rows(result, cluster)
        blocks += [
            f"## {cluster.id}. {markdown_text(cluster.label)} ({say.number(cluster.size)})",
            _bullets(f"{say('representative')}: " * is_centre + _document(result, row) for row, is_centre in typical),
        ]
        if cluster.subclusters:
            blocks.append(markdown_table(summary.cluster_rows(cluster.subclusters, say, f"{cluster.id}.")))
    return "\n\n".join(filter(None, [*blocks, *_set_apart(result, say)])) + "\n"
