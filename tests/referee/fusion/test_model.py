"""The probabilities themselves, the vetoes that hold whatever they are, and the questions."""

from dataclasses import replace

import pytest
from observed import Watched, heard, laid, taken_back

from cocotaki.app.bench import fitting, tradeoffs
from cocotaki.app.bench.observed import observed_tape, refereed
from cocotaki.app.bench.tapes import kept
from cocotaki.datasets.games.reports import NOISY
from cocotaki.referee.fusion.engine import Fusion
from cocotaki.referee.fusion.model import Prior, Rates, Thresholds
from cocotaki.referee.observations import Blind, Deaf, Heard, Laid, Opened
from cocotaki.referee.records import Amended, Clock, Paused
from cocotaki.referee.rulings import Doubt, Fine, Rival

DOG, RED = laid(3, "Ann", "blue dog"), laid(3, "Ann", "red cow")


def why(game, kind):
    return next(verdict.why for verdict in game.referee.verdicts if isinstance(verdict.ruling, kind))


@pytest.mark.parametrize(
    ("vetoed", "plain", "more"),
    [
        pytest.param([laid(3, "Cy", "green dog", several=True)], [laid(3, "Cy", "green dog")], {}, id="stack"),
        pytest.param([laid(3, "Cy", {})], [laid(3, "Cy", "red cow")], {}, id="unread card"),
        pytest.param([laid(3, {"Ben": 0.5, "Cy": 0.4}, "red cow")], [laid(3, "Ben", "red cow")], {}, id="unclear arm"),
        pytest.param([DOG, Deaf(4.5, 5, "no-signal")], [DOG], {}, id="deaf"),
        pytest.param([RED, heard(3, "cow"), Deaf(2, 5, "out-of-step")], [RED, heard(3, "cow")], {}, id="out of step"),
        pytest.param([DOG, Paused(4.5, True)], [DOG], {}, id="pause"),
        pytest.param([DOG, heard(3, "dog", speaker="ben")], [DOG], {}, id="another's voice"),
        pytest.param([RED, heard(3, "cow", speaker="ben")], [RED, heard(3, "cow")], {}, id="another's voice on red"),
        pytest.param([DOG, heard(3, "cat"), heard(3.2, "cow")], [DOG, heard(3, "cat")], {}, id="two calls at once"),
        pytest.param([RED, heard(3, {"cow": 0.8, "talk": 0.2})], [RED, heard(3, "cow")], {}, id="unclear call"),
        pytest.param([RED, heard(3, "cow"), Blind(3.5, 5)], [RED, heard(3, "cow")], {}, id="call while blind"),
        pytest.param([DOG, heard(2, "dog"), laid(3.7, "Ann", "green dog")], [DOG], {}, id="too fast to tell"),
        pytest.param([laid(3, "Ann", "blue bee"), heard(4.5, "talk")], [DOG, heard(4.5, "talk")], {}, id="untaught"),
        pytest.param([replace(RED, sure=0.6)], [RED], {"hand": 2}, id="unsure count"),
        pytest.param(
            [RED, replace(heard(7, "talk", speaker="cy"), words={"wait": 0.9})],
            [RED, heard(7, "talk", speaker="cy")],
            {"rules": "red-alert"},
            id="a word to the referee",
        ),
        pytest.param([RED, heard(7, "talk")], [RED, heard(7, "talk", speaker="cy")], {"rules": "red-alert"}, id="who"),
    ],
)
def test_a_veto_holds_however_eager_the_referee_is(monkeypatch, vetoed, plain, more):
    monkeypatch.setattr(Fusion, "prior", Prior(thresholds=Thresholds(fine=0.2)))
    assert Watched(*vetoed, **more).fines == []
    assert len(Watched(*plain, **more).fines) == 1


