"""Saved models: assigning new documents, and learning from them."""

from docclust.model.api import Model, Update, editing, load
from docclust.model.updating import Changes

__all__ = ["Changes", "Model", "Update", "editing", "load"]
