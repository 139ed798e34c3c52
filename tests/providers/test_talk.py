import asyncio
import json
import os
import shutil
import signal
import subprocess
import sys
from collections import deque
from ctypes.util import find_library
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from rich.console import Console

from sayback import Agent, events, tool
from sayback.call import open_runtime
from sayback.cli.live import View
from sayback.errors import SaybackError
from sayback.simulate.clock import run_virtual
from sayback.speech import local
from sayback.transports import microphone, microphone_devices
from sayback.transports.microphone_devices import choose
from tests.providers.conftest import resembles, until

CARD_RATE = 48_000
QUESTION, ANSWER = "Wait I have a question for you.", "I am somewhere safe now."
GREETING = (
    "Hello, this is the automated help line. Tell me what has happened, and I will see what I can do for you."
)


async def in_a_room(interruption=None):
    """The speaker reaches the microphone 15 dB down and 200 ms late."""

    @tool
    def ping() -> str:
        """Answer a ping."""

    seen, random = [], np.random.default_rng(0)
    size = round(CARD_RATE * microphone.BLOCK_S)
    air = deque(np.zeros((round(0.2 / microphone.BLOCK_S), size, 1), np.float32))
    caller = np.zeros((CARD_RATE * 9, 1), np.float32)
    if interruption:
        words = local.local_voice().say(interruption, CARD_RATE) * 0.6
        caller[3 * CARD_RATE :][: len(words), 0] = words
    async with open_runtime(Agent(name="room", greeting=GREETING, tools=[ping])) as runtime:
        transport = microphone.Microphone(runtime, CARD_RATE, CARD_RATE, seen.append)
        call = asyncio.create_task(transport.call.run())
        for near in caller.reshape(-1, size, 1):
            air.append(np.empty_like(near))
            transport.fill(air[-1])
            transport.captured(near + air.popleft() * 10 ** (-15 / 20) + random.normal(0, 5e-4, near.shape))
            await asyncio.sleep(microphone.BLOCK_S)
        transport.call.hung_up()
        await call
    return [event for event in seen if isinstance(event, events.AgentSaid | events.CallerSaid)]


def test_the_agent_does_not_hear_itself(local_models):
    (said,) = run_virtual(in_a_room())
    assert (said.text, said.interrupted) == (GREETING, False)


def test_a_caller_can_still_interrupt_through_the_echo(local_models):
    greeting, caller, *_ = run_virtual(in_a_room(QUESTION))
    assert greeting.interrupted
    assert resembles(caller.text, QUESTION)
    assert "happened" not in caller.text


@pytest.fixture
def cards(monkeypatch):
    def card(index, name, inputs, outputs, rate):
        channels = {"max_input_channels": inputs, "max_output_channels": outputs}
        return {"index": index, "name": name, "default_samplerate": rate} | channels

    found = [
        card(0, "Desk Mic", 1, 0, 22_050.0),
        card(1, "USB Headset", 1, 2, 44_100.0),
        card(2, "USB 3", 0, 2, 48e3),
    ]
    sound = SimpleNamespace(
        query_devices=lambda: found, default=SimpleNamespace(device={"input": 1, "output": -1})
    )
    monkeypatch.setattr(microphone_devices, "portaudio", lambda: sound)
    return found


def test_a_device_is_chosen_by_number_or_name_or_by_the_system(cards):
    assert [choose("input", wanted).index for wanted in (None, "0", "desk", "usb")] == [1, 0, 0, 1]
    assert (choose("output", None).index, choose("input", "0").rate) == (1, 48_000)


@pytest.mark.parametrize(
    ("kind", "wanted", "message"),
    [
        ("output", "usb", "Several.*1 USB Headset; 2 USB 3"),
        ("input", "2", "No microphone"),
        ("output", "3", "No speaker"),
    ],
)
def test_a_wrong_device_is_refused_with_the_choices(cards, kind, wanted, message):
    with pytest.raises(SaybackError, match=message):
        choose(kind, wanted)


def test_no_device_is_reported(cards):
    cards.clear()
    with pytest.raises(SaybackError, match="No microphone was found"):
        choose("input", None)


