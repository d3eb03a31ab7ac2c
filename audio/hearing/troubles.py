"""What has been wrong with the sound for a while, so that the family can be told."""

from collections import deque
from dataclasses import dataclass
from typing import Literal

import numpy as np

from cocotaki.audio import Samples
from cocotaki.audio.hearing.energy import frames_of
from cocotaki.referee.cards import NOISE, TALK
from cocotaki.referee.observations import Heard

Trouble = Literal["very-quiet", "clipping", "gated", "constant-talk", "loud-room"]

QUIET_PEAK = 0.02
_CLIPPED_SHARE = 0.005
_LASTING_SECONDS = 30.0
_TALK_SHARE = 0.35  # even a television pauses between words
# Before that much time has passed, it takes a larger share, of at least this many seconds.
_EARLY_TALK_SHARE, _EARLY_SECONDS = 0.6, 10.0
_VOICES_JUDGED, _FEWEST_VOICES = 10, 5
# Talk that is no louder than this many times the usual is more of the same.
_ABOVE_BACKGROUND = 2.0
# Talk that is this many times softer than the softest of the latest calls hides none: 12 dB.
_BELOW_CALLS = 4.0
_CALLS_COMPARED, _FEWEST_CALLS = 20, 2
NO_SIGN_OF_A_CALL = 0.1
_SYLLABLE_FRAMES = 3
# The room is too loud when a quarter of what lies between the voices comes this close to the calls: 12 dB.
_ABOVE_ROOM, _ROOM_FRAMES = 4.0, 250


def is_clipped(samples: Samples) -> bool:
    peak = np.abs(samples).max()
    return bool(peak > 0.9 and np.mean(np.abs(samples) > 0.97 * min(peak, 1)) > _CLIPPED_SHARE)


@dataclass(frozen=True, slots=True)
class _Voice:
    heard: Heard
    peak: float
    level: float
    is_clipped: bool

    @property
    def is_talk(self) -> bool:
        return self.heard.likeliest == TALK


class Troubles:
    def __init__(self) -> None:
        self._latest: deque[_Voice] = deque(maxlen=_VOICES_JUDGED)
        self._talk: deque[_Voice] = deque()
        self._call_levels: deque[float] = deque(maxlen=_CALLS_COMPARED)
        self._levels: deque[tuple[float, float]] = deque(maxlen=_ROOM_FRAMES)  # with their times
        self._gated_at, self._is_room_loud = -np.inf, False

    def note(self, heard: Heard, samples: Samples) -> None:
        if heard.likeliest != NOISE:
            voice = _Voice(heard, float(np.abs(samples).max()), _held_level(samples), is_clipped(samples))
            self._latest.append(voice)
            self._talk += [voice] if voice.is_talk else []
            if sign_of_a_call(heard) > 0.5:
                self._call_levels.append(voice.level)
                self._judge_room()
            while self._talk and self._talk[0].heard.until < heard.until - _LASTING_SECONDS:
                self._talk.popleft()

    def note_frame(self, at: float, frame: Samples) -> None:
        self._levels.append((at, float(frame.std())))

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
        if self._is_room_loud:
            return "loud-room"
        # A very quiet microphone rounds the room to zeros too, and needs other advice.
        is_loud_enough = any(voice.peak >= QUIET_PEAK for voice in self._latest)
        return "gated" if is_loud_enough and now - self._gated_at < _LASTING_SECONDS else None

    def is_background(self, heard: Heard, samples: Samples) -> bool:
        """Whether this is more of a talk that never stops, which may well be a television's."""
        if heard.likeliest != TALK or not self._is_talk_constant(heard.until):
            return False
        return bool(_held_level(samples) < _ABOVE_BACKGROUND * np.median([voice.level for voice in self._talk]))

    def is_murmur(self, heard: Heard, samples: Samples) -> bool:
        """Whether this is such talk, and so far below the players' calls that it is only the room's noise."""
        if len(self._call_levels) < _FEWEST_CALLS or sign_of_a_call(heard) > NO_SIGN_OF_A_CALL:
            return False
        is_faint = _BELOW_CALLS * _held_level(samples) < min(self._call_levels)
        return bool(is_faint and sum(heard.words.values()) < NO_SIGN_OF_A_CALL and self.is_background(heard, samples))

    def could_hide_a_call(self, level: float) -> bool:
        """Whether a noise of this RMS is above the softest of the latest calls. Until there are some, any may."""
        return level > min(self._call_levels, default=0)

    def _judge_room(self) -> None:
        """Automatic gain turns the room's noise up whenever nobody speaks. A fan does the same."""
        voices = [voice.heard for voice in self._latest]
        room = [level for at, level in self._levels if not any(each.at <= at <= each.until for each in voices)]
        if room and len(self._call_levels) >= _FEWEST_VOICES:
            self._is_room_loud = bool(_ABOVE_ROOM * np.quantile(room, 0.75) > np.median(self._call_levels))

    def _is_talk_constant(self, now: float) -> bool:
        recent = (voice.heard for voice in self._talk if voice.heard.until > now - _LASTING_SECONDS)
        enough = min(_TALK_SHARE * _LASTING_SECONDS, _EARLY_TALK_SHARE * max(now, _EARLY_SECONDS))
        return sum(heard.until - heard.at for heard in recent) > enough


def _held_level(samples: Samples) -> float:
    """The most that is kept up for a syllable's length, which a card's slap is not."""
    return float(np.sort(frames_of(samples).std(1))[-_SYLLABLE_FRAMES:].min())


def sign_of_a_call(heard: Heard) -> float:
    named = (odds for call, odds in heard.calls.items() if call not in (TALK, NOISE))
    return max([*named, *heard.present.values()], default=0)
