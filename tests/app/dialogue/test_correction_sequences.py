"""Corrections one after another: the sequences that went wrong at a table, and random ones."""

from contextlib import suppress

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule, run_state_machine_as_test
from observed import drew, heard, laid, taken_back
from tabletop import Tabletop

from cocotaki.app.storage import home
from cocotaki.referee.acts import SetHand
from cocotaki.referee.cards import Card
from cocotaki.referee.edition import rulebook
from cocotaki.referee.errors import InputError
from cocotaki.referee.history.recovery import recover
from cocotaki.referee.history.transcript import typed_game
from cocotaki.referee.observations import Blind, Clear
from cocotaki.referee.records import Ordered, Signal
from cocotaki.referee.referee import Referee
from cocotaki.referee.rulings import Drawn, Fine, Played
from cocotaki.referee.typed import judge

ANN_MOOS = laid(2, "Ann", "red cow"), heard(2.1, "cow")
ANN_PLAYS = laid(2, "Ann", "blue dog"), heard(2.1, "dog")


def table_of(game):
    return list(game.view["hands"].values()), game.view["top"]


def undo(game, offer=None):
    offer = offer or game.view["undo"]
    return game.correct("undo", event=offer["event"], part=offer["part"])


def test_undo_takes_back_a_fresh_fine_and_not_the_card_after_it():
    game = Tabletop(*ANN_MOOS, laid(9, "Ben", "red dog"))
    assert (table_of(game), game.view["undo"]["what"]) == (([11, 7, 8], "red dog"), "Ann's fine")
    assert table_of(undo(game)) == ([7, 7, 8], "red dog")
    assert (game.view["undo"]["what"], game.view["redo"]["what"]) == ("Ben's red dog", "Ann's fine")
    assert table_of(game.correct("redo")) == ([11, 7, 8], "red dog")
    assert (game.fines, game.view["redo"]) == (["Ann sound-on-silent"], None)


@pytest.mark.parametrize("older", ["by the referee", "by hand"])
@pytest.mark.parametrize("newer", ["by the referee", "by hand", "for a renamed card"])
def test_of_two_fines_that_are_showing_undo_takes_back_the_newer(older, newer):
    four = {"players": ("Ann", "Ben", "Cy", "Dee")}
    game = Tabletop(*ANN_MOOS, **four) if older == "by the referee" else Tabletop(ANN_MOOS[0], **four)
    if older == "by hand":
        game.correct("fine", player="Ann", mistake="sound-on-silent")
    game.give(laid(10, "Ben", "red dog"), *[heard(10.1, "dog")] * (newer == "by the referee"))
    if newer == "by hand":
        game.correct("fine", player="Ben", mistake="sound-on-silent")
    elif newer == "for a renamed card":
        game.correct("card", event=game.view["card"]["event"], card="blue cow")
    game.give(laid(game.now + 3, "Cy", "red cow" if newer == "for a renamed card" else "red dog"))
    assert [fine["player"] for fine in game.view["fines"]][:2] == ["Ann", "Ben"]
    assert [fine.split()[0] for fine in undo(game).fines] == ["Ann"]


UNREAD = laid(2, "Ann", {"red dog": 0.48, "red sheep": 0.2})
STACK, PERHAPS_LAST = laid(2, "Ann", "red cow", several=True), laid(2, "Ann", "red cow", sure=0.6)


@pytest.mark.parametrize(
    ("card", "hand", "about", "then", "stays"),
    [
        (UNREAD, 8, "card", [drew(14, "Ben")], True),
        (UNREAD, 8, "card", [laid(14, "Ben", "red dog")], False),
        (STACK, 8, "stack", [drew(14, "Ben")], True),
        (STACK, 8, "stack", [drew(12, "Ben"), drew(14, "Cy"), drew(16, "Ann")], False),
        (STACK, 8, "stack", [Ordered(14, SetHand("Ann", 6))], False),
        (PERHAPS_LAST, 1, "win", [Clear(14, 200), Clear(200, 201)], True),
        (PERHAPS_LAST, 1, "win", [laid(12, "Ben", "blue cow"), heard(12, "cow")], False),
    ],
)
def test_a_question_leaves_the_page_when_play_has_made_it_moot(card, hand, about, then, stays):
    game = Tabletop(card, hand=hand).give(wait=4)
    question = game.view["question"]
    assert question["about"] == about
    assert (game.give(*then, wait=3).view["question"] == question) == stays


def test_an_old_fine_waits_its_turn():
    game = Tabletop(*ANN_MOOS, drew(6, "Ann"), laid(9, "Ben", "red dog")).give(wait=40)
    assert (game.view["undo"]["what"], game.view["fines"]) == ("Ben's red dog", [])


