"""What the callers say, recorded before anything is timed."""

import re
from dataclasses import dataclass
from random import Random

import numpy as np

from sayback.audio import RATE, Audio, from_pcm, to_pcm
from sayback.call import load_agent
from sayback.corpus import read_corpus
from sayback.line.simulator import degrade, named_line
from sayback.simulate.facts import facts_for
from sayback.simulate.phrasing import Manner, Speech, tell
from sayback.simulate.simulator import caller_voice
from sayback.simulate.voices import Voices

PAUSES_S = (0.5, 1.5)
STEP = RATE // 100
YESES = ("Yes.", "Yes that's right.", "Yeah.", "That's correct.", "Yes.", "Correct.")
SAFE = ("Yes.", "Yes I'm safe.", "Yes I am.")
QUESTIONS = (
    "What should I do while I wait?",
    "Can you tell me how a jump start works?",
    "Is it safe to drive on a spare tire?",
    "What does the check engine light mean?",
    "Tell me something about the weather in spring.",
    "How far can I go on an empty tank?",
)
TOPICS = {
    "yes": r"right\?|yes or a no|go ahead|say: yes|for yes",
    "plate": "plate",
    "callback": "callback|reach you|area code",
    "vehicle": "color|make|model|vehicle again|the vehicle,",
    "service": "wrong with|service",
    "location": r"(?i)\bwhere|location|direction|exit|nearby|road|street|mile",
    "safe": r"safe\?",
}


@dataclass(frozen=True, eq=False)
class Said:
    topic: str
    text: str
    audio: Audio
    start_s: float
    end_s: float
    """The last 10 ms within 30 dB of the loudest."""
    paused: bool = False


class Studio:
    """With `data`, a real speaker says each phrase that one has all the words of."""

    def __init__(self, data=None, split="test"):
        self._voices = Voices(caller_voice().say, read_corpus(data, split) if data else ())
        self._goal = load_agent("roadside").goal
        self.recorded = []

    def say(self, topic, speech: Speech, seed):
        return self.keep(topic, speech, _without_drone(self._voices.say(speech, seed, len(self.recorded))))

    def keep(self, topic, speech: Speech, audio):
        """Put it through a telephone line, with a hiss that makes each recording unlike any other."""
        audio = degrade(np.pad(audio, (STEP * 4, STEP * 4 + -len(audio) % STEP)), named_line("clean"))
        _, loud = _loudness(audio)
        hiss = np.random.default_rng(len(self.recorded)).normal(0, 2e-4, len(audio)).astype(np.float32)
        audio = from_pcm(to_pcm(audio + hiss))
        text = " ".join(part for part in speech if isinstance(part, str))
        paused = any(part >= PAUSES_S[0] for part in speech if not isinstance(part, str))
        self.recorded.append(Said(topic, text, audio, int(loud[0]) / 100, int(loud[-1] + 1) / 100, paused))
        return self.recorded[-1]

    def details(self, seed, pausing):
        """How one caller puts each value. They pause inside those that are named in `pausing`."""
        rng, speech = Random(seed), {}
        for fact in facts_for(self._goal, seed, "US", {}):
            if fact.required:
                told = ("sorry",)
                while any("sorry" in str(part) for part in told):  # nobody can foresee a second thought
                    told = tell(fact, Manner.FREELY, rng, plainly=self._voices.recorded)
                speech[fact.name] = _with_pauses(told, rng) if fact.name in pausing else _fluent(told)
        return speech

    def written(self, seed):
        """The same values as the caller would type them."""
        values = {fact.name: str(fact.value) for fact in facts_for(self._goal, seed, "US", {})}
        return values | {"yes": "yes", "safe": "yes", "service": "flat tire"}

    def answers(self, seed, pausing):
        """One caller's recordings on each topic."""
        speech = {"safe": (SAFE[seed % len(SAFE)],), "service": ("I have a flat tire.",)}
        answers = {
            topic: [self.say(topic, words, seed)]
            for topic, words in (speech | self.details(seed, pausing)).items()
        }
        return answers | {"yes": [self.say("yes", (words,), seed) for words in Random(seed).sample(YESES, 3)]}


def topic_of(line):
    """What the agent's line asks for, judged by its last sentence that says."""
    for sentence in reversed(re.split(r"(?<=[a-z][.?]) ", line)):
        if topic := next((topic for topic, words in TOPICS.items() if re.search(words, sentence)), None):
            return topic
    return None


def _fluent(speech):
    return tuple(part if isinstance(part, str) else min(part, 0.15) for part in speech)


def _loudness(audio):
    """The power of each step, and the steps that are within 30 dB of the loudest."""
    power = np.square(audio[: len(audio) // STEP * STEP]).reshape(-1, STEP).mean(axis=1)
    return power, np.flatnonzero(power > power.max() / 1000)


def _without_drone(audio):
    """After a short phrase and a silence, the synthetic voice may add a faint hum. It is no part of the words."""
    power, loud = _loudness(audio)
    before_gaps = loud[:-1][np.diff(loud) > 30]
    if len(before_gaps) and power[before_gaps[-1] + 1 :].max() < power.max() / 30:
        return audio[: (before_gaps[-1] + 7) * STEP]
    return audio


def _with_pauses(speech, rng):
    """Between the groups of a spelled value, or after an "um" in any other."""
    if not all(isinstance(part, str) for part in speech):
        return tuple(part if isinstance(part, str) else rng.uniform(*PAUSES_S) for part in speech)
    words = " ".join(speech).split()
    cut = rng.randrange(max(len(words) // 2, 1), len(words))
    return f"{' '.join(words[:cut]).rstrip(',')}, um,", rng.uniform(*PAUSES_S), " ".join(words[cut:])
