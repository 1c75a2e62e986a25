"""The routes of jobs: upload files, look into a table, cluster, and fetch the reports."""

import asyncio
import time
import unicodedata
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from docclust.errors import InputError
from docclust.printable import one_line
from docclust.server.jobs import Job, Jobs
from docclust.server.limits import body_pieces, whole_body
from docclust.server.messages import Strict, checked, json_body, parse
from docclust.server.worker import OUTPUTS

_NAME_LENGTH = 1000
_CHOICES_BYTES = 64 << 10
# A report is made of strangers' text. It gets an origin of its own, from which it can reach nothing.
_REPORT_POLICY = (
    "sandbox allow-scripts allow-downloads allow-modals allow-popups allow-popups-to-escape-sandbox; "
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:; "
    "frame-ancestors 'none'"
)
_RAW_BODY = {
    "requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
}


class Choices(Strict):
    k: int | None = Field(None, ge=1, lt=2**31, description="How many clusters. Left out, it is chosen.")
    sheet: str | None = None
    text_fields: list[str] = Field([], description="A table's columns of text. Left out, they are chosen.")
    lines: bool = Field(False, description="Take each line of a text file as a document.")
    language: Literal["auto", "vi", "en"] = "auto"
    seed: int = Field(0, ge=0, lt=2**32)
    report_language: Literal["en", "vi"] = "en"


class Progress(BaseModel):
    stage: str
    done: int
    total: int | None
    compiling: bool = Field(description="True on a machine's first run, which takes longer.")


class Topic(BaseModel):
    id: int
    label: str
    size: int
    terms: list[str]
    examples: list[str] = Field(description="The titles of typical documents.")


class Summary(BaseModel):
    documents: int
    unassigned: int = Field(description="Outliers, and documents that are empty or unreadable.")
    unreadable: int
    problems: list[str] = Field(description="Why the first few were unreadable.")
    clusters: list[Topic]
    notices: list[str]


class JobState(BaseModel):
    id: str
    state: Literal["ready", "queued", "running", "done", "failed"]
    files: int
    bytes: int
    seconds_left: int
    progress: Progress | None
    error: str | None
    result: Summary | None
    writing: bool = Field(description="The run is done, but its outputs are not all written yet.")


class Column(BaseModel):
    name: str
    example: str


class Table(BaseModel):
    file: str
    sheets: list[str]
    sheet: str | None
    columns: list[Column]
    text_fields: list[str] = Field(description="Those that would be chosen; none where that is unclear.")


def _state(job: Job) -> dict[str, Any]:
    run = job.run
    return {
        "id": job.id,
        "state": run.state if run else "ready",
        "files": len(job.files),
        "bytes": job.size,
        "seconds_left": max(0, round(job.expires - time.time())),
        "progress": run and run.progress,
        "error": run and run.error,
        "result": run and run.result,
        "writing": bool(run and run.state == "done" and not run.ended.is_set()),
    }


def _label(name: str) -> str:
    """What a file is called in ids and reports. It is never used as a path, but should not look like one outside."""
    steps = one_line(unicodedata.normalize("NFC", name)).replace("\\", "/").split("/")
    label = "/".join(step for step in steps if step not in ("", ".", ".."))
    if not 0 < len(label) <= _NAME_LENGTH:
        raise InputError(f"a file needs a name of 1 to {_NAME_LENGTH:,} characters")
    return label


def routes(jobs: Jobs) -> APIRouter:
    router, limits = APIRouter(prefix="/api/jobs", tags=["Uploads"]), jobs.limits

    @router.post("", status_code=201, response_model=JobState)
    async def open_job(response: Response) -> Any:
        """Whoever has the id can read the upload, and nobody else."""
        job = jobs.open()
        response.headers["Location"] = f"/api/jobs/{job.id}"
        return _state(job)

    @router.get("/{id}", response_model=JobState)
    async def show_job(id: str) -> Any:
        return _state(jobs.get(id))

    @router.delete("/{id}", status_code=204)
    async def close_job(id: str) -> None:
        """End any work, and delete the upload with its reports."""
        await asyncio.shield(jobs.close(jobs.get(id)))

    @router.put("/{id}/files/{name:path}", status_code=204, openapi_extra=_RAW_BODY)
    async def add_file(id: str, name: str, request: Request) -> None:
        """The body is the file. The suffix of its name gives its format."""
        job, label = jobs.get(id), _label(name)
        pieces = body_pieces(request, limits.upload_bytes - job.size, jobs.too_large(), limits.silence_seconds)
        await job.finish(jobs.receive(job, label, pieces))

    @router.get("/{id}/table", response_model=Table | None)
    async def describe_table(id: str, sheet: str | None = None) -> Any:
        """The sheets and columns of the first table among the files; null if there is none."""
        job = jobs.get(id)
        return await job.finish(jobs.describe_table(job, sheet))

    @router.post("/{id}/run", status_code=202, response_model=JobState, openapi_extra=json_body(Choices))
    async def run_job(id: str, request: Request) -> Any:
        """Start clustering, in place of any earlier result. Ask for the job until it is done or has failed."""
        refusal = HTTPException(413, "the choices are too long")
        body = await whole_body(request, _CHOICES_BYTES, refusal, limits.silence_seconds)
        job = jobs.get(id)
        jobs.run(job, checked(Choices, parse(body or b"{}")).model_dump())
        return _state(job)

    @router.get("/{id}/{output}", response_class=FileResponse)
    async def fetch_output(id: str, output: str) -> Response:
        """`report.html`, `clusters.xlsx` or `result.json`. The reply waits for one that is still being written."""
        job = jobs.get(id)
        if output not in OUTPUTS:
            raise HTTPException(404, f"a job's outputs are {', '.join(OUTPUTS)}")
        if not job.run or job.run.state != "done":
            raise HTTPException(409, "the job has no result yet")
        headers = {"Content-Security-Policy": _REPORT_POLICY, "Cross-Origin-Opener-Policy": "unsafe-none"}
        return FileResponse(await job.run.output(output), 200, headers, OUTPUTS[output])

    return router
