"""A general assistant: the weather, and notes that belong to one caller."""

import re

from sayback import Agent, ToolError, current_call, tool
from sayback.agents.assistant_weather import get_weather

MAX_NOTE_CHARACTERS = 500
MAX_NOTES = 200
NOTES_SPOKEN = 5
_SMALL = """
    a about again all an and any anything are at be did do does everything for have how i in is it know me
    memories memory my note notes of on one remember s said say that the thing things this to told was were
    what when where which who you your
"""
_EVERYTHING = re.compile(
    r"(?:everything|it all|all(?: of it)?|(?:all (?:of )?)?(?:my |the |your )?(?:notes|memories))",
    re.I,
)


@tool(
    ask={"note": "What should I remember?"},
    examples=[
        "remember {note}",
        "don't forget {note}",
        "don't let me forget {note}",
        "note that {note}",
        "note down {note}",
        "make a note {note}",
        "make a note of {note}",
        "take a note {note}",
        "save a note {note}",
        "write down {note}",
        "jot down {note}",
        "save this {note}",
        "store this {note}",
        "remember this {note}",
        "remember for me {note}",
        "remind me to {note}",
        "keep in mind {note}",
        *(
            f"{{note}}, {lead} remember {it}"
            for lead in ("", "please", "can you")
            for it in ("that", "this", "it")
        ),
        "take a note",
        "make a note",
    ],
)
async def remember(note: str) -> str:
    """Remember something for you.

    Args:
        note: The whole fact, in the caller's words, such as "my locker is by the door".
    """
    memories = current_call().memories
    notes, note = await memories.all(), note.strip().rstrip(".")
    if not 0 < len(note) <= MAX_NOTE_CHARACTERS:
        raise ToolError("I haven't saved that. A note should be a sentence or two.")
    if note in notes:
        await memories.remove(note)
    elif len(notes) >= MAX_NOTES:
        raise ToolError("I haven't saved that, as my notes are full. Ask me to forget something first.")
    await memories.add(note)
    return f"I'll remember: {note}."


@tool(
    examples=[
        "what do you remember",
        "what do you remember about {about}",
        "what do you know about {about}",
        "what did I tell you",
        "what did I tell you about {about}",
        "what did I say about {about}",
        "what did I ask you to remember",
        "do you remember {about}",
        *(f"do you know {word} my {{about}}" for word in ("", "what", "where", "when")),
        "say my {about}",
        "what {about} do I like",
        "recall {about}",
        *(
            f"{verb} {word} {{about}}"
            for verb in ("remember", "remind me")
            for word in ("what", "where", "when")
        ),
        "remind me of {about}",
        "remind me about {about}",
        "tell me my {about}",
        *(
            f"{word} {verb} my {{about}}"
            for word in ("what", "where", "when", "who")
            for verb in ("is", "was", "are")
        ),
        *(f"{word} {verb} I {{about}}" for word in ("what", "where", "when") for verb in ("did", "do", "am")),
        *(
            f"{lead} the {{about}}"
            for lead in ("what was", "when is", "where is", "what time is", "remind me")
        ),
        "what's the {about} again",
        "what was the {about} again",
        *(f"what's the {{about}} {secret}" for secret in ("code", "password", "number")),
        "what's the code",
        "read my notes",
        "what are my notes",
    ]
)
async def recall(about: str = "") -> str:
    """Recall what you told me.

    Args:
        about: A word or two to look for. Leave it out to get the latest notes.
    """
    notes = await current_call().memories.all()
    if not notes:
        return "I don't have anything remembered for you."
    found = _closest(notes, about)
    missed = "I have nothing on that. " if not found and _keywords(about) else ""
    found = found or notes
    older = " There are older notes too." if len(found) > NOTES_SPOKEN else ""
    return f"{missed}You told me: {'. Before that: '.join(found[::-1][:NOTES_SPOKEN])}.{older}"


@tool(
    ask={"about": "What should I forget?"},
    examples=[
        "forget {about}",
        "forget about {about}",
        "you can forget {about}",
        "forget what I said about {about}",
        "forget what I told you about {about}",
        "stop remembering {about}",
        *(f"{verb} {{about}}" for verb in ("delete", "erase", "remove", "clear", "get rid of")),
    ],
)
async def forget(about: str) -> str:
    """Forget a note.

    Args:
        about: Words from the note, "the last note", or "everything".
    """
    memories = current_call().memories
    notes = await memories.all()
    if _EVERYTHING.fullmatch(
        re.sub(r"(?i) (?:I (?:told you|said)|you (?:know|remember)|about me).*", "", about)
    ):
        for note in notes:
            await memories.remove(note)
        return "I've forgotten everything."
    found = notes[-1:] if _keywords(about) == {"last"} else _closest(notes, about)
    if not found:
        raise ToolError("I have no note about that, so I haven't forgotten anything.")
    exact = [note for note in found if _keywords(note) == _keywords(about)]
    if not exact and (len(found) > 1 or not _keywords(about) <= _keywords(found[0]) | {"last"}):
        near = ". Or: ".join(found[-NOTES_SPOKEN:])
        raise ToolError(f"I'm not sure which note you mean, so I've kept them. Say forget, and then: {near}.")
    note = (exact or found)[0]
    await memories.remove(note)
    return f"I've forgotten: {note}."


def _keywords(text: str) -> set[str]:
    words = set(re.findall(r"\w+", text.lower())) - set(_SMALL.split())
    return {re.sub(r"(?<=\w{3})(?:ing|ed|es|e|s)$", "", word.replace("our", "or")) for word in words}


def _closest(notes: list[str], about: str) -> list[str]:
    wanted = _keywords(about)
    shared = [len(wanted & _keywords(note)) for note in notes]
    most = max(shared, default=0)
    return [note for note, count in zip(notes, shared, strict=True) if count == most > 0]


agent = Agent(
    name="assistant",
    greeting="Hello, I'm an automated assistant. I can check the weather and keep notes. What do you need?",
    instructions="Use recall before saying that you do not know something about the caller.",
    tools=[get_weather, remember, recall, forget],
)