def test_a_second_tap_names_what_is_gone_and_does_nothing():
    game = Tabletop(*ANN_MOOS)
    offer, fine = game.view["undo"], game.view["fines"][0]
    undo(game, offer)
    with pytest.raises(InputError, match="already been taken back"):
        undo(game, offer)
    with pytest.raises(InputError, match="already been taken back"):
        game.correct("overrule", event=fine["event"])
    assert table_of(game) == ([7, 8, 8], "red cow")


def test_undo_takes_back_a_renamed_card_with_its_fine_and_leaves_the_move():
    game = Tabletop(*ANN_PLAYS)
    assert game.correct("card", event=game.view["card"]["event"], card="blue cat").fines == ["Ann wrong-sound"]
    assert game.view["undo"]["what"] == "the card was blue cat"
    assert (table_of(undo(game)), game.fines) == (([7, 8, 8], "blue dog"), [])


def count_the_cards(game, count):
    """As the page answers its question."""
    asked = game.view["question"]
    assert (asked["about"], asked["player"], asked["card"]) == ("stack", "Ann", "green dog")
    return game.correct("stack", event=asked["event"], target=asked["at"], doubt=asked["event"], count=count)


@pytest.mark.parametrize("after", [0, 15])
@pytest.mark.parametrize("named", [True, False])
def test_one_tap_gives_the_fine_for_a_card_that_does_not_fit_and_undo_lifts_it(named, after):
    game = Tabletop(laid(2, "Ann", "blue dog" if named else "green dog"), heard(2.1, "dog")).give(wait=after)
    if named:
        game.correct("card", event=game.view["card"]["event"], card="green dog")
    assert game.fines == []
    assert (count_the_cards(game, 1).fines, game.view["question"]) == (["Ann no-match"], None)
    assert undo(game).fines == []


def test_a_question_about_a_card_that_does_not_fit_stays_away_once_it_is_dismissed():
    game = Tabletop(laid(2, "Ann", "green dog"), heard(2.1, "dog"))
    assert game.correct("nothing", doubt=game.view["question"]["event"]).give(wait=10).view["question"] is None


@pytest.mark.parametrize("wait", [0, 15])
def test_the_question_about_a_named_card_goes_when_that_name_is_taken_back(wait):
    game = Tabletop(*ANN_PLAYS)
    assert game.correct("card", event=game.view["card"]["event"], card="green dog").give(wait=wait).view["question"]
    assert undo(game).view["question"] is None


def test_a_quiet_referee_does_not_give_away_that_a_named_card_does_not_fit():
    game = Tabletop(*ANN_PLAYS, quiet=True)
    assert game.correct("card", event=game.view["card"]["event"], card="green dog").view["question"] is None
    assert game.give(wait=25).view["question"] is None


def test_undoing_a_correction_brings_back_the_fine_that_it_lifted():
    game = Tabletop(*ANN_MOOS)
    assert game.correct("card", event=game.view["card"]["event"], card="blue cow").fines == []
    assert undo(game).fines == ["Ann sound-on-silent"]


def test_undoing_a_correction_brings_back_the_fine_for_a_card_that_was_lifted():
    game = Tabletop(laid(2, "Ann", "green dog"), heard(2.1, "dog"), taken_back(7, "Ann"))
    assert game.correct("card", event=game.view["card"]["event"], card="blue dog").fines == []
    assert undo(game).fines == ["Ann no-match"]


def test_a_fine_keeps_the_time_of_its_cue_through_corrections_and_a_restart():
    game = Tabletop(*ANN_MOOS, laid(9, "Ben", "red dog"))
    (cue,) = (record.at for record in game.stored.records if isinstance(record, Signal))
    game.correct("card", event=game.view["card"]["event"], card="red cat")
    undo(game.correct("overrule", event=game.view["fines"][0]["event"])).finish()
    resumed = recover(home.session_path(game.table.session)).referee
    for outcome in (game.table.referee.outcome, game.stored.outcome, resumed.outcome):
        assert [fine["told_at"] for fine in outcome.as_json()["fines"]] == [cue]


def test_a_fine_that_was_let_off_stays_so_when_its_move_is_corrected():
    game = Tabletop(*ANN_MOOS)
    event = game.view["card"]["event"]
    assert game.correct("overrule", event=event).correct("card", event=event, card="red cow").fines == []


