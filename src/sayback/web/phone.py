"""Twilio's webhooks: answer a call, and say what follows its stream."""

import logging
import uuid
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from starlette.requests import HTTPConnection
from twilio.request_validator import RequestValidator
from twilio.twiml.voice_response import VoiceResponse

from sayback.call.admission import BUSY, Refused
from sayback.store import StoreDown, tickets, transfers
from sayback.store.transfers import Ending
from sayback.transports.caller_id import caller_id
from sayback.web.services import Served, Services

logger = logging.getLogger(__name__)
router = APIRouter(prefix="/twilio")

TOKEN_S = 60
RING_S = 25
DANGER = "If anyone is in danger, call the emergency number."
TROUBLE = "Sorry, something has gone wrong on our side. Please call again."
CALL_BACK = "Sorry, nobody could take your call. I have flagged it, so that a person calls you back."
NO_ANSWER = "Sorry, nobody could take your call. Please call again."


def address(services: Services, path: str) -> str:
    return f"{str(services.settings.public_url).rstrip('/')}{path}"


def stream_address(services: Services) -> str:
    return "ws" + address(services, "/twilio/media").removeprefix("http")


def signed(connection: HTTPConnection, services: Services, url: str, form: Any) -> bool:
    assert services.settings.twilio_auth_token
    validator = RequestValidator(services.settings.twilio_auth_token.get_secret_value())
    return bool(validator.validate(url, form, connection.headers.get("x-twilio-signature", "")))


async def _signed_form(request: Request, services: Served) -> dict[str, Any]:
    form = await request.form(max_files=0)
    url = address(services, request.url.path) + (f"?{request.url.query}" if request.url.query else "")
    if not signed(request, services, url, form):
        logger.warning("A webhook's signature is wrong. Check TWILIO_AUTH_TOKEN and SAYBACK_PUBLIC_URL.")
        raise HTTPException(403, "The Twilio signature is missing or wrong.")
    return dict(form)


Form = Annotated[dict[str, Any], Depends(_signed_form)]


@router.post("/voice")
async def answer(form: Form, services: Served) -> Response:
    number = caller_id(form.get("From", ""), services.runtime.settings.region)
    holder = {"id": uuid.uuid4().hex, "number": number}
    try:
        services.admission.check()
        token = await services.runtime.store.write(tickets.issue, "twilio", holder, TOKEN_S)
    except Refused:
        return _person_or(services, BUSY)
    except StoreDown:
        return _person_or(services, TROUBLE)
    twiml = VoiceResponse()
    twiml.connect().stream(url=stream_address(services)).parameter(name="token", value=token)
    twiml.redirect(address(services, f"/twilio/after?call={holder['id']}"))
    return _xml(twiml)


@router.post("/after")
async def after_stream(call: str, form: Form, services: Served) -> Response:
    """Any server can answer this, so a caller whose server has died is not left in silence."""
    try:
        ending = await services.runtime.store.write(transfers.stream_ended, call)
    except StoreDown:
        ending = Ending.WANTS_A_PERSON
    if ending is Ending.FINISHED:
        return _hang_up()
    return _person_or(services, BUSY if ending is Ending.NOT_TAKEN else TROUBLE, call)


@router.post("/dialled")
async def after_dial(form: Form, services: Served, call: str = "") -> Response:
    if form.get("DialCallStatus") in ("completed", "answered"):
        return _hang_up()
    try:
        flagged = await services.runtime.store.write(transfers.flag_call_back, call)
    except StoreDown:
        flagged = False
    return _hang_up(CALL_BACK if flagged else NO_ANSWER)


def _person_or(services: Services, apology: str, call: str = "") -> Response:
    number = services.runtime.settings.transfer_number
    if not number:
        return _hang_up(apology)
    twiml = VoiceResponse()
    twiml.dial(number, timeout=RING_S, action=address(services, f"/twilio/dialled?call={call}"))
    return _xml(twiml)


def _hang_up(apology: str = "") -> Response:
    twiml = VoiceResponse()
    if apology:
        twiml.say(f"{apology} {DANGER}")
    twiml.hangup()
    return _xml(twiml)


def _xml(twiml: VoiceResponse) -> Response:
    return Response(str(twiml), media_type="text/xml")
