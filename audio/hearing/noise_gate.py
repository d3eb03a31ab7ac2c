"""Tells a microphone that gives nothing from one whose system sends exact zeros between the sounds."""

import math
from collections import deque

import numpy as np

from cocotaki.audio import Samples
from cocotaki.audio.hearing.energy import FRAME_SECONDS, is_dead
from cocotaki.referee.observations import Deaf

# An open microphone hears the room all the time: a sound that stays within _STEADY_DB for longer than any moo.
_ROOM_FRAMES, _STEADY_DB = 60, 8.0
_ROOM_REMEMBERED_SECONDS = 10.0
# A gate that has let nothing through for this long is taken for a dead microphone, of which the table is told.
_TRUSTED_SECONDS = 15.0
# Seconds. A sound proves this much of the silence before it and after it, and the next sound is waited for this long.
_PROVED_BEFORE, _PROVED_AFTER, _PATIENCE = 1.5, 2.0, 8.0
_LONGEST_SPAN = 1.0  # a longer one is reported in parts


class NoiseGate:
    """A gate shows itself by a sound that ends in silence, with no room to be heard before it."""

    def __init__(self) -> None:
        self._levels: deque[float] = deque(maxlen=_ROOM_FRAMES)  # since the last silence
        self._since_room = self._since_sound = math.inf

    @property
    def is_at_work(self) -> bool:
        return self._since_sound < min(_TRUSTED_SECONDS, self._since_room)

    @property
    def is_shut(self) -> bool:
        return self.is_at_work and not self._levels

    def is_dead(self, frame: Samples) -> bool:
        """Takes each frame in turn, and says whether a sound could have gone unheard in it."""
        self._since_room += FRAME_SECONDS
        self._since_sound += FRAME_SECONDS
        if not is_dead(frame):
            self._levels.append(20 * math.log10(frame.std()))
            if len(self._levels) == _ROOM_FRAMES and np.ptp(self._levels) < _STEADY_DB:
                self._since_room = 0
            return False
        # The first and last frames are partly silence, so their levels say nothing.
        inner = list(self._levels)[1:-1]
        was_sound = bool(inner) and (self.is_at_work or np.ptp(inner) > _STEADY_DB)
        if was_sound and self._since_room > _ROOM_REMEMBERED_SECONDS:
            self._since_sound = 0
        self._levels.clear()
        return not self.is_at_work


class GatedSilence:
    """A microphone muted by its own switch sends the same zeros as a shut gate.

    So silence counts only close to a sound that came through, such as the card's own slap. The microphone may have been
    muted just after that sound, so the silence behind it counts only once another has followed.
    """

    def __init__(self) -> None:
        self._shut_at = math.inf
        self.settled = math.inf  # the start of the silence that is neither proved nor reported

    def shut(self, at: float) -> list[Deaf]:
        if self._shut_at == math.inf:
            self._shut_at = self.settled = at
        until = at - _PROVED_BEFORE
        if at < self._shut_at + _PATIENCE or until < self.settled + _LONGEST_SPAN:
            return []
        since, self.settled = self.settled, until
        return _unproved(since, until)

    def end(self, at: float, by_sound: bool) -> list[Deaf]:
        """Otherwise the stream has ended, or the microphone is taken for dead."""
        since, in_time = self.settled, self.settled == self._shut_at
        self._shut_at = self.settled = math.inf
        return _unproved(since + _PROVED_AFTER * in_time, at - _PROVED_BEFORE) if by_sound else _unproved(since, at)


def _unproved(at: float, until: float) -> list[Deaf]:
    return [Deaf(round(at, 2), round(until, 2), "gated")] if at < until else []
