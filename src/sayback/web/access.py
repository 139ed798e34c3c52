"""Who may read the records, and who may call from a browser."""

import hashlib
import hmac
import secrets
import time
from typing import Annotated

from fastapi import APIRouter, Body, Depends, HTTPException, Request, Response, WebSocket
from starlette.requests import HTTPConnection

from sayback.call.admission import Refused
from sayback.context import Caller
from sayback.store import StoreDown, tickets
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
    if (given := _bearer(connection)) is not None:
        return _same(given, token)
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


async def _vouch(
    request: Request,
    response: Response,
    services: Served,
    identity: Annotated[str | None, Body(embed=True, max_length=200, pattern=r"^[^\x00]+$")] = None,
) -> str:
    """Check that this request may start a call, and say whose memories it uses. The token may name anyone."""
    if not signed_in(request, services.settings):
        if identity or not services.settings.public_calls:
            raise _unauthorised()
        if not services.public_tickets.spend():
            raise HTTPException(429, "Too many calls are being started. Try again in a moment.")
    if identity:
        return f"user:{identity}"
    cookie = secrets.token_hex(16)
    if _bearer(request) is None:  # a backend that keeps cookies must not make its customers one caller
        cookie = request.cookies.get(IDENTITY) or cookie
        _set_cookie(request, response, IDENTITY, cookie, IDENTITY_S)
    return f"browser:{hashlib.sha256(cookie.encode()).hexdigest()}"


Vouched = Annotated[str, Depends(_vouch)]


@router.post("/tickets")
async def ticket(identity: Vouched, services: Served) -> dict[str, str | int]:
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
    return Caller(identity=holder["identity"] if holder else None)


def _bearer(connection: HTTPConnection) -> str | None:
    scheme, _, given = connection.headers.get("authorization", "").partition(" ")
    return given.strip() if scheme.lower() == "bearer" else None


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
