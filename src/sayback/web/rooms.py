"""Tokens with which any LiveKit client can call a worker."""

from fastapi import APIRouter, HTTPException

from sayback.errors import SaybackError
from sayback.transports.room_settings import RoomSettings
from sayback.web.access import Vouched

router = APIRouter(prefix="/api")


@router.post("/rooms")
def room_token(identity: Vouched) -> dict[str, str | int]:
    """Not a coroutine, so that reading settings and importing LiveKit happen off the event loop."""
    try:
        project = RoomSettings.load().project()
    except SaybackError as error:
        raise HTTPException(404, str(error)) from None
    from sayback.transports.room_tokens import TOKEN_S, caller_token

    room, token = caller_token(project, identity)
    return {"server_url": project.url, "participant_token": token, "room_name": room, "expires_in": TOKEN_S}
