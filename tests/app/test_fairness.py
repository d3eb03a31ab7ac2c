"""The scores of the benchmarks, and the closed loop that they score."""

from collections import Counter
from dataclasses import replace

import pytest

from cocotaki.app.bench import fairness
from cocotaki.app.bench.observed import play_observed, refereed
from cocotaki.app.bench.pixels import filmed_game
from cocotaki.app.bench.tapes import read_tapes, write_tape
from cocotaki.datasets.games.reports import NOISY, Faults
from cocotaki.datasets.games.tournament import Manners
from cocotaki.referee.edition import Mistake
from cocotaki.referee.records import Evidence, Outcome, Signal, Standing, Verdict, Withdrawn
from cocotaki.referee.rulings import Fine, Played

STANDING = Standing({"Ann": 3, "Ben": 3}, "blue cow", "Ann")


def fine(at, player, mistake, told_at=None, probability=0.95):
    return Verdict(at, Fine(player, mistake, 4), Evidence(probability=probability), event=at, told_at=told_at)


def test_a_fine_that_was_told_and_withdrawn_is_unjust_and_cues_are_timed_from_their_evidence():
    right = [fine(10, "Ann", Mistake.NO_MATCH, 10.5), fine(20, "Ben", Mistake.SOUND_ON_SILENT, 21.7, 0.8)]
    truth, wrong = Outcome(tuple(right), STANDING).as_json(), fine(40, "Ann", Mistake.NO_SOUND)
    truth["fines"][1]["complete_at"] = 21.0
    cues = [Signal(at, "stop", event=event) for at, event in ((10.5, 10), (21.7, 20), (31, 30))]
    card = fairness.scorecard(Outcome(tuple(right), STANDING), truth, [*cues, wrong, Withdrawn(45, wrong)])
    assert [card.counts[key] for key in ("caught", "unjust", "idle cues", "sure", "sure and right")] == [2, 1, 1, 1, 1]
    assert {after: round(seconds, 1) for after, seconds in card.delays} == {
        fairness.FORBIDDEN: 0.5,
        fairness.ON_SILENT: 0.7,
    }


def test_the_hidden_card_of_a_stack_is_neither_missed_nor_invented():
    top = Verdict(5, Played("Ann", "green dog"))
    truth = Outcome((top,), STANDING).as_json() | {"unscored": [{"at": 5, "player": "Ann", "card": "blue dog"}]}
    for told, invented in ((1, 0), (2, 0), (3, 1)):
        counts = fairness.tally(Outcome((top,) * told, STANDING), truth)
        assert (counts["plays"], counts["plays_right"], counts["plays_invented"]) == (1, 1, invented)


def test_the_worst_tenth_and_the_families_that_notice_nothing_have_their_own_lines():
    good = fairness.Scorecard(Counter(games=1, plays=30, fines=4, caught=4), [], 0.5)
    bad = replace(good, counts=Counter(games=1, plays=20, fines=4, caught=1, unjust=2))
    report = "\n".join(fairness.report([bad, *[good] * 7, *[replace(good, notice=0)] * 2]))
    assert "the 2 families that notice nothing: 8 of 8 (100.0%) caught; 0 unjust in 60 plays" in report
    assert "for each figure: 1 of 4 (25.0%) caught; 2 unjust in 20 plays" in report


def test_a_family_that_notices_nothing_pays_only_if_it_hears_the_referee():
    def reaches_for_fines(deaf):
        tapes = (play_observed(seed, Faults(), manners=Manners(notice=0), deaf=deaf)[0] for seed in (0, 1))
        return sum(deed["kind"] == "draw" and not deed["cards"] for tape in tapes for deed in tape.truth["deeds"])

    assert reaches_for_fines(deaf=False) > reaches_for_fines(deaf=True) == 0


def test_a_tape_gives_its_own_game_again(tmp_path):
    outcomes = {}
    for deaf in (False, True):
        tape, outcomes[str(deaf)], _ = play_observed(1, NOISY, deaf=deaf)
        write_tape(tmp_path / f"{deaf}.json", tape)
    assert {name: refereed(tape) for name, tape in read_tapes(tmp_path).items()} == outcomes


@pytest.mark.parametrize("deaf", [False, True])
def test_a_forbidden_card_goes_back_only_if_the_referee_is_heard_and_the_tape_scores_alike(deaf, tmp_path):
    played = filmed_game(63, manners=Manners(notice=0), deaf=deaf, tapes=tmp_path)
    (tape,) = read_tapes(tmp_path).values()
    assert tape.truth["fines"][0]["mistake"] == "no-match"
    assert any(deed["kind"] == "take-back" for deed in tape.truth["deeds"]) == tape.listened == (not deaf)
    records = []
    assert fairness.scorecard(refereed(tape, show=records.append), tape.truth, records) == played.card
