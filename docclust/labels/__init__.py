"""Short names for clusters: their most telling terms, each grown into the phrase that it usually stands in."""

from docclust.labels.candidates import candidate_phrases, top_columns
from docclust.labels.choosing import distinct_labels
from docclust.labels.wording import Phrase

__all__ = ["Phrase", "candidate_phrases", "distinct_labels", "top_columns"]
