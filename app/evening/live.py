"""A live game: it joins a rig's devices to a table, one step at a time."""

import math
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass

import numpy as np

from cocotaki.app.devices.awake import Awake
from cocotaki.app.devices.rig import Rig, Shot, Spoken
from cocotaki.app.dialogue.announcer import Line, likely_lines
from cocotaki.app.evening.evening import Evening
from cocotaki.app.evening.hands_free import HandsFree
from cocotaki.app.evening.table import HOLE, Setup, Table
from cocotaki.audio import RATE, Samples
from cocotaki.referee.records import Record

# Seconds.
POLL = 0.02
BLIND_AFTER = 3.0
# The piles are looked for this long where they were, and then anywhere.
NEAR_SEARCH = 6.0


@dataclass(frozen=True, slots=True)
class Step:
    """What one step consumed, on the game's clock. The samples of successive steps join without a gap."""

    shot: Shot | None  # about 15 steps a second have one
    samples: Samples
    samples_at: float


class LiveGame:
    """Making one starts a session, or continues the one in `setup`; call `step` in a loop, then `finish`.

    All judging happens inside those calls, and `show` is called from them with each record once it is stored. The
    game and its `table` belong to one thread at a time; only `now` may be read from any. Between steps, give the
    table what people decide, dated `now`: `game.table.take(Paused(game.now, True))`.

    Steps go on after `table.over`, so that the win is spoken to its end and can be undone. Lost devices are
    announced and waited for; `rig.status` tells of them. In an `evening`, `hands_free.sequel` says when to finish.
    """

    def __init__(self, rig: Rig, setup: Setup, show: Callable[[Record], None], evening: Evening | None = None) -> None:
        self._rig = rig
        self._unspoken: deque[tuple[Line, Future[Spoken]]] = deque()
        self._followers = [show]
        self.table = Table(setup, self._show, self._speak)
        self.hands_free = HandsFree(self.table, setup, evening)
        self._followers.append(self.hands_free.note)
        rig.prepare(list(likely_lines(self.table.messages, list(self.table.referee.standing.hands))))
        self._tap, self._awake = rig.listen(), Awake()
        self._zero = self._tap.started - self.table.began
        self._heard = 0
        self._shown_at = self._seen_at = self._found_at = self._said_until = self.now
        self._blind = self._deaf = self._unsaved = False
        self._searching_since: float | None = self.now if setup.resumes else None
        self._search_widens_at = math.inf

    @property
    def now(self) -> float:
        """Seconds since the game began."""
        return round(self._rig.now - self._zero, 3)

    def step(self) -> Step:
        """Judge all new sound and the newest frame, after waiting a fiftieth of a second at most.

        However seldom it is called, only frames are skipped, never sound.
        """
        samples, samples_at = self._tap.read(POLL), self._tap.started - self._zero + self._heard / RATE
        self._heard += len(samples)
        # The listener must know of the referee's voice before it gets the samples that hold it.
        self._note_speech()
        self.hands_free.conversation.hear(self.table.hear(samples))
        shot = self._watch()
        self._tell_of_troubles()
        self.table.tick(self.now, self._blind or self.hands_free.pause_card.hides_piles)
        self.hands_free.step(self.now)
        return Step(shot, samples, samples_at)

    def finish(self) -> None:
        """Rule on what is still open and close the session. The rig stays open. A second call does nothing."""
        if self._tap.closed:
            return
        self._tap.close()
        self._awake.release()
        self.table.finish(self.now)
        self.hands_free.finish()
        self._note_speech()
        while self._unspoken:
            self._note_unspoken(self._unspoken.popleft()[0])

    def _show(self, record: Record) -> None:
        for follow in self._followers:
            follow(record)

    def _speak(self, line: Line) -> None:
        self._unspoken.append((line, self._rig.say(line.text)))

    def _note_speech(self) -> None:
        while self._unspoken and self._unspoken[0][1].done():
            line, future = self._unspoken.popleft()
            spoken = future.result()
            if len(spoken.samples):
                self.table.listener.own_voice(spoken.at - self._zero, spoken.samples)
                self.table.take(line.announced(spoken.at - self._zero, len(spoken.samples) / RATE))
            else:
                self._note_unspoken(line)

    def _note_unspoken(self, line: Line) -> None:
        announced = line.announced(max(self.now, self._said_until))
        self._said_until = announced.until
        self.table.take(announced)

    def _watch(self) -> Shot | None:
        shot = self._rig.frame(after=self._shown_at + self._zero)
        if shot and self.table.watcher.wants(at := shot.at - self._zero):
            self._shown_at = at
            self.hands_free.see(at, shot.picture)
            if not self.hands_free.pause_card.hides_piles:
                self._see(at, shot.picture)
            return Shot(at, shot.picture)
        if not self._blind and self.now - self._shown_at > BLIND_AFTER:
            self._blind = True
            self.table.miss(self._seen_at, self.now)
            self._say("spoken.no-picture")
        return None

    def _see(self, at: float, picture: np.ndarray) -> None:
        watcher = self.table.watcher
        hole = at - max(self._seen_at, self._found_at)  # whether the camera, sleep or a slow machine made it
        if hole > HOLE:
            self.table.miss(self._seen_at, at)
        if self._blind:
            self._say("spoken.picture-back")
        if hole > BLIND_AFTER and watcher.piles[0] is not None:
            # Many cards may have come, so the pile is read afresh, not as one more play.
            watcher.point_at(*(None if pile is None else tuple(pile.mean(0)) for pile in watcher.piles))
            self._searching_since, self._search_widens_at = at, at + NEAR_SEARCH
        elif at > self._search_widens_at:
            watcher.point_at(None, None)
            self._search_widens_at = math.inf
        self._seen_at, self._blind = at, False
        searching = watcher.piles[0] is None
        self.table.see(at, picture)
        if searching and watcher.piles[0] is not None:
            # The search is slow, and the first one loads the models. Before "Let's play", that hides no move.
            self._found_at = self.now
            if self._searching_since is not None:
                self.table.miss(self._searching_since, min(self.now, at + HOLE))
            self._searching_since, self._search_widens_at = None, math.inf

    def _tell_of_troubles(self) -> None:
        """That sound is lost, the announcer learns from the listener."""
        microphone = self._rig.status["microphone"].state
        if self._deaf and microphone == "on":
            self._say("spoken.sound-back")
        if microphone == "lost":
            self.table.listener.lose_microphone()
        self._deaf = microphone == "lost" or (self._deaf and microphone != "on")
        if self.table.unsaved and not self._unsaved:
            self._unsaved = True
            self._say("spoken.unsaved")

    def _say(self, key: str) -> None:
        self.table.say(Line(self.table.messages.text(key)), self.now)
