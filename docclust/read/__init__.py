"""From sources to documents. A format's library is imported only when that format is met."""

from docclust.read.decoding import decode, read_text
from docclust.read.options import ReadOptions
from docclust.read.parts import Plan, plan_texts
from docclust.read.sources import plan
from docclust.read.table import Table, read_table
from docclust.read.workers import load

__all__ = ["Plan", "ReadOptions", "Table", "decode", "load", "plan", "plan_texts", "read_table", "read_text"]
