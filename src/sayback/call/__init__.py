"""One call: joins the pure core to speech, tools and the store."""

from sayback.call.call import Call
from sayback.call.loader import load_agent
from sayback.call.runtime import Runtime, open_runtime
from sayback.call.transport import Transport

__all__ = ["Call", "Runtime", "Transport", "load_agent", "open_runtime"]
