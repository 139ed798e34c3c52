"""A member of LiveKit's worker pool.

livekit-agents gives each job a thread and an event loop of its own. Here that thread only holds the job open:
every call runs on the worker's one loop, beside the store and the models that all calls share.
"""

import asyncio
import logging
import math
import os
import random
import sys
from collections.abc import AsyncIterator, Coroutine
from concurrent.futures import Future
from contextlib import asynccontextmanager
from typing import Any

from livekit.agents import AgentServer, JobContext, JobExecutorType, JobRequest
from livekit.protocol.agent import Job

from sayback.call import Call, Runtime
from sayback.call.admission import BUSY, Admission, Refused
from sayback.errors import SaybackError
from sayback.events import AgentSaying
from sayback.transports.room import ROOM_RATE, join
from sayback.transports.room_listener import RoomListener
from sayback.transports.room_service import RoomService, proxy_for
from sayback.transports.room_tokens import agent_token, app_caller, sip_caller

logger = logging.getLogger(__name__)

FULL_LOAD = 0.69
"""LiveKit offers nothing from 0.7 on, and a worker that is offered nothing cannot say that the lines are busy."""
REGISTER_S = 20.0
OTHERS_S = (1.5, 3.0)
"""The time left for another worker to take a declined call. It varies, so that only one turns the caller away."""
APOLOGY = f"{BUSY} If anyone is in danger, call the emergency number."
ARRIVE_S = 20.0
MOST_REFUSALS = 20
"""At once. Beyond it callers get no answer, so that a flood cannot starve the live calls."""


class Worker:
    def __init__(self, runtime: Runtime, service: RoomService, admission: Admission) -> None:
        self._runtime, self._service, self._admission = runtime, service, admission
        self._held: dict[str, Future[None]] = {}
        self._calls: set[asyncio.Task[None]] = set()
        self._refusals: set[asyncio.Task[None]] = set()
        project = service.project
        self._pool = AgentServer(
            ws_url=project.url,
            api_key=project.key,
            api_secret=project.secret,
            http_proxy=proxy_for(project.url),
            max_retry=sys.maxsize,
            job_executor_type=JobExecutorType.THREAD,
            multiprocessing_context="spawn",
            num_idle_processes=4,
            initialize_process_timeout=REGISTER_S,
            load_fnc=lambda: FULL_LOAD * admission.load,
            load_threshold=math.inf,
            host="127.0.0.1",
            port=0,
        )
        self._pool.rtc_session(self._hold, agent_name=project.agent_name, on_request=self._on_offer)

    @asynccontextmanager
    async def registered(self) -> AsyncIterator[None]:
        """Takes calls while it is open. Any that are still live at the end are ended, and stored."""
        _trim_framework()
        registered = asyncio.Event()
        self._pool.once("worker_registered", lambda *_: registered.set())
        running = asyncio.create_task(self._pool.run())
        try:
            try:
                await asyncio.wait_for(registered.wait(), REGISTER_S)
            except TimeoutError:
                raise SaybackError(
                    f"LiveKit at {self._service.project.url} did not let this worker register. "
                    "Check that any proxy before it passes WebSockets on /agent."
                ) from None
            yield
        finally:
            self._admission.draining = True
            for call in self._calls:
                call.cancel()
            await asyncio.gather(*self._calls, return_exceptions=True)
            await self._pool.aclose()
            await asyncio.gather(running, *self._refusals)

    async def _on_offer(self, offer: JobRequest) -> None:
        try:
            with self._admission.admit():
                await _spawn(self._accept(offer), self._calls)
        except Refused:
            await offer.reject(terminate=False)
            if len(self._refusals) < MOST_REFUSALS:
                _spawn(self._turn_away(offer.job), self._refusals)

    async def _accept(self, offer: JobRequest) -> None:
        offer.job.enable_recording = False  # Or livekit-agents uploads this process's logs to LiveKit Cloud.
        held = self._held[offer.id] = Future()
        held.set_running_or_notify_cancel()
        try:
            await offer.accept(name=self._runtime.agent.name)
            job = next(each for each in self._pool.active_jobs if each.job.id == offer.id)
            await self._take(job.url, job.token)
        finally:
            self._held.pop(offer.id).set_result(None)

    async def _hold(self, context: JobContext) -> None:
        """The one part that runs on the job's thread."""
        if held := self._held.get(context.job.id):
            await asyncio.wrap_future(held)
        context.shutdown()

    async def _take(self, url: str, token: str) -> None:
        async with join(self._service, url, token) as transport:
            if transport is None:
                return
            who, project = transport.caller, self._service.project
            if transport.sip:
                caller = sip_caller(who.attributes, self._runtime.settings.region)
            else:
                caller = app_caller(project, transport.room.name, who.identity, who.attributes)
            call = Call(self._runtime, transport, caller=caller)
            async with asyncio.TaskGroup() as tasks:
                listening = tasks.create_task(RoomListener(call, transport).run())
                await call.run()
                listening.cancel()

    async def _turn_away(self, job: Job) -> None:
        """LiveKit leaves a call that no worker takes ringing for ever."""
        await asyncio.sleep(random.uniform(*OTHERS_S))
        try:
            if not await self._service.attended(job):
                await self._apologise(job.room.name)
        except Exception:
            logger.exception("A caller could not be told that the lines are busy.")

    async def _apologise(self, room: str) -> None:
        project, number = self._service.project, self._runtime.settings.transfer_number
        async with join(self._service, project.url, agent_token(project, room), wait_s=ARRIVE_S) as transport:
            if transport is None:
                return
            logger.warning("No worker had room for a call.")
            if not (number and transport.transfers and await transport.transfer(number)):
                transport.send(AgentSaying(text=APOLOGY))
                async for audio in self._runtime.sounds.of(APOLOGY, ROOM_RATE):
                    transport.play(audio, "")
            await transport.hang_up()


def _spawn(work: Coroutine[Any, Any, None], tasks: set[asyncio.Task[None]]) -> asyncio.Task[None]:
    tasks.add(task := asyncio.create_task(work))
    task.add_done_callback(tasks.discard)
    return task


def _trim_framework() -> None:
    """Its turn model (244 MB), its watch on each job's loop and its room all go unused."""
    os.environ.setdefault("LIVEKIT_AGENTS_PRELOAD_LOCAL_INFERENCE", "0")
    os.environ.setdefault("LIVEKIT_AGENTS_LOOP_BLOCK_WARN_MS", "0")
    logging.getLogger("livekit.agents").addFilter(
        lambda record: not str(record.msg).startswith("The room connection was not established")
    )
