"""What the synthetic callers say. A capital on its own is the name of a letter."""

from random import Random
from string import ascii_uppercase

from sayback.speech.local.vocabulary import NATO, ONES, TEENS, TENS

ANCHORS = (
    "adam apple boy bob baker cat charles david dog edward elephant frank fox george girl henry house ida "
    "igloo john jack king kite larry lion mary monkey nancy november ocean orange paul peter queen robert "
    "rabbit sam sugar tom tiger union umbrella victor violet william water xylophone yellow young zebra"
)
OPENINGS = (
    "it's|it is|that's|the plate is|my plate is|my license plate is|the plate number is|the tag is|um|uh|"
    "my number is|my phone number is|you can reach me at|call me on|call me back at|the number is|area code|"
    "the code is|sure, it's|okay, it's|yeah, it's|yes, it's|no, it's|no, i said|um, i think it's|let me see,|"
    "sorry, it's|hang on, it says|the registration is|my cell is|it starts with|it ends in|it should be|"
    "no, the last digit is|no, the first letter is|the second letter is|i said|that would be|well,|so,"
)
CLOSINGS = "i think|that's it|thanks|did you get that|okay|i believe|is the plate|is my number|please"
YESES = (
    "yes|yes|yes|yeah|yeah|yep|yup|yes, it is|yes, that's right|yeah, that's right|that's right|correct|"
    "that's correct|yes, correct|right|yes, please|yep, that's it|yeah, go ahead|sure|exactly|okay|uh, yes|"
    "um, yeah|yes, thank you|yes, no problem|absolutely|you got it|yes, i'm safe|sounds good|perfect"
)
NOES = (
    "no|no|no|no|nope|nope|nah|no, that's wrong|that's wrong|that's not right|not quite|incorrect|wrong|"
    "no, it isn't|no, no|no, sorry|uh, no|um, no|no, wait|that's not correct|no, it's not|yeah, no|"
    "that's incorrect|no, thanks|negative|not really|no, that's not it"
)
REMARKS = (
    "hello|hello, can you hear me|hold on|hang on a second|what|sorry|pardon|say that again|repeat that|help|"
    "stop|wait|cancel|go|i don't know|i guess|let me check|i can't see it|are you there|thank you|goodbye|hmm|"
    "um|uh|hey|i need a tow|i have a flat tire|my car won't start|i ran out of gas|the battery is dead|next|"
    "i locked my keys in the car|i want to talk to a person|why do you need it|how long will it be|less|now|"
    "we are on the shoulder|i'm at a gas station|you see, the engine just died|it's a rental|what's the weather|"
    "i'd like to be towed to a garage|i'm waiting for a friend|i ate before we left|is it going to be long|"
    "yesterday|just a minute|the first|the second|slow down|i have to go|can you send someone|not yet|mess"
)
PLACES = (
    "i'm on highway|i'm on interstate|we're on route|near exit|just past exit|at mile marker|northbound on|"
    "by the bridge on route|heading south near exit|i'm outside number"
)
COLOURS = "red|blue|silver|white|black|gray|green|dark blue|beige"
CARS = (
    "honda civic|toyota camry|ford focus|chevy malibu|nissan altima|jeep wrangler|subaru outback|kia soul|"
    "tesla|hyundai elantra|dodge ram|volkswagen jetta|mazda|audi|pickup truck|minivan"
)


def script(rng: Random) -> str:
    (write,) = rng.choices((_code, _phone, _answer, _talk), (58, 12, 17, 13))
    return write(rng) + rng.choice("....?")


def _one_of(rng: Random, phrases: str) -> str:
    return rng.choice(phrases.split("|"))


def _code(rng: Random) -> str:
    (style,) = rng.choices(("plain", "nato", "anchored"), (62, 22, 16))
    groups = []
    lettered = rng.random() < 0.6
    for _ in range(rng.choice((1, 2, 2, 2, 3, 3))):
        size = rng.randint(1, 2 if style == "anchored" else 4)
        groups.append([_letter(rng, style) for _ in range(size)] if lettered else _number(rng, size))
        lettered = not lettered or rng.random() < 0.3
    return _carried(rng, groups)


def _phone(rng: Random) -> str:
    return _carried(rng, [_number(rng, size) for size in rng.choice(((3, 3, 4), (3, 4), (4,)))])


def _answer(rng: Random) -> str:
    return _one_of(rng, rng.choice((YESES, NOES)))


def _talk(rng: Random) -> str:
    place = f"{_one_of(rng, PLACES)} {' '.join(_number(rng, 2))}"
    car = f"it's a {_one_of(rng, COLOURS)} {_one_of(rng, CARS)}"
    remarks = [_one_of(rng, REMARKS) for _ in range(4)]
    return ", ".join(rng.sample([place, car, *remarks], rng.choice((1, 1, 2))))


def _carried(rng: Random, groups: list[list[str]]) -> str:
    gap = rng.choice((" ", " ", ", "))
    between = (
        ", um, " if rng.random() < 0.05 else " dash " if rng.random() < 0.04 else rng.choice((" ", ", "))
    )
    text = between.join(gap.join(group) for group in groups)
    if rng.random() < 0.45:
        text = f"{_one_of(rng, OPENINGS)} {text}"
    return f"{text}, {_one_of(rng, CLOSINGS)}" if rng.random() < 0.08 else text


def _letter(rng: Random, style: str) -> str:
    index = rng.randrange(26)
    letter = ascii_uppercase[index]
    if style == "nato" and rng.random() < 0.9:
        return NATO[index]
    if style == "anchored" and rng.random() < 0.8:
        anchors = [word for word in ANCHORS.split() if word[0] == letter.lower()]
        link = _one_of(rng, "as in|as in|as in|for|for|like")
        return f"{letter} {link} {rng.choice([NATO[index], rng.choice(anchors)])},"
    return "zed" if letter == "Z" and rng.random() < 0.25 else letter


def _number(rng: Random, size: int) -> list[str]:
    words: list[str] = []
    grouped = rng.random() < 0.35
    while size > 0:
        digit = rng.choice([*ONES, "oh"])
        forms = [(1, digit)]
        if grouped:
            unit = rng.choice(ONES[1:])
            forms += [(2, rng.choice(TEENS)), (2, rng.choice(TENS)), (2, f"{rng.choice(TENS)} {unit}")]
            forms += [(2, f"double {digit}"), (3, f"triple {digit}"), (3, f"{unit} hundred")]
            forms += [(4, f"{unit} thousand")]
        length, form = rng.choice([form for form in forms if form[0] <= size])
        words.append(form)
        size -= length
    return words
