"""The roadside dispatcher."""

from enum import StrEnum

from sayback import Agent, Alert, Ask, tool
from sayback.agents.roadside.danger import in_danger
from sayback.fields import Location, Phone, Plate, Vehicle


class Service(StrEnum):
    TOW = "tow"
    JUMP_START = "jump start"
    TIRE = "tire change"
    LOCKOUT = "lockout"
    FUEL = "fuel"
    WINCH = "winch"
    UNKNOWN = "unknown"


TROUBLES = {
    Service.TOW: "towed, towing, tow truck, toe truck, need a tow, need a toe, needs a tow, needs towing, send a tow, "
    "get a tow, want a tow, needs to be towed, flatbed, overheated, overheating, transmission, wrecker",
    Service.JUMP_START: "jump, jumpstart, boost, battery, flat battery, dead battery, won't start, will not start, "
    "not starting, doesn't start, wouldn't start, can't start, won't turn over, won't crank, just clicks",
    Service.TIRE: "tire, tires, tyre, tyres, flat, a flat, flat tire, puncture, blowout, blow out, spare",
    Service.LOCKOUT: "locked out, lock out, locked my keys, locked the keys, keys locked, keys are locked, "
    "keys inside, keys in the car, locked myself out, lost my keys",
    Service.FUEL: "out of gas, out of fuel, out of petrol, out of diesel, no gas, need gas, empty tank, tank is empty",
    Service.WINCH: "in a ditch, in the ditch, stuck in mud, stuck in the mud, stuck in snow, stuck in the snow, "
    "stuck in sand, snowbank, snow bank, pulled out, pull me out",
}


@tool(
    confirm=True,
    ask={
        "location": "Where are you? A road and an exit, or a landmark, will do.",
        "vehicle": "What's the color, make and model of the vehicle?",
        "plate": "What's the license plate?",
        "callback": Ask("What number can we reach you on?", label="callback number"),
        "service": Ask(
            "What's wrong with the vehicle?",
            after="location",
            phrases={service: words.split(", ") for service, words in TROUBLES.items()},
        ),
        "destination": Ask(
            "Where should it be towed?",
            after="service",
            when=lambda values: values["service"] == Service.TOW,
            cues=["tow to", "towed to", "tow it to", "tow me to", "take it to", "taken to", "destination is"],
        ),
    },
)
async def dispatch(
    location: Location,
    vehicle: Vehicle,
    plate: Plate | None,
    callback: Phone,
    service: Service = Service.UNKNOWN,
    destination: Location | None = None,
) -> str:
    """Send a truck to a stranded caller."""
    # Sayback has already stored the job, put it on the board and queued it for the webhook.
    return "Your request for help is recorded."


@dispatch.amend
async def amend(**details: object) -> str:
    return "Your change is recorded."


@dispatch.cancel
async def cancel() -> str:
    return "Your cancellation is recorded."


agent = Agent(
    name="roadside",
    greeting="This is the automated roadside assistance line. Are you somewhere safe?",
    goal=dispatch,
    alerts=[
        Alert(
            when=in_danger,
            say="Please call 9 1 1, or your local emergency number, right now. I can't call them for you.",
        )
    ],
    instructions="You take roadside assistance calls. You know no arrival times or prices, and never guess them.",
    goodbye="Stay safe. Goodbye.",
)
