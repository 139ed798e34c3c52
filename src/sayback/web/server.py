"""Runs the application until it is told to stop, then lets live calls finish."""

import asyncio
import logging
import signal
from collections.abc import Generator
from contextlib import contextmanager
from types import FrameType

import uvicorn
from fastapi import FastAPI

from sayback.call.limits import MESSAGE_BYTES
from sayback.web.services import Services

logger = logging.getLogger(__name__)


class Server(uvicorn.Server):
    def __init__(self, app: FastAPI) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                log_config=None,
                access_log=False,
                server_header=False,
                lifespan="off",
                ws_max_size=MESSAGE_BYTES,
                ws_per_message_deflate=False,
                ws_ping_interval=10,
                timeout_graceful_shutdown=15,
            )
        )
        self._services: Services = app.state.services
        self._draining: asyncio.Task[None] | None = None

    def stop(self) -> None:
        """The first time, wait for live calls; the second, end them with their records saved."""
        if self._draining:
            self.should_exit = True
        else:
            self._draining = asyncio.create_task(self._drain())

    async def _drain(self) -> None:
        admission = self._services.admission
        if admission.live:
            logger.info("Waiting for live calls. Signal again to end them.", extra={"calls": admission.live})
        await admission.drain(self._services.settings.drain_s)
        self.should_exit = True

    @contextmanager
    def capture_signals(self) -> Generator[None]:
        loop = asyncio.get_running_loop()

        def handle(number: int, frame: FrameType | None) -> None:
            loop.call_soon_threadsafe(self.stop)

        before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