@pytest.mark.parametrize("by", ["event", "target"])
def test_that_card_is_the_one_that_shows_though_it_is_not_ruled_on(by):
    game = Tabletop(*ANN_PLAYS).give(laid(8, "Ben", "green dog"), wait=0.2)
    assert game.view["card"]["what"] == "Ben's green dog"
    named = game.view["card"]["event"] if by == "event" else game.view["last_play"]
    game.correct("card", card="yellow dog", **{by: named}).give(heard(8.8, "dog"))
    assert (table_of(game), game.fines) == (([7, 7, 8], "yellow dog"), [])


def test_a_win_by_a_corrected_stack_is_undone_and_redone():
    game = Tabletop(laid(2, "Ann", "blue dog", several=True), heard(2.1, "dog"), hand=3)
    assert game.correct("stack", event=game.view["card"]["event"], count=3).give(wait=25).view["winner"] == "Ann"
    assert undo(game).give(wait=30).view["winner"] is None
    assert game.view["top"] == "blue dog"
    assert game.correct("redo").give(wait=25).view["winner"] == "Ann"


def test_a_winner_who_still_has_cards_plays_on():
    game = Tabletop(*ANN_PLAYS, hand=1).give(wait=25)
    assert game.view["winner"] == "Ann"
    game.correct("count", player="Ann", count=2)
    assert (game.view["winner"], game.view["hands"]["Ann"], game.view["next"]) == (None, 2, "Ben")


def test_a_newcomer_takes_the_chair_and_the_turn_of_one_who_left():
    game = Tabletop().correct("leave", player="Ann").correct("join", player="Dee", other="Cy", count=8)
    assert (game.view["seats"]["Dee"], game.view["next"]) == (game.table.seats.seats["Ann"], "Dee")
    assert game.give(laid(9, "Dee", "blue dog"), heard(9.1, "dog")).fines == []


@pytest.mark.parametrize(
    ("calls", "careful", "text"),
    [
        (["dog"], False, "Ann did nothing wrong."),
        (["cat"], False, "Well spotted!"),
        ([], True, "I am not sure. No fine."),
    ],
)
def test_the_page_shows_the_answer_to_a_call_for_the_referee(calls, careful, text):
    game = Tabletop(laid(3, "Ann", "blue dog"), *(heard(3, call) for call in calls), careful=careful)
    assert game.correct("accuse", other="Ann").view["ruling"] == {"text": text}


def test_a_call_for_the_referee_leaves_the_question_about_a_lifted_card_on_the_page():
    game = Tabletop().give(laid(6, "Ann", "green dog"), heard(6, "dog"), wait=3.5)
    assert game.correct("accuse", other="Ann").view["question"]["needed"]


def test_a_true_accusation_is_confirmed_in_words():
    game = Tabletop(*ANN_MOOS).give(wait=5).correct("accuse", player="Ben", other="Ann")
    assert game.view["ruling"]["text"].startswith("Ben is right.")


@pytest.mark.parametrize(("later", "picks_up"), [((), True), ((laid(8, "Ann", "red cow"),), False)])
def test_only_a_card_on_top_is_to_be_picked_up(later, picks_up):
    game = Tabletop(laid(2, "Cy", "red cow"), *later, quiet=True)
    text = game.correct("accuse", player="Ben", other="Cy").view["ruling"]["text"]
    assert (game.fines, "Pick it up" in text) == (["Cy out-of-turn"], picks_up)


def test_two_screens_that_confirm_one_doubt_bring_one_fine():
    game = Tabletop(*ANN_PLAYS, laid(6, "Ben", "red dog"), heard(6.1, {"dog": 0.6, "talk": 0.4}))
    answer = {"player": "Ben", "mistake": "sound-on-silent", "doubt": game.view["question"]["event"]}
    game.correct("fine", **answer)
    with pytest.raises(InputError):
        game.correct("fine", **answer)
    assert (game.fines, game.view["question"]) == (["Ben sound-on-silent"], None)


def test_undo_names_the_latest_correction_of_a_card_when_that_one_brought_its_fine():
    game = Tabletop(*ANN_PLAYS)
    for card in ("yellow dog", "blue cat"):
        game.correct("card", event=game.view["card"]["event"], card=card)
    assert (game.fines, game.view["undo"]["what"]) == (["Ann wrong-sound"], "the card was blue cat")


def test_after_a_gap_in_the_picture_the_counts_and_the_turn_are_marked():
    game = Tabletop(*ANN_PLAYS)
    assert (game.view["unsure_turn"], game.view["unsure_hands"]) == (False, ())
    game.give(Blind(7, 30), wait=25)
    assert (game.view["unsure_turn"], bool(game.view["unsure_hands"])) == (True, True)


