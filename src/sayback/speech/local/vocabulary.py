"""The words that the speller knows."""

from string import ascii_uppercase


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


LETTERS = tuple(ascii_uppercase)
ONES = _words("zero one two three four five six seven eight nine")
TEENS = _words("ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen")
TENS = _words("twenty thirty forty fifty sixty seventy eighty ninety")
NATO = _words(
    "alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november oscar papa "
    "quebec romeo sierra tango uniform victor whiskey x-ray yankee zulu"
)
NUMBERS = (*ONES, *TEENS, *TENS, "hundred", "thousand", "double", "triple")

BLANK = "-"
OTHER = "*"
"""Any word that the speller does not know."""
LINK = "as in"
YES = ("yes", "right")
NO = ("no", "wrong")

WORDS = (BLANK, OTHER, LINK, *YES, *NO, *LETTERS, *NUMBERS, *NATO)
INDEX = {word: index for index, word in enumerate(WORDS)}

KIN = {
    "O": ("oh",),
    "Z": ("zed",),
    "yes": _words("yeah yep yup"),
    "right": _words("correct okay sure exactly absolutely perfect"),
    "no": _words("nope nah"),
    "wrong": _words("incorrect not isn't negative"),
}
"""Words that the speller hears as another."""
