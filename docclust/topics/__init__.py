"""From term counts to topics: learned weights, a consensus of many starts, the choice of k, and outliers."""

from docclust.topics.find import find_topics
from docclust.topics.outliers import place
from docclust.topics.result import Choice, Topics

__all__ = ["Choice", "Topics", "find_topics", "place"]
