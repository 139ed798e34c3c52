"""Fusing values that are made of named parts, each part on its own. Any other value is one part."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Self

from sayback.fields import Field, Location, Reading, Vehicle
from sayback.heard import Heard
from sayback.verify.doubt import Doubt
from sayback.verify.fusion.mentions import (
    NUMBERED,
    NUMERAL,
    REST,
    UNLISTED,
    WHOLE,
    Mention,
    Odds,
    fault,
    heard_odds,
    mention,
    parts_of,
    sound_alikes,
)
from sayback.verify.fusion.model import Answer, SoFar
from sayback.verify.fusion.part_questions import Key, Part, either_or, open_question, part_named
from sayback.verify.fusion.trust import CLEAR, EXACT, trust

NEEDS: Mapping[type[Field], tuple[tuple[str, ...], ...]] = {
    Location: (
        ("road", "position"),
        ("exit", "mile marker", "cross street", "address", "position"),
    ),
    Vehicle: (("make",),),
}
"""A value should have one part of each group. One attempt may lend it to another that lost it."""
SPARE = (REST, "landmark", "model", "body", "year")
"""Parts that are left out when they cannot be made out, if what remains is true and enough to go on."""
KEPT, KEPT_AFTER_A_NO = 0.7, 0.9
"""How sure a spare part must be to stay."""
GARBLED = 0.45
"""With less trust than this, an attempt's words are not worth keeping once one of its parts has changed."""
ASKABLE = {"road", "exit", "mile marker", "cross street", "make"}
A_START = 0.5
"""What it is worth to settle one part of a value that is all in doubt."""
ECHO = 0.4
"""How much it counts to hear the same again, since one voice is misheard in one way."""
FADING = 0.95
MOST_MENTIONS = 8
MOST_OPTIONS = 3
_ORDER = "road direction exit mile marker cross street address landmark"
SETTLED = 1e-3
"""An option this much less likely than a part's best is left out."""


