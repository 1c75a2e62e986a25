"""Search results: reading them, finding them, and sorting them into named groups."""

from docclust.search.grouping import group, warm_up
from docclust.search.hits import Hit, Results, plain_text
from docclust.search.index import Index
from docclust.search.inputs import parse_results
from docclust.search.remote import searxng
from docclust.search.result import Group, Grouping

__all__ = ["Group", "Grouping", "Hit", "Index", "Results", "group", "parse_results", "plain_text", "searxng", "warm_up"]
