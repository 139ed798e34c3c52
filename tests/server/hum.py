"""A voice that costs nothing, and `sayback serve` with it in a process that starts quickly."""

import multiprocessing
import os
import sys
from unittest.mock import AsyncMock, Mock, patch

import numpy as np

PRELOADED = [
    *(
        f"sayback.{name}"
        for name in ("cli", "web.app", "web.server", "call.spoken", "speech.local", "line.builtin")
    ),
    *(
        "aiohttp",
        "onnxruntime",
        "phonenumbers",
        "psycopg",
        "sqlalchemy.dialects.postgresql",
        "standardwebhooks",
    ),
]


class Hum:
    async def speak(self, text, rate):
        yield 0.3 * np.sin(np.arange(len(text) * rate // 20, dtype=np.float32) * (2000 / rate))


def humming():
    return patch("sayback.speech.local.local_voice", Hum)


def start_server(arguments, environment):
    """It has no recogniser, so callers type. It writes to server.out and server.log."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(PRELOADED)
    process = context.Process(target=_serve, args=(arguments, {**os.environ, **environment}))
    process.start()
    return process


def _serve(arguments, environment):
    from sayback.cli import main

    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["sayback", "serve", "--port", "0", *arguments]
    deaf = Mock(listener=lambda _: Mock(aclose=AsyncMock()))
    for stream, name in ((1, "server.out"), (2, "server.log")):
        os.dup2(os.open(name, os.O_WRONLY | os.O_CREAT | os.O_APPEND), stream)
    with humming(), patch("sayback.speech.local.local_recogniser", lambda: deaf):
        main()
