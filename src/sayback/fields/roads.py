"""Roads, exits and mile markers: one way to write each, and the patterns that find them."""

import re

from sayback.fields.numbers import ORDINALS
from sayback.fields.place_words import ABBREVIATIONS, COMPASS, DIRECTIONS, LINKS, STREET_TYPES, TRAVEL
from sayback.fields.words import any_of, vocabulary

_POINT = any_of(COMPASS)
_TYPE = any_of(word.title() for word in STREET_TYPES - {*ABBREVIATIONS, "broadway"})
_NAME = r"(?:(?!I-|US\b)[A-Z][\w']*|\d+(?:st|nd|rd|th))"
_SIGN = r"(?:I-|(?:US|SR|FM|CR|Loop) |(?:State |County )?(?:Route|Highway) |(?:State|County) Road )"
_BEFORE_STREET = rf"(?: (?!{any_of(LINKS)}\b|exit|mile)\w+){{1,2}} {any_of(STREET_TYPES)}\b"

DIRECTION = rf"\b{any_of(DIRECTIONS - COMPASS)}\b"
HIGHWAY = (
    rf"\b(?:{_SIGN}\d{{1,4}}[A-Z]?\b"
    r"|(?<=\bthe )[AM]\d{1,3}\b|[AM]\d{1,3}(?= \w+bound)"
    rf"|(?<!exit )(?<!marker )(?<![.\d])\d{{1,3}}(?= \w+bound| freeway| (?:at|near|by) (?:exit|mile))"
    rf"|(?:(?<=\bon )|(?<=\bon the )|(?<=^the ))(?!1\b)\d{{1,3}}(?=$|,| (?:{any_of(LINKS)}|exit|mile marker)\b))"
)
STREET = rf"\b(?:(?:{_NAME} ){{1,4}}{_TYPE}|Broadway)\b(?! \d)"
EXIT = r"(?<=\bexit )\d{1,3}[A-E]?\b"
MILE = r"(?<=\bmile marker )\d{1,4}(?:\.\d)?\b"
ADDRESS = rf"(?<!exit )(?<!marker )(?<![\w.-])(?<!Route )(?<!Highway )(?<!US )\d{{1,6}}(?= {STREET})"
GPS = r"GPS -?\d{1,2}\.\d+, -?\d{1,3}\.\d+"
FAST_ROAD = r"\d[A-Z]?$|(?i:(?:high|free|motor|express|thru|toll|belt|park)way|interstate|turnpike)"