def test_many_small_odds_add_up():
    mismatches = dict.fromkeys(["green dog", "yellow dog", "green cat", "yellow cat", "green frog"], 0.2)
    assert Watched(laid(3, "Ann", mismatches), taken_back(8, "Ann")).fines == ["Ann no-match"]


@pytest.mark.parametrize(
    "mistake", [[DOG], [RED, heard(3, "cow")], [DOG, heard(3, "cat")], [replace(RED, seats={"Dee": 1})]]
)
def test_whether_the_others_stop_or_play_on_changes_no_fine(mistake):
    stopped, played_on = (Watched(*mistake, *then) for then in ([], [laid(5.5, {}, "butterfly")]))
    assert len(stopped.fines) == 1
    assert (played_on.fines[0], why(played_on, Fine).probability) == (stopped.fines[0], why(stopped, Fine).probability)


def test_no_stop_turns_an_unclear_call_into_a_fine():
    unclear = DOG, heard(2.4, "talk", 1.5, present={"dog": 0.001})
    stopped, played_on = (Watched(*unclear, *then, wait=30) for then in ([], [laid(5.5, "Ben", "red dog")]))
    assert (stopped.fines, played_on.fines) == ([], [])
    assert why(stopped, Doubt).probability == pytest.approx(why(played_on, Doubt).probability, abs=0.03)


def test_a_fine_stores_its_probability_and_its_best_rival():
    evidence = why(Watched(laid(3, {"Ben": 0.9995, "Ann": 0.0005}, "red cow")), Fine)
    assert (evidence.rival, evidence.due, evidence.card) == (Rival.OTHER_PLAYER, "Ann", "red cow")
    assert 0.9 <= evidence.probability <= 1 - evidence.rival_probability + 0.001 < 1


@pytest.mark.parametrize(
    ("card", "present", "fines"),
    [
        (DOG, {"dog": 0.9}, []),
        (DOG, {"cat": 0.999}, ["Ann wrong-sound"]),
        (replace(RED, counted=True), {"cow": 0.99}, ["Ann sound-on-silent"]),
    ],
)
def test_a_call_is_found_under_talk(card, present, fines):
    talk = Heard(2.5, 4.3, {"talk": 0.99}, present={"dog": 0.001, "cat": 0.001, "cow": 0.001} | present)
    game = Watched(card, talk)
    assert (game.fines, game.doubts) == (fines, [])


def test_a_call_counts_for_more_than_its_odds_since_the_ears_were_fitted_among_much_talk():
    assert Watched(replace(RED, counted=True), heard(3.8, {"cow": 0.9, "talk": 0.1})).fines == ["Ann sound-on-silent"]
    assert Watched(DOG, heard(3.4, {"talk": 0.99, "dog": 0.01})).doubts == []


def test_a_wrong_call_is_no_echo_of_its_own_faint_beginning():
    beginning = heard(2.6, {"talk": 0.6, "cat": 0.4}, 0.4)
    assert Watched(DOG, beginning, heard(3.05, "cat")).fines == ["Ann wrong-sound"]


def test_no_move_fits_unseen_between_two_quick_ones_although_an_arm_hid_the_pile():
    def fines(gap):
        return Watched(RED, Blind(2.5 + gap, 3 + gap), laid(3 + gap, "Cy", "red dog")).fines

    assert (fines(1.2), fines(4)) == (["Cy out-of-turn"], [])


def test_cards_that_end_a_turn_do_not_show_that_a_table_never_stacks():
    cards = [laid(3 + 3 * n, ("Ann", "Ben")[n % 2], ("red cow", "red dog")[n % 2]) for n in range(20)]
    fusion = Fusion(Watched(players=("Ann", "Ben"), hand=30, wait=0).header)
    for item in (Opened(0, {"red cat": 1}), *cards):
        fusion.add(item)
    fusion.advance(Clock(70, 70, 70))
    assert fusion.model.rates.stack >= Rates().stack


