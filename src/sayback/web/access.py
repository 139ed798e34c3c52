"""Who may read the records, and who may call from a browser."""

import hashlib
import hmac
import secrets
import time
from typing import Annotated

from fastapi import APIRouter, Body, Depends, HTTPException, Request, Response, WebSocket
from starlette.requests import HTTPConnection

from sayback.context import Caller
from sayback.store import StoreDown, tickets
from sayback.web.admission import Refused
from sayback.web.services import Served, Services
from sayback.web.settings import ServerSettings

SESSION, IDENTITY = "sayback_session", "sayback_caller"
SESSION_S = 12 * 3600
IDENTITY_S = 365 * 86_400
TICKET_S = 120

router = APIRouter(prefix="/api")


def signed_in(connection: HTTPConnection, settings: ServerSettings) -> bool:
    if settings.token is None:
        return True
    token = settings.token.get_secret_value()
    scheme, _, given = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return _same(given.strip(), token)
    session = connection.cookies.get(SESSION, "")
    expiry = session.partition(".")[0]
    return _same(session, _session(token, expiry)) and int(expiry) > time.time()


async def _require_token(connection: HTTPConnection, services: Served) -> None:
    if not signed_in(connection, services.settings):
        raise _unauthorised()


RECORDS = Depends(_require_token)
"""For every route that shows or changes records."""


@router.post("/login", status_code=204)
async def login(
    token: Annotated[str, Body(embed=True)], request: Request, response: Response, services: Served
) -> None:
    if ours := services.settings.token:
        if not _same(token.strip(), ours.get_secret_value()):
            raise _unauthorised()
        session = _session(ours.get_secret_value(), str(int(time.time()) + SESSION_S))
        _set_cookie(request, response, SESSION, session, SESSION_S)


@router.post("/logout", status_code=204)
async def logout(response: Response) -> None:
    response.delete_cookie(SESSION)


@router.post("/tickets")
async def ticket(
    request: Request,
    response: Response,
    services: Served,
    identity: Annotated[str | None, Body(embed=True, max_length=200, pattern=r"^[^\x00]+$")] = None,
) -> dict[str, str | int]:
    """A ticket for one browser call. Whoever holds the token may say who the caller is."""
    if not signed_in(request, services.settings):
        if identity or not services.settings.public_calls:
            raise _unauthorised()
        if not services.public_tickets.spend():
            raise HTTPException(429, "Too many calls are being started. Try again in a moment.")
    _set_cookie(
        request, response, IDENTITY, request.cookies.get(IDENTITY) or secrets.token_hex(16), IDENTITY_S
    )
    issued = await services.runtime.store.write(tickets.issue, "browser", {"identity": identity}, TICKET_S)
    return {"ticket": issued, "expires_in": TICKET_S}


async def browser_caller(socket: WebSocket, services: Services) -> Caller:
    """Who is on a `/call` socket. Where the server has a token, it raises Refused without a valid ticket."""
    given = socket.query_params.get("ticket")
    try:
        holder = await services.runtime.store.write(tickets.redeem, "browser", given) if given else None
    except StoreDown:
        raise Refused("Sorry, calls cannot be taken at the moment. Please try again shortly.") from None
    if holder is None and (given or services.settings.token):
        raise Refused("This call's ticket is missing, used or out of date. Get a new one, and call again.")
    if holder and holder["identity"]:
        return Caller(identity=f"user:{holder['identity']}")
    cookie = socket.cookies.get(IDENTITY, "")
    return Caller(identity=f"browser:{hashlib.sha256(cookie.encode()).hexdigest()}" if cookie else None)


def _session(token: str, expiry: str) -> str:
    return f"{expiry}.{hmac.new(token.encode(), f'session {expiry}'.encode(), 'sha256').hexdigest()}"


def _same(given: str, ours: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), ours.encode())


def _unauthorised() -> HTTPException:
    message = "This needs the server's SAYBACK_TOKEN. Sign in, or send it as a bearer token."
    return HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


def _set_cookie(request: Request, response: Response, name: str, value: str, seconds: int) -> None:
    secure = request.headers.get("origin", request.url.scheme).startswith("https")
    response.set_cookie(name, value, seconds, secure=secure, httponly=True, samesite="lax")
