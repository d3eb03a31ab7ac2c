"""The sound warm-up: the players take turns to make each call, and the referee learns how this table says it."""

from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Literal, NamedTuple

import numpy as np

from cocotaki.audio import RATE, Samples
from cocotaki.audio.hearing.clip_answer import answer_for_clip
from cocotaki.audio.hearing.energy import FRAME, Gate
from cocotaki.audio.hearing.matching import Example, example_of
from cocotaki.audio.hearing.recogniser import Recogniser
from cocotaki.audio.voices import Fault, Voices, fault_of, too_alike
from cocotaki.referee.cards import LAST_CARD, Card, Colour
from cocotaki.referee.edition import Edition

TAKES_A_CALL, LEAST_A_PLAYER = 2, 3
LONGEST_TAKE = 3.5  # seconds; anything longer is chatter


class Prompt(NamedTuple):
    player: str
    call: str


def calls_of(edition: Edition, animals: Iterable[str]) -> list[str]:
    calls = (edition.call_for(Card(colour, animal)) for animal in animals for colour in Colour)
    return [*dict.fromkeys(filter(None, calls)), LAST_CARD]


class WarmUp:
    def __init__(self, players: Sequence[str], calls: Sequence[str]) -> None:
        takes = max(TAKES_A_CALL, -(-LEAST_A_PLAYER * len(players) // len(calls)))
        turns = cycle(players)
        self.prompts = [Prompt(next(turns), call) for call in calls for _ in range(takes)]
        self.position = 0
        self.refused = False  # the latest sound was no single call
        self.fault: Fault | Literal["too-alike"] | None = None  # why the latest take is worth making again
        self._takes: dict[int, tuple[Samples, Example]] = {}
        self._gate, self._recogniser = Gate(), Recogniser(Voices.builtin())
        self._remainder = np.zeros(0, np.float32)

    @property
    def prompt(self) -> Prompt | None:
        return self.prompts[self.position] if self.position < len(self.prompts) else None

    def hear(self, samples: Samples, listening: bool = True) -> None:
        """While the referee asks, it is not `listening`, or it would learn its own voice."""
        stream = np.concatenate([self._remainder, samples], dtype=np.float32)
        whole = len(stream) - len(stream) % FRAME
        self._remainder = stream[whole:]
        for frame in stream[:whole].reshape(-1, FRAME):
            if not listening:
                self._gate.skip()
            elif (passages := self._gate.push(frame)) and self.prompt and self._take(passages[0].samples):
                listening = False  # the rest was said before the next call was asked for

    def move(self, steps: int) -> None:
        """Skip a prompt, or go back to one and forget its take."""
        self.position, self.refused = min(max(self.position + steps, 0), len(self.prompts)), False
        self.fault = None
        self._takes.pop(self.position, None)

    def voices(self) -> Voices:
        asked = self.prompts
        return Voices.from_takes((asked[i].call, asked[i].player, samples) for i, (samples, _) in self._takes.items())

    def _take(self, samples: Samples) -> bool:
        self.refused = len(samples) > LONGEST_TAKE * RATE
        if self.refused or not answer_for_clip(samples, self._recogniser).voice or not (example := example_of(samples)):
            return False
        call = self.prompts[self.position].call
        rivals = (rival for i, (_, rival) in self._takes.items() if self.prompts[i].call != call)
        self.fault = fault_of(samples) or ("too-alike" if any(too_alike(example, each) for each in rivals) else None)
        self._takes[self.position] = samples, example
        self.position += 1
        return True
