"""Tells a microphone that gives nothing from one whose system sends exact zeros between the sounds."""

import math
from collections import deque

import numpy as np

from cocotaki.audio import Samples
from cocotaki.audio.hearing.energy import FRAME_SECONDS, is_dead

# An open microphone hears the room all the time: a sound that stays within _STEADY_DB for longer than any moo.
_ROOM_FRAMES, _STEADY_DB = 60, 8.0
_ROOM_REMEMBERED_SECONDS = 10.0
# A microphone muted by its own switch sends the same zeros as a shut gate. So only a sound that comes through, such as
# the card's own slap, proves the silence around it.
PROVED_BEFORE_SECONDS, _PROVED_AFTER_SECONDS = 1.5, 2.0
# A gate that has let nothing through for this long is taken for a dead microphone, of which the table is told.
_TRUSTED_SECONDS = 15.0


class NoiseGate:
    """A gate shows itself by a sound that ends in silence, with no room to be heard before it."""

    def __init__(self) -> None:
        self._levels: deque[float] = deque(maxlen=_ROOM_FRAMES)  # since the last silence
        self._since_room = self._since_sound = math.inf
        self._silent_for = 0.0

    @property
    def is_at_work(self) -> bool:
        return self._since_sound < min(_TRUSTED_SECONDS, self._since_room)

    @property
    def is_unproved(self) -> bool:
        """Whether the gate has been shut for so long that the microphone may have been muted meanwhile."""
        return self._silent_for > _PROVED_AFTER_SECONDS

    def is_dead(self, frame: Samples) -> bool:
        """Takes each frame in turn, and says whether a sound could have gone unheard in it."""
        self._since_room += FRAME_SECONDS
        self._since_sound += FRAME_SECONDS
        self._silent_for += FRAME_SECONDS
        if not is_dead(frame):
            self._silent_for = 0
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
