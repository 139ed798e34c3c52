"""What a worker asks of the LiveKit server's API."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
from google.protobuf.message import DecodeError
from livekit import api
from livekit.protocol.agent import Job

from sayback.errors import SaybackError
from sayback.settings import is_loopback
from sayback.transports.room_settings import Project

logger = logging.getLogger(__name__)

REQUEST_S = 5
RING_S = 25
FAULTS = (api.TwirpError, aiohttp.ClientError, TimeoutError, DecodeError)


class RoomService:
    def __init__(self, project: Project, client: api.LiveKitAPI) -> None:
        self.project, self._client = project, client

    async def check(self) -> None:
        url = self.project.url
        try:
            await self._client.room.list_rooms(api.ListRoomsRequest(names=["sayback"]))
        except (aiohttp.ClientError, TimeoutError) as error:
            cause = error.os_error if isinstance(error, aiohttp.ClientConnectorError) else "no answer"
            raise SaybackError(
                f"Cannot reach LiveKit at {url}: {cause}. Check LIVEKIT_URL, and that the server is running."
            ) from None
        except FAULTS as error:
            if isinstance(error, api.TwirpError) and error.status in (401, 403):
                raise SaybackError(
                    f"LiveKit at {url} refused the keys. Check LIVEKIT_API_KEY and LIVEKIT_API_SECRET."
                ) from None
            raise SaybackError(f"{url} does not answer as a LiveKit server. Check LIVEKIT_URL.") from None

    async def attended(self, job: Job) -> bool:
        """Whether some worker has taken this job, or is already turning its caller away."""
        dispatch = await self._client.agent_dispatch.get_dispatch(job.dispatch_id, job.room.name)
        present = await self._client.room.list_participants(api.ListParticipantsRequest(room=job.room.name))
        return bool(dispatch and dispatch.state.jobs) or any(
            each.kind == api.ParticipantInfo.AGENT for each in present.participants
        )

    async def transfer(self, room: str, participant: str, number: str) -> bool:
        request = api.TransferSIPParticipantRequest(
            room_name=room,
            participant_identity=participant,
            transfer_to=number if ":" in number else f"tel:{number}",
            play_dialtone=True,
            ringing_timeout={"seconds": RING_S},
        )
        try:
            outcome = await self._client.sip.transfer_sip_participant(request)
        except FAULTS as error:
            logger.warning("A transfer failed.", extra={"cause": _cause(error)})
            return False
        # Older servers report success with an empty reply.
        return not outcome.ByteSize() or outcome.status == api.SIPTransferStatus.STS_TRANSFER_SUCCESSFUL

    async def disconnect(self, room: str, participant: str, *, alone: bool) -> None:
        """A room that stayed open would have no agent for a caller who rang it again."""
        try:
            if alone:
                await self._client.room.delete_room(api.DeleteRoomRequest(room=room))
            else:
                leaver = api.RoomParticipantIdentity(room=room, identity=participant)
                await self._client.room.remove_participant(leaver)
        except FAULTS as error:
            if _cause(error) != api.TwirpErrorCode.NOT_FOUND:
                logger.warning("A caller could not be disconnected.", extra={"cause": _cause(error)})


def proxy_for(url: str) -> str | None:
    """Left to itself, livekit-agents would ignore NO_PROXY."""
    host, proxies = urlsplit(url).hostname or "", getproxies()
    return None if is_loopback(host) or proxy_bypass(host) else proxies.get("https") or proxies.get("http")


@asynccontextmanager
async def open_service(project: Project) -> AsyncIterator[RoomService]:
    timeout = aiohttp.ClientTimeout(total=REQUEST_S)
    async with aiohttp.ClientSession(timeout=timeout, proxy=proxy_for(project.url)) as http:
        client = api.LiveKitAPI(project.url, project.key, project.secret, session=http, failover=False)
        yield RoomService(project, client)


def _cause(error: Exception) -> str:
    """An error's own message may hold a phone number."""
    return error.code if isinstance(error, api.TwirpError) else type(error).__name__
