"""The timeline and the charts tell the same counts, whatever people have corrected."""

import random
import re
from contextlib import suppress
from itertools import pairwise

import pytest
from observed import drew, heard, laid, taken_back
from stored import store
from tabletop import Tabletop

from cocotaki.app.review import summary
from cocotaki.app.review.ledger import ledger
from cocotaki.app.web.report import review_part
from cocotaki.referee.cards import Card
from cocotaki.referee.edition import rulebook
from cocotaki.referee.errors import InputError
from cocotaki.referee.rulings import Drawn, Fine, Played, Returned
from cocotaki.referee.session import Session
from cocotaki.referee.wording.messages import Messages

ANN_MOOS = laid(2, "Ann", "red cow"), heard(2.1, "cow")
CARDS = ["blue cow", "red cow", "blue dog", "red dog", "green dog", "blue frog", "blue donkey"]


def entries_of(session):
    return ledger(session, summary.moments(session))


def story(session):
    return [
        (entry.moment.kind if entry.moment else entry.kind, entry.player, entry.cards)
        for entry in entries_of(session)[1:]
    ]


def page_of(session):
    return review_part("game", session, Messages(rulebook()))


def test_a_fine_that_was_overruled_in_play_never_shows_in_the_hand():
    game = Tabletop(*ANN_MOOS, laid(9, "Ben", "red dog")).correct("overrule", target=2)
    assert story(game.stored) == [("overruled", "Ann", 7), ("played", "Ben", 7)]


def test_a_card_that_was_put_down_to_the_wrong_child_leaves_the_right_hand_at_its_time():
    game = Tabletop(laid(2, "Cy", "blue dog"), heard(2.1, "dog")).give(wait=10)
    assert (game.fines, story(game.correct("who", target=2, player="Ann").stored)[0][1:]) == (
        ["Cy out-of-turn"],
        ("Ann", 7),
    )
    assert [(entry.at, entry.hands) for entry in entries_of(game.stored)[1:]] == [(2, {"Ann": 7, "Ben": 8, "Cy": 8})]


def test_counts_joins_and_leaves_are_in_the_timeline_unless_they_were_undone():
    game = Tabletop().correct("count", player="Ann", count=3).correct("join", player="Dee", other="Cy", count=5)
    game.correct("join", player="Eve", other="Cy", count=2).correct("undo").correct("leave", player="Ben")
    assert story(game.stored) == [("counted", "Ann", 3), ("joined", "Dee", 5), ("left", "Ben", None)]
    assert summary.players(game.stored) == ["Ann", "Ben", "Cy", "Dee"]


def test_the_cards_of_a_fine_that_was_overruled_after_the_win_stay_and_the_review_says_so(client):
    game = Tabletop(*ANN_MOOS).correct("count", player="Cy", count=0)
    client.post(f"/api/games/{game.finish()}/overrule", json={"at": 2})
    assert story(game.stored) == [("overruled", "Ann", 11), ("counted", "Cy", 0), ("win", "Cy", 0)]
    assert "The cards of that fine stayed in the hand." in page_of(game.stored)


@pytest.mark.parametrize(("pickup", "cards"), [((), 7), ((drew(7, "Ann"),), 11)])
def test_a_fine_in_a_video_has_cards_only_if_they_were_picked_up(pickup, cards):
    session = Session.read(store(laid(2, "Ann", "blue dog"), heard(2.1, "cat"), *pickup, laid(14, "Ben", "red dog")))
    assert story(session) == [("fine", "Ann", cards), ("played", "Ben", 7)]
    assert ("went on without the cards of this fine" in page_of(session)) == (not pickup)


