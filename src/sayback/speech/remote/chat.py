"""Language models that speak OpenAI's chat protocol: OpenAI, AssemblyAI's Gateway, or any URL."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
import openai
from livekit.agents import llm
from livekit.plugins.openai import LLM

from sayback.errors import SaybackError
from sayback.speech.remote.mending import Mending
from sayback.speech.settings import StackSettings

log = logging.getLogger(__name__)

CHECK_S = 5.0


@asynccontextmanager
async def open_chat(name: str, settings: StackSettings) -> AsyncIterator[llm.LLM[Any]]:
    key_name, url, usual_model = {
        "assemblyai": ("ASSEMBLYAI_API_KEY", settings.assemblyai_llm_url, "gemma-4-31b"),
        "openai": ("OPENAI_API_KEY", settings.openai_url, "gpt-4.1-mini"),
    }.get(name, ("SAYBACK_LLM_API_KEY", name, None))
    own_server = usual_model is None
    key = "no-key-given" if own_server and not settings.llm_api_key else settings.key(key_name)
    model = settings.llm_model or usual_model
    http = httpx2.AsyncClient(transport=Mending(key, gateway=name == "assemblyai"), timeout=CHECK_S)
    async with openai.AsyncClient(api_key=key, base_url=url, max_retries=0, http_client=http) as client:
        try:
            model = await _check(client, model, by_asking=name == "assemblyai")
        except (openai.AuthenticationError, openai.PermissionDeniedError) as error:
            raise SaybackError(f"{url} refused {key_name}. Check the key. {error.message}") from None
        except (openai.APIConnectionError, openai.InternalServerError, openai.RateLimitError) as error:
            if own_server or model is None:
                raise SaybackError(f"No language model answers at {url}. Is its server running?") from None
            log.warning("%s does not answer (%s). Each turn will try it again.", url, type(error).__name__)
        except openai.APIStatusError as error:
            raise SaybackError(
                f"{url} refused the request. Check SAYBACK_LLM and SAYBACK_LLM_MODEL. {error.message}"
            ) from None
        async with LLM(model=model, client=client) as plugin:
            yield plugin


async def _check(client: openai.AsyncClient, model: str | None, *, by_asking: bool) -> str:
    """Try the key, and name the model. The Gateway lists its models to anyone, so it is asked for a token."""
    if model and by_asking:
        await client.chat.completions.create(
            model=model, messages=[{"role": "user", "content": "Hi"}], max_tokens=1
        )
        return model
    try:
        listed = [
            entry["id"] for entry in (await client.get("/models", cast_to=httpx2.Response)).json()["data"]
        ]
    except openai.NotFoundError:
        if not model:
            raise
        return await _check(client, model, by_asking=True)
    except ValueError, TypeError, KeyError:
        raise SaybackError(
            f"{client.base_url} is not an OpenAI-compatible API. Does it end in /v1?"
        ) from None
    if not model and len(listed) != 1:
        raise SaybackError(
            f"Set SAYBACK_LLM_MODEL. {client.base_url} has: {', '.join(listed[:20]) or 'none'}."
        )
    return model or str(listed[0])