def test_no_portaudio_is_reported(monkeypatch, tmp_path):
    (tmp_path / "sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "sounddevice", raising=False)
    with pytest.raises(SaybackError, match="libportaudio2"):
        choose("input", None)


def test_the_view_shows_words_tools_fields_and_the_line_as_plain_text():
    view, console = View("mic", "speaker"), Console(width=80, record=True)
    for event in (
        events.CallerSaid(text="[red]help[/bold] \x1b[2J"),
        events.ToolRan(name="get_weather", arguments={"city": "Oslo"}, result="snow"),
        events.FieldChanged(name="plate", value="4TRX882", state="needs_confirmation"),
        events.LineScored(risk=0.61, band="bad", causes={}, cause="noise"),
        events.StateChanged(state="listening"),
    ):
        console.print(view.take(event) or "")
    console.print(view)
    shown = console.export_text()
    for part in ("[red]help[/bold]", "get_weather(city='Oslo')", "4TRX882", "bad 0.61 (noise)", "listening"):
        assert part in shown
    assert "\x1b" not in shown


@pytest.fixture
def sound_server(tmp_path_factory):
    """A private PulseAudio. Gives the environment that leads to it."""
    if not (shutil.which("pulseaudio") and shutil.which("paplay") and find_library("portaudio")):
        pytest.skip("needs pulseaudio, its ALSA plugin and PortAudio")
    home = tmp_path_factory.mktemp("pulse")
    modules = (
        f"module-native-protocol-unix auth-anonymous=1 socket={home}/socket",
        "module-null-sink sink_name=speaker norewinds=1",
        "module-null-sink sink_name=room norewinds=1",
    )
    options = ("-n", "--exit-idle-time=-1", "--use-pid-file=no", "--realtime=no", "--high-priority=no")
    with subprocess.Popen(
        ["pulseaudio", *options, *(f"--load={module}" for module in modules)],
        env={"PATH": os.environ["PATH"], "HOME": str(home), "XDG_RUNTIME_DIR": str(home)},
        stderr=subprocess.DEVNULL,
    ) as server:
        routes = {
            "PULSE_SERVER": f"unix:{home}/socket",
            "PULSE_SINK": "speaker",
            "PULSE_SOURCE": "room.monitor",
        }
        yield home / "socket", os.environ | routes
        server.terminate()


async def test_talk_takes_a_call_through_a_virtual_audio_device(sound_server, local_models, tmp_path):
    socket, environment = sound_server
    await until(socket.exists)

    async def start(*command, **options):
        return await asyncio.create_subprocess_exec(
            *command, env=environment, stdout=subprocess.PIPE, **options
        )

    sayback = (sys.executable, "-m", "sayback", "talk")
    if b"pulse" not in (await (await start(*sayback, "--devices")).communicate())[0]:
        pytest.skip("needs ALSA's pulse plugin")
    soundfile.write(tmp_path / "yes.wav", local.local_voice().say(ANSWER), 16_000)
    ear = await start("parec", "--device=speaker.monitor", "--format=s16le", "--channels=1", "--rate=8000")
    played = asyncio.create_task(ear.stdout.read())
    talk = await start(*sayback, "--json", "--input", "pulse", "--output", "pulse")

    async def next_event(kind):
        async for line in talk.stdout:
            if (event := json.loads(line))["type"] == kind:
                return event
        pytest.fail(f"talk ended with no {kind} event")

    try:
        assert "safe" in (await next_event("agent"))["text"]
        await (await start("paplay", "--device=room", tmp_path / "yes.wav")).wait()
        assert resembles((await next_event("caller"))["text"], ANSWER)
        assert "Where are you" in (await next_event("saying"))["text"]
    finally:
        ear.terminate()
        if talk.returncode is None:
            talk.send_signal(signal.SIGINT)
    assert (await next_event("end"))["reason"] == "hung_up"
    assert await talk.wait() == 0
    assert (np.abs(np.frombuffer(await played, "<i2")) > 1000).sum() > 8000
