from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from cocotaki.app.bench.observed import seeded_script
from cocotaki.audio.hearing.encoder import BUILTIN_CALLS
from cocotaki.datasets.deck.builtin import sprites
from cocotaki.datasets.games.family import Family
from cocotaki.datasets.games.habits import CALM, CHILDREN, NAMED, Child, Habits, Traits
from cocotaki.datasets.games.players import Players
from cocotaki.datasets.games.reports import Faults, reports
from cocotaki.datasets.games.script import AGAIN, LAUGH, SQUARE
from cocotaki.datasets.games.stage import Stage
from cocotaki.datasets.games.tournament import Manners, seeded_family
from cocotaki.datasets.games.understanding import Understanding
from cocotaki.referee.cards import LAST_CARD, NOISE, TALK, WORDS, Card
from cocotaki.referee.edition import Windows, rulebook
from cocotaki.referee.errors import InputError
from cocotaki.referee.observations import Heard, Laid, TakenBack, likely
from cocotaki.referee.typed import parse_game
from cocotaki.referee.wording.messages import Messages, languages

LENGTHS = {word: [0.5, 1.3] for word in (*BUILTIN_CALLS, *WORDS, TALK, NOISE, LAUGH, "pig", "rooster", "lion")}
CUE, EVERY_HABIT = None, Habits.named("all")
say = Messages(rulebook()).text
MISFIT = "Ann plays green cat saying cat; Ben plays green dog saying dog"
PAIR = "Ann plays blue dog saying dog; Ann plays green dog saying dog; Ben plays green cat saying cat"
LIFT = say("signal.top-card", player="Ann")


def oops(player, price="spoken.take"):
    return f"{say('spoken.oops', player=player)} {say(price, cards='four')}"


def play(moves, *lines, habits=CALM, notice=0, **child):
    """Each line comes that many seconds after the first card has landed, and takes a second."""
    deal, acts = parse_game("players: Ann, Ben, Cy\nhand: 5\nstart: blue cow\n" + moves.replace("; ", "\n"))
    traits = Traits(children=dict.fromkeys(deal.game.players, Child(**child)), notice=notice)
    family = Family(np.random.default_rng(0), Players(deal, acts.values()), LENGTHS, habits, traits)
    waiting = list(lines)
    for now in family.play():
        while waiting and family.script.deeds and (at := family.script.deeds[0].at + waiting[0][0]) <= now:
            text = waiting.pop(0)[1]
            family.hear_cue(at) if text is CUE else family.hear(at, at + 1, text)
    return family.script


def deeds(script):
    """Reaches for one fine count once."""
    told = [f"{deed.player} {deed.kind} {'+'.join(deed.faces)}".strip() for deed in script.deeds]
    return [deed for before, deed in pairwise(["", *told]) if deed != before]


def gap(script):
    return script.deeds[-1].at - script.deeds[0].at


def test_a_mistake_that_nobody_notices_is_played_on_and_is_a_mistake_all_the_same():
    truth = (script := play(MISFIT)).as_json()
    assert (deeds(script), truth["hands"]) == (
        ["Ann lay green cat", "Ben lay green dog"],
        {"Ann": 4, "Ben": 4, "Cy": 5},
    )
    assert gap(script) < 3
    assert [(fine["player"], fine["mistake"], fine["noticed"]) for fine in truth["fines"]] == [
        ("Ann", "no-match", False)
    ]


def test_a_family_that_notices_fines_it_once_whether_or_not_the_referee_speaks():
    for lines in ((), [(1, oops("Ann", "spoken.take-back"))], [(8, oops("Ann", "spoken.take-back"))]):
        script = play("Ann plays green cat saying cat; Ben draws", *lines, notice=1)
        assert deeds(script) == ["Ann lay green cat", "Ann take-back", "Ann draw", "Ben draw"]
        assert (script.standing.hands["Ann"], script.standing.top) == (9, "blue cow")


def test_the_cue_stops_the_table_until_words_come_or_patience_ends():
    moves = "Ann plays blue dog saying dog; Ben draws"
    free, released, left = (
        gap(play(moves, *lines)) for lines in ((), [(0.5, CUE), (2, say("signal.play-on"))], [(0.5, CUE)])
    )
    assert free < 3 < released < 4.6 < left < 9


def test_an_arm_that_is_moving_lands_and_a_hasty_child_plays_on():
    moves = "Ann plays blue dog saying dog; Ben draws"
    assert gap(play(moves, (gap(play(moves)) - 0.5, CUE))) == gap(play(moves))
    assert gap(play(moves, (0.5, CUE), habits=Habits(haste=1))) < 3.1


