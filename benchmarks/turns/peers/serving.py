"""What both peers share: the socket, the scripted lines, and a guard that keeps them on this machine."""

import socket
import sys
from typing import Annotated, Literal

import uvicorn
from fastapi import FastAPI, Query, WebSocket
from pydantic import BaseModel

from sayback.settings import is_loopback
from sayback.speech.local import local_stack
from sayback.web.listening import address_of, listen

OUT_RATE = 24_000
NO_MARK = bytes(4)
GREETING = "Hello."
INSTRUCTIONS = "Answer briefly."
REPLIES = {
    "short": "Got it. What's next?",
    "long": "Where are you? A road and an exit, or a landmark, will do.",
}


class Setup(BaseModel):
    stack: Literal["local", "providers"]
    reply: Literal["short", "long", "llm"]
    tuned: bool = False
    scored: bool = False
    """Whether DNSMOS judges the line once a second."""


def serve(take_call):
    """Run `await take_call(socket, setup)` for each call."""
    sys.addaudithook(_stay_on_loopback)
    local_stack()
    app = FastAPI()

    @app.websocket("/call")
    async def call(websocket: WebSocket, setup: Annotated[Setup, Query()]):
        await websocket.accept()
        await take_call(websocket, setup)

    with listen("127.0.0.1", 0) as listener:
        print(f"Serving at {address_of(listener)}", flush=True)
        config = uvicorn.Config(app, log_level="warning", ws_per_message_deflate=False)
        uvicorn.Server(config).run([listener])


def _stay_on_loopback(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and arguments[0].family in (socket.AF_INET, socket.AF_INET6):
        host = arguments[1][0]
    else:
        return
    if not is_loopback(host):
        raise PermissionError(f"The benchmark's peers may not contact {host}.")
