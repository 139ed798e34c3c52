"""All that a worker serves over HTTP: its health and its metrics."""

from typing import TYPE_CHECKING

from fastapi import FastAPI

from sayback.web.admission import Admission
from sayback.web.app import router
from sayback.web.guard import Guard
from sayback.web.services import Services
from sayback.web.settings import ServerSettings

if TYPE_CHECKING:
    from sayback.call import Runtime


def create_status_app(runtime: "Runtime", settings: ServerSettings) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.services = Services(runtime, settings, Admission(runtime.store, settings.max_calls))
    app.add_middleware(Guard, settings=settings)
    app.include_router(router)
    return app