def test_a_fine_that_comes_after_the_next_move_leaves_the_turn_and_a_buried_card_alone():
    script = play(MISFIT, (4, oops("Ann", "spoken.take-back")))
    assert deeds(script) == ["Ann lay green cat", "Ben lay green dog", "Ann draw"]
    assert (script.standing.next, script.standing.hands["Ann"]) == ("Cy", 8)


def test_a_child_who_is_named_by_mistake_plays_and_has_made_none():
    moves = "Ann plays blue dog saying dog; Cy draws; Cy plays blue cat saying cat"
    assert [slip.fine.mistake for slip in play(moves).slips] == ["out-of-turn"]
    named = play(moves, (0.2, say("spoken.turn", player="Cy")))  # the draw is the move that he thinks better of
    assert (deeds(named)[-1], named.slips) == ("Cy lay blue cat", [])


def test_a_pair_laid_as_one_has_a_call_for_each_card_and_is_one_play():
    truth = (script := play(PAIR, habits=Habits(stack=1))).as_json()
    assert (script.deeds[0].faces, script.deeds[0].how) == (("blue dog", "green dog"), SQUARE)
    assert [sound.word for sound in script.sounds] == ["dog", "dog", "cat"]
    assert [[each["card"] for each in truth[key]] for key in ("plays", "unscored")] == [
        ["green dog", "green cat"],
        ["blue dog"],
    ]


def test_a_square_stack_shows_nothing_of_its_lower_card():
    def pile(lower, square):
        stage = Stage(np.random.default_rng(1), sprites(), [90, 270], "blue cow", (400, 300), 80)
        stage.lay_run(0, [(1, [lower, "green dog"])], square)
        return stage.frame(3).astype(int)

    squared, fanned = (np.abs(pile("red dog", square) - pile("blue dog", square)).max() for square in ([1], []))
    assert squared < 25 < 80 < fanned


def test_the_top_card_is_lifted_and_laid_again_without_a_call():
    script = play(PAIR, (0.5, LIFT), (4, say("signal.both-stand")), habits=Habits(stack=1))
    assert deeds(script)[1:3] == ["Ann take-back", "Ann lay green dog"]
    assert (script.deeds[1].cards, script.deeds[2].how, len(script.sounds)) == (1, AGAIN, 3)
    assert (script.standing.hands["Ann"], script.slips) == (3, [])


def test_a_child_who_lifts_both_lays_them_one_by_one_and_protests():
    script = play(PAIR, (0.5, LIFT), habits=Habits(stack=1), lifts_both=True)
    assert deeds(script)[1:4] == ["Ann take-back", "Ann lay blue dog", "Ann lay green dog"]
    assert (script.deeds[1].cards, script.sounds[2].word, script.standing.hands["Ann"]) == (2, TALK, 3)


@pytest.mark.parametrize("both", [False, True])
def test_the_lower_card_of_a_pair_is_reported_when_it_comes_to_light(both):
    script = play(PAIR, (0.5, LIFT), habits=Habits(stack=1), lifts_both=both)
    sights = [
        item for item in reports(script, Faults(), np.random.default_rng(0)) if isinstance(item, Laid | TakenBack)
    ]
    assert (sights[0].several, sights[1].kind) == (False, "taken-back")
    assert likely(sights[2].faces if both else sights[1].uncovers) == "blue dog"


def test_a_lifted_card_that_is_fined_is_kept():
    script = play("Ann plays green cat saying cat; Ben draws; Ben draws", (0.5, LIFT), (4, oops("Ann")))
    assert deeds(script) == ["Ann lay green cat", "Ann take-back", "Ann draw", "Ben draw"]
    assert (script.standing.hands["Ann"], script.standing.top) == (9, "blue cow")


@pytest.mark.parametrize("cards", [0, 1, 999])
def test_a_whisperer_leaves_no_trace_but_for_as_long_as_he_speaks_up(cards):
    round_ = "; ".join(f"{player} plays blue dog saying dog" for player in ("Ann", "Ben", "Cy"))
    script = play(
        f"{round_}; {round_}; {round_}", (1, say("signal.louder", player="Ann")), whisper=-30, speaks_up_for=cards
    )
    heard = [item for item in reports(script, Faults(), np.random.default_rng(0)) if isinstance(item, Heard)]
    assert len(heard) == min(cards, 2)
    assert all(item.margin > 15 for item in heard)


