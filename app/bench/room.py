"""The room in which a simulated family and the live referee see and hear each other."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from functools import cache
from typing import Self
from zlib import crc32

import numpy as np

from cocotaki.app.devices.rig import Shot, Spoken, Status
from cocotaki.app.dialogue.lines import Line
from cocotaki.audio import RATE, Samples
from cocotaki.audio.speaking.speech import in_one_breath
from cocotaki.audio.tunes import Tune
from cocotaki.datasets.games.film import ROOM_NOISE, Film, pitched
from cocotaki.datasets.speech.bank import clip_bank
from cocotaki.referee.cards import TALK

STEP = 0.07  # seconds
# How the loudspeaker reaches the microphone: seconds late and how loud, directly and off two walls.
ECHOES = ((0.06, 0.3), (0.071, 0.1), (0.093, 0.05))
STAND_IN_PITCH, STAND_IN_PEAK = 0.85, 0.8

Voice = Callable[[str], Samples]


def stand_in_voice(sentence: str) -> Samples:
    """Other words than these, for as long as these usually take. It needs no synthesiser."""
    speech = _stand_in_speech()
    return np.resize(np.roll(speech, crc32(sentence.encode()) % len(speech)), round(_usual_length(sentence) * RATE))


@cache
def _stand_in_speech() -> Samples:
    takes = (pitched(take, STAND_IN_PITCH) for take in clip_bank()[TALK])
    return np.concatenate([take * (STAND_IN_PEAK / np.abs(take).max()) for take in takes])


def _usual_length(text: str) -> float:
    return Line(text).announced(0).until


class Room:
    """Stands in for a `Rig` and its tap. Its clock moves on whenever the referee reads sound."""

    def __init__(self, film: Film, steps: Iterator[float], voice: Voice | None, tunes: bool = True) -> None:
        """`steps` are those of the film's family. Without a `voice`, only they get the referee's words.

        Without `tunes`, they still stop for the cue, but it makes no sound.
        """
        self._film, self._steps, self._voice, self._tunes = film, steps, voice, tunes
        self._rng, self._waiting = np.random.default_rng(0), deque[tuple[str | Tune, bool, Future[Spoken]]]()
        self._wakes_at: float | None = 0.0
        self._sounds: list[tuple[float, Samples]] = []
        self._echoes: list[tuple[float, Samples]] = []  # of the latest words
        self._giving_way: Spoken | None = None
        self.now = self.started = self._quiet_at = 0.0
        self.said: list[tuple[float, float, str]] = []
        self.played: list[tuple[float, Tune]] = []
        self.closed, self.status = False, {"microphone": Status("microphone", "on")}

    @property
    def is_empty(self) -> bool:
        return self._wakes_at is None

    def frame(self, after: float) -> Shot:
        return Shot(self.now, self._film.stage.frame(self.now))

    def listen(self) -> Self:
        self.started, self.closed = self.now, False
        return self

    def close(self) -> None:
        self.closed = True

    def prepare(self, texts: Iterable[str]) -> None:
        """Speech takes no time to make on this clock."""

    def cue(self, tune: Tune) -> Future[Spoken]:
        """As with the speaker, it goes ahead of all words that have not begun."""
        if tune is Tune.SLIP:
            self.hush()
        place = sum(isinstance(each[0], Tune) for each in self._waiting)
        self._waiting.insert(place, (tune, False, Future()))
        return self._waiting[place][2]

    def hush(self) -> None:
        for _, gives_way, spoken in self._waiting:
            if gives_way:
                spoken.cancel()
        if self._giving_way and self.now < self._quiet_at:
            self._break_off(self._giving_way)
        self._waiting = deque(each for each in self._waiting if not each[1])

    def say(self, text: str, gives_way: bool = False) -> Future[Spoken]:
        self._waiting.append((text, gives_way, Future()))
        return self._waiting[-1][2]

    def read(self, timeout: float) -> Samples:
        if self._waiting and self.now >= self._quiet_at:
            self._speak(*self._waiting.popleft())
        while self._wakes_at is not None and self._wakes_at <= self.now + STEP:
            self._wakes_at = next(self._steps, None)
        self._film.stage_news(self.now)
        self._sounds += self._film.new_sounds()
        first, self.now = round(self.now * RATE), round(self.now + STEP, 2)
        block = self._rng.normal(0, ROOM_NOISE, round(STEP * RATE)).astype(np.float32)
        for at, clip in self._sounds:
            start = round(at * RATE) - first
            if start < len(block):
                part = clip[max(0, -start) : len(block) - start]
                block[max(0, start) :][: len(part)] += part
        self._sounds = [(at, clip) for at, clip in self._sounds if at + len(clip) / RATE > self.now]
        return block

    def story(self, more: Iterable[tuple[float, str]] = ()) -> list[str]:
        """All that was done and said, in order."""
        lines = [*self._film.script.story(), *((at, f"REFEREE: {text}") for at, _, text in self.said), *more]
        lines += ((at, f"REFEREE plays {tune.name}") for at, tune in self.played)
        return [f"{at:7.1f}  {what}" for at, what in sorted(lines, key=lambda line: line[0])]

    def _speak(self, what: str | Tune, gives_way: bool, future: Future[Spoken]) -> None:
        samples = np.zeros(0, np.float32)
        if isinstance(what, Tune):
            samples = what.samples if self._tunes else samples
            self._quiet_at = self.now + len(samples) / RATE
            self.played.append((self.now, what))
            if what is Tune.SLIP:
                self._film.family.hear_cue(self.now)
        else:
            samples = in_one_breath(what, self._voice) if self._voice else samples
            self._quiet_at = self.now + (len(samples) / RATE or _usual_length(what))
            self.said.append((self.now, self._quiet_at, what))
            self._film.family.hear(*self.said[-1])
        future.set_result(spoken := Spoken(self.now, samples))
        self._echoes = [(self.now + late, gain * samples) for late, gain in ECHOES]
        self._sounds += self._echoes
        self._giving_way = spoken if gives_way else None

    def _break_off(self, spoken: Spoken) -> None:
        played = round((self.now - spoken.at) * RATE)
        for _, echo in self._echoes:
            echo[played:] = 0
        self._quiet_at, self._giving_way = self.now, None
        self.said[-1] = spoken.at, self.now, f"{self.said[-1][2]} (broken off)"
        self._film.family.lose_last_words()
        if len(spoken.samples):
            spoken.cut.set_result(played)