CARDS = st.sampled_from(["blue cow", "red cow", "blue dog", "red dog", "green dog", "blue frog", "blue donkey"])
SEATS = st.integers(0, 9)


class Correcting(RuleBasedStateMachine):
    """Children play, well and badly, and a grown-up taps whatever the page offers."""

    @initialize(hand=st.sampled_from([3, 8]), quiet=st.booleans())
    def deal(self, hand, quiet):
        self.game = Tabletop(hand=hand, quiet=quiet)

    def player(self, seat):
        return self.game.view["players"][seat % len(self.game.view["players"])]

    def picture(self):
        """All that people can see of the game."""
        outcome = self.game.table.referee.outcome
        told = {verdict for verdict in outcome.verdicts if isinstance(verdict.ruling, Played | Drawn | Fine)}
        return told, outcome.standing.hands, outcome.standing.top, outcome.standing.next, outcome.standing.winner

    def fined(self):
        return {v.event for v in self.game.table.referee.verdicts if isinstance(v.ruling, Fine)}

    def correct(self, kind, **fields):
        """It fines no other move, Undo names it and restores all, and Redo repeats it."""
        before, fined = self.picture(), self.fined()
        try:
            self.game.correct(kind, **fields)
        except InputError:
            assert self.picture() == before
            return
        own = self.game.table.referee.history.corrections[-1].id
        assert self.fined() - fined <= {fields.get("event"), own}
        after = self.picture()
        assert (self.game.view["undo"]["event"], self.game.view["undo"]["part"]) == (own, "correction")
        assert undo(self.game) and self.picture() == before
        assert self.game.correct("redo", event=self.game.view["redo"]["event"]) and self.picture() == after

    @precondition(lambda self: not self.game.view["winner"])
    @rule(seat=st.none() | st.none() | SEATS, card=CARDS, rightly=st.booleans())
    def lay(self, seat, card, rightly):
        at, player = self.game.now + 1, self.game.view["next"] if seat is None else self.player(seat)
        call = rulebook().call_for(Card.parse(card)) if rightly else "cat"
        self.game.give(laid(at, player, card), *([heard(at + 0.1, call)] if call else []), wait=6)

    @precondition(lambda self: not self.game.view["winner"])
    @rule()
    def draw(self):
        self.game.give(drew(self.game.now + 1, self.game.view["next"]), wait=6)

    @precondition(lambda self: self.game.view["card"])
    @rule(card=CARDS)
    def that_card_was(self, card):
        self.correct("card", event=self.game.view["card"]["event"], card=card)

    @precondition(lambda self: self.game.view["move"])
    @rule(seat=SEATS)
    def played_by(self, seat):
        self.correct("who", event=self.game.view["move"]["event"], player=self.player(seat))

    @precondition(lambda self: self.game.view["fines"])
    @rule()
    def no_fine(self):
        self.correct("overrule", event=self.game.view["fines"][-1]["event"])

    @rule(seat=SEATS, order=st.sampled_from([("count", 2), ("count", 5), ("turn", None), ("leave", None)]))
    def give_an_order(self, seat, order):
        self.correct(order[0], player=self.player(seat), count=order[1])

    @rule(seat=SEATS)
    def fine_by_hand(self, seat):
        self.correct("fine", player=self.player(seat), mistake="no-sound")

    @rule(seat=SEATS)
    def join(self, seat):
        self.correct("join", player="Dee", other=self.player(seat), count=4)

    @precondition(lambda self: self.game.view["undo"])
    @rule(again=st.booleans())
    def undo_twice_at_once(self, again):
        offer, before = self.game.view["undo"], self.picture()
        after = undo(self.game) and self.picture()
        with suppress(InputError):
            undo(self.game, offer)
        assert self.picture() == after
        if again:
            assert self.game.correct("redo") and self.picture() == before

    def teardown(self):
        if not hasattr(self, "game"):
            return
        self.game.finish()
        session = self.game.stored
        assert Referee.replay(session.header, session.records).outcome == session.outcome
        typed, ruled = judge(typed_game(session)).as_json(), session.outcome.as_json()
        untimed = {"at": 0, "told_at": None}
        assert [fine | untimed for fine in typed["fines"]] == [fine | untimed for fine in ruled["fines"]]
        assert [typed[key] for key in ("hands", "top", "winner")] == [ruled[key] for key in ("hands", "top", "winner")]


def test_any_sequence_of_corrections_is_safe():
    run_state_machine_as_test(Correcting, settings=settings(max_examples=25, stateful_step_count=14))