@pytest.mark.parametrize("language", [language.code for language in languages()])
def test_every_number_of_cards_is_understood_in_every_plural_form(language):
    messages = Messages(rulebook(), language)
    understood = Understanding(messages, ["Ann"])
    for key in (
        "spoken.take",
        "spoken.take-back",
        "spoken.take-named",
        "spoken.reminder",
        "brief.take",
        "brief.take-back",
    ):
        for cards in (1, 2, 4, 11):
            assert (
                understood.cards(
                    understood.find(messages.sentence(key, player="Ann", cards=messages.number(cards)), key)
                )
                == cards
            )


def test_no_habit_breaks_a_rule():
    windows, edition = Windows(), rulebook()
    for seed in range(40):
        script = seeded_family(seed, LENGTHS, Manners(replace(EVERY_HABIT, slip=0))).play_unheard()
        assert script.slips == []
        lays = [deed for deed in script.deeds if deed.kind == "lay"]
        for deed, following in zip(lays, [*(deed.at for deed in lays[1:]), np.inf], strict=True):
            own = [sound for sound in script.sounds if sound.player == deed.player and not sound.aside]
            near = {sound.word for sound in own if -windows.call_before < sound.at - deed.at < windows.call_after}
            assert {edition.call_for(Card.parse(face)) for face in deed.faces} - {None} <= near
            if script.deal.game.edition.red_alert and edition.is_silent(Card.parse(deed.faces[-1])):
                assert not any(s.word == TALK and deed.at < s.until and s.at < following for s in script.sounds)
        for sound in (sound for sound in script.sounds if sound.word == LAST_CARD):
            assert any(d.player == sound.player and -1.5 < sound.at - d.at < windows.last_card_after for d in lays)


@pytest.mark.parametrize("name", NAMED)
def test_each_habit_shows_by_itself_and_leaves_the_cards_as_they_are(name):
    def games(habits):
        return [seeded_family(seed, LENGTHS, Manners(habits, 0)).play_unheard() for seed in range(6)]

    def signs(scripts):
        found = Counter(sound.word for script in scripts for sound in script.sounds)
        for script in scripts:
            own = [sound for sound in script.sounds if not sound.aside and sound.word != LAST_CARD]
            found["think"] += script.seconds
            found["whisper"] += sum(sound.peak < 0.02 for sound in own)
            found["stack"] += sum(deed.how == SQUARE for deed in script.deeds)
            found["moo-along"] += sum(sound.aside and sound.word in BUILTIN_CALLS for sound in script.sounds)
            breaths = [a.word == b.word for a, b in pairwise(own) if b.at - a.until < 0.26 and a.player == b.player]
            found.update("call-twice" if same else "correct-call" for same in breaths)
        return found[name]

    plain, more = games(replace(CHILDREN, fast=0)), games(replace(Habits.named(name), fast=0))
    assert signs(more) > 1.2 * signs(plain)
    cards = ([face for script in scripts for deed in script.deeds for face in deed.faces] for scripts in (plain, more))
    assert next(cards) == next(cards)


def test_an_unknown_habit_is_named():
    with pytest.raises(InputError, match="sulk: no such habit"):
        Habits.named("think, sulk")


def test_families_notice_from_none_to_most_of_their_mistakes():
    scripts = [seeded_script(seed)[0] for seed in range(40)]
    shares = [script.traits.notice for script in scripts]
    assert min(shares) == 0 and 0.75 < max(shares) <= 0.9
    noticed = [(slip.noticed, script.traits.notice) for script in scripts for slip in script.slips]
    assert np.mean(noticed, axis=0)[0] == pytest.approx(np.mean(noticed, axis=0)[1], abs=0.12)


def test_whatever_the_referee_says_the_hands_stay_in_order_and_every_card_is_accounted_for():
    for seed in range(25):
        rng, family = np.random.default_rng(seed), seeded_family(seed, LENGTHS, Manners(EVERY_HABIT))
        script, quiet_at = family.script, 0
        for now in family.play(25):
            if now > quiet_at and script.deeds and rng.random() < 0.03:
                player = script.deeds[-1].player if rng.random() < 0.7 else rng.choice(script.deal.game.players)
                keys = ("signal.top-card", "signal.top-card", "signal.both-stand", "spoken.turn", "question.win")
                lines = [oops(player), oops(player, "spoken.take-back"), *(say(key, player=player) for key in keys)]
                family.hear(now, quiet_at := now + 1, rng.choice(lines))
        assert all(first.at < second.at for first, second in pairwise(script.deeds))
        pile = [str(script.deal.top)]
        for deed in script.deeds:
            pile = (
                pile[: -deed.cards]
                if deed.kind == "take-back"
                else pile[-1:]
                if deed.how == "reshuffle"
                else [*pile, *deed.faces]
            )
            assert pile
        assert pile[-1] == script.standing.top, seed
