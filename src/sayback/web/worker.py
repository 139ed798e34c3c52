"""All that a worker serves over HTTP: its health and its metrics."""

from typing import TYPE_CHECKING

from fastapi import FastAPI, Response
from fastapi.responses import JSONResponse

from sayback.call.admission import Admission
from sayback.errors import SaybackError
from sayback.transports.room_service import RoomService
from sayback.web.app import health, router
from sayback.web.guard import Guard
from sayback.web.services import Served, Services
from sayback.web.settings import ServerSettings

if TYPE_CHECKING:
    from sayback.call import Runtime


def create_status_app(runtime: Runtime, settings: ServerSettings, livekit: RoomService) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.services = Services(runtime, settings, Admission(runtime.store, settings.max_calls))
    app.add_middleware(Guard, settings=settings)

    @app.api_route("/healthz", methods=["GET", "HEAD"])
    async def health_with_livekit(services: Served) -> Response:
        try:
            await livekit.check()
        except SaybackError:
            return JSONResponse({"status": "LiveKit down"}, 503)
        return await health(services)

    app.include_router(router)
    return app
