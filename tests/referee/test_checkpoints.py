"""Corrections and resuming start from a checkpoint, which may change their cost and nothing else."""

from contextlib import closing, suppress
from dataclasses import replace
from random import Random

import pytest
from observed import Watched, drew, heard, laid, taken_back

from cocotaki.app.bench.long_game import LongGame
from cocotaki.referee.acts import Accuse, Penalise, SetHand, SetTurn
from cocotaki.referee.edition import Mistake
from cocotaki.referee.errors import IllegalActError
from cocotaki.referee.fusion import hypothesis
from cocotaki.referee.fusion.engine import Fusion
from cocotaki.referee.history import checkpoints, recovery, undoing
from cocotaki.referee.history.recovery import recover
from cocotaki.referee.observations import Blind, DrawPile, Drew, Laid
from cocotaki.referee.records import (
    Amended,
    Input,
    Ordered,
    Paused,
    Reconsidered,
    Standing,
    Struck,
    Verdict,
    Withdrawn,
)
from cocotaki.referee.referee import Referee
from cocotaki.referee.rulings import Doubt, Played, Unclear
from cocotaki.referee.session import Session, SessionWriter, lines_of

PLAYERS = ("Ann", "Ben", "Cy")
CARDS = ("blue cow", "blue dog", "blue cat", "green dog", "red cow", "blue frog")


def something_happens(game, rng):
    at, card = round(game.now + 0.5, 1), rng.choice(CARDS)
    player = game.standing.next if rng.random() < 0.85 else rng.choice(PLAYERS)
    call = card.split()[1] if rng.random() < 0.8 else {"cat": 0.6, "talk": 0.4}
    faces = card if rng.random() < 0.8 else {card: 0.5, "yellow sheep": 0.3}
    others = [drew(at, player)], [taken_back(at, player)], [Blind(at, at + 2)], [laid(at, player, card, several=True)]
    inputs = [laid(at, player, faces), heard(at + 0.1, call)] if rng.random() < 0.75 else rng.choice(others)
    game.give(*inputs, wait=rng.choice([0.5, 2, 3, 6]))


def correction(game, rng):
    referee, now, (one, other) = game.referee, game.now, rng.sample(PLAYERS, 2)
    moves = [each for each in game.records if isinstance(each, Laid | Drew)]
    move = rng.choice(moves[-2:] if rng.random() < 0.6 else moves)
    about = Amended(now, move.at, event=rng.choice([move.id, move.id, None]))  # version 1 named no event
    orders = SetHand(one, 9), SetTurn(one), Penalise(one, Mistake.NO_SOUND), Accuse(one, other)
    changes = {"card": rng.choice(CARDS)}, {"player": one}, {"no_fine": True}, {"void": True}, {"count": 2}
    made = [Amended(now, each.at, void=True, event=each.id) for each in referee.history.corrections]
    with suppress(IllegalActError):
        if (lot := rng.random()) < 0.5:
            return referee.undo(now) if lot < 0.3 else referee.redo(now)
    others = [
        Ordered(now, rng.choice(orders)),
        Struck(now, move.at, event=move.id),
        *rng.sample(made, min(1, len(made))),
    ]
    return replace(about, **rng.choice(changes)) if rng.random() < 0.6 else rng.choice(others)


def much_corrected(seed):
    rng = Random(seed)
    game = Watched(players=PLAYERS, hand=30, quiet=seed % 4 == 3, wait=1)
    game.give(laid(2, "Ann", "blue dog"), heard(2.1, "dog"), wait=2)
    for step in range(12):
        something_happens(game, rng)
        if step == 8 and seed % 3 == 2:
            game.records += game.referee.take(Reconsidered(game.now))
        for _ in range((0, 1, 0, 2)[step % 4]):
            game.records += game.referee.take(correction(game, rng))
    return game


