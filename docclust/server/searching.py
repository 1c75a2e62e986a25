"""Our own routes for search results: group those that are sent, or find them first."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from docclust.errors import InputError
from docclust.notices import collecting
from docclust.read.columns import field_names
from docclust.search import Hit, group
from docclust.server.carrot2 import Cluster
from docclust.server.limits import Desk, Limits
from docclust.server.messages import checked, json_body, parse, reply

_QUERY_LENGTH = 1000
_MOST_HITS = 1000
_MOST_FIELDS = 500


class Finder(NamedTuple):
    """Where the operator has said that hits come from."""

    search: Callable[[str, int], list[Hit]]
    documents: int | None = None  # how many there are, if they are local


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid")

    k: int | None = Field(None, ge=1, lt=2**31, description="How many groups. Left out, it is chosen.")
    max_groups: int | None = Field(None, ge=1, lt=2**31, description="A bound on the chosen number.")
    language: Literal["auto", "vi", "en"] = "auto"
    seed: int = Field(0, ge=0, lt=2**32)


class GroupOptions(Options):
    query: str | None = Field(None, max_length=_QUERY_LENGTH, description="What was searched for.")


class SearchOptions(Options):
    q: str = Field(max_length=_QUERY_LENGTH, description="Words to look for, with or without accents.")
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


def _check_size(results: Any, limits: Limits) -> None:
    """Of every list that could hold the hits: engines keep them at most two objects deep."""
    level = [results]
    for _ in range(3):
        for rows in (item for item in level if isinstance(item, list)):
            limits.check_documents(len(rows))
            # Finding the text among the fields costs their number times the rows'.
            if len({name for row in rows if isinstance(row, dict) for name in field_names(row, 5)}) > _MOST_FIELDS:
                raise HTTPException(413, f"the results have over {_MOST_FIELDS} different fields; send only the text")
        level = [inner for item in level if isinstance(item, dict) for inner in item.values()]


def _group(body: bytes, in_address: GroupOptions, limits: Limits) -> Response:
    results = parse(body)
    if not isinstance(results, list | dict):  # `group` would take a string for a path
        raise InputError("the body must be a list of results, an object with `results`, or an engine's response")
    _check_size(results, limits)
    in_body = {key: results[key] for key in Options.model_fields if isinstance(results, dict) and key in results}
    options = checked(GroupOptions, in_body | in_address.model_dump(exclude_defaults=True))
    with collecting() as notices:
        return reply(group(results, **options.model_dump()).as_dict() | {"notices": notices})


def _search(finder: Finder, options: SearchOptions) -> Response:
    if not options.q.strip():
        raise InputError("the query is empty; give a word or two to search for")
    with collecting() as notices:
        try:
            hits = finder.search(options.q, options.top)
        except InputError as error:
            raise HTTPException(502 if finder.documents is None else 400, str(error)) from error
        grouping = group(hits, options.q, **options.model_dump(exclude={"q", "top"}))
    return reply(grouping.as_dict() | {"notices": notices})


def routes(desk: Desk, finder: Finder | None) -> APIRouter:
    router = APIRouter(prefix="/api", tags=["Search results"])

    @router.post("/group", response_model=Groups, openapi_extra=json_body(GroupRequest))
    async def group_results(request: Request, options: Annotated[GroupOptions, Query()]) -> Response:
        """Group search results. An option in the address overrides one in the body."""
        return await desk.answer(request, lambda body: _group(body, options, desk.limits))

    @router.get("/search", response_model=Groups)
    async def search(options: Annotated[SearchOptions, Query()]) -> Response:
        """Search what the server was started with, and group the hits."""
        if finder is None:
            raise HTTPException(404, "there is nothing to search; start the server with --in SOURCE or --searxng URL")
        with desk.places.taken():
            return await desk.searches.run(lambda: _search(finder, options))

    return router
