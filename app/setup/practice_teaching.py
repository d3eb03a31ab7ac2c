"""The practice round at the table, seen and heard by the same watcher and listener as a game."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from cocotaki.app.setup.framing import Piles
from cocotaki.app.setup.lessons import Classroom, Lesson
from cocotaki.app.setup.practice import Practice
from cocotaki.app.storage import home
from cocotaki.audio import Samples
from cocotaki.audio.listener import Listener
from cocotaki.referee.observations import Laid, Observation
from cocotaki.referee.wording.messages import ENGLISH, Messages, Refusal
from cocotaki.vision.watcher import Watcher

# Marks a helper's seat for the watcher. No player's name holds a comma.
HELPER = ","


class PracticeTeaching(Lesson):
    """It is never over by itself, so that its checks stay on the page until people close it."""

    def __init__(self, room: Classroom, hearing: bool) -> None:
        settings, voices = room.settings, home.load_voices(room.settings.voices)
        calls = voices.calls if voices.takes or settings.language == ENGLISH else ()
        words = Messages(settings.header().game.edition, settings.language)
        self.practice = Practice(words, list(settings.seats), calls if hearing else None)
        seats = settings.seats | {name + HELPER: bearing for name, bearing in settings.helpers.items()}
        self._watcher, self._listener = Watcher(home.load_deck(settings.deck), seats), Listener(voices)
        self.hearing = hearing
        self.hearing_since = 0.0  # the time of the first sample
        height, width = room.picture().shape[:2]
        discard, draw = (place and (place[0] * width, place[1] * height) for place in (settings.discard, settings.draw))
        self._watcher.point_at(discard, draw)

    @property
    def over(self) -> bool:
        return False

    @property
    def piles(self) -> Piles:
        return self._watcher.piles

    def see(self, at: float, picture: np.ndarray) -> None:
        if not self.practice.finished:
            self._take(self._watcher.see(at, picture))

    def hear(self, now: float, samples: Samples | None, listening: bool) -> None:
        """The referee makes the very calls that it asks for, so the listener gets silence while it speaks."""
        if samples is not None and not self.practice.finished:
            sounds = self._listener.feed(samples if listening else np.zeros_like(samples))
            since = self.hearing_since
            self._take(replace(sound, at=sound.at + since, until=sound.until + since) for sound in sounds)
        self.practice.tick(now, listening)

    def steer(self, move: str, face: str | None) -> None:
        if move not in ("skip", "none"):
            raise Refusal("error.no-lesson")
        (self.practice.skip if move == "skip" else self.practice.has_none)()

    def sentence(self) -> str:
        return self.practice.sentence

    def view(self) -> dict[str, Any]:
        practice, exercise, attempt = self.practice, self.practice.exercise, self.practice.attempt
        return {
            "kind": "practice",
            "sentence": practice.sentence,
            "done": max(0, practice.position),
            "all": len(practice.exercises),
            "finished": practice.finished,
            "rule": exercise and exercise.rule,
            "animal": exercise and exercise.animal,
            "colour": exercise and exercise.colour,
            "top": practice.top and str(practice.top),
            "player": attempt.player if exercise else None,
            "needs_card": bool(exercise and exercise.wants_card and not attempt.card),
            "checks": practice.checks.results,
            "troubles": practice.checks.troubles,
        }

    def _take(self, items: Iterable[Observation]) -> None:
        for item in items:
            self.practice.take(_with_helpers(item) if isinstance(item, Laid) else item)


def _with_helpers(laid: Laid) -> Laid:
    children = {seat.removesuffix(HELPER) for seat in laid.seats}
    return replace(laid, seats={name: laid.seats.get(name, 0) + laid.seats.get(name + HELPER, 0) for name in children})