@pytest.mark.parametrize("seed", range(6))
def test_a_correction_gives_what_working_the_whole_game_out_again_gives(seed, monkeypatch):
    monkeypatch.setattr(hypothesis, "MOST", 3)  # such a muddle would be slow with all its accounts
    monkeypatch.setattr(checkpoints, "EVERY", 2 + seed)
    game = much_corrected(seed)
    monkeypatch.setattr(checkpoints, "EVERY", 10**9)
    afresh = Referee(game.header)
    records = [record for item in game.records if isinstance(item, Input) for record in afresh.take(item)]
    assert any(isinstance(record, Amended) for record in records)
    assert lines_of(records).splitlines() == lines_of(game.records).splitlines()


def after_a_lifted_card():
    """Ann's card stands only because she was asked to lift it, which nobody asks about a pardoned move."""
    lifted = laid(3, "Ann", "green dog"), heard(3.1, "dog"), laid(8, "Ann", "blue dog"), laid(12, "Ann", "green dog")
    return Watched(*lifted, *dog(20, "Ben"), players=PLAYERS)


def test_corrections_that_are_taken_back_in_another_order_leave_no_trace(monkeypatch):
    monkeypatch.setattr(checkpoints, "EVERY", 2)
    game = after_a_lifted_card()
    before, take = (game.rulings(Played), game.standing), game.referee.take
    late, early, third = (take(Amended(30, at, card="blue cow"))[0] for at in (20, 0, 20))
    assert game.fines == []  # not even for the sights of the lifting, on which no verdict was given
    for each in (early, third, late):
        take(Amended(31, each.at, void=True, event=each.id))
    assert (game.rulings(Played), game.standing) == before


def test_a_correction_leaves_alone_what_was_ruled_before_its_move():
    game = after_a_lifted_card()
    before = [verdict for verdict in game.referee.verdicts if verdict.at < 20]
    news = game.referee.take(game.referee.undo(game.now))
    assert [each.verdict.at for each in news if isinstance(each, Withdrawn)] == [20]
    assert game.referee.verdicts == before


def dog(at, player):
    return laid(at, player, "blue dog"), heard(at + 0.1, "dog")


@pytest.fixture
def ticks(monkeypatch):
    """Those that any fusion is given, as a measure of work."""
    given, advance = [], Fusion.advance
    monkeypatch.setattr(Fusion, "advance", lambda fusion, clock: given.append(clock) or advance(fusion, clock))
    return given


def stored(folder, header, records):
    with closing(SessionWriter(folder, "game", header)) as log:
        log.append(records)
    return log.path


def test_undo_redo_and_resuming_do_no_more_work_in_a_longer_game(tmp_path, ticks, monkeypatch):
    monkeypatch.setattr(recovery, "TRIES", (10, 1))
    game, work = LongGame(200, undo_every=20), []
    for moves in (40, 120):
        game.play(moves)
        path = stored(tmp_path, game.referee.header, game.records)
        for step in (lambda path=path: recover(path), game.undo, game.redo):
            ticks.clear()
            step()
            work.append(len(ticks))
    assert 0 < min(work) <= max(work) < 20
    assert len(game.referee._timeline._checkpoints) < 20


def test_undo_goes_on_beyond_the_verdicts_that_were_in_reach(monkeypatch):
    monkeypatch.setattr(undoing, "IN_REACH", 3)
    game = LongGame(20, undo_every=0)
    game.play(8)
    assert len(game.referee.history.verdicts) == 3
    for _ in range(8):
        game.undo()
    assert not any(isinstance(verdict.ruling, Played) for verdict in game.referee.verdicts)


