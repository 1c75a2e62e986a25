"""Our own routes for search results: group those that are sent, or find them first."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Path, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from docclust.errors import InputError
from docclust.notices import collecting
from docclust.read import ReadOptions
from docclust.read.columns import field_names
from docclust.search import Hit, Index, Results, group
from docclust.search.engines import unpacked
from docclust.search.hits import hits_of
from docclust.search.query import LONGEST_QUERY, matching_forms
from docclust.server.carrot2 import Cluster
from docclust.server.limits import Desk, Limits
from docclust.server.messages import checked, json_body, parse, reply

_BODY = "the body"
_MOST_HITS = 1000
_MOST_FIELDS = 500
_SHOWN_LENGTH = 200_000  # characters of a document; a page that shows more is slow to open

Finder = Index | Callable[[str, int], list[Hit]]  # what the operator has said is searched: documents, or the web


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid")

    k: int | None = Field(None, ge=1, lt=2**31, description="How many groups. Left out, it is chosen.")
    max_groups: int | None = Field(None, ge=1, lt=2**31, description="A bound on the chosen number.")
    language: Literal["auto", "vi", "en"] = "auto"
    seed: int = Field(0, ge=0, lt=2**32)


class GroupOptions(Options):
    query: str | None = Field(None, max_length=LONGEST_QUERY, description="What was searched for.")


class SearchOptions(Options):
    q: str = Field(max_length=LONGEST_QUERY, description="Words to look for, with or without accents.")
    top: int = Field(100, ge=1, le=_MOST_HITS, description="How many hits to group.")


class GroupRequest(GroupOptions):
    """Or a bare list of results, or an engine's unchanged response."""

    model_config = ConfigDict(extra="allow")

    results: list[str | dict[str, Any]] = Field(description="Texts, or objects with a title, snippet and url.")


class Result(BaseModel):
    id: str
    title: str
    snippet: str
    url: str


class Groups(BaseModel):
    query: str | None
    clusters: list[Cluster]
    unassigned: list[int]
    results: list[Result] = Field(description="What the positions index. All of it is plain text.")
    notices: list[str]


class Found(Groups):
    numbers: list[int] | None = Field(description="Each result's, for `/api/documents`. Null for hits on the web.")
    matches: list[str] = Field(description="The words to highlight, in lower case, as the results spell them.")


class Text(BaseModel):
    id: str
    title: str
    url: str
    text: str
    cut: bool = Field(description=f"The document has more than these {_SHOWN_LENGTH:,} characters.")


def _check_size(records: list[Any], limits: Limits) -> None:
    limits.check_documents(len(records))
    # Finding the text among the fields costs their number times the rows'.
    if len({name for row in records if isinstance(row, dict) for name in field_names(row, 6)}) > _MOST_FIELDS:
        raise HTTPException(413, f"the results have over {_MOST_FIELDS} different fields; send only the text")


def _group(body: bytes, in_address: dict[str, Any], limits: Limits) -> Response:
    sent = parse(body)
    if not isinstance(sent, list | dict):
        raise InputError("the body must be a list of results, an object with `results`, or an engine's response")
    in_body = {key: sent[key] for key in Options.model_fields if isinstance(sent, dict) and key in sent}
    options = checked(GroupOptions, in_body | in_address)
    with collecting() as notices:
        records, query = unpacked(sent, _BODY)
        _check_size(records, limits)
        hits = hits_of(records, ReadOptions(), _BODY)
        grouping = group(Results(hits, query), **options.model_dump())
    return reply(grouping.as_dict() | {"notices": notices})


def _find(finder: Finder, query: str, top: int) -> tuple[list[Hit], list[int] | None]:
    if isinstance(finder, Index):
        numbered = finder.numbered(query, top)
        return list(numbered.values()), list(numbered)
    try:
        return finder(query, top), None
    except InputError as error:
        raise HTTPException(502, str(error)) from error


def _search(finder: Finder, options: SearchOptions) -> Response:
    with collecting() as notices:
        hits, numbers = _find(finder, options.q, options.top)
        grouping = group(hits, options.q, **options.model_dump(exclude={"q", "top"}))
    matches = matching_forms(options.q, [f"{hit.title}\n{hit.snippet}" for hit in hits])
    return reply(grouping.as_dict() | {"numbers": numbers, "matches": matches, "notices": notices})


def _text(index: Index, number: int) -> Response:
    id_, text, title, url, *_ = index.document(number)
    shown = {"text": text[:_SHOWN_LENGTH], "cut": len(text) > _SHOWN_LENGTH}
    return reply({"id": id_, "title": title, "url": url} | shown)


def routes(desk: Desk, finder: Finder | None) -> APIRouter:
    router = APIRouter(prefix="/api", tags=["Search results"])

    @router.post("/group", response_model=Groups, openapi_extra=json_body(GroupRequest))
    async def group_results(request: Request, options: Annotated[GroupOptions, Query()]) -> Response:
        """Group search results. An option in the address overrides one in the body."""
        in_address = options.model_dump(include=set(request.query_params))
        return await desk.answer(request, lambda body: _group(body, in_address, desk.limits))

    @router.get("/search", response_model=Found)
    async def search(options: Annotated[SearchOptions, Query()]) -> Response:
        """Search what the server was started with, and group the hits."""
        if finder is None:
            raise HTTPException(404, "there is nothing to search; start the server with --in SOURCE or --searxng URL")
        with desk.places.taken():
            return await desk.searches.run(lambda: _search(finder, options))

    @router.get("/documents/{number}", response_model=Text)
    async def show_document(number: Annotated[int, Path(ge=0)]) -> Response:
        """The text of a local hit, as it was read at start-up. No file is opened."""
        if not isinstance(finder, Index) or number >= len(finder):
            raise HTTPException(404, "there is no such document; its number comes from /api/search")
        return await desk.searches.run(lambda: _text(finder, number))

    return router
