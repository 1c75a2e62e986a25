"""What grouping returns."""

from dataclasses import dataclass
from typing import Any

from docclust.search.hits import Hit


@dataclass(frozen=True)
class Group:
    label: str
    positions: list[int]  # in `Grouping.hits`, ascending, so by rank
    score: float  # the members' summed cosine to their centroid: it grows with size and with likeness


@dataclass(frozen=True)
class Grouping:
    """Every hit is in one group or unassigned. The largest group comes first; of equals, the one that ranks higher."""

    groups: list[Group]
    unassigned: list[int]
    hits: list[Hit]
    query: str | None = None

    def clusters(self) -> list[dict[str, Any]]:
        """The groups as Carrot2's server gives them."""
        return [
            {"labels": [group.label], "documents": group.positions, "clusters": [], "score": group.score}
            for group in self.groups
        ]

    def as_dict(self) -> dict[str, Any]:
        results = [hit._asdict() for hit in self.hits]
        return {"query": self.query, "clusters": self.clusters(), "unassigned": self.unassigned, "results": results}
