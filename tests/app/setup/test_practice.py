from types import SimpleNamespace

import numpy as np
import pytest
import staged
from observed import CALLS, drew, heard, laid, taken_back

from cocotaki.app.devices.rig import Shot, Status
from cocotaki.app.setup.exercises import exercises_for
from cocotaki.app.setup.practice import Practice
from cocotaki.app.setup.preparing import Preparing
from cocotaki.app.storage.settings import Settings
from cocotaki.audio import RATE
from cocotaki.datasets.speech.bank import clip_bank
from cocotaki.referee.edition import rulebook
from cocotaki.referee.edition_files import edition_files, load_edition
from cocotaki.referee.observations import Heard, Opened
from cocotaki.referee.wording.messages import Messages, languages

PLAYERS = ("Ann", "Ben", "Cy")


class Round:
    """A practice round whose pile has been found. Each deed takes a second, and returns what is said next."""

    def __init__(self, skip_to=None, calls=CALLS):
        self.practice, self.now = Practice(Messages(rulebook()), PLAYERS, calls), 0
        self.practice.take(Opened(0, {"blue cow": 1}))
        while skip_to and self.rule != skip_to:
            self.practice.skip()

    @property
    def rule(self):
        return self.practice.exercise and self.practice.exercise.rule

    def wait(self, seconds, waiting=True):
        for _ in range(seconds):
            self.now += 1
            self.practice.tick(self.now, waiting)
        return self.practice.sentence

    def do(self, deed, *more):
        self.wait(1)
        self.practice.take(deed(self.now, *more))
        return self.practice.sentence

    def play_through(self, arms=None):
        cards = ["blue dog", "green cat", "red cow", "red lion", "green frog", "blue donkey", "butterfly"]
        for turn, (card, call) in enumerate(
            zip(cards, [None, "cat", None, "greeting", "frog", "donkey", None], strict=True)
        ):
            self.do(laid, (arms or PLAYERS)[turn % 3], card)
            self.do(heard, call) if call else self.wait(3)
        self.do(drew, "Ben")
        return self.do(heard, "last card")


def test_a_whole_round_teaches_each_rule_and_finds_the_devices_in_order():
    game = Round()
    assert game.practice.sentence.endswith("Ann, lay a card that fits. You need blue, or a cow.")
    assert game.play_through().endswith("That is the end of the practice. Shuffle, and deal for the real game!")
    assert game.practice.checks.results == {"camera": (7, 7), "seats": (3, 3), "microphone": (5, 5), "draw": (1, 1)}


def test_swapped_seats_come_to_light():
    game = Round()
    assert "Please check the seats." in game.play_through(arms=("Ann", "Cy", "Ben"))
    assert game.practice.checks.troubles == ["seats"]


def test_a_wrong_card_is_named_and_may_be_tried_again():
    game = Round()
    assert game.do(laid, "Ann", "green dog").startswith("That is the green dog. Ann, lay a card that fits.")
    game.do(taken_back, "Ann")
    assert game.do(laid, "Ann", "yellow cow").startswith("Well done!")


@pytest.mark.parametrize(
    "none",
    [
        lambda game: game.do(drew, "Ben"),
        lambda game: game.do(lambda at: Heard(at, at + 0.3, {"talk": 1}, words={"no": 0.9})),
        lambda game: game.practice.has_none(),
        lambda game: [game.do(laid, "Ben", card) for card in ("blue dog", {})],
        lambda game: game.wait(26),
    ],
    ids=["draws", "says no", "button", "wrong cards", "silence"],
)
def test_a_child_with_no_such_card_passes_it_to_anyone(none):
    game = Round("skip")
    none(game)
    assert game.practice.sentence == "No matter. Anyone, lay a frog."
    game.do(laid, "Cy", "red frog")
    assert "donkey" in game.wait(3)
    assert game.practice.checks.results["seats"] == (0, 0)


def test_a_rule_whose_card_nobody_has_is_left_behind():
    game = Round("wild")
    game.do(drew, "Ann")
    assert game.do(drew, "Cy").startswith("Never mind, on we go. When you cannot play, you draw.")


def test_a_missing_call_is_taught_once_and_then_counts_against_the_microphone():
    game = Round("sound")
    game.do(laid, "Ben", "green cow")
    game.do(heard, "cat")
    assert game.wait(4) == "I did not hear it. Cows say moo! Now you!"
    assert game.wait(8).startswith("Never mind")
    assert game.practice.checks.troubles == ["microphone"]


