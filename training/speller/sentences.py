"""What callers say besides codes, as Whisper would write it: places, vehicles, troubles and short replies."""

import json
import re
from functools import cache
from random import Random
from string import ascii_uppercase

from sayback.fields.catalog import catalog
from sayback.fields.numbers import say_digits, say_number
from sayback.speech.local.models import WHISPER, fetch
from sayback.speech.local.vocabulary import NATO
from training.speller.scripts import NOES, REMARKS, YESES

FORMS = {
    "sentence": "{place}.|{place}.|{at} {place}.|{at} {place}.|{at} {place}, {beside} {sight}.|"
    "{at} {road} {way}, um,|{mark}.|{at} {road}.|{near} {mark}.|{beside} {sight}.|{at} {street} and {street}.|"
    "{house} {street}.|{car}.|{car}.|{own} {car}.|{own} {car}.|{own} {car}, {trouble}.|{own} {color}, um,|"
    "{trouble}.|{yes}, {trouble}.|{yes}, {at} {place}.|No, {at} {place}.|No, {own} {car}.|No, {edit}.|{edit}.|"
    "{at} {road} {near} {mark}, sorry, {mark}.|{either}.|{either}.|{nod}.|{nod}.|{nod}, {nod}.|{yes}.|{no}.|"
    "{remark}.|{remark}, {remark}.|{word} {word} {word}, {word} {word}.|Take it to {name}'s {shop} on {street}.",
    "place": "{road} {way} {near} {mark}|{road} {way} {near} {mark}|{road} {near} {mark}|{road} {way}|"
    "{road}, heading {compass}, {near} {mark}|{street} {beside} {sight}|{street} in {name}|{way} {road}",
    "at": "I'm on|we're on|I'm stopped on|it's on|it's|um, we're on|I broke down on|we're stuck on|I'm at|on",
    "road": "I-{number}|I-{number}|I-{number}|Interstate {number}|Route {number}|Highway {number}|US {number}",
    "way": "{compass}bound|{compass}bound|{compass}",
    "compass": "north|south|east|west",
    "near": "near|at|by|past|just past|just before|close to|right after|around",
    "mark": "exit {number}|exit {number}|exit {number}|mile marker {number}",
    "street": "{name} {way_sort}|{name} {way_sort}|{common} {way_sort}",
    "common": "Main|Elm|Oak|Pine|Cedar|Maple|Park|Hill|Lake|River|Market|High|Mill|Spring|Center|Lincoln",
    "way_sort": "Street|Street|Avenue|Road|Boulevard|Drive|Lane|Parkway",
    "beside": "by|near|outside|next to|across from|in front of|just past",
    "sight": "the gas station|a rest area|the bridge|the overpass|the toll plaza|the {name} {shop}|the mall|"
    "the McDonald's|a Chevron|the Target|the Exxon station|the on-ramp|a school|the hospital|the airport",
    "shop": "garage|dealership|diner|motel|auto shop|pharmacy",
    "car": "{color} {model}|{color} {model}|{color} {model}|{model}|{color} {year} {model}|{color} {body}",
    "own": "it's a|I drive a|I'm in a|we have a|my car is a|that's a|I've got a",
    "color": "black|white|silver|gray|red|blue|green|dark blue|brown|gold|orange|yellow|tan|light gray",
    "body": "pickup truck|minivan|SUV|sedan|van|hatchback",
    "trouble": "I have a flat tire|my battery is dead|it won't start|we ran out of gas|I need a tow|"
    "I locked my keys in the car|it's stuck in the mud|the engine overheated|I'm in a ditch|I'm locked out|"
    "it needs a jump|I had a blowout|the tank is empty|it won't turn over|we're stuck in the snow|I'm safe|"
    "there's smoke coming out|someone is hurt|the car is on fire|I can't use the keypad|we're on the shoulder",
    "edit": "the {nth} letter is {letter}|the {nth} digit is {digit}|the exit is {number}|the road is {road}|"
    "the color is {color}|the direction is {way}|the {label} is wrong|the mile marker is {number}",
    "either": "{letter}|{letter}|neither|neither, it's {letter}|the first one|the second one|the {label}|{road}",
    "nth": "first|second|third|fourth|fifth|sixth|last|last",
    "label": "location|vehicle|license plate|callback number|phone number|service|destination|model",
    "nod": "uh-huh|uh-huh|mm-hmm|mm-hmm|hmm|um|oh|ah|okay|okay|right|yeah|all right|I see|sure|good|thank you|"
    "fine|great|got it|cool|aye|wow",
    "yes": YESES,
    "no": NOES,
    "remark": REMARKS,
}
POPULAR = 0.7
"""The share of vehicles that are of a common make."""
COMMON_MAKES = (
    "Toyota Honda Ford Chevrolet Nissan Hyundai Kia Subaru Jeep Volkswagen Dodge Mazda GMC BMW Lexus"
)
HUMS = {"mm-hmm": "um hum", "uh-huh": "uh huh"}


def sentence(rng: Random) -> tuple[str, str]:
    """As it is said, and as it is written."""
    written = re.sub(r"\bi\b", "I", _filled("{sentence}", rng))
    written = written[0].upper() + written[1:]
    said = re.sub(r"\d+", lambda number: f" {_aloud(number[0], rng)} ", re.sub(r"-(?=\d)", " ", written))
    said = re.sub("(?i)" + "|".join(HUMS), lambda hum: HUMS[hum[0].lower()], said)
    return re.sub(r" ([,.])", r"\1", " ".join(said.split())), written


def _aloud(number: str, rng: Random) -> str:
    return say_digits(number) if len(number) < 4 and rng.random() < 0.08 else say_number(number)


def _filled(form: str, rng: Random) -> str:
    return re.sub(r"\{(\w+)\}", lambda gap: _filled(_filler(gap[1], rng), rng), form)


def _filler(name: str, rng: Random) -> str:
    match name:
        case "number":
            return str(rng.randint(1, 99) if rng.random() < 0.8 else rng.randint(100, 499))
        case "house":
            return str(rng.randint(10, 999))
        case "year":
            return str(rng.randint(1998, 2026))
        case "digit":
            return str(rng.randrange(10))
        case "letter":
            index = rng.randrange(26)
            word = NATO[index].capitalize()
            return rng.choice((word, f"{ascii_uppercase[index]} as in {word}"))
        case "model":
            models = catalog().models
            make = rng.choice(
                COMMON_MAKES.split() if rng.random() < POPULAR else [each for each in models if models[each]]
            )
            return f"{make} {rng.choice([model for model in models[make].values() if ' ' not in model] or ['van'])}"
        case "name" | "word":
            return rng.choice(_vocabulary("[A-Z]" if name == "name" else "[a-z]"))
    return rng.choice(FORMS[name].split("|"))


@cache
def _vocabulary(initial: str) -> list[str]:
    """Whisper's commoner whole words, so that it goes on hearing more than these forms hold."""
    tokens = json.loads(fetch(WHISPER, "tokenizer.json").read_bytes())["model"]["vocab"]
    word = re.compile(f"\N{LATIN CAPITAL LETTER G WITH DOT ABOVE}{initial}[a-z]{{5,}}")
    return [token[1:] for token, rank in tokens.items() if rank < 20_000 and word.fullmatch(token)]
