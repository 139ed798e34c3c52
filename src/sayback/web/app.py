"""The web application."""

import asyncio
import logging
from contextlib import suppress
from typing import TYPE_CHECKING

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from sqlalchemy import select

from sayback.call.admission import Admission
from sayback.call.limits import MESSAGE_BYTES
from sayback.store import Conflict, Missing, StoreDown, outbox
from sayback.store.schema import Progress
from sayback.web import access, console, rooms
from sayback.web.guard import Guard
from sayback.web.services import Served, Services
from sayback.web.settings import ServerSettings

if TYPE_CHECKING:
    from sayback.call import Runtime

logger = logging.getLogger(__name__)
router = APIRouter()


def create_app(runtime: Runtime, settings: ServerSettings) -> FastAPI:
    app = FastAPI(title="Sayback", openapi_url=None, max_body_size=MESSAGE_BYTES)
    app.state.services = Services(runtime, settings, Admission(runtime.store, settings.max_calls))
    app.add_middleware(Guard, settings=settings)
    for error in (Missing, Conflict, StoreDown):
        app.add_exception_handler(error, _explain)
    for routes in (router, access.router, rooms.router, console.router):
        app.include_router(routes)
    if settings.twilio_auth_token and settings.public_url:
        from sayback.web import phone, phone_stream

        app.include_router(phone.router)
        app.include_router(phone_stream.router)
    elif settings.twilio_auth_token:
        logger.warning("Phone calls are off until SAYBACK_PUBLIC_URL is set.")
    return app


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, StoreDown):  # its own message names the database, and strangers can get this one
        return JSONResponse({"detail": "The database is down. Try again shortly."}, 503)
    return JSONResponse({"detail": str(error)}, 404 if isinstance(error, Missing) else 409)


@router.api_route("/healthz", methods=["GET", "HEAD"])
async def health(services: Served) -> Response:
    status = "draining" if services.admission.draining else "ok"
    try:
        async with asyncio.timeout(2):
            await services.runtime.store.read(lambda connection: connection.scalar(select(1)))
    except StoreDown, TimeoutError:
        status = "database down"
    return JSONResponse({"status": status}, 200 if status == "ok" else 503)


@router.get("/metrics", dependencies=[access.RECORDS])
async def metrics(services: Served) -> Response:
    metrics = services.admission.metrics
    with suppress(StoreDown):
        backlog = await services.runtime.store.read(outbox.backlog)
        for state in (Progress.PENDING, Progress.FAILED):
            metrics.backlog.labels(state.value).set(backlog.get(state, 0))
    return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)
