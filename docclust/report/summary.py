"""The facts and sentences that the reports for people share."""

from typing import NamedTuple

import numpy as np

from docclust.parallel import spans
from docclust.report.wording import Wording
from docclust.result import Cluster, KChoice, Outcome, Result
from docclust.text.languages import Language

_CLOSE_SECOND = 0.5  # of a document's highest membership


class Kinds(NamedTuple):
    """The rows that are not plain members of a cluster."""

    outliers: np.ndarray
    copies: np.ndarray
    skipped: np.ndarray


def kinds(result: Result) -> Kinds:
    documents = result.documents
    skipped = documents.outcome >= Outcome.NO_WORDS
    copies = (documents.original != np.arange(len(documents))) & ~skipped
    return Kinds(*map(np.flatnonzero, ((documents.outcome != Outcome.CLUSTERED) & ~skipped, copies, skipped)))


def languages(result: Result) -> dict[str, int]:
    """How many documents with words each language has, commonest first."""
    counts = np.bincount(result.documents.language[result.documents.outcome < Outcome.NO_WORDS]).tolist()
    return {Language(at).code: count for at, count in sorted(enumerate(counts), key=lambda pair: -pair[1]) if count}


def is_bilingual(result: Result) -> bool:
    return len({cluster.language for cluster in result.clusters} & {"vi", "en"}) == 2


def between_topics(result: Result) -> tuple[np.ndarray, np.ndarray]:
    """With fuzzy memberships, the rows with a close second cluster, closest first, and their two clusters' places."""
    memberships = result.documents.memberships
    if memberships is None or result.k < 2:
        return np.zeros(0, np.int64), np.zeros((0, 2), np.int64)
    blocks = (memberships[start:end] for start, end in spans(len(memberships), 10_000))
    pairs = np.concatenate([np.argsort(-block, axis=1, kind="stable")[:, :2].copy() for block in blocks])
    first, second = np.take_along_axis(memberships, pairs, axis=1).T
    rows = np.flatnonzero((second >= _CLOSE_SECOND * first) & (result.documents.outcome == Outcome.CLUSTERED))
    rows = rows[np.argsort(-second[rows] / first[rows], kind="stable")]
    return rows, pairs[rows]


def describe_between(result: Result, say: Wording, most: int) -> list[tuple[int, str]]:
    """The most evenly divided rows, each with its two clusters."""
    rows, pairs = between_topics(result)
    memberships = result.documents.memberships
    if memberships is None:
        return []
    return [
        (row, ", ".join(say("share", id=str(result.clusters[at].id), percent=100 * memberships[row, at]) for at in two))
        for row, two in zip(rows[:most].tolist(), pairs.tolist(), strict=False)
    ]


def representative_row(result: Result, cluster: Cluster) -> int | None:
    """Ids need not be unique, so the row is looked for among the cluster's members."""
    if cluster.representative is None:
        return None
    ids, members = result.documents.catalog.ids, np.flatnonzero(result.documents.nearest == cluster.id).tolist()
    return next((row for row in (*cluster.example_rows, *members) if ids[row] == cluster.representative), None)


def typical_rows(result: Result, cluster: Cluster) -> list[tuple[int, bool]]:
    """A cluster's most typical rows, each with whether it is the representative, which comes first."""
    centre = representative_row(result, cluster)
    others = [(row, False) for row in cluster.example_rows if row != centre]
    return others if centre is None else [(centre, True), *others]


def cluster_rows(clusters: list[Cluster], say: Wording, prefix: str = "") -> list[list[str]]:
    """A header, and a row for each cluster."""
    return [["#", *map(say, ("label", "size", "distinct", "language", "cohesion", "top_terms"))]] + [
        [
            f"{prefix}{cluster.id}",
            cluster.label,
            say.number(cluster.size),
            say.number(cluster.distinct),
            cluster.language,
            say.number(cluster.cohesion, 2),
            ", ".join(term.term for term in cluster.terms),
        ]
        for cluster in clusters
    ]


def headline(result: Result, say: Wording) -> str:
    return say(
        "headline", documents=say("n_documents", n=len(result.documents)), clusters=say("n_clusters", n=result.k)
    )


def what_was_read(result: Result, say: Wording) -> str:
    rows, spoken = kinds(result), languages(result)
    shares = ", ".join(f"{say.number(count)} {code}" if len(spoken) > 1 else code for code, count in spoken.items())
    return ", ".join(
        [
            say("n_documents", n=len(result.documents)) + (f" ({shares})" if shares else ""),
            say("n_skipped", n=len(rows.skipped)),
            say("n_copies", n=len(rows.copies)),
            say("n_outliers", n=len(rows.outliers)),
            say("seconds", seconds=say.number(result.seconds, 1)),
        ]
    )


def first_unreadable(result: Result, say: Wording) -> str:
    """Why a document could not be read, if any could not."""
    problems = list(filter(None, result.documents.catalog.problems))
    return say("unreadable", n=len(problems), first=say.message(problems[0])) if problems else ""


def relative_scores(choice: KChoice) -> dict[int, int]:
    """Each k's score where the best has 100."""
    best = max(choice.scores.values(), default=0) or 1
    return {int(k): round(100 * score / best) for k, score in choice.scores.items()}


def why_k(choice: KChoice, say: Wording) -> str:
    where = say("k_in", language=say(choice.language)) if choice.language else ""
    others = say("runners_up", n=len(choice.runners_up), ks=", ".join(map(str, choice.runners_up)))
    return say("k_chosen", k=choice.k, where=where) + (f" {others}" if choice.runners_up else "")


def findings(result: Result, say: Wording) -> list[str]:
    """Sentences on how far to trust the clusters."""
    found = []
    for choice in result.choices:
        scores = " ".join(f"{k}:{score}" for k, score in relative_scores(choice).items())
        found += [why_k(choice, say), f"{say('k_scores')}: {scores}"]
    if result.silhouette is not None:
        found.append(say("silhouette_is", value=say.number(result.silhouette, 3)))
    if is_bilingual(result):
        found.append(say("once_per_language"))
    if agreement := result.agreement:
        scored = {name: say.number(getattr(agreement, name), 3) for name in ("ami", "nmi", "ari", "purity")}
        found.append(say("agreement_is", n=agreement.documents, **scored))
    return found
