"""A result, written for people and programs. A format's library is imported only when that format is asked for."""

from docclust.report.copying import copy_to
from docclust.report.formats import write
from docclust.report.notebook import notebook_html, to_pandas

__all__ = ["copy_to", "notebook_html", "to_pandas", "write"]
