"""The set-up's live parts: the preview, and at most one lesson (seats, cards, sounds or practice) at a time."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from cocotaki.app.devices.rig import Rig, Shot, Tap
from cocotaki.app.setup.card_teaching import CardTeaching
from cocotaki.app.setup.framing import Framing, outlines
from cocotaki.app.setup.lessons import Classroom, Lesson
from cocotaki.app.setup.practice_teaching import PracticeTeaching
from cocotaki.app.setup.seating import SeatTeaching
from cocotaki.app.setup.sound_teaching import SoundTeaching, Wanted
from cocotaki.app.storage import home
from cocotaki.app.storage.settings import Settings
from cocotaki.app.storage.sheets import Sheet
from cocotaki.referee.wording.messages import Messages, Refusal

# Seconds.
FRAME_GAP, ECHO = 0.06, 0.3


class Preparing:
    def __init__(self, rig: Rig, settings: Settings, change: Callable[[Mapping[str, Any]], object]) -> None:
        """`change` stores what a lesson has found in the settings."""
        self._rig = rig
        self._room = Classroom(settings, Messages(settings.chosen_edition(), settings.language), change, self._picture)
        self._framing: Framing | None = None
        self._shot: Shot | None = None
        self._tap: Tap | None = None
        self._said: str | None = None
        self._spoke_at = 0.0
        self.lesson: Lesson | None = None

    def follow(self, settings: Settings) -> None:
        room = self._room
        if any(getattr(settings, key) != getattr(room.settings, key) for key in ("camera", "mirrored", "discard")):
            self._framing = None
        room.settings, room.messages = settings, Messages(settings.chosen_edition(), settings.language)

    def step(self, attended: bool) -> None:
        """With nobody on the set-up page, a lesson waits and learns nothing."""
        lesson, samples = self.lesson, self._tap.read() if self._tap else None
        self._spoke_at = self._rig.now if self._rig.speaking else self._spoke_at
        listening = attended and self._rig.now > self._spoke_at + ECHO
        if isinstance(lesson, PracticeTeaching):
            lesson.hear(self._rig.now, samples, listening)
        if isinstance(lesson, SoundTeaching) and samples is not None:
            lesson.warm_up.hear(samples, listening)
        elif attended and (shot := self._rig.frame(after=self._shot.at + FRAME_GAP if self._shot else -1)):
            self._shot = shot
            if self._framing is None:
                self._framing = Framing(home.load_deck(None), self._room.settings.discard)
            (lesson or self._framing).see(shot.at, shot.picture)
        self._move_on()

    def find_seats(self) -> None:
        self._picture()  # without a camera, that is the thing to say
        if (pile := self._framing.piles[0] if self._framing else None) is None:
            raise Refusal("advice.no-card")
        self._begin(SeatTeaching(self._room, pile))

    def teach_cards(self, afresh: bool, only: Sequence[str] = ()) -> None:
        """A new box gets a new name, so a lesson that goes wrong cannot harm the old one."""
        box = None if afresh else self._room.settings.deck
        if box and (Sheet.load(home.deck_path(box)) or Sheet()).pictures:
            raise Refusal("new-cards.check-first")  # or the sheet would bring back what the lesson has put right
        self._begin(CardTeaching(self._room, box, only))

    def warm_up(self, afresh: bool = False, wanted: Wanted = "all", voices: str | None = None) -> None:
        """Of the chosen set, or of other `voices`, which are then chosen only once they are taught."""
        if self._rig.status["microphone"].state in ("off", "lost"):
            raise Refusal("error.no-microphone")
        self._begin(SoundTeaching(self._room, None if afresh else voices or self._room.settings.voices, wanted))
        self._tap = self._rig.listen() if self.lesson else None

    def practise(self) -> None:
        """Without a microphone, only the cards are practised."""
        lesson = PracticeTeaching(self._room, hearing=self._rig.status["microphone"].state not in ("off", "lost"))
        self._begin(lesson)
        if lesson.hearing:
            self._tap = self._rig.listen()
            lesson.hearing_since = self._tap.started

    def steer(self, move: str, face: str | None) -> None:
        if move == "stop":
            self.stop()
        elif self.lesson is None:
            raise Refusal("error.no-lesson")
        else:
            self.lesson.steer(move, face)
            self._move_on()

    def stop(self) -> None:
        """All that was taught has been saved already."""
        if self._tap:
            self._tap.close()
        self.lesson = self._tap = self._said = None

    def view(self) -> dict[str, Any]:
        piles = self._framing.piles if self._framing else (None, None)
        if isinstance(self.lesson, CardTeaching):
            piles = self.lesson.cards.card, None
        elif isinstance(self.lesson, PracticeTeaching):
            piles = self.lesson.piles
        return {
            "advice": self._framing.advice if self._framing else None,
            "piles": outlines(piles, self._shot.picture if self._shot else None),
            "lesson": self.lesson.view() if self.lesson else None,
        }

    def _picture(self) -> np.ndarray:
        if shot := self._rig.frame():
            return shot.picture
        raise Refusal("camera.missing" if self._rig.status["camera"].state == "lost" else "page.no-picture")

    def _begin(self, lesson: Lesson) -> None:
        self.stop()
        self.lesson = lesson
        self._move_on()

    def _move_on(self) -> None:
        if (lesson := self.lesson) is None:
            return
        if lesson.over:
            self.stop()
        lesson.keep()
        # Nothing is queued behind a sentence, so a question that is skipped meanwhile is never asked.
        if (lesson.over or not self._rig.speaking) and (sentence := lesson.sentence()) != self._said:
            self._said = sentence
            if sentence:
                self._rig.say(sentence)