def test_a_win_gains_or_loses_nothing_by_the_last_card_call_of_the_child_before():
    def won(*call):
        cards = laid(3, "Ann", "red cow"), laid(5, "Ben", "red dog"), laid(6, "Ben", "red dog", beneath=0.5)
        game = Watched(*cards, *call, hand=2, players=("Ann", "Ben"), wait=3)
        return game.standing.winner

    assert won(heard(3.5, "last card")) == won() == "Ben"


def test_last_card_is_at_no_time_taken_for_a_sign_that_the_child_holds_none():
    cards = laid(3, "Ann", "red cow", beneath=0.1), laid(4, "Ann", "red cow"), heard(4.7, "last card")
    fusion = Fusion(Watched(hand=3, wait=0).header)
    for item in (Opened(0, {"red cat": 1}), *cards):
        fusion.add(item)
    for now in (6.5, 7.5, 8.5):
        fusion.advance(Clock(now, now, now))
        assert sum(each.weight for each in fusion._belief.hypotheses if each.state.winner) < 0.2


def test_one_question_is_asked_at_a_time_and_names_its_card():
    stacks = (laid(at, name, card, several=True) for at, name, card in ((3, "Ann", "red cow"), (5, "Ben", "red dog")))
    assert [(doubt.card, doubt.asked) for doubt in Watched(*stacks).rulings(Doubt)] == [
        ("red cow", True),
        ("red dog", False),
    ]


@pytest.mark.parametrize(("overruled", "fines"), [(False, ["Ann no-sound", "Ben no-sound"]), (True, [])])
def test_a_call_that_people_say_was_made_teaches_the_referee_that_it_hears_badly(overruled, fines):
    game = Watched(DOG)
    game.give(*([Amended(game.now, 3, no_fine=True)] if overruled else []), wait=1)
    assert game.give(laid(14, "Ben", "blue cat"), laid(16, "Cy", "red cat")).fines == fines


def test_what_is_remembered_does_not_grow_with_the_game_or_a_pause():
    fusion = Fusion(Watched(players=("Ann", "Ben"), hand=200, wait=0).header)
    fusion.add(Opened(0, {"blue cow": 1}))

    def remembered():
        best = fusion._belief.hypotheses[0]
        return sum(map(len, (fusion._queue, fusion._judge.cases, fusion._senses.sounds, best.notes, best.claims)))

    for at in range(3, 900, 3):
        if at < 300:
            fusion.add(Laid(at, {"blue dog" if at % 2 else "blue cow": 1}, {"Ann" if at % 2 else "Ben": 1}))
        elif at == 300:
            fusion.add(Paused(at, True))
        fusion.add(Heard(at, at + 0.5, {"dog" if at % 2 else "cow": 1}))
        fusion.advance(Clock(at + 2, at + 2, at + 2))
        assert remembered() < 25


def test_a_kept_tape_is_recorded_once_and_refereed_alike(tmp_path):
    tape = observed_tape(1, NOISY)
    assert kept(tmp_path, "game", lambda: tape) == tape
    assert refereed(kept(tmp_path, "game", lambda: pytest.fail("recorded again"))) == refereed(tape)


def test_the_rates_of_mistakes_in_use_are_near_those_fitted_to_the_simulator():
    rows = {
        name: fitted
        for name, _, fitted, *_ in map(str.split, list(fitting.fitted(observed_tape(n, NOISY) for n in range(25)))[1:])
    }
    for name in ("out_of_turn", "mismatch", "no_call", "wrong_call", "call_on_silent", "goes_on"):
        assert 1 / 3 < float(rows[name]) / getattr(Rates(), name) < 3, name


def test_a_higher_threshold_catches_fewer():
    tapes = [observed_tape(seed, NOISY) for seed in range(3)]
    low, high = (tradeoffs.tallied(tapes, Prior(thresholds=Thresholds(fine=fine))) for fine in (0.8, 0.9999))
    assert low["caught"] > high["caught"]
