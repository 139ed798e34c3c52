"""Whole simulated calls through the real local models."""

import asyncio
import json
import subprocess
import sys
from dataclasses import replace

import pytest

from sayback import Agent, tool
from sayback.call import Call, Runtime, load_agent
from sayback.errors import SaybackError
from sayback.fields import Phone
from sayback.line.scorers import open_scorer
from sayback.settings import CallSettings
from sayback.simulate.clock import run_virtual
from sayback.simulate.handset import Handset
from sayback.simulate.judges import judge
from sayback.simulate.report import write_report
from sayback.simulate.sample import sample_caller
from sayback.simulate.scenarios import Scenario, check, complaints, load_scenarios
from sayback.simulate.voices import Hum
from sayback.speech.local import local_stack
from sayback.speech.local.voice import PiperVoice
from sayback.store import Store
from tests.standins.chat import ChatServer, Reply

RAN = []


@tool(confirm=True)
def ring_back(number: Phone) -> str:
    """Ring the caller back."""
    RAN.append(number)


AGENT = Agent(name="desk", greeting="Hello. Shall we ring you back?", goal=ring_back)
SCENARIO = Scenario(name="a slip", facts={"number": "202 555 0123"}, caller={"slips": ["number"]})


@pytest.fixture(scope="module")
def outcome():
    return check(AGENT, SCENARIO)


def test_a_users_agent_is_rung_and_its_tool_has_no_side_effect(outcome):
    assert (outcome.stored, outcome.repaired, RAN) == ({"number": "+12025550123"}, ["number"], [])


def test_unmet_expectations_are_named(outcome):
    expect = {"stored": {"number": "202 555 0199"}, "handoff": True, "max_seconds": 5}
    found = complaints(AGENT, Scenario(name="x", facts=SCENARIO.facts, expect=expect), outcome)
    assert found[:3] == [
        "number is '+12025550123', not '+12025550199'.",
        "The tools that ran were ['ring_back'], not [].",
        "There was no hand-off.",
    ]
    assert "not 5 s or less" in found[3]


def test_the_report_shows_each_failed_call_as_text(outcome, tmp_path):
    hostile = replace(outcome, name="<script>alert(1)</script>", wrong=["number"])
    write_report(tmp_path / "report.html", "desk", [outcome, hostile], [[], hostile.failures])
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (page.count("<details>"), page.count("<svg"), page.count("<script")) == (1, 1, 0)
    assert "Wrong number." in page
    assert "Shall we ring you back?" in page


async def test_judges_grade_the_call_with_the_configured_model(outcome, monkeypatch):
    with pytest.raises(SaybackError, match="SAYBACK_LLM"):
        await judge(AGENT, outcome, ["tool_use"])
    verdict = Reply(calls=[("submit_verdict", {"verdict": "fail", "reasoning": "It dithered."})])
    async with ChatServer([verdict]) as server:
        monkeypatch.setenv("SAYBACK_LLM", server.url)
        monkeypatch.setenv("SAYBACK_LLM_MODEL", "judge")
        monkeypatch.setenv("SAYBACK_LLM_API_KEY", server.key)
        assert await judge(AGENT, outcome, ["tool_use"]) == ["The tool_use judge says fail: It dithered."]
        assert "ring_back" in json.dumps(server.requests[-1])


def test_the_sample_call_mends_a_plate_and_dispatches(monkeypatch):
    monkeypatch.setattr("sayback.simulate.sample.local_voice", lambda: PiperVoice(steady=True))
    agent = load_agent("roadside")
    caller = sample_caller(agent)
    handset, heard = Handset(caller), []

    async def ring():
        store = await Store.open("sqlite://")
        runtime = Runtime(
            agent, CallSettings(), store, stack=replace(local_stack(), voice=Hum()), scorer=open_scorer()
        )
        call = Call(runtime, handset, sample=True)
        await asyncio.gather(call.run(), caller.run(call, heard.append))
        await store.aclose()

    run_virtual(ring())
    (ran,) = [event for event in handset.events if event.type == "tool"]
    assert (ran.arguments["plate"], "plate" in caller.person.misread) == ("4TRX882", True)
    assert sum(map(len, heard)) / 16_000 == pytest.approx(handset.events[-1].t, abs=1)


def sayback(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "sayback", *arguments], capture_output=True, text=True, timeout=300
    )


def test_the_command_ends_with_its_totals_and_writes_a_report(tmp_path):
    done = sayback("simulate", "--calls", "1", "--line", "clean", "--seed", "2", "--json")
    call, total = map(json.loads, done.stdout.splitlines())
    assert [total[name] for name in ("calls", "dispatched", "wrong", "handoffs")] == [1, 1, 0, 0]
    assert total["seconds_p50"] == pytest.approx(call["seconds"], abs=0.1)
    assert (tmp_path / "simulation.html").exists()


@pytest.mark.parametrize(
    ("arguments", "remedy"), [(["--line", "fog"], "Choose from"), (["assistant"], "has no goal")]
)
def test_a_mistake_gets_one_message(arguments, remedy):
    done = sayback("simulate", *arguments)
    assert (done.returncode, remedy in done.stderr, "Traceback" in done.stderr) == (1, True, False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_scenario_values_stay_as_written(tmp_path, encoding):
    text = "- name: café\r\n  facts: {code: 0123, word: NO, plate: null}\r\n  caller: {keypad: false, tired: 0.5}\r\n"
    (tmp_path / "calls.yaml").write_bytes(text.encode(encoding))
    (scenario,) = load_scenarios(tmp_path / "calls.yaml")
    assert (scenario.name, scenario.facts) == ("café", {"code": "0123", "word": "NO", "plate": None})
    assert (scenario.caller.keypad, scenario.caller.tired) == (False, 0.5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "must be a list"),
        ("- name: [", "is not YAML"),
        ("- {name: a, expects: {}}", "0.expects"),
        ("- {name: a, caller: {sleepy: true}}", "0.caller.sleepy"),
        ("- {name: a, line: fog}", "no line called"),
    ],
)
def test_a_broken_scenario_file_names_its_fault(tmp_path, text, cause):
    (tmp_path / "calls.yaml").write_text(text)
    with pytest.raises(SaybackError, match=cause):
        load_scenarios(tmp_path / "calls.yaml")