def test_a_change_that_no_move_explains_is_shown_where_the_referee_found_it():
    """Ann leaves her fined card lying, which shows when Ben plays on it."""
    wrong = laid(2, "Ann", "green dog"), heard(2.1, "dog"), drew(12, "Ann")
    later = [(18, "Ben", "green cat"), (22, "Cy", "green cow"), (26, "Ann", "green dog"), (30, "Ben", "green cow")]
    game = Tabletop(*wrong, *(x for at, who, card in later for x in (laid(at, who, card), heard(at, card.split()[1]))))
    told = story(game.stored)
    assert [entry for entry in told if entry[1] == "Ann"] == [
        ("fine", "Ann", 12),
        ("recounted", "Ann", 11),
        ("played", "Ann", 10),
    ]


def muddled_game(seed):
    rng = random.Random(seed)
    game = Tabletop(hand=rng.choice([3, 8]))
    for _ in range(18):
        view, at = game.view, game.now + 1
        anyone, card = rng.choice(list(view["hands"])), rng.choice(CARDS)
        events = [v.event for v in game.table.referee.verdicts if isinstance(v.ruling, Played | Fine)] or [0]
        corrections = [
            ("card", {"event": rng.choice(events), "card": card}),
            ("who", {"event": rng.choice(events), "player": anyone}),
            ("stack", {"event": rng.choice(events), "count": 2}),
            ("overrule", {"event": rng.choice(events)}),
            ("fine", {"player": anyone, "mistake": "no-sound"}),
            ("count", {"player": anyone, "count": rng.choice([1, 2, 5])}),
            ("join", {"player": rng.choice(["Dee", "Ann"]), "other": anyone, "count": 4}),
            ("leave", {"player": anyone}),
            ("undo", {}),
            ("redo", {}),
        ]
        if view["winner"] or rng.random() < 0.45:
            kind, fields = rng.choice(corrections)
            with suppress(InputError):
                game.correct(kind, **fields)
        elif rng.random() < 0.25:
            game.give(rng.choice([drew(at, view["next"]), drew(at, anyone), taken_back(at, anyone)]))
        else:
            call = rulebook().call_for(Card.parse(card)) if rng.random() < 0.8 else "cat"
            game.give(laid(at, rng.choice([view["next"]] * 3 + [anyone]), card), *([heard(at, call)] if call else []))
    game.finish()
    return game.stored


def told_change(ruling):
    match ruling:
        case Played(stays=stays):
            return -stays
        case Drawn(cards=cards):
            return cards
        case Fine(cards=cards, parade=parade):
            return cards + parade
    return isinstance(ruling, Returned)


@pytest.mark.parametrize("seed", range(12))
def test_every_count_follows_from_the_timeline_and_is_the_one_in_the_chart(seed):
    session = muddled_game(seed)
    entries, standing = entries_of(session), session.outcome.standing
    assert (entries[0].hands, entries[-1].hands) == (session.header.game.hands, standing.hands)
    assert [entry.moment for entry in entries if entry.moment] == summary.moments(session)
    for before, entry in pairwise(entries):
        assert before.at <= entry.at
        assert all(cards > 0 or player == standing.winner for player, cards in entry.hands.items())
        if entry.moment and not (entry.moment.overruled and entry.taken):
            for player, cards in before.hands.items():
                his = (v.ruling for v in entry.moment.verdicts if getattr(v.ruling, "player", None) == player)
                assert entry.hands[player] == cards + sum(map(told_change, his))

    charts, timeline = page_of(session).split('class="timeline"')
    tiles = re.findall(r'class="in-hand"[^>]*>(\d+)</b>.*?<bdi>(\w+)</bdi>', timeline, re.DOTALL)
    for player, path in re.findall(r'<h3>.*?<bdi>(\w+)</bdi>.*?<path d="(.*?)"', charts, re.DOTALL):
        dealt = [str(session.header.game.hands.get(player, 0))]
        drawn, shown = re.findall(r"V(\d+)", path), dealt + [cards for cards, name in tiles if name == player]
        assert without_repeats(drawn) == without_repeats(shown)
    assert charts.count("<path") == len(summary.players(session))


def without_repeats(counts):
    """Nor the stretches without cards: before a join, after leaving and after the win."""
    held = [count for count in counts if count != "0"]
    return [count for count, before in zip(held, [None, *held], strict=False) if count != before]
