"""JSON in and out, and the one shape of every error, which is Carrot2's."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any, Literal, TypeVar

import msgspec
from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from docclust.errors import DocclustError, InputError
from docclust.printable import one_line
from docclust.read.formats.jsonl import loads

M = TypeVar("M", bound=BaseModel)

# An unclosed string or comment runs to the end, which keeps the search linear.
_STRING_OR_COMMENT = re.compile(rb'("(?:[^"\\]++|\\.?)*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_MESSAGE_LENGTH = 2000


class Strict(BaseModel):
    """An unknown key, or a value of another type, is an error."""

    model_config = ConfigDict(extra="forbid", strict=True)

    @model_validator(mode="before")
    @classmethod
    def _first_keys(cls, value: Any) -> Any:
        """One key too many is enough to refuse; an error for each of a million would hold up every request."""
        return dict(islice(value.items(), len(cls.model_fields) + 1)) if isinstance(value, dict) else value


class Problem(BaseModel):
    type: Literal["BAD_REQUEST", "UNHANDLED_ERROR"]
    message: str


def reply(value: Any, status: int = 200, headers: Mapping[str, str] | None = None, indent: bool = False) -> Response:
    body = msgspec.json.encode(value)
    body = msgspec.json.format(body, indent=2) if indent else body
    return Response(body, status, headers, "application/json; charset=UTF-8")


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    kind = "BAD_REQUEST" if status < 500 else "UNHANDLED_ERROR"
    return reply({"type": kind, "message": one_line(message[:_MESSAGE_LENGTH])}, status, headers)


def parse(body: bytes) -> Any:
    """JSON, in which Carrot2 allows comments."""
    if not body.strip():
        raise InputError("the body is empty; send JSON")
    try:
        try:
            return loads(body)
        except json.JSONDecodeError:
            return loads(_STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(rb"[^\n]", b" ", found[0]), body))
    except json.JSONDecodeError as error:
        raise InputError(
            f"the body is not valid JSON: {error.msg}: line {error.lineno} column {error.colno}"
        ) from error
    except (RecursionError, ValueError) as error:
        raise InputError("the body is nested too deeply, or holds too long a number") from error


def _first_fault(faults: Sequence[Any]) -> str:
    fault = faults[0]
    where = ".".join(map(str, fault["loc"])) or "the body"
    wording = {"extra_forbidden": "unknown key", "model_type": "input should be an object"}
    return f"{where}: {wording.get(fault['type']) or fault['msg'][:1].lower() + fault['msg'][1:]}"


def checked(model: type[M], value: Any, within: Sequence[str] = ()) -> M:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        fault = error.errors(include_input=False, include_url=False)[0]
        raise InputError(_first_fault([fault | {"loc": (*within, *fault["loc"])}])) from error


def json_body(model: type[BaseModel]) -> dict[str, Any]:
    """Describes, for /openapi.json, a body that its route reads by itself."""
    schema = model.model_json_schema()
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


async def _on_error(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        return refusal(400, _first_fault(error.errors()))
    if isinstance(error, DocclustError | ClientDisconnect):
        return refusal(400, str(error))
    return refusal(500, "the server failed on this request; its log has the cause")


HANDLERS: dict[Any, Any] = dict.fromkeys(
    (HTTPException, RequestValidationError, DocclustError, ClientDisconnect, Exception), _on_error
)
