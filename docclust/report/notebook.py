"""A result in Jupyter and pandas."""

import re
from html import escape
from typing import TYPE_CHECKING

from docclust.printable import one_line
from docclust.report import summary
from docclust.report.wording import Wording
from docclust.result import Assignment, Result

if TYPE_CHECKING:
    import pandas


def _row(tag: str, cells: list[str]) -> str:
    shown = (f"<{tag}>{escape(one_line(cell))}</{tag}>" for cell in cells)
    return f"<tr>{''.join(shown)}</tr>"


def cluster_table(result: Result, say: Wording) -> str:
    titles = result.documents.catalog.titles
    header, *rows = summary.cluster_rows(result.clusters, say)
    typical = ("".join(titles[row] for row, _ in summary.typical_rows(result, one)[:1]) for one in result.clusters)
    body = "".join(_row("td", [*row, title]) for row, title in zip(rows, typical, strict=True))
    return f"<table><thead>{_row('th', [*header, say('typical')])}</thead><tbody>{body}</tbody></table>"


def notebook_html(result: Result) -> str:
    say = Wording()
    table = re.sub("<(t[hd])>", r'<\1 style="text-align: left">', cluster_table(result, say))
    # The classes keep MathJax from reading what lies between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{summary.what_was_read(result, say)}</p>{table}</div>'


def to_pandas(result: Result) -> "pandas.DataFrame":
    """The fields of `Assignment`, each cluster's `label` and, with fuzzy c-means, a `membership_ID` for each."""
    try:
        import pandas
    except ImportError as error:
        raise ImportError("to_pandas needs pandas: pip install pandas") from error

    frame = pandas.DataFrame(result.documents, columns=Assignment._fields)
    frame = frame.astype({"cluster": "Int64", "nearest": "Int64", "subcluster": "Int64", "similarity": "float64"})
    frame.insert(2, "label", frame["cluster"].map({cluster.id: cluster.label for cluster in result.clusters}))
    if result.documents.memberships is None:
        return frame
    names = [f"membership_{cluster.id}" for cluster in result.clusters]
    return frame.join(pandas.DataFrame(result.documents.memberships, columns=names))
