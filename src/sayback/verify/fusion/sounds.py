"""A transcript read by sound. A recogniser that expects sentences writes "and 7 for free as E" for N743SE."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile

from sayback.fields.letters import HOMOPHONES
from sayback.fields.pieces import Piece, Role, read_pieces
from sayback.fields.words import CARRIERS, Word, plain, split

_SOUNDS = """
    A hey eh air ay at; B baby be by; D day the di did; E he eat ee; F if of off half have; G she geez;
    H age hate hey each page paige hatch hitch edge aah; I hi high; J jade; K okay ok key;
    L all i'll well will tell hell al el; M am i'm them him; N and an in end then when on no any; P pay;
    Q cube cute you; R or er ah our all oh uh aah ar; S as ask is yes it's its this best guess us ace ash;
    S first less; T tee to it; U new who use view; V the we; X axe ax acts eggs next text;
    Y wife white while way; Z that said bed set dead sad zedd zag head;
    0 no; 1 what want when once on warm worn; 2 do who; 3 the; 4 or far fall fourth; 5 fire fi phi i've;
    8 it at hate eat; 9 name night nice mine knowing
"""
SOUNDS: dict[str, str] = {}
"""For a word, the characters whose names a recogniser takes for it."""
for _character, *_words in map(str.split, _SOUNDS.split(";")):
    SOUNDS |= {word: SOUNDS.get(word, "") + _character for word in _words}
ANCHORED = 0.05
"""The faults in a letter that came with a spelling word, against a bare one's."""
PAIRS = {"angie": "NG", "ellie": "LE", "essay": "SA", "any": "NE", "envy": "NV", "empty": "MT", "essex": "SX"}


@dataclass(frozen=True, slots=True)
class Sound:
    options: str
    """The characters that it may be."""
    absent: float = 0.0
    """The chance that it is none."""
    faults: float = 1.0
    """How often it is wrong, against a plainly written character."""


def is_corrected(text: str) -> bool:
    """Whether the caller takes back some of the characters in a turn."""
    pieces = dropwhile(lambda piece: not piece.characters, read_pieces(plain(text)))
    return any(piece.role in (Role.REPAIR, Role.RESTART) for piece in pieces)


def by_sound(text: str, alphabet: str) -> list[Sound]:
    """Nothing unless the turn is mostly spelling, with no correction in it."""
    text = plain(text.replace(" + ", " and ").replace("&", " and "))
    words, pieces = split(text), read_pieces(text)
    firm = sum(len(piece.characters) for piece in pieces if piece.role is Role.FIRM)
    if firm < 2 or is_corrected(text):
        return []
    sounds = [sound for piece in pieces for sound in _sounds(piece, words[piece.first : piece.end])]
    sounds = [
        Sound(own, s.absent, s.faults) for s in sounds if (own := "".join(filter(alphabet.count, s.options)))
    ]
    return sounds if sum(sound.absent >= 0.4 for sound in sounds) <= firm + 1 else []


def _sounds(piece: Piece, words: Sequence[Word]) -> list[Sound]:
    word = words[0].text
    if word in PAIRS:
        return [Sound(char, absent=0.1) for char in PAIRS[word]]
    if piece.role is Role.FIRM:
        return [Sound(c.text + c.twin, faults=ANCHORED if c.anchored else 1.0) for c in piece.characters]
    if piece.characters and (len(piece.characters) == 1 or (len(word) < 4 and word not in SOUNDS)):
        return [Sound(c.text + c.twin, absent=0.2, faults=2.0) for c in piece.characters]
    return [sound for each in words if (sound := _word(each.text))]


def _word(word: str) -> Sound | None:
    if options := SOUNDS.get(word) or HOMOPHONES.get(word):
        return Sound(options, absent=0.45 if word in CARRIERS else 0.25, faults=3.0)
    if word in CARRIERS:
        return None
    return Sound(word[0].upper(), absent=0.4, faults=5.0)
