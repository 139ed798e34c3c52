"""An agent of few words, so that a call takes seconds. Its tool notes each run in a file, and can be held."""

import os
import time

from sayback import Agent, current_call, tool
from sayback.fields import Phone


@tool(
    confirm=True, ask={"callback": "Your number?"}, timeout_s=float(os.environ.get("DESK_TIMEOUT_S", "120"))
)
def ring_back(callback: Phone) -> str:
    """Have someone ring the caller."""
    with open("runs.txt", "a") as runs:
        print(callback, current_call().idempotency_key, file=runs)
    time.sleep(0.03)
    while os.path.exists(f"hold{callback}"):
        time.sleep(0.03)
    return "Recorded."


@ring_back.amend
def amend(callback: Phone) -> str:
    return "Changed."


agent = Agent(name="desk", greeting="Hello.", goal=ring_back)
