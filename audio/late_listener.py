"""A listener for a stream that starts in the middle of a game."""

from dataclasses import replace
from typing import TypeVar

from cocotaki.audio import Samples
from cocotaki.audio.listener import Listener
from cocotaki.audio.voices import Voices
from cocotaki.referee.observations import Deaf, Heard, Sound

Timed = TypeVar("Timed", bound=Heard | Deaf)


class LateListener(Listener):
    """Its first sample is at `start`, and all times that it gives and takes count from the game's beginning."""

    def __init__(self, voices: Voices, start: float) -> None:
        super().__init__(voices)
        self._late_by = start

    @property
    def settled(self) -> float:
        return super().settled + self._late_by

    @property
    def slaps(self) -> list[float]:
        return [at + self._late_by for at in super().slaps]

    def feed(self, samples: Samples) -> list[Sound]:
        return [_moved(sound, self._late_by) for sound in super().feed(samples)]

    def flush(self) -> list[Sound]:
        return [_moved(sound, self._late_by) for sound in super().flush()]

    def own_voice(self, at: float, samples: Samples) -> None:
        super().own_voice(at - self._late_by, samples)

    def confirm(self, heard: Heard, call: str) -> None:
        super().confirm(_moved(heard, -self._late_by), call)


def _moved(sound: Timed, seconds: float) -> Timed:
    return replace(sound, at=round(sound.at + seconds, 3), until=round(sound.until + seconds, 3))
