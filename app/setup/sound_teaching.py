"""The warm-up at the table: it asks aloud, and saves each take into its set as it is made."""

from collections import Counter
from typing import Any, Literal

from cocotaki.app.setup.lessons import Classroom, Lesson
from cocotaki.app.setup.warm_up import TAKES_A_CALL, Prompt, WarmUp, calls_of, prompts_for
from cocotaki.app.storage import home
from cocotaki.app.storage.shelves import VOICES, Slot
from cocotaki.audio.clips import TABLE
from cocotaki.audio.voices import Take, read_takes
from cocotaki.referee.cards import WORDS, plain_name
from cocotaki.referee.errors import InputError
from cocotaki.referee.wording.messages import ENGLISH, Refusal

# All calls, those that the set lacks, the words said to the referee, or the take with this number.
Wanted = Literal["all", "missing", "words"] | int


class SoundTeaching(Lesson):
    def __init__(self, room: Classroom, voices: str | None, wanted: Wanted) -> None:
        """Without `voices`, it begins a new set."""
        settings, edition = room.settings, room.settings.chosen_edition()
        self._room, self._slot, self._saved = room, Slot(VOICES, voices), 0
        self._animals = settings.animals or edition.animals
        self._calls = calls_of(edition, self._animals)
        rival = None if voices == settings.voices else settings.voices
        self._known_before = _takes_in(rival) & Counter(self._calls * TAKES_A_CALL)
        known = list(home.load_voices(voices).takes)
        if isinstance(wanted, int):
            if not 0 <= wanted < len(known):
                raise Refusal("shelf.gone")
            known.insert(0, known.pop(wanted))  # the first of its kind is the one that is replaced
        self.warm_up = WarmUp(self._prompts(wanted, known), known, self._calls)

    @property
    def over(self) -> bool:
        return self.warm_up.prompt is None

    def steer(self, move: str, face: str | None) -> None:
        if move in ("skip", "again"):
            self.warm_up.move(1 if move == "skip" else -1)
        elif move == "keep":
            self.warm_up.keep_anyway()
        else:
            raise Refusal("error.no-lesson")

    def sentence(self) -> str:
        if prompt := self.warm_up.prompt:
            return self._complaint() or self._question(prompt)
        if not any(self.warm_up.made):
            return self._room.messages.text("sounds.nothing")
        if self._knows_less:
            return self._room.messages.text("sounds.shelved")
        whole = self.warm_up.voices().calls >= set(self._calls)
        return self._room.messages.text("sounds.finished" if whole else "sounds.kept")

    def view(self) -> dict[str, Any]:
        warm_up, trouble = self.warm_up, self.warm_up.trouble
        prompt = warm_up.prompts[warm_up.position]
        return {
            "kind": "sounds",
            **prompt._asdict(),
            "question": self._question(prompt),
            "done": warm_up.position,
            "all": len(warm_up.prompts),
            "made": warm_up.made,
            "trouble": trouble and trouble.flaw,
            "complaint": self._complaint(),
            "may_keep": bool(trouble and trouble.take),
        }

    def keep(self) -> None:
        """A new set that was broken off, or knows less, is on the shelf but not played with until people choose it."""
        if self.warm_up.changes != self._saved:
            self._saved = self.warm_up.changes  # a full disk is told once a take, and the next take tries again
            if (voices := self.warm_up.voices()).takes:
                self._slot.save(voices.save)
            else:
                self._slot.empty()
            self._room.change({})
        is_new = self._slot.name != self._room.settings.voices
        if self.over and is_new and not self._knows_less and self._slot.is_filled:
            self._room.change({"voices": self._slot.name})

    @property
    def _knows_less(self) -> bool:
        return not self._known_before <= Counter(take.call for take in self.warm_up.voices().takes)

    def _prompts(self, wanted: Wanted, known: list[Take]) -> list[Prompt]:
        players = list(self._room.settings.seats)
        # In English the words are built in.
        words = list(WORDS) if wanted == "words" or self._room.settings.language != ENGLISH else []
        if wanted == "all":
            return prompts_for(players, self._calls) + prompts_for(players, words, everyone=False)
        if wanted == "words":
            return prompts_for(players, words, everyone=False)
        if wanted == "missing":
            have = Counter(take.call for take in known)
            missing = [call for call in (*self._calls, *words) if have[call] < TAKES_A_CALL]
            return prompts_for(players, missing, everyone=False)
        call, speaker = known[0].call, known[0].speaker
        return [Prompt(next((name for name in players if plain_name(name) == speaker), speaker), call)]

    def _question(self, prompt: Prompt) -> str:
        messages, key = self._room.messages, f"sounds.ask-{prompt.call}"
        if key not in messages.catalogue():
            key = "sounds.ask" if prompt.call in self._animals else "sounds.ask-word"
        player = messages.text("sounds.anyone") if prompt.player == TABLE else prompt.player
        return messages.text(key, player=player, call=messages.name(prompt.call))

    def _complaint(self) -> str | None:
        trouble, messages = self.warm_up.trouble, self._room.messages
        return messages.text(f"sounds.{trouble.flaw}", call=messages.name(trouble.like or "")) if trouble else None


def _takes_in(voices: str | None) -> Counter[str]:
    try:
        return Counter(call for call, _, _ in (read_takes(home.voices_path(voices)) if voices else ()))
    except InputError:  # a damaged set is the very reason to begin another
        return Counter()
