"""The names of letters and digits, how recognisers write them, and which sound alike."""

from dataclasses import dataclass
from string import ascii_uppercase, digits

DIGITS = digits
LETTERS_AND_DIGITS = ascii_uppercase + digits


def _by_word(table: str) -> dict[str, str]:
    rows = (row.split() for row in table.split(";"))
    return {word: character for character, *words in rows for word in words}


_NATO = """alpha bravo Charlie delta echo foxtrot golf hotel India Juliet kilo Lima Mike November Oscar papa
    Quebec Romeo Sierra tango uniform Victor whiskey X-ray Yankee Zulu"""
ANCHORS = dict(zip(ascii_uppercase, _NATO.split(), strict=True))

SPELLING_WORDS = {word.lower(): letter for letter, word in ANCHORS.items()} | _by_word("""
    A alfa alva; B brava brabo; C charley charly; D delter; E eco ecko ekko; F foxtrott foxtrap; G gulf; I
    indigo indian; J juliett juliette julia; K keelo kilos keylo; L leema lema lemur limo; M mic myke; O
    oskar; P poppa pappa; Q kebec quebeck; R romero; S siera ciara cierra; T tengo; V viktor vector; W
    whisky; X xray; Y yanky yankees yankie; Z zoolu zulus zooloo
""")
"""The NATO alphabet, with its usual mistranscriptions."""
SPELLING_PAIRS = {
    ("x", "ray"): "X",
    ("x", "rays"): "X",
    ("ex", "ray"): "X",
    ("fox", "trot"): "F",
    ("key", "low"): "K",
    ("double", "u"): "W",
    ("double", "you"): "W",
}
REPEATS = {"double": 2, "triple": 3, "treble": 3, "quadruple": 4}
LETTER_NAMES = _by_word("""
    A ay; B bee; C cee; D dee; E ee; F ef eff; G gee jee; H aitch haitch; J jay; K kay; L el ell elle; M
    em; N en; P pee pea; Q cue queue kew; R ar; S ess es; T tee; U yew ewe; V vee; X ex; Y wye; Z zee zed
    zedd
""")
HOMOPHONES = _by_word("""
    A a; B be; C see sea; I i eye aye; R are; T tea; U you; Y why; 0 oh owe; 1 won; 2 to too; 3 tree free;
    4 for fore; 6 sex sicks; 8 ate eat
""") | _by_word("""
    A adam apple able; B boy baker; C charles; D david dog; E edward easy; F frank fox; G george; H henry;
    I ida; J john; K king; L lincoln; M mary; N nora nancy; O ocean; P paul peter; Q queen; R robert
    roger; S sam sugar; T tom; U union uncle; W william; Y young yellow; Z zebra
""")
"""Everyday words, police spelling words among them, that stand for a character only beside others."""

_ALIKE = ("BDPVTEGCZ3", "MN", "FSX", "AJK8H", "IYR", "I59", "QU2", "O0", "LO", "S6", "O4")
NEAR = {
    character: "".join(dict.fromkeys("".join(g for g in _ALIKE if character in g))).replace(character, "")
    for character in LETTERS_AND_DIGITS
}
"""For each character, those whose names sound like it on a phone line."""


@dataclass(frozen=True, slots=True)
class Character:
    """One letter or digit, as it was heard."""

    text: str
    anchored: bool = False
    """It came with a spelling word, as in "B as in boy" or "bravo", so its sound-alikes are unlikely."""
    certainty: float = 1.0
    """Below 1 when it was read from a word that might have meant something else."""
    twin: str = ""
    """Another reading of the very same word: the letter O for "oh"."""
    opens_group: bool = False
    """A pause, or a break in the writing, came before it."""

    @property
    def near(self) -> str:
        """What else the caller may have said."""
        return "" if self.anchored else NEAR.get(self.text, "")