def test_a_call_on_red_is_hushed_but_talk_is_not():
    for word, answer in (("dog", "Hush"), ("talk", "Great!")):
        game = Round("silent")
        game.do(laid, "Cy", "red dog")
        game.do(heard, word)
        assert game.wait(2).startswith(answer)


def test_an_untaught_call_is_any_voice_and_no_microphone_asks_for_none():
    untaught, deaf = Round("sound", calls=()), Round("sound", calls=None)
    for game in (untaught, deaf):
        game.do(laid, "Ben", "green cow")
    assert (untaught.rule, deaf.rule) == ("sound", "silent")
    untaught.do(heard, "talk")
    assert untaught.rule == "silent"
    assert "last" not in [exercise.rule for exercise in deaf.practice.exercises]


def test_it_waits_while_it_speaks_and_gives_up_on_an_empty_table():
    game = Round()
    assert game.wait(300, waiting=False) == Round().practice.sentence
    assert game.wait(90) == "I see nobody playing, so I will stop here."
    assert game.practice.finished


@pytest.mark.parametrize("language", [language.code for language in languages()])
@pytest.mark.parametrize("name", edition_files())
def test_every_edition_can_be_practised_and_every_seat_lays_a_card(name, language):
    edition = load_edition(name)
    words = Messages(edition.with_options(edition.options), language)
    practice, asked = Practice(words, [f"Child {n}" for n in range(10)], CALLS), []
    practice.take(Opened(0, {}))
    while practice.exercise:
        assert practice.attempt.player in practice.sentence
        asked += [practice.attempt.player] * practice.exercise.wants_card
        practice.skip()
    assert len(set(asked)) == 10
    assert {"skip", "reverse", "wild", "call"} <= {each.rule for each in exercises_for(words.edition, 2, True)}


class Room:
    """A rig on a simulated table. The referee's own voice is in the microphone, as the very call that it asks for."""

    def __init__(self):
        self.stage, self.now, self.said, self._speaks_until = staged.stage(3), 0.0, [], 0.0
        self.status = {"microphone": Status("microphone", "on")}
        self._sound = np.random.default_rng(0).normal(0, 0.002, 60 * RATE).astype(np.float32)

    @property
    def speaking(self):
        return self.now < self._speaks_until

    def call(self, word, at):
        clip = clip_bank()[word][0]
        self._sound[round(at * RATE) :][: len(clip)] += 0.3 * clip / np.abs(clip).max()
        return at + len(clip) / RATE

    def say(self, text):
        self.said.append(text)
        self._speaks_until = self.call("cat", self.now + 0.1)

    def frame(self, after=-1):
        return Shot(self.now, self.stage.frame(self.now))

    def listen(self):
        return SimpleNamespace(started=self.now, read=self._read, close=lambda: None)

    def _read(self):
        start, self.now = self.now, self.now + 0.07
        return self._sound[round(start * RATE) : round(self.now * RATE)]


def test_a_filmed_round_with_a_wrong_card_a_forgotten_call_skipping_and_stopping():
    room = Room()
    preparing = Preparing(room, Settings(players=[{"name": name} for name in PLAYERS]), lambda changes: None)

    def hear(words):
        before = len(room.said)
        while len(room.said) == before or room.speaking:
            assert room.now < 55, room.said
            preparing.step(attended=True)
        assert words in room.said[-1], room.said

    preparing.practise()
    hear("Ann, lay a card that fits. You need blue, or a cow.")
    room.stage.lay(room.now + 1, 0, "green dog")
    hear("That is the green dog.")
    room.stage.lay(room.now + 1, 0, "yellow dog")
    hear("Well done! Every animal makes its sound.")
    room.stage.lay(room.now + 1, 1, "green cat")
    hear("I did not hear it. Cats say meow!")
    for _ in range(20):
        preparing.step(attended=True)
    assert "Cats say meow" in room.said[-1], "it took its own voice for the child's"
    room.call("cat", room.now)
    hear("Cy, lay a red card, and keep quiet.")
    room.stage.draw(room.now + 1, 2)
    hear("No matter. Anyone, lay a red card")
    preparing.steer("skip", None)
    assert "Say: Hello, Your Majesty! Ann, lay a lion." in room.said[-1]
    checks = preparing.view()["lesson"]["checks"]
    assert checks == {"camera": (3, 3), "seats": (2, 2), "microphone": (1, 1), "draw": (0, 0)}
    preparing.steer("stop", None)
    assert preparing.view()["lesson"] is None
