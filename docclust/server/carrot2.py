"""The two routes of Carrot2's Document Clustering Server."""

import time
from collections.abc import Iterable
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from docclust.errors import InputError
from docclust.search import Grouping, Hit, group, plain_text
from docclust.search.grouping import MOST_GROUPS
from docclust.server.filters import label_filter, word_filter
from docclust.server.limits import Desk, Limits
from docclust.server.messages import Strict, checked, json_body, parse, reply
from docclust.server.parameters import ALGORITHMS, KMeans, Parameters

LANGUAGES = ["English", "Vietnamese"]
TEMPLATES = {
    name: {"language": "English", "algorithm": algorithm}
    for name, algorithm in [
        ("frontend-default", "Lingo"),
        ("lingo", "Lingo"),
        ("stc", "STC"),
        ("bkmeans", "Bisecting K-Means"),
    ]
}


class ClusterRequest(Strict):
    language: str | None = Field(None, examples=LANGUAGES)
    algorithm: str | None = Field(None, examples=list(ALGORITHMS))
    parameters: dict[str, Any] | None = None
    documents: Annotated[list[dict[str, Any]], Field(fail_fast=True)] | None = Field(
        None, description="Every field is clustered. A value is a string or a list of strings."
    )


class Cluster(BaseModel):
    labels: list[str]
    documents: list[int] = Field(description="Positions in the input, from 0.")
    clusters: list[Any] = Field(description="Always empty.")
    score: float | None


class ClusterResponse(BaseModel):
    clusters: list[Cluster]
    serviceInfo: dict[str, int] | None = None


def _is_on(flag: str | None) -> bool:
    return flag is not None and flag.lower() in ("", "true", "yes", "on", "enabled")


def _one_of(kind: str, name: str | None, known: Iterable[str]) -> str:
    if name is None or name not in known:
        fault = f"the {kind} is missing" if name is None else f"the {kind} {name[:80]!r} is not available"
        raise InputError(f"{fault}; use {' or '.join(known)}")
    return name


def _hit(position: int, document: dict[str, Any]) -> Hit:
    texts = {}
    for field, value in document.items():
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            value = "\n".join(map(plain_text, value))
        elif isinstance(value, str):
            value = plain_text(value)
        else:
            raise InputError(f"documents.{position}.{field[:80]}: input should be a string or a list of strings")
        texts[field] = value
    return Hit(str(position), texts.pop("title", ""), "\n".join(texts.values()))


def _group(hits: list[Hit], parameters: Parameters) -> Grouping:
    dictionaries = parameters.dictionaries
    words = word_filter(dictionaries.wordFilters if dictionaries else None)
    labels = label_filter(dictionaries.labelFilters if dictionaries else None)
    grouped = partial(group, hits, parameters.queryHint, excluded_words=words, excluded_labels=labels)
    if (k := parameters.wanted_groups()) and k <= min(MOST_GROUPS, len(hits) // 2):
        return grouped(k=k)
    return grouped(max_groups=parameters.most_groups())


def _clusters(body: bytes, template: dict[str, str], limits: Limits) -> tuple[list[dict[str, Any]], float]:
    """With the seconds that clustering took."""
    sent = parse(body)
    if isinstance(sent, dict) and isinstance(sent.get("documents"), list):
        limits.check_documents(len(sent["documents"]))
    request = checked(ClusterRequest, sent)
    algorithm = _one_of("algorithm", request.algorithm or template.get("algorithm"), ALGORITHMS)
    # Either name will do: each text shows its own language, and real hits mix the two.
    _one_of("language", request.language or template.get("language"), LANGUAGES)
    parameters = checked(ALGORITHMS[algorithm], request.parameters or {}, ["parameters"])
    hits = [_hit(position, document) for position, document in enumerate(request.documents or ())]
    started = time.perf_counter()
    grouping = _group(hits, parameters)
    clusters = [found for found in grouping.clusters() if len(found["documents"]) >= parameters.smallest_group()]
    if isinstance(parameters, KMeans):
        clusters = [found | {"score": None} for found in clusters]
    return clusters, time.perf_counter() - started


def routes(desk: Desk) -> APIRouter:
    router = APIRouter(prefix="/service", tags=["Carrot2"])

    @router.post("/cluster", response_model=ClusterResponse, openapi_extra=json_body(ClusterRequest))
    async def cluster(
        request: Request, template: str | None = None, indent: str | None = None, serviceInfo: str | None = None
    ) -> Response:
        """Group documents. The flags are on when empty, `true`, `yes`, `on` or `enabled`."""
        started = time.perf_counter()
        defaults = {} if template is None else TEMPLATES[_one_of("template", template, TEMPLATES)]
        clusters, seconds = await desk.answer(request, lambda body: _clusters(body, defaults, desk.limits))
        answer: dict[str, Any] = {"clusters": clusters}
        if _is_on(serviceInfo):
            answer["serviceInfo"] = {
                "clusteringTimeMillis": round(1000 * seconds),
                "requestHandlingTimeMillis": round(1000 * (time.perf_counter() - started)),
            }
        return reply(answer, indent=_is_on(indent))

    @router.get("/list")
    async def list_algorithms(indent: str | None = None) -> Response:
        """The algorithms with their languages, and the templates."""
        listing = {"algorithms": dict.fromkeys(ALGORITHMS, LANGUAGES), "templates": TEMPLATES}
        return reply(listing, indent=_is_on(indent))

    return router
