"""The k-means family on a table of numbers."""

from docclust.points.fit import Clustering, cluster_points
from docclust.points.table import Points, read_points

__all__ = ["Clustering", "Points", "cluster_points", "read_points"]