_NOT_A_NAME = (
    LINKS
    | vocabulary("""
    this that some any same other wrong left side middle dirt gravel country back busy slow fast center
    centre breakdown emergency outside inside hov carpool bike turn parking exit marker mile miles service
    access no one shoulder ramp lot station corner intersection end all half my his her their wheel off
    good safe into go test other only out
""")
    | DIRECTIONS - COMPASS
) - {"front"}
_DIGITS = r"(\d(?:(?:-\d\d?| \d)\b(?! (?:miles?|blocks?)))+|\d+)"
_RULES = (
    (rf"\b({_TYPE})(?: \1)+\b", lambda m: m[1]),
    (rf"\b(?:i|eye|(?:in|en)[a-z]{{1,4}}[ -]?s?tate)[ -]?{_DIGITS}", lambda m: "I-" + _bare(m[1])),
    (rf"\bu\.? ?s\.?[ -]?(?:(?:route|highway) )?{_DIGITS}", lambda m: "US " + _bare(m[1])),
    (rf"\b(sr|fm|cr)[ -]?{_DIGITS}", lambda m: f"{m[1].upper()} {_bare(m[2])}"),
    (rf"\b(?:route|rte|rt|root)[ -]?{_DIGITS}", lambda m: "Route " + _bare(m[1])),
    (rf"\b(?:highway|hwy)[ -]?{_DIGITS}", lambda m: "Highway " + _bare(m[1])),
    (r"\b(?:state|county) (?:route|highway|road)(?= \d)", lambda m: m[0].title()),
    (
        rf"\b(?:exit|exits|junction)[ -]?{_DIGITS}(?:[ -]?([a-e])\b)?",
        lambda m: f"exit {_bare(m[1])}{(m[2] or '').upper()}",
    ),
    (
        rf"\b(?:mile[ -]?(?:marker|post|mark)|(?<!\d )mile|marker|mm) {_DIGITS}",
        lambda m: "mile marker " + _bare(m[1]),
    ),
    (r"(?:\bthe )?(?<![\w-])(\d+) mile marker\b(?! \d)", lambda m: "mile marker " + m[1]),
    (r"(?<=\d)(?= \d+ (?:miles?|blocks?)\b)", lambda _: ","),
    (rf"\b({_POINT})[ -]?(?:[bfp]?ound(?:ed)?|bond|band)\b", lambda m: m[1].lower() + "bound"),
    (rf"\b{any_of(TRAVEL)} ({_POINT})(?:bound)?\b", lambda m: m[1].lower() + "bound"),
    (r"(?<=\d) ?([nsew])b\b", lambda m: f" {_initial(m[1])}bound"),
    (rf"(I-\d+) ?([nsew])\b(?! {_POINT})", lambda m: f"{m[1]} {_initial(m[2])}bound"),
    (rf"^({_POINT})(?= (?:on|near|at|by|just|past)\b|$)", lambda m: m[1].lower() + "bound"),
    (
        rf"(\d[ew]?|way|pike|interstate) ({_POINT})\b(?! of\b| side\b|{_BEFORE_STREET})",
        lambda m: f"{m[1]} {m[2].lower()}bound",
    ),
)


def _bare(digits: str) -> str:
    return re.sub(r"\D", "", digits)


def _initial(letter: str) -> str:
    return {"n": "north", "s": "south", "e": "east", "w": "west"}[letter.lower()]


def tidy(phrase: str) -> str:
    """The caller's words, with roads, exits and directions written one way and streets in capitals."""
    phrase = phrase.lower() if phrase.isupper() and len(phrase) > 8 else phrase
    for pattern, rewrite in _RULES:
        phrase = re.sub(pattern, rewrite, phrase, flags=re.IGNORECASE)
    words = phrase.split(" ")
    if words[0].lower() in _NOT_A_NAME or words[0].lower() in ("the", "home"):
        words[0] = words[0].lower()
    for index, word in enumerate(words):
        if word.lower() in STREET_TYPES:
            _name_street(words, index)
    return " ".join(words)


def _name_street(words: list[str], index: int) -> None:
    """Put in capitals the name that ends with the word at an index, such as "st"."""
    first, kind = index, words[index].lower()
    while first > max(0, index - 3) and _is_name(words[first - 1]):
        first -= 1
        if words[first].lower() in ORDINALS or words[first][0].isdigit():
            first -= first > 0 and words[first - 1].lower() in COMPASS
            break
    if kind == "broadway" or (first < index and not _is_generic(words, first, index)):
        words[first:index] = [word[0].upper() + word[1:] for word in words[first:index]]
        words[index] = ABBREVIATIONS.get(kind, kind.title())


def _is_generic(words: list[str], first: int, index: int) -> bool:
    """For "a quiet street" and "some dark place"."""
    lead = words[first - 1] if first else ""
    if not words[index - 1].islower() or lead.isdigit():
        return False
    return words[index] in ("place", "way") or (
        lead in ("a", "the") and words[index] in ("road", "lane", "street")
    )


def _is_name(word: str) -> bool:
    is_word = re.fullmatch(r"[^\W\d][\w']*|\d+(?:st|nd|rd|th)", word)
    is_titled = word in ("Center", "Country", "Station", "Mile")
    return (
        bool(is_word)
        and (is_titled or word.lower() not in _NOT_A_NAME)
        and word.lower() not in ("street", "avenue", "road", "highway")
    )
