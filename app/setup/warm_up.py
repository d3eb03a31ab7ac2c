"""The sound warm-up: the players take turns to make each call, and the referee learns how this table says it."""

from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Literal, NamedTuple

import numpy as np

from cocotaki.audio import RATE, Samples
from cocotaki.audio.hearing.clip_answer import ClipAnswer, answer_for_clip
from cocotaki.audio.hearing.energy import FRAME, LOUD_DB, Gate, Passage
from cocotaki.audio.hearing.recogniser import Recogniser
from cocotaki.audio.voices import Fault, Take, Voices, fault_of, too_alike
from cocotaki.referee.cards import GREETING, LAST_CARD, NOISE, TALK, Card, Colour
from cocotaki.referee.edition import Edition

TAKES_A_CALL, LEAST_A_PLAYER = 2, 3
LONGEST_TAKE = 3.5  # seconds; anything longer is chatter
# A child mostly makes the call that was asked for, so another must be this many times likelier.
_RATHER = 10

Flaw = Fault | Literal["too-long", "cut", "too-alike", "talk"]


class Prompt(NamedTuple):
    player: str
    call: str


class Trouble(NamedTuple):
    """Why the latest sound was not kept."""

    flaw: Flaw
    like: str | None = None  # the call that it sounded like
    take: Take | None = None  # there is one if people may keep it anyway


def calls_of(edition: Edition, animals: Iterable[str]) -> list[str]:
    calls = (edition.call_for(Card(colour, animal)) for animal in animals for colour in Colour)
    return [*dict.fromkeys(filter(None, calls)), LAST_CARD]


def prompts_for(players: Sequence[str], calls: Sequence[str], everyone: bool = True) -> list[Prompt]:
    """With `everyone`, each player is heard often enough to be known by voice."""
    takes = max(TAKES_A_CALL, -(-LEAST_A_PLAYER * len(players) // len(calls)) if everyone and calls else 0)
    turns = cycle(players)
    return [Prompt(next(turns), call) for call in calls for _ in range(takes)]


class WarmUp:
    def __init__(self, prompts: Sequence[Prompt], known: Sequence[Take] = (), calls: Iterable[str] = ()) -> None:
        """A new take replaces the first `known` one of its call and player. `calls` are those of the game."""
        self.prompts, self.position = list(prompts), 0
        self.trouble: Trouble | None = None
        self.changes = 0
        self._known = list(known)
        self._made: dict[int, Take] = {}
        self._gate, self._recogniser = Gate(), Recogniser(Voices.builtin())
        # Phrases are left out: in another language, the built-in English ones say nothing about them.
        self._animals = Voices.builtin().calls & {*calls, *(each.call for each in prompts)} - {GREETING, LAST_CARD}
        self._remainder = np.zeros(0, np.float32)
        self._frames, self._deaf_until = 0, -1

    @property
    def prompt(self) -> Prompt | None:
        return self.prompts[self.position] if self.position < len(self.prompts) else None

    @property
    def made(self) -> list[bool]:
        """For each prompt, whether it has a take."""
        return [position in self._made for position in range(len(self.prompts))]

    def hear(self, samples: Samples, listening: bool = True) -> None:
        """While the referee asks, it is not `listening`, or it would learn its own voice."""
        stream = np.concatenate([self._remainder, samples], dtype=np.float32)
        whole = len(stream) - len(stream) % FRAME
        self._remainder = stream[whole:]
        for frame in stream[:whole].reshape(-1, FRAME):
            self._frames += 1
            if not listening:
                self._gate.skip()
                self._deaf_until = self._frames
            elif (passages := self._gate.push(frame)) and self.prompt and self._offer(passages[0], self.prompt):
                listening = False  # the rest was said before the next call was asked for

    def move(self, steps: int) -> None:
        """Skip a prompt, or go back to one and forget its take."""
        self.position, self.trouble = min(max(self.position + steps, 0), len(self.prompts)), None
        self.changes += self._made.pop(self.position, None) is not None

    def keep_anyway(self) -> None:
        if self.trouble and self.trouble.take:
            self._keep(self.trouble.take)

    def voices(self) -> Voices:
        takes, older = list(self._known), list(range(len(self._known)))
        for new in self._made.values():
            same = (i for i in older if (takes[i].call, takes[i].speaker) == (new.call, new.speaker))
            if (place := next(same, None)) is None:
                takes.append(new)
            else:
                older.remove(place)
                takes[place] = new
        return Voices(tuple(takes))

    def _offer(self, passage: Passage, prompt: Prompt) -> bool:
        samples = passage.samples
        if len(samples) > LONGEST_TAKE * RATE:
            self.trouble = Trouble("too-long")
            return False
        if not (answer := answer_for_clip(samples, self._recogniser)).voice:
            return False
        if passage.start + int(np.argmax(passage.levels > LOUD_DB)) <= self._deaf_until:
            self.trouble = Trouble("cut")  # it was under way when the referee stopped talking
            return False
        for take in Voices.from_takes([(prompt.call, prompt.player, samples)]).takes:
            if fault := fault_of(samples):
                self.trouble = Trouble(fault, take=take)
            elif like := self._mistaken_for(take, answer):
                self.trouble = Trouble("talk" if like == TALK else "too-alike", like, take)
            else:
                self._keep(take)
                return True
        return False

    def _mistaken_for(self, take: Take, built_in: ClipAnswer) -> str | None:
        family = self.voices()
        answers = [(answer_for_clip(take.samples, Recogniser(family)), family.calls)] if family.taught_calls else []
        answers += [(built_in, self._animals | {TALK})] if take.call in self._animals else []
        for answer, calls in answers:
            other = max(sorted(calls - {take.call}), key=answer.odds_of, default=None)
            if other and answer.odds_of(other) > _RATHER * (answer.odds_of(take.call) + answer.unnamed):
                return other
        rivals = (rival for rival in family.takes if rival.call not in (take.call, TALK, NOISE))
        return next((rival.call for rival in rivals if too_alike(take.examples[0], rival.examples[0])), None)

    def _keep(self, take: Take) -> None:
        self._made[self.position], self.trouble = take, None
        self.position += 1
        self.changes += 1
