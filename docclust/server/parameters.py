"""The parameters of Carrot2's three algorithms. Keys with no effect here are still checked for their type."""

from typing import Annotated, Any

from pydantic import Field, create_model, field_validator

from docclust.server.messages import Strict


class Keys(Strict):
    """Null stands for the default."""

    implementation: str | None = Field(None, alias="@type")

    @field_validator("*", mode="before")
    @classmethod
    def _whole(cls, value: Any) -> Any:
        """Carrot2 takes 10.0 for 10, as some clients write every number."""
        return int(value) if isinstance(value, float) and value.is_integer() else value


def _keys(base: type[Keys] = Keys, /, **kinds: Any) -> Any:
    fields: dict[str, Any] = {key: (kind | None, None) for key, kind in kinds.items()}
    return create_model("Keys", __base__=base, **fields)


Strings = Annotated[list[str], Field(fail_fast=True)]


class Dictionary(Keys):
    exact: Strings | None = None
    glob: Strings | None = None
    regexp: Strings | None = None


class Dictionaries(Keys):
    wordFilters: Annotated[list[Dictionary], Field(fail_fast=True)] | None = None
    labelFilters: Annotated[list[Dictionary], Field(fail_fast=True)] | None = None


class Parameters(Keys):
    queryHint: str | None = Field(None, max_length=10_000)
    dictionaries: Dictionaries | None = None

    def most_groups(self) -> int:
        raise NotImplementedError

    def wanted_groups(self) -> int | None:
        return None

    def smallest_group(self) -> int:
        return 1


_Switch = _keys(enabled=bool)
_LabelFilters = _keys(
    completeLabelFilter=_keys(_Switch, labelOverrideThreshold=float),
    genitiveLabelFilter=_Switch,
    minLengthLabelFilter=_keys(_Switch, minLength=int),
    numericLabelFilter=_Switch,
    queryLabelFilter=_Switch,
    stopLabelFilter=_Switch,
    stopWordLabelFilter=_Switch,
)
_Preprocessing = _keys(wordDfThreshold=int)
_MATRICES = {
    "matrixBuilder": _keys(
        boostFields=Strings, boostedFieldWeight=float, maxWordDf=float, maximumMatrixSize=int, termWeighting=Keys
    ),
    "matrixReducer": _keys(factorizationFactory=_keys(factorizationQuality=str)),
}
_Lingo = _keys(
    Parameters,
    scoreWeight=float,
    clusterBuilder=_keys(
        clusterMergingThreshold=float,
        labelAssigner=Keys,
        phraseLabelBoost=float,
        phraseLengthPenaltyStart=int,
        phraseLengthPenaltyStop=int,
    ),
    preprocessing=_keys(
        _Preprocessing,
        phraseDfThreshold=int,
        labelFilters=_LabelFilters,
        documentAssigner=_keys(exactPhraseAssignment=bool, minClusterSize=int),
    ),
    **_MATRICES,
)
_STC = _keys(
    Parameters,
    documentCountBoost=float,
    ignoreWordIfInHigherDocsPercent=float,
    maxBaseClusters=int,
    maxPhraseOverlap=float,
    maxPhrasesPerLabel=int,
    maxWordsPerLabel=int,
    mergeStemEquivalentBaseClusters=bool,
    mergeThreshold=float,
    minBaseClusterScore=float,
    minBaseClusterSize=int,
    mostGeneralPhraseCoverage=float,
    optimalPhraseLength=int,
    optimalPhraseLengthDev=float,
    preprocessing=_Preprocessing,
    scoreWeight=float,
    singleTermBoost=float,
)
_KMeans = _keys(
    Parameters,
    labelCount=int,
    maxIterations=int,
    partitionCount=int,
    preprocessing=_Preprocessing,
    useDimensionalityReduction=bool,
    **_MATRICES,
)


class Lingo(_Lingo):  # type: ignore[misc, valid-type]
    desiredClusterCount: int | None = Field(None, ge=2, le=100)

    def most_groups(self) -> int:
        return self.desiredClusterCount or 30

    def smallest_group(self) -> int:
        assigner = self.preprocessing and self.preprocessing.documentAssigner
        return (assigner and assigner.minClusterSize) or 1


class STC(_STC):  # type: ignore[misc, valid-type]
    maxClusters: int | None = Field(None, ge=1, lt=2**31)

    def most_groups(self) -> int:
        return self.maxClusters or 15


class KMeans(_KMeans):  # type: ignore[misc, valid-type]
    clusterCount: int | None = Field(None, ge=2, lt=2**31)

    def most_groups(self) -> int:
        return self.clusterCount or 25

    def wanted_groups(self) -> int | None:
        return self.clusterCount


ALGORITHMS: dict[str, type[Parameters]] = {"Bisecting K-Means": KMeans, "Lingo": Lingo, "STC": STC}
