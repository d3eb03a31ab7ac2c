"""What has been wrong with the sound for a while, so that the family can be told."""

from collections import deque
from dataclasses import dataclass
from typing import Literal

import numpy as np

from cocotaki.audio import Samples
from cocotaki.referee.cards import NOISE, TALK
from cocotaki.referee.observations import Heard

Trouble = Literal["very-quiet", "clipping", "gated", "constant-talk"]

QUIET_PEAK = 0.02
_CLIPPED_SHARE = 0.005
_LASTING_SECONDS = 30.0
_TALK_SHARE = 0.35  # even a television pauses between words
_VOICES_JUDGED, _FEWEST_VOICES = 10, 5
# Talk that peaks no higher than this many times the usual is more of the same.
_ABOVE_BACKGROUND = 2.0


def is_clipped(samples: Samples) -> bool:
    peak = np.abs(samples).max()
    return bool(peak > 0.9 and np.mean(np.abs(samples) > 0.97 * min(peak, 1)) > _CLIPPED_SHARE)


@dataclass(frozen=True, slots=True)
class _Voice:
    heard: Heard
    peak: float
    is_clipped: bool

    @property
    def is_talk(self) -> bool:
        return self.heard.likeliest == TALK


class Troubles:
    def __init__(self) -> None:
        self._latest: deque[_Voice] = deque(maxlen=_VOICES_JUDGED)
        self._talk: deque[_Voice] = deque()
        self._gated_at = -np.inf

    def note(self, heard: Heard, samples: Samples) -> None:
        if heard.likeliest != NOISE:
            voice = _Voice(heard, float(np.abs(samples).max()), is_clipped(samples))
            self._latest.append(voice)
            self._talk += [voice] if voice.is_talk else []
            while self._talk and self._talk[0].heard.until < heard.until - _LASTING_SECONDS:
                self._talk.popleft()

    def note_gate(self, now: float) -> None:
        self._gated_at = now

    def worst(self, now: float) -> Trouble | None:
        if len(self._latest) >= _FEWEST_VOICES:
            if max(voice.peak for voice in self._latest) < QUIET_PEAK:
                return "very-quiet"
            if np.mean([voice.is_clipped for voice in self._latest]) > 0.5:
                return "clipping"
        if self._is_talk_constant(now):
            return "constant-talk"
        return "gated" if now - self._gated_at < _LASTING_SECONDS else None

    def is_background(self, heard: Heard, samples: Samples) -> bool:
        """Whether this is more of a talk that never stops, which may well be a television's."""
        if heard.likeliest != TALK or not self._is_talk_constant(heard.until):
            return False
        return bool(np.abs(samples).max() < _ABOVE_BACKGROUND * np.median([voice.peak for voice in self._talk]))

    def _is_talk_constant(self, now: float) -> bool:
        recent = (voice.heard for voice in self._talk if voice.heard.until > now - _LASTING_SECONDS)
        return sum(heard.until - heard.at for heard in recent) > _TALK_SHARE * _LASTING_SECONDS
