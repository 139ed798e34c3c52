"""Tokens that open a room, and what can be believed of whoever is in one."""

import hmac
import uuid
from collections.abc import Mapping
from datetime import timedelta

from livekit import api

from sayback.context import Caller
from sayback.transports.caller_id import caller_id
from sayback.transports.room_settings import Project

TOKEN_S = 120
IDENTITY, SEAL = "sayback.identity", "sayback.seal"


def caller_token(project: Project, identity: str) -> tuple[str, str]:
    """A new room's name, and a token to call from it."""
    room, participant = f"sayback-{uuid.uuid4().hex}", "caller"
    grants = api.VideoGrants(
        room_join=True, room=room, can_publish_sources=["microphone"], can_update_own_metadata=False
    )
    token = _token(project, participant, grants).with_attributes(
        {IDENTITY: identity, SEAL: project.seal(room, participant, identity)}
    )
    if project.agent_name:
        asked_for = api.RoomAgentDispatch(agent_name=project.agent_name)
        token = token.with_room_config(api.RoomConfiguration(agents=[asked_for]))
    return room, token.to_jwt()


def agent_token(project: Project, room: str) -> str:
    grants = api.VideoGrants(room_join=True, room=room, agent=True)
    return _token(project, "sayback", grants).with_kind("agent").to_jwt()


def app_caller(project: Project, room: str, participant: str, attributes: Mapping[str, str]) -> Caller:
    """A client may be free to choose its name and attributes, so only a sealed identity counts."""
    identity, seal = attributes.get(IDENTITY, ""), attributes.get(SEAL, "")
    sealed = hmac.compare_digest(seal.encode(), project.seal(room, participant, identity).encode())
    return Caller(identity=identity if sealed else None)


def sip_caller(attributes: Mapping[str, str], region: str) -> Caller:
    """Only for a participant of the SIP kind, which is fixed by its token."""
    return Caller(number=caller_id(attributes.get("sip.phoneNumber", ""), region))


def _token(project: Project, participant: str, grants: api.VideoGrants) -> api.AccessToken:
    token = api.AccessToken(project.key, project.secret).with_ttl(timedelta(seconds=TOKEN_S))
    return token.with_identity(participant).with_grants(grants)
