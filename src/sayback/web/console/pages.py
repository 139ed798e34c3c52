"""The four pages. They hold no records: their scripts fetch those."""

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader

from sayback.events import GateChanged
from sayback.line.score import Cause
from sayback.tools import Tool
from sayback.transports.browser_line import SLIDERS
from sayback.transports.browser_messages import MAX_TEXT
from sayback.verify.slot import slots_for
from sayback.web.access import signed_in
from sayback.web.console.assets import VERSION
from sayback.web.services import Served, Services

router = APIRouter()

_TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.globals["static"] = f"/static/{VERSION}"


def _page(name: str, request: Request, services: Services, **values: Any) -> Response:
    guarded = services.settings.token is not None
    access = {"guarded": guarded, "signed_in": signed_in(request, services.settings)}
    return HTMLResponse(_TEMPLATES.get_template(f"{name}.html").render(page=name, **access, **values))


@router.get("/")
async def caller(request: Request, services: Served) -> Response:
    agent = services.runtime.agent
    values = {
        "agent": agent.name,
        "idle": _before_a_call(agent.goal),
        "sliders": list(SLIDERS),
        "max_text": MAX_TEXT,
    }
    return _page("caller", request, services, **values)


@router.get("/board")
async def board(request: Request, services: Served) -> Response:
    return _page("board", request, services, unfiltered=not request.query_params)


@router.get("/calls/{call_id}")
async def call(request: Request, services: Served) -> Response:
    return _page("call", request, services)


@router.get("/overview")
async def overview(request: Request, services: Served) -> Response:
    return _page("overview", request, services)


def _before_a_call(goal: Tool | None) -> dict[str, Any]:
    """The cards as they stand while nothing has been said."""
    why = "It runs only once each value has been read back and agreed."
    return {
        "fields": [slot.news[0].to_json() for slot in slots_for(goal).values()] if goal else [],
        "gates": [GateChanged(name=goal.name, locked=why).to_json()] if goal else [],
        "causes": list(Cause),
    }
