"""What decides a run's result, checked once."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral

from docclust.errors import UsageError
from docclust.text.tokenizer import Tokenizer

METHODS = ("kmeans", "medoids", "pam", "clara", "fuzzy")


def _check_whole(name: str, value: object, least: int, most: float = float("inf")) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        wanted = f"{least} or more" if most == float("inf") else f"from {least} to {most}"
        raise UsageError(f"{name} is {value!r}; give a whole number, {wanted}")


@dataclass(frozen=True)
class Settings:
    k: int | None = None
    k_range: tuple[int, int] | None = None
    seed: int = 0
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    topics: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # the user's names, each with a few words
    plain: bool = False
    outliers: bool = True
    depth: int = 1
    top_terms: int = 10
    method: str = "kmeans"
    fuzzifier: float | None = None

    def __post_init__(self) -> None:
        _check_whole("seed", self.seed, 0, 2**32 - 1)
        _check_whole("depth", self.depth, 1, 2)
        _check_whole("the number of top terms", self.top_terms, 1)
        if self.method not in METHODS:
            raise UsageError(f"method is {self.method!r}; use one of {', '.join(METHODS)}")
        if self.fuzzifier is not None:
            if self.method != "fuzzy":
                raise UsageError("a fuzzifier applies only to the fuzzy method")
            from docclust.clustering.fuzzy import check_fuzzifier

            check_fuzzifier(self.fuzzifier)
        if self.k is not None:
            _check_whole("k", self.k, 1)
        if self.k_range is not None:
            if self.k is not None:
                raise UsageError("give either k or a range for it, not both")
            if not isinstance(self.k_range, tuple | list) or len(self.k_range) != 2:
                raise UsageError(f"k_range is {self.k_range!r}; give the lowest and the highest k, such as (5, 40)")
            _check_whole("the lowest k", self.k_range[0], 1)
            _check_whole("the highest k", self.k_range[1], self.k_range[0])
            object.__setattr__(self, "k_range", tuple(map(int, self.k_range)))
        for name in ("k", "seed", "depth", "top_terms"):  # NumPy's integers overflow, and JSON refuses them
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, int(value))
        if self.most_clusters is not None and self.most_clusters < len(self.topics):
            raise UsageError(f"{len(self.topics)} topics are named, but k is at most {self.most_clusters}; raise it")

    @property
    def sets_outliers_apart(self) -> bool:
        return self.outliers and not self.plain

    @property
    def fewest_clusters(self) -> int:
        return self.k or max(self.k_range[0] if self.k_range else 1, len(self.topics))

    @property
    def most_clusters(self) -> int | None:
        return self.k or (self.k_range[1] if self.k_range else None)
