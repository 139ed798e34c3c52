"""A finished call, graded by LiveKit's judges with the configured language model."""

import json
from collections.abc import Callable, Sequence

from livekit.agents import evals, llm

from sayback.agent import Agent
from sayback.errors import SaybackError
from sayback.simulate.outcome import Outcome
from sayback.speech.settings import StackSettings
from sayback.speech.stacks import open_llm

JUDGES: dict[str, Callable[[], evals.Evaluator]] = {
    "task_completion": evals.task_completion_judge,
    "tool_use": evals.tool_use_judge,
    "relevancy": evals.relevancy_judge,
}


async def judge(agent: Agent, outcome: Outcome, names: Sequence[str]) -> list[str]:
    """A complaint for each judge that does not pass the call."""
    async with open_llm(agent, StackSettings.load()) as model:
        if model is None:
            raise SaybackError(
                "Judges need a language model. Set SAYBACK_LLM, or take them out of the scenario."
            )
        judges = [JUDGES[name]() for name in names]
        result = await evals.JudgeGroup(llm=model, judges=judges).evaluate(_history(agent, outcome))
    verdicts = ((each.name, result.judgments.get(each.name)) for each in judges)
    return [
        f"The {name} judge says {verdict.verdict}: {verdict.reasoning}"
        if verdict
        else f"The {name} judge did not answer."
        for name, verdict in verdicts
        if not (verdict and verdict.passed)
    ]


def _history(agent: Agent, outcome: Outcome) -> llm.ChatContext:
    purpose = f"{agent.instructions} The goal: {agent.goal.description if agent.goal else ''}"
    history = llm.ChatContext([llm.AgentConfigUpdate(instructions=purpose.strip())])
    for index, event in enumerate(outcome.events):
        if event["type"] in ("truth", "agent"):
            history.add_message(
                role="user" if event["type"] == "truth" else "assistant", content=event["text"]
            )
        elif event["type"] == "tool":
            name, arguments = event["name"], json.dumps(event["arguments"])
            history.items += [
                llm.FunctionCall(call_id=str(index), name=name, arguments=arguments),
                llm.FunctionCallOutput(call_id=str(index), name=name, output="Recorded.", is_error=False),
            ]
    return history
