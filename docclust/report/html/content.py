"""What the page's script is given. Documents are columns, and are named by their place among those listed."""

import os
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from docclust.notices import progress
from docclust.parallel import job_count
from docclust.printable import json_bytes, one_line
from docclust.read import Plan
from docclust.report import summary
from docclust.report.html.excerpts import excerpts
from docclust.report.html.layout import layout
from docclust.report.html.recipe import recipe
from docclust.report.html.sampling import sample
from docclust.report.links import file_link, web_link
from docclust.report.sources import rereading
from docclust.report.wording import Wording
from docclust.result import REASONS, STATUSES, Cluster, Result

_PAGE_BYTES = 12_500_000  # excerpts are shortened to keep the documents near this
_SHORTEST, _LONGEST = 100, 340  # bytes of an excerpt
_OWN_LABELS = 3  # shown for each cluster


def _cluster(cluster: Cluster) -> dict[str, Any]:
    facts = {name: getattr(cluster, name) for name in ("id", "size", "distinct", "language", "cohesion")}
    return facts | {
        "label": one_line(cluster.label),
        "terms": [tuple(term) for term in cluster.terms],
        "subclusters": list(map(_cluster, cluster.subclusters)),
    }


def _own_labels(result: Result) -> dict[int, dict[str, Any]]:
    """The user's commonest labels in each cluster, counted as the agreement counts them."""
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    pairs = Counter(zip(result.documents.nearest.tolist(), result.documents.catalog.labels, strict=True))
    for (cluster, label), count in pairs.items():
        if label and cluster >= 0:
            counts[cluster][one_line(label)] += count
    return {id_: {"total": own.total(), "top": own.most_common(_OWN_LABELS)} for id_, own in counts.items()}


def _documents(result: Result, say: Wording, listed: np.ndarray, folder: Path | None) -> dict[str, Any]:
    documents, catalog, rows = result.documents, result.documents.catalog, listed.tolist()
    return {
        "id": [catalog.ids[row] for row in rows],
        "title": [catalog.titles[row] for row in rows],
        "link": [
            web_link(catalog.urls[row])
            or (file_link(catalog.paths[row], folder) if folder and catalog.paths[row] else "")
            for row in rows
        ],
        "problem": {at: say.message(catalog.problems[row]) for at, row in enumerate(rows) if catalog.problems[row]},
        "outcome": documents.outcome[listed],
        "nearest": documents.nearest[listed],
        "subcluster": documents.subcluster[listed],
        "similarity": np.nan_to_num(1000 * documents.similarity[listed]).round().astype(np.int32),
        "original": np.searchsorted(listed, documents.original[listed]),
        "copies": np.bincount(documents.original, minlength=len(documents))[listed] - 1,
    }


def _source(plan: Plan) -> str:
    """The name of the file that was read, or of the folder that holds the files."""
    try:
        return one_line(Path(os.path.commonpath(plan.paths)).name)
    except ValueError:  # there are none, or they are on several drives
        return ""


def _choices(result: Result, say: Wording) -> list[dict[str, Any]]:
    return [
        {
            "k": choice.k,
            "runnersUp": choice.runners_up,
            "scores": list(summary.relative_scores(choice).items()),
            "why": summary.why_k(choice, say),
        }
        for choice in result.choices
    ]


def content(result: Result, say: Wording, folder: Path | None) -> dict[str, Any]:
    progress("Writing the report")
    listed, mapped, quoted = sample(result)
    documents = _documents(result, say, listed, folder)
    spare = _PAGE_BYTES - len(json_bytes(documents))
    length = min(max(spare // max(len(quoted), 1) - 20, _SHORTEST), _LONGEST)

    with rereading():
        vectors = result.vectors_at(mapped)
    with ThreadPoolExecutor(1) as aside:  # the map's kernel runs while the sources are read again
        laying_out = aside.submit(layout, vectors, result.centroids, result.documents.nearest[mapped])
        if job_count() == 1:
            laying_out.result()
        passages = dict(zip(quoted.tolist(), excerpts(result, quoted, length), strict=True))
    x, y = laying_out.result().astype(np.float64).round(4)
    documents["excerpt"] = [passages.get(row, "") for row in listed.tolist()]

    clusters = list(map(_cluster, result.clusters))
    own_labels = _own_labels(result) if result.agreement else {}
    for described, cluster in zip(clusters, result.clusters, strict=True):
        centre = summary.representative_row(result, cluster)
        described["representative"] = -1 if centre is None else np.searchsorted(listed, centre)
        described["ownLabels"] = own_labels.get(cluster.id)
    kinds, between = summary.kinds(result), summary.between_topics(result)[0]
    divided = dict(summary.describe_between(result, say, len(listed)))
    mappable = (result.documents.original == np.arange(len(result.documents))) & (result.documents.nearest >= 0)
    wordy = (documents["original"] == np.arange(len(listed))) & ~result.documents.catalog.blank[listed]
    weak = Wording()("weak")  # the page has its own warning
    return {
        "words": say.strings,
        "source": folder and _source(result.plan),
        "date": date.today().isoformat(),
        "counts": {name: len(rows) for name, rows in kinds._asdict().items()}
        | {"documents": len(result.documents), "between": len(between), "mappable": np.count_nonzero(mappable)},
        "languages": summary.languages(result),
        "bilingual": summary.is_bilingual(result),
        "statuses": STATUSES,
        "reasons": [reason and say.message(reason) for reason in REASONS],
        "clusters": clusters,
        "documents": documents,
        "allQuoted": len(quoted) >= np.count_nonzero(wordy),
        "between": [
            (np.searchsorted(listed, row), divided[row])
            for row in between[np.isin(between, listed)].tolist()
            if row in divided
        ],
        "map": {"documents": np.searchsorted(listed, mapped), "x": x, "y": y},
        "choices": _choices(result, say),
        "silhouette": result.silhouette,
        "weak": result.weak,
        "agreement": result.agreement and result.agreement._asdict(),
        "recipe": recipe(result, say, folder),
        # Notices may name the files that were read by their paths.
        "notices": [say.message(one_line(notice)) for notice in result.notices if folder and notice != weak],
    }
