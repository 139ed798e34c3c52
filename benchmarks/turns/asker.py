"""The agent for overlaps: a form whose first question is long enough to talk over."""

from sayback import Agent, tool
from sayback.fields import Location


@tool(confirm=True, ask={"location": "Where are you? A road and an exit, or a landmark, will do."})
async def find(location: Location) -> str:
    """Find a caller."""
    return "It is recorded."


agent = Agent(name="asker", greeting="Hello. Are you somewhere safe?", goal=find)
