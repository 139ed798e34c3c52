"""This machine's microphones and speakers, through PortAudio."""

from dataclasses import dataclass
from types import ModuleType
from typing import Literal

from sayback.errors import SaybackError

Kind = Literal["input", "output"]

NAMES = {"input": "microphone", "output": "speaker"}


@dataclass(frozen=True, slots=True)
class Device:
    index: int
    name: str
    rate: int


def portaudio() -> ModuleType:
    try:
        import sounddevice
    except OSError:
        raise SaybackError(
            "PortAudio is not installed. Install it (on Debian or Ubuntu: apt install libportaudio2), "
            "or run `sayback serve` and call from a browser."
        ) from None
    module: ModuleType = sounddevice
    return module


def devices(kind: Kind) -> list[Device]:
    """Each runs at its usual rate, unless that does not divide into hundredths of a second."""
    return [
        Device(
            found["index"],
            found["name"],
            rate if (rate := int(found["default_samplerate"])) % 100 == 0 else 48_000,
        )
        for found in portaudio().query_devices()
        if found[f"max_{kind}_channels"]
    ]


def choose(kind: Kind, wanted: str | None) -> Device:
    """By number or by part of its name; with neither, the system's own choice."""
    present = devices(kind)
    if not present:
        raise SaybackError(
            f"No {NAMES[kind]} was found. Plug one in, or run `sayback chat` or `sayback serve` instead."
        )
    if wanted is None:
        usual = portaudio().default.device[kind]
        return next((device for device in present if device.index == usual), present[0])
    matching = [device for device in present if wanted in (str(device.index), device.name)]
    if not matching and not wanted.isdigit():
        matching = [device for device in present if wanted.lower() in device.name.lower()]
    if len(matching) != 1:
        listed = "; ".join(f"{device.index} {device.name}" for device in matching or present)
        fault = "Several devices match" if matching else f"No {NAMES[kind]} matches"
        raise SaybackError(f"{fault} --{kind} {wanted}. Give one of these numbers: {listed}.")
    return matching[0]
