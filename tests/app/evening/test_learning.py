"""What the table passes on to the listener and the watcher as examples."""

import pytest
from observed import drew, heard, laid, taken_back

from cocotaki.app.evening.learning import Learning
from cocotaki.app.evening.table import Setup, Table
from cocotaki.audio.voices import Voices
from cocotaki.referee.edition import Mistake
from cocotaki.referee.observations import Opened
from cocotaki.referee.records import Amended, Clock, Evidence, Header, Verdict, Withdrawn
from cocotaki.referee.rulings import Fine
from cocotaki.referee.state import Game
from cocotaki.vision.deck import Deck
from cocotaki.vision.table.seats import even_seats


class Pupil:
    """A table, and what its senses know by now: whose the move at each time was, and which call each sound."""

    def __init__(self, monkeypatch, *inputs, players=("Ann", "Ben", "Cy")):
        game = Game(players, 8, timed=True)
        self.table = Table(Setup(Header(game), Deck([]), Voices.from_takes([]), even_seats(players)), lambda _: None)
        self._seats, self._calls = {}, {}
        monkeypatch.setattr(self.table.watcher, "confirm", lambda at, seats: self._seats.update({at: seats[:1]}))
        monkeypatch.setattr(self.table.listener, "confirm", lambda heard, call, _: self._calls.update({heard.at: call}))
        self.now = inputs[-1].at + 6
        for item in (Opened(0, {"blue cow": 1}), *inputs, Clock(self.now, self.now, self.now)):
            self.table.take(item)

    def amend(self, at, **change):
        event = next(verdict.event for verdict in self.table.referee.verdicts if verdict.at == at)
        self.table.take(Amended(self.now, at, event=event, **change))

    def undo(self):
        self.table.take(self.table.referee.undo(self.now))

    @property
    def seats(self):
        return {at: seats[0] for at, seats in self._seats.items() if seats}

    @property
    def calls(self):
        return [call for call in self._calls.values() if call]


@pytest.fixture
def pupil(monkeypatch):
    pupils = []
    yield lambda *inputs, **more: pupils.append(Pupil(monkeypatch, *inputs, **more)) or pupils[-1]
    for each in pupils:
        each.table.close()


def test_a_call_is_learnt_from_a_card_that_the_eyes_read_unless_the_ears_heard_another(pupil):
    assert pupil(laid(2, "Ann", "blue dog"), heard(2, "dog")).calls == ["dog"]
    assert pupil(laid(2, "Ann", "blue dog"), heard(2, {"dog": 0.02, "talk": 0.9})).calls == ["dog"]
    assert pupil(laid(2, "Ann", "blue dog"), heard(2, {"dog": 0.3, "cat": 0.6})).calls == []
    assert pupil(laid(2, "Ann", "blue dog"), heard(2, {"dog": 0.3, "noise": 0.6})).calls == []
    assert pupil(laid(2, "Ann", {}), heard(2, "dog")).calls == []


def test_a_seat_is_learnt_only_if_the_eyes_and_the_turn_agree(pupil):
    taught = pupil(laid(2, {"Ann": 0.3, "Cy": 0.7}, "red cow"), drew(4.5, {"Ben": 0.7, "Cy": 0.3}))
    assert [(verdict.at, verdict.ruling.player) for verdict in taught.table.referee.verdicts] == [
        (2, "Ann"),
        (4.5, "Ben"),
    ]
    assert taught.seats == {4.5: "Ben"}


@pytest.mark.parametrize("move", [("Ben", "blue dog", "dog"), ("Ann", "blue dog", "cat"), ("Ann", "red cow", "cow")])
def test_a_move_that_is_fined_teaches_nothing(move, pupil):
    taught = pupil(laid(2, *move[:2]), heard(2, move[2]))
    assert taught.table.referee.outcome.as_json()["fines"]
    assert (taught.seats, taught.calls) == ({}, [])


def test_a_card_that_does_not_fit_and_is_lifted_teaches_nothing(pupil):
    taught = pupil(laid(2, "Ann", "green dog"), heard(2, "dog"), taken_back(7, "Ann"))
    assert taught.table.referee.outcome.as_json()["fines"]
    assert (taught.seats, taught.calls) == ({}, [])


def test_what_a_move_taught_goes_with_it_and_comes_back_with_it(pupil):
    taught = pupil(laid(2, "Ann", "blue dog"), heard(2, "dog"))
    taught.undo()
    assert (taught.seats, taught.calls) == ({}, [])
    taught.table.take(taught.table.referee.redo(taught.now))
    assert (taught.seats, taught.calls) == ({2: "Ann"}, ["dog"])


def test_people_can_teach_a_seat_against_the_eyes(pupil):
    taught = pupil(laid(2, {"Ann": 0.3, "Cy": 0.7}, "red cow"))
    taught.amend(2, player="Ann")
    assert taught.seats == {2: "Ann"}


@pytest.mark.parametrize(
    ("card", "sound", "learnt"),
    [("blue dog", "cat", ["dog"]), ("red cow", "cat", []), ("green pig", "cat", []), ("blue dog", "noise", [])],
)
def test_a_lifted_fine_teaches_the_call_that_was_owed_if_a_voice_was_heard(card, sound, learnt, pupil):
    taught = pupil(laid(2, "Ann", card), heard(2, sound), *[taken_back(7, "Ann")] * (card == "green pig"))
    assert taught.calls == []
    taught.amend(2, no_fine=True)
    assert taught.calls == learnt


@pytest.mark.parametrize(
    ("sounds", "learnt"),
    [([], []), (["noise"], []), (["talk"], ["dog"]), (["noise", "talk"], ["dog"]), (["talk", "talk"], [])],
)
@pytest.mark.parametrize("by_people", [True, False])
def test_a_lifted_fine_for_silence_needs_one_voice_and_people(sounds, learnt, by_people):
    calls = []
    learning = Learning(lambda at, seat: None, lambda heard, call, _: calls.append(call))
    why = Evidence(call="dog", heard=tuple(heard(2 + index, sound) for index, sound in enumerate(sounds)))
    fine = Verdict(2, Fine("Ann", Mistake.NO_SOUND, 4), why, event=1)
    learning.note([laid(2, "Ann", "blue dog", id=1), fine], by_people=True)
    learning.note([Amended(8, 2, event=1, no_fine=True, id=2), Withdrawn(8, fine)], by_people)
    assert calls == (learnt if by_people else [])
