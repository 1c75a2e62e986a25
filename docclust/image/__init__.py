"""Segmenting pictures by colour."""

from docclust.image.reading import Picture, read_picture
from docclust.image.segments import Segmentation, segment

__all__ = ["Picture", "Segmentation", "read_picture", "segment"]
