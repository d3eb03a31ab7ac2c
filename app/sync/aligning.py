"""Moves sounds onto the picture's clock before the referee gets them, so the log holds aligned times.

With no lag, every sound passes through unchanged. See docs/lag.md.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from cocotaki.app.sync.lag import Lag
from cocotaki.app.sync.lag_model import LATEST_PICTURE, LATEST_SOUND
from cocotaki.referee.observations import Deaf, Heard, Laid, Sound
from cocotaki.referee.records import Clock, Header

# Seconds after a card by which its call has come under any lag, even if it is off the beat.
PATIENCE = LATEST_SOUND + 1.5
# Seconds for which a call waits for its card, unless the picture is known to be later still.
CARD_DUE = 4.0
REMEMBERED = 100


@dataclass(slots=True)
class _Passed:
    heard: Heard  # as the listener dated it
    lag: float
    misplaced: bool = False


class Aligner:
    def __init__(self, header: Header) -> None:
        self._lag, self._windows = Lag(header.game.edition), header.windows
        self._waiting: deque[Sound] = deque()
        self._passed: deque[_Passed] = deque(maxlen=REMEMBERED)
        self._cards: deque[Laid] = deque()  # whose calls may not have been ruled on
        self._heard = 0.0

    @property
    def lag(self) -> float:
        """Seconds by which the picture is behind the sound."""
        return self._lag.seconds

    @property
    def is_lost(self) -> bool:
        """Whether picture and sound are too far apart to be matched."""
        return self._lag.is_too_long

    def see(self, card: Laid) -> None:
        self._lag.note(card)
        self._cards.append(card)

    def hear(self, sounds: Iterable[Sound]) -> None:
        for sound in sounds:
            self._lag.note(sound)
            self._waiting.append(sound)

    def advance(self, clock: Clock, slaps: Sequence[float]) -> tuple[list[Sound], Clock]:
        """The sounds that can be handed on, and `clock` with what is still unsure marked.

        At a table that has shown itself in step nothing is held back, so that a cue can come at once. If a lag may just
        have begun, only `in_step` waits.
        """
        if self._cards or self._waiting or self._passed:
            self._lag.update(clock, slaps)
        sounds: list[Sound] = [*self._misplaced(), *self._given_up(clock.heard + min(0, self.lag) - PATIENCE)]
        while self._waiting and not self._must_wait(self._waiting[0], clock):
            sounds.append(self._moved(self._waiting.popleft()))
        limits = [min(clock.heard + self.lag, max(clock.at, clock.heard))]
        limits += [sound.at + self.lag for sound in self._waiting]
        unsure = [card.at for card in self._cards if not self._lag.fits(card)]
        self._heard = max(self._heard, min(limits if self._lag.is_steady else limits + unsure))
        unsure += [each.heard.at + each.lag for each in self._passed if self._is_unplaced(each.heard, clock)]
        return sounds, replace(clock, heard=round(self._heard, 3), in_step=min(unsure, default=None))

    def flush(self) -> list[Sound]:
        sounds = [*self._given_up(math.inf), *map(self._moved, self._waiting)]
        self._waiting.clear()
        return sounds

    def original(self, heard: Heard) -> Heard:
        """An utterance as the listener dated it."""
        return next((each.heard for each in self._passed if _later(each.heard, each.lag).at == heard.at), heard)

    def _must_wait(self, sound: Sound, clock: Clock) -> bool:
        if not isinstance(sound, Heard) or self._lag.is_steady or self._is_overdue(sound, clock):
            return False
        early = self.lag > 0 and clock.seen < sound.at + self.lag  # the lag may have shrunk by the time it is due
        return early or not self._lag.can_place(sound)

    def _is_unplaced(self, heard: Heard, clock: Clock) -> bool:
        return not (self._is_overdue(heard, clock) or self._lag.can_place(heard))

    def _is_overdue(self, heard: Heard, clock: Clock) -> bool:
        return clock.seen > heard.at + max(CARD_DUE, self.lag + self._lag.tolerance)

    def _moved(self, sound: Sound) -> Sound:
        if isinstance(sound, Heard):
            self._passed.append(_Passed(sound, self.lag))
        return _later(sound, self.lag)

    def _misplaced(self) -> Iterator[Deaf]:
        """A call that was handed on under a wrong lag counts neither where it was put, nor where it was made."""
        for each in self._passed:
            open_still = each.heard.until + max(each.lag, self.lag) > self._heard - LATEST_PICTURE
            if open_still and not each.misplaced and abs(each.lag - self.lag) > self._lag.tolerance:
                each.misplaced = True
                yield from (_out_of_step(each.heard.at + lag, each.heard.until + lag) for lag in (each.lag, self.lag))

    def _given_up(self, before: float) -> Iterator[Deaf]:
        """The calls of a card are not judged if the lag is unsure even after all of them have been heard."""
        while self._cards and self._cards[0].at < before:
            if not self._lag.fits(card := self._cards.popleft()):
                yield _out_of_step(card.at - self._windows.call_before, card.at + self._windows.call_after)


def _out_of_step(at: float, until: float) -> Deaf:
    return Deaf(round(max(0, at), 2), round(max(0, until), 2), "out-of-step")


def _later(sound: Sound, seconds: float) -> Sound:
    if not seconds:
        return sound
    return replace(sound, at=round(max(0, sound.at + seconds), 3), until=round(max(0, sound.until + seconds), 3))