class TestResumingFromALaterStanding:
    @pytest.fixture(autouse=True)
    def few_moves(self, monkeypatch):
        monkeypatch.setattr(recovery, "TRIES", (3, 1))

    @pytest.fixture
    def resumed(self, tmp_path):
        def resume(game, **how):
            path = stored(tmp_path, game.header, game.records)
            found = recover(path, **how)
            session = Session(game.header, (*found.records, *found.unwritten))
            assert found.referee.outcome == session.outcome
            assert session.outcome.verdicts == Session.read(path).outcome.verdicts
            game.referee = found.referee
            return game

        return resume

    def game(self, *more):
        """Ann is fined for her first card, and eight good ones follow."""
        cards = (each for turn in range(1, 9) for each in dog(5 + 5 * turn, PLAYERS[(turn + 1) % 3]))
        moo = (
            laid(2, "Ann", "red cow"),
            heard(2.1, "cow"),
            drew(6, "Ann"),
            laid(8, "Ben", "blue cow"),
            heard(8.1, "cow"),
        )
        return Watched(*moo, *cards, *more, players=PLAYERS, hand=12)

    def test_the_latest_moves_can_be_undone_and_the_earlier_ones_stand(self, resumed):
        game = resumed(self.game())
        for _ in range(3):
            game.referee.take(game.referee.undo(game.now))
        assert (game.fines, len(game.rulings(Played))) == (["Ann sound-on-silent"], 7)
        with pytest.raises(IllegalActError):
            game.referee.undo(game.now)

    def test_what_people_decided_is_kept_and_their_latest_undo_can_be_redone(self, resumed):
        game = self.game(Ordered(12, SetHand("Cy", 20)), Amended(13, 2, no_fine=True, event=2))
        before = game.standing.hands
        game.records += game.referee.take(game.referee.undo(game.now))
        resumed(game).referee.take(game.referee.redo(game.now))
        assert (game.standing.hands, game.fines) == (before, [])

    def test_an_old_fine_can_be_overruled_and_that_can_be_undone_after_another_break(self, resumed):
        game = resumed(self.game(), back_to=2)
        game.records += game.referee.take(Amended(game.now, 2, no_fine=True, event=2))
        assert game.fines == []
        resumed(game).referee.take(game.referee.undo(game.now))
        assert game.fines == ["Ann sound-on-silent"]

    def test_a_fine_that_rests_on_what_was_learnt_long_before_can_be_undone(self, resumed):
        game = self.game(drew(50, "Ben"), drew(54, "Cy"), drew(58, "Ann"), laid(62, "Ben", "blue dog"))
        assert game.fines == ["Ann sound-on-silent", "Ben no-sound"]
        resumed(game).referee.take(game.referee.undo(game.now))
        assert game.fines == ["Ann sound-on-silent"]

    def test_a_doubt_stays_as_it_was_told(self, resumed):
        game = self.game(laid(50, "Ben", "red dog"), heard(50.1, {"dog": 0.6, "talk": 0.4}), drew(58, "Cy"))
        assert game.doubts
        told = Verdict(45, Doubt(Unclear.CARD, "Ann"))
        game.records = [told if isinstance(getattr(each, "ruling", 0), Doubt) else each for each in game.records]
        resumed(game).referee.take(game.referee.undo(game.now))
        assert game.rulings(Doubt) == [told.ruling]

    @pytest.mark.parametrize("ruled_otherwise", [False, True])
    def test_a_draw_pile_that_was_out_of_view_still_excuses_a_skipped_player(self, resumed, ruled_otherwise):
        game = self.game(DrawPile(9, False))
        game.records += [replace(game.standing, hands=dict.fromkeys(PLAYERS, 9))] * ruled_otherwise
        assert resumed(game).give(*dog(60, "Cy")).fines == ["Ann sound-on-silent"]

    def test_a_pause_goes_on(self, resumed):
        game = self.game(Paused(50, True))
        game.records.append(replace(game.standing, hands=dict.fromkeys(PLAYERS, 9)))
        assert resumed(game).give(laid(60, "Ben", "red dog"), heard(60.1, "dog")).fines == ["Ann sound-on-silent"]

    @pytest.mark.parametrize(("unsure", "fines"), [((), ["Ann no-last-card"]), (("Ann",), [])])
    def test_a_count_that_was_unsure_brings_no_fine(self, resumed, unsure, fines):
        game = Watched(players=PLAYERS)
        game.records.append(Standing({"Ann": 4, "Ben": 8, "Cy": 8}, "blue cow", "Ann", unsure_hands=unsure))
        assert resumed(game).give(*dog(10, "Ann"), *dog(12, "Ann"), *dog(14, "Ann")).fines == fines

    def test_nobody_counts_as_heard_well_for_the_sake_of_the_game_before(self, resumed):
        game = Watched(players=PLAYERS)
        game.records.append(replace(game.standing, hands=dict.fromkeys(PLAYERS, 9)))
        assert game.referee.heard_well == PLAYERS
        assert resumed(game).referee.heard_well == ()
