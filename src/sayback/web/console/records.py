"""The API of stored calls and jobs."""

from typing import Annotated, Literal, Self

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Response
from fastapi.responses import JSONResponse, StreamingResponse
from pydantic import BaseModel, ConfigDict, Field, model_validator

from sayback.errors import SaybackError
from sayback.store import board, overview, views
from sayback.store.schema import JobStatus
from sayback.web.access import RECORDS
from sayback.web.console import export
from sayback.web.console.corrections import checked
from sayback.web.services import Served

router = APIRouter(prefix="/api", dependencies=[RECORDS])

_ID = r"^[\w-]{1,64}$"
Id = Annotated[str, Path(pattern=_ID)]
Before = Annotated[str | None, Query(pattern=_ID)]
Limit = Annotated[int, Query(ge=1, le=500)]
Words = Annotated[str, Query(max_length=100)]


async def _search(
    q: Words = "",
    show: board.Show = board.Show.ALL,
    days: Annotated[float | None, Query(gt=0, le=36_500)] = None,
) -> board.Search:
    return board.Search(q, show, days)


Wanted = Annotated[board.Search, Depends(_search)]


class Change(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: int
    arguments: dict[str, Annotated[str, Field(max_length=500)] | bool | int | float | None] | None = None
    status: JobStatus | None = None

    @model_validator(mode="after")
    def _one_thing(self) -> Self:
        if (self.arguments is None) == (self.status is None):
            raise ValueError("give either arguments or status")
        return self


@router.get("/board")
async def read_board(services: Served, search: Wanted, limit: Limit = 20) -> Response:
    return JSONResponse(await services.runtime.store.read(board.board, search, limit))


@router.get("/overview")
async def read_overview(
    services: Served,
    days: Annotated[int, Query(ge=1, le=366)] = 1,
    utc_offset_minutes: Annotated[int, Query(ge=-720, le=840)] = 0,
) -> Response:
    return JSONResponse(await services.runtime.store.read(overview.overview, days, utc_offset_minutes))


@router.get("/export.{form}")
async def export_calls(form: Literal["csv", "json"], services: Served, search: Wanted) -> Response:
    store = services.runtime.store
    write, media_type = (export.as_csv, "text/csv") if form == "csv" else (export.as_json, "application/json")
    saved_as = {"content-disposition": f'attachment; filename="calls.{form}"'}
    return StreamingResponse(
        write(store, await store.read(board.call_ids, search)), 200, saved_as, media_type
    )


@router.get("/calls")
async def list_calls(services: Served, search: Wanted, limit: Limit = 100, before: Before = None) -> Response:
    return JSONResponse(await services.runtime.store.read(board.find_calls, search, limit, before))


@router.get("/calls/{call_id}")
async def read_call(
    call_id: Id, services: Served, skip_events: Annotated[int, Query(ge=0, lt=2**31)] = 0
) -> Response:
    return JSONResponse(await services.runtime.store.read(views.one_call, call_id, skip_events))


@router.get("/calls/{call_id}/recording")
async def read_recording(call_id: Id, services: Served) -> Response:
    return Response(await services.runtime.store.read(views.recording, call_id), media_type="audio/flac")


@router.post("/calls/{call_id}/resolve", status_code=204)
async def resolve_call(call_id: Id, services: Served) -> None:
    await services.runtime.store.resolve(call_id)


@router.delete("/calls/{call_id}", status_code=204)
async def delete_call(call_id: Id, services: Served) -> None:
    await services.runtime.store.delete(call_id)


@router.get("/actions")
async def list_jobs(
    services: Served,
    q: Words = "",
    status: JobStatus | None = None,
    limit: Limit = 100,
    before: Before = None,
) -> Response:
    return JSONResponse(await services.runtime.store.read(board.find_jobs, q, status, limit, before))


@router.get("/actions/{key}")
async def read_job(key: Id, services: Served) -> Response:
    return JSONResponse(await services.runtime.store.read(views.one_job, key))


@router.patch("/actions/{key}")
async def change_job(key: Id, change: Change, services: Served) -> Response:
    runtime = services.runtime
    if change.status:
        await runtime.store.set_status(key, change.version, change.status)
    else:
        job = await runtime.store.read(views.one_job, key)
        tool = runtime.agent.tools.get(job["tool"]) if job["agent"] == runtime.agent.name else None
        try:
            values = checked(change.arguments or {}, tool, runtime.settings.region)
        except SaybackError as fault:
            raise HTTPException(422, str(fault)) from None
        await runtime.store.edit(key, change.version, values)
    return await read_job(key, services)


@router.post("/actions/{key}/resend")
async def resend_job(key: Id, services: Served) -> Response:
    await services.runtime.store.resend(key)
    return await read_job(key, services)
