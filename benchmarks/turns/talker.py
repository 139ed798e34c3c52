"""The agent for open turns. Like the peers, it has a language model and nothing else."""

from sayback import Agent

agent = Agent(name="talker", greeting="Hello.", instructions="Answer briefly.")
