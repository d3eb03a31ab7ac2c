"""The set-up's live parts: the preview, and at most one lesson (seats, cards or sounds) at a time."""

from collections.abc import Callable, Mapping
from itertools import count
from typing import Any

import numpy as np

from cocotaki.app.devices.rig import Rig, Shot, Tap
from cocotaki.app.setup.deck_lesson import DeckLesson, faces_of
from cocotaki.app.setup.framing import Framing, outlines
from cocotaki.app.setup.seating import Seating, Sitter
from cocotaki.app.setup.warm_up import WarmUp, calls_of
from cocotaki.app.storage import home
from cocotaki.app.storage.settings import Settings
from cocotaki.referee.cards import Card
from cocotaki.referee.errors import InputError
from cocotaki.referee.messages import Messages
from cocotaki.referee.refusal import Refusal
from cocotaki.referee.typed import parse_card
from cocotaki.vision.deck import Deck

VOICES = "our voices"
# Seconds.
FRAME_GAP, ECHO = 0.06, 0.3


class Preparing:
    def __init__(self, rig: Rig, settings: Settings, change: Callable[[Mapping[str, Any]], None]) -> None:
        """`change` stores what a lesson has found in the settings."""
        self._rig, self._settings, self._change = rig, settings, change
        self._framing: Framing | None = None
        self._shot: Shot | None = None
        self._tap: Tap | None = None
        self._asked: object = None
        self._spoke_at, self._deck_name, self._saved = 0.0, "", 0
        self.lesson: Seating | DeckLesson | WarmUp | None = None
        self.follow(settings)

    def follow(self, settings: Settings) -> None:
        if any(getattr(settings, key) != getattr(self._settings, key) for key in ("camera", "mirrored", "discard")):
            self._framing = None
        self._settings, self._edition = settings, settings.chosen_edition()
        self._messages = Messages(self._edition, settings.language)

    def step(self, attended: bool) -> None:
        """With nobody on the set-up page, a lesson waits and learns nothing."""
        lesson, samples = self.lesson, self._tap.read() if self._tap else None
        if isinstance(lesson, WarmUp) and samples is not None:
            self._spoke_at = self._rig.now if self._rig.speaking else self._spoke_at
            lesson.hear(samples, listening=attended and self._rig.now > self._spoke_at + ECHO)
        elif attended and (shot := self._rig.frame(after=self._shot.at + FRAME_GAP if self._shot else -1)):
            self._shot = shot
            if self._framing is None:
                self._framing = Framing(home.load_deck(None), self._settings.discard)
            (lesson if isinstance(lesson, Seating | DeckLesson) else self._framing).see(shot.at, shot.picture)
        self._move_on()

    def find_seats(self) -> None:
        settings, pile = self._settings, self._framing.piles[0] if self._framing else None
        if pile is None:
            raise Refusal("advice.no-card")
        sitters = [Sitter(name, helper) for name in settings.seats for helper in (False, True)]
        sitters = [sitter for sitter in sitters if not sitter.is_helper or sitter.player in settings.helpers]
        self._begin(Seating(sitters, self._picture(), pile))

    def teach_cards(self, afresh: bool) -> None:
        """A new deck gets a new name, so a lesson that goes wrong cannot harm the old one."""
        name = None if afresh else self._settings.deck
        known = home.load_deck(name).takes if name else []
        self._begin(DeckLesson(faces_of(self._animals, self._edition.wild), known))
        names = ("our cards" if number == 1 else f"our cards {number}" for number in count(1))
        self._deck_name, self._saved = name or next(name for name in names if name not in home.deck_names()), 0

    def warm_up(self) -> None:
        if self._rig.status["microphone"].state in ("off", "lost"):
            raise Refusal("error.no-microphone")
        self._begin(WarmUp(list(self._settings.seats), calls_of(self._edition, self._animals)))
        self._tap = self._rig.listen()

    def steer(self, move: str, face: str | None) -> None:
        match self.lesson, move:
            case DeckLesson() as lesson, "skip":
                lesson.skip()
            case DeckLesson() as lesson, "take":
                lesson.take_now(self._picture())
            case DeckLesson() as lesson, "again" if face:
                lesson.ask_for(face if face in lesson.faces else self._new_face(face))
            case DeckLesson() as lesson, "done":
                self._keep_cards(lesson, choose=True)
                self.stop()
            case WarmUp() as lesson, "skip" | "again":
                lesson.move(1 if move == "skip" else -1)
            case _, "stop":
                self.stop()
            case _:
                raise Refusal("error.no-lesson")

    def stop(self) -> None:
        """Cards that were taught are kept, but a deck that was broken off is not played with."""
        if isinstance(self.lesson, DeckLesson):
            self._keep_cards(self.lesson, choose=False)
        if self._tap:
            self._tap.close()
        self.lesson = self._tap = self._asked = None

    def view(self) -> dict[str, Any]:
        piles = self._framing.piles if self._framing else (None, None)
        lesson: dict[str, Any] | None = None
        match self.lesson:
            case Seating(waiting=[sitter, *_], bearings=bearings):
                seats = {each.player: round(seat) for each, seat in bearings.items() if not each.is_helper}
                lesson = {"kind": "seats", **sitter._asdict(), "seats": seats}
            case DeckLesson(faces=faces, waiting=waiting, takes=takes, trouble=trouble, card=card):
                # The number changes with the photo, so that the page fetches it again.
                photos = {name: id(photo) for name, photo in takes}
                lesson = {"kind": "cards", "faces": faces, "waiting": waiting[:], "photos": photos, "trouble": trouble}
                piles = card, None
            case WarmUp(prompt=prompt, position=position, prompts=prompts, refused=refused, fault=fault) if prompt:
                lesson = {"kind": "sounds", **prompt._asdict(), "done": position, "all": len(prompts)}
                lesson |= {"trouble": "too-long" if refused else fault, "question": self._question(*prompt)}
        return {
            "advice": self._framing.advice if self._framing else None,
            "piles": outlines(piles, self._shot.picture if self._shot else None),
            "lesson": lesson,
        }

    @property
    def _animals(self) -> tuple[str, ...]:
        return self._settings.animals or self._edition.animals

    def _picture(self) -> np.ndarray:
        if (shot := self._rig.frame()) is None:
            raise Refusal("page.no-picture")
        return shot.picture

    def _new_face(self, typed: str) -> str:
        try:
            return str(parse_card(typed, self._edition))
        except InputError as error:
            raise Refusal("error.card") from error

    def _begin(self, lesson: Seating | DeckLesson | WarmUp) -> None:
        self.stop()
        self.lesson = lesson

    def _move_on(self) -> None:
        text = self._messages.text
        match self.lesson:
            case Seating(waiting=[sitter, *_]):
                who = text("players.helper", player=sitter.player) if sitter.is_helper else sitter.player
                self._ask(sitter, text("players.reach", player=who))
            case Seating(bearings=bearings):
                self.stop()
                players = [
                    {"name": name, "seat": bearings.get(Sitter(name)), "helper": bearings.get(Sitter(name, True))}
                    for name in self._settings.seats
                ]
                self._change({"players": players})
                self._rig.say(text("players.marked"))
            case DeckLesson(waiting=[]) as lesson:
                self._keep_cards(lesson, choose=True)
            case WarmUp(prompt=prompt, position=position) if prompt:
                self._ask(position, self._question(*prompt))
            case WarmUp() as lesson:
                self.stop()
                if (voices := lesson.voices()).takes:
                    voices.save(home.voices_path(VOICES))
                    self._change({"voices": VOICES})
                    self._rig.say(text("sounds.finished"))

    def _question(self, player: str, call: str) -> str:
        key = f"sounds.ask-{call}"
        if key not in self._messages.catalogue():
            key = "sounds.ask" if call in self._animals else "sounds.ask-word"
        return self._messages.text(key, player=player, call=self._messages.name(call))

    def _ask(self, prompt: object, sentence: str) -> None:
        if prompt != self._asked:
            self._asked = prompt
            self._rig.say(sentence)

    def _keep_cards(self, lesson: DeckLesson, choose: bool) -> None:
        if not any(Card.parse(name).colour for name, _ in lesson.takes):
            return
        if lesson.taken != self._saved:
            Deck(lesson.takes).save(home.deck_path(self._deck_name))
            self._saved = lesson.taken
            if self._settings.deck == self._deck_name:
                self._change({})  # which faces it lacks has changed
        if choose and self._settings.deck != self._deck_name:
            self._change({"deck": self._deck_name})