@dataclass(frozen=True, eq=False)
class Parts:
    kind: type[Field]
    mentions: tuple[Mention, ...] = ()
    rejected: tuple[Key, ...] = ()

    def key(self, value: Field) -> Key:
        return tuple(sorted(parts_of(value).items()))

    def value(self, key: Key) -> Field:
        """In the caller's own words, with as few changes as may be."""
        for each in reversed(self.mentions):
            if self.key(each.value) == key:
                return each.value
        value, wanted = self._frame.value, dict(key)
        if WHOLE in wanted:
            return self.kind(wanted[WHOLE])
        if REST not in wanted and (wanted.keys() != parts_of(value).keys() or self._frame.trust < GARBLED):
            value = self.kind("")
        for name in sorted(wanted.keys() - {REST}, key=_ORDER.find):
            if value.parts().get(name) != wanted[name]:
                value = value.with_part(name, wanted[name])
        return (
            value
            if "road" not in wanted or wanted["road"].isdigit()
            else self.kind(value.removeprefix("on "))
        )

    def hear(self, heard: Heard, reading: Reading | None) -> Self | None:
        new = mention(self.kind, heard, reading)
        return replace(self, mentions=(*self.mentions, new)[-MOST_MENTIONS:]) if new else None

    def latest(self) -> Key:
        return self.key(self.mentions[-1].value)

    def said(self, key: Key) -> bool:
        return any(self.key(each.value) == key for each in self.mentions)

    def replaces(self, old: Key) -> bool:
        new, before = dict(self.latest()), dict(old)
        is_related = any(before.get(name) in (text, *sound_alikes(text)) for name, text in new.items())
        is_full = len(new) > 1 and self._fullness(self.mentions[-1]) == len(self._needs)
        return self.mentions[-1].trust >= (0.5 if is_full else CLEAR) and not is_related

    def afresh(self) -> Self:
        return replace(self, mentions=self.mentions[-1:])

    def distrust(self, wrong: Key) -> Self:
        """A rejection leaves each part's own evidence as it was. It does end the claim of older wordings."""
        mentions = tuple(replace(each, is_rejected=True) for each in self.mentions)
        return replace(self, mentions=mentions, rejected=(*self.rejected, wrong))

    def revise(self, old: Key, value: Field, heard: Heard, so_far: SoFar[Key]) -> Self:
        sure, odds = trust(heard), {}
        for name, text in parts_of(value).items():
            odds[name] = earlier = self._odds(name, so_far.answers)
            if (name, text) in old:
                earlier[text] = earlier.get(text, 1.0) * so_far.agreement
                continue
            earlier.pop(dict(old).get(name, ""), None)
            for option, ratio in heard_odds(text, fault(sure, name, {name: text}), heard).items():
                earlier[option] = earlier.get(option, 1.0) ** ECHO * ratio
        return type(self)(self.kind, (Mention(value, odds, max(sure, self._frame.trust), is_edit=True),))

    def weigh(self, verdict: Callable[[Key], float], answers: tuple[Answer, ...]) -> dict[Key, float]:
        options = self._options(answers)
        scores, listed = {}, 0.0
        for choice in product(*map(_leaders, options.values())):
            picked = dict(zip(options, choice, strict=True))
            listed += (chance := math.prod(options[name][text] for name, text in picked.items()))
            if key := tuple((name, text) for name, text in picked.items() if text):
                scores[key] = (
                    chance
                    * verdict(key)
                    * self._echoes(key)
                    / math.prod(answer.weight(key) for answer in answers)
                )
        if len(scores) > 1:
            scores = {key: score * self.kind.prior(self.value(key)) for key, score in scores.items()}
        total = sum(scores.values()) + max(1 - listed, 0.0)
        return {key: score / total for key, score in sorted(scores.items(), key=lambda pair: -pair[1])}

    def doubts(self, chances: Mapping[Key, float], best: Key, answers: tuple[Answer, ...]) -> Iterator[Doubt]:
        yield from either_or(chances, best, self.value)
        own, confidence = dict(best), chances.get(best, 0.0)
        sureness = {name: each.get(own.get(name, ""), 0.0) for name, each in self._options(answers).items()}
        for name in sureness.keys() & ASKABLE:
            others = math.prod(sure for other, sure in sureness.items() if other != name)
            only_fault = others * (1 - sureness[name]) / (1 - others * sureness[name])
            gain = max(confidence + (1 - confidence) * only_fault, A_START * (1 - sureness[name]))
            yield open_question(name, own.get(name, ""), gain)
        if WHOLE in own and self._needs:
            yield open_question(self._needs[0][0], "", A_START * (1 - confidence))

    def named(self, doubt: Doubt, heard: Heard) -> Answer | None:
        return part_named(doubt, heard, self._frame.value, refused=bool(self.rejected))

    @cached_property
    def _needs(self) -> tuple[tuple[str, ...], ...]:
        return next((groups for kind, groups in NEEDS.items() if issubclass(self.kind, kind)), ())

    def _echoes(self, key: Key) -> float:
        """A rejected place is seldom put right by adding or dropping a landmark."""
        changes = ({*key} ^ {*wrong} for wrong in self.rejected)
        return 0.1 if any(len(each) == 1 and min(each)[0] in (REST, "landmark") for each in changes) else 1.0

    def _fullness(self, mention: Mention) -> int:
        return sum(not mention.odds.keys().isdisjoint(group) for group in self._needs)

    @cached_property
    def _frame(self) -> Mention:
        """The attempt whose words are kept: the newest, unless one that still stands says more."""
        standing = [each for each in self.mentions[:-1] if not each.is_rejected] + [self.mentions[-1]]
        return max(reversed(standing), key=self._fullness)

    def _options(self, answers: tuple[Answer, ...]) -> dict[str, dict[str, float]]:
        """For each part, each option's chance before any yes or no to the whole. An empty option is no part."""
        given = [answer.slot.name for answer in answers if isinstance(answer.slot, Part)]
        heard = [name for each in self.mentions for name in each.odds] + given
        names = {*self._frame.odds, *given}
        if WHOLE not in names or any(name in group for name in heard for group in self._needs):
            names.discard(WHOLE)
            for group in self._needs:
                if names.isdisjoint(group):
                    names.add(next((name for name in reversed(heard) if name in group), group[0]))
            names |= {"direction"} & {*heard}  # Leaving it out of a second attempt does not take it back.
        options = {name: self._chances(name, answers) for name in sorted(names)}
        is_just_edited = self.mentions[-1].is_edit and not (self.rejected or answers)
        if self._needs and not is_just_edited and all(name in heard for name in names):
            least = KEPT_AFTER_A_NO if self.rejected else KEPT
            return {
                name: each
                for name, each in options.items()
                if name not in SPARE or sum(each.values()) >= least
            }
        return options

    def _chances(self, name: str, answers: tuple[Answer, ...]) -> dict[str, float]:
        odds, frame = self._odds(name, answers), self._frame
        if name not in frame.odds and name != "direction":
            was_lost = (1 - frame.trust) / (3 if "landmark" in frame.odds else 1)
            if name == "road" and frame.trust < EXACT and frame.odds.keys() & NUMBERED:
                was_lost = was_lost**0.3  # Few callers give an exit with no road.
            odds[""] = UNLISTED * (1 - was_lost) / was_lost / (8 if odds else 1)
        total = sum(odds.values()) + UNLISTED
        return {
            text: odds[text] / total for text in ([parts_of(frame.value)[REST]] if name == REST else odds)
        }

    def _odds(self, name: str, answers: tuple[Answer, ...]) -> Odds:
        heard = [each.odds[name] for each in reversed(self.mentions) if name in each.odds]
        texts = [text for each in reversed(heard) for text in each if name == "road" and not text.isdigit()]
        roads = {number[0]: text for text in texts if (number := NUMERAL.search(text))}  # "95" is I-95 again
        found: dict[str, list[float]] = {}
        for age, each in enumerate(heard):
            for text, ratio in each.items():
                found.setdefault(roads.get(text, text), []).append(ratio**FADING**age)
        odds = {text: max(ratios) ** (1 - ECHO) * math.prod(ratios) ** ECHO for text, ratios in found.items()}
        for answer in answers:
            if answer.slot == Part(name):
                for text, weight in answer.weights.items():
                    odds[text] = odds.get(text, 1.0) * weight / answer.otherwise
        return odds


def _leaders(options: dict[str, float]) -> list[str]:
    ranked = sorted(options, key=lambda text: -options[text])[:MOST_OPTIONS]
    return [text for text in ranked if options[text] > SETTLED * options[ranked[0]]]
