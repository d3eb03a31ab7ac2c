from functools import partial

import pytest
from observed import CALLS, drew, heard, laid, taken_back

from cocotaki.app.dialogue.announcer import Announcer, likely_lines
from cocotaki.audio.speaking.speech import sentences_of
from cocotaki.referee.acts import Accuse, Join, Penalise, SetHand
from cocotaki.referee.cards import Card, Colour
from cocotaki.referee.edition import Mistake, rulebook
from cocotaki.referee.edition_files import edition_files, load_edition
from cocotaki.referee.handicaps import Handicap, Level
from cocotaki.referee.observations import Blind, Deaf, Opened
from cocotaki.referee.records import Amended, Clock, Evidence, Header, Ordered, Paused, Verdict
from cocotaki.referee.referee import Referee
from cocotaki.referee.rulings import Doubt, Fine, Unclear
from cocotaki.referee.state import Game
from cocotaki.referee.wording.messages import Messages, in_english, languages
from cocotaki.referee.wording.phrases import likely_sentences, spoken

PLAYERS = ("Ann", "Ben", "Cy", "Dee")
CODES = [language.code for language in languages()]


def said(*inputs, until=None, start="blue cow", language="en", rules=(), handicaps=None, **header):
    """All that is said after "Let's play"."""
    game = Game(PLAYERS, 8, frozenset(rules), timed=True, handicaps=handicaps or {})
    referee = Referee(Header(game, CALLS, **{"heard_well": PLAYERS} | header))
    announcer, lines = Announcer(referee, Messages(game.edition, language)), []
    waiting = sorted([Opened(0, {start: 1}), *inputs], key=lambda item: item.at)
    for tick in range(int(4 * (until or waiting[-1].at + 8))):
        now, records = tick / 4, []
        while waiting and waiting[0].at <= now:
            records += referee.take(waiting.pop(0))
        for line in announcer.lines([*records, *referee.take(Clock(now, now, now))], now):
            referee.take(line.announced(now))
            lines.append(line.text)
    return lines[1:]


def rightly(at, player, card):
    call = rulebook().call_for(Card.parse(card))
    return [laid(at, player, card), *([heard(at, call)] if call else [])]


def told(fine, **why):
    return " ".join(spoken(Messages(rulebook()), fine, Evidence(**why)))


@pytest.mark.parametrize(
    ("mistake", "why", "expected"),
    [
        ("no-sound", {"call": "cow"}, "Uh-oh, Cy. I heard no moo. Take four."),
        ("wrong-sound", {"call": "yak"}, "Uh-oh, Cy. Make the yak's sound! Take four."),
        ("no-greeting", {"call": "greeting"}, "Uh-oh, Cy. I didn't hear: Hello, Your Majesty! Take four."),
        ("no-match", {"top": "yellow cow"}, "Uh-oh, Cy. You need yellow, or a cow. Pick it up, and take four."),
        ("out-of-turn", {"due": "Ben"}, "Uh-oh, Cy. It was not your turn. Pick it up, and take four."),
        ("out-of-turn", {}, "Uh-oh, Cy. It was not your turn. Pick it up, and take four."),
        ("no-match", {"top": "butterfly"}, "Uh-oh, Cy. That card does not match. Pick it up, and take four."),
        ("not-donkey", {}, "Uh-oh, Cy. You need a donkey. Pick it up, and take four."),
        ("no-last-card", {}, "Uh-oh, Cy. I didn't hear: Last card! Take four."),
    ],
)
def test_a_fine_tells_what_would_have_been_right(mistake, why, expected):
    assert told(Fine("Cy", Mistake(mistake), 4), **why) == expected


@pytest.mark.parametrize("language", CODES)
def test_the_live_referee_teaches_in_every_language(language):
    lines = said(laid(3, "Ann", "blue dog"), heard(3, "cat"), language=language)
    assert [in_english(line) for line in lines] == ["Uh-oh, Ann. Dogs say woof! Take four.", "Ben, your turn."]
    assert (lines[0] == in_english(lines[0])) == (language == "en")


def test_a_false_accusation_clears_the_accused_by_name():
    lines = said(*rightly(3, "Ann", "blue dog"), Ordered(8, Accuse("Ben", "Ann")))
    assert lines == ["Ann did nothing wrong. Ben, take four.", "Cy, your turn."]


def test_a_true_accusation_is_answered():
    lines = said(laid(3, "Ann", "blue dog"), heard(3, "cat"), Ordered(12, Accuse("Ben", "Ann")))
    assert lines[2] == "Ben is right. Ann has already been fined for it."


def test_a_forbidden_card_is_asked_back_only_while_it_is_on_top():
    assert said(laid(3, "Cy", "blue dog"))[0].endswith("Pick it up, and take four.")
    assert spoken(Messages(rulebook()), Fine("Ann", Mistake.NO_MATCH, 4), buried=True)[2:] == ["Take four."]


def test_nobody_is_told_that_it_is_his_turn_once_he_has_played_during_a_fine():
    assert len(said(laid(3, "Ann", "blue dog"), heard(3, "cat"), *rightly(6.5, "Ben", "red dog"))) == 1


MISFIT = rightly(3, "Ann", "green dog")
CARD = 3  # the id of the first card, which follows the opening one and "Let's play"
LIFT, NEED = "Ann, lift just the top card.", "Uh-oh, Ann. You need blue, or a cow."
PLAY_ON = "Play on!"


@pytest.mark.parametrize(
    ("then", "lines"),
    [
        pytest.param([taken_back(8, "Ann")], [f"{NEED} Take four.", "Ben, your turn."], id="lifted"),
        pytest.param(
            [Amended(8, 3, count=1, event=CARD)],
            [f"{NEED} Pick it up, and take four.", "Ben, your turn."],
            id="counted",
        ),
        pytest.param([laid(8, "Ann", "blue dog")], ["Both cards are fine. Put it back.", "Ben, your turn."], id="pair"),
        pytest.param([], [PLAY_ON, "Ben, your turn."], id="left lying"),
        pytest.param([Amended(8, 3, card="blue dog", event=CARD)], [PLAY_ON, "Ben, your turn."], id="misread"),
        pytest.param([Amended(8, 3, void=True, event=CARD)], [PLAY_ON, "Ann, your turn."], id="undone"),
        pytest.param([Ordered(8, Join("Eve", "Dee", 8))], [PLAY_ON, "Ben, your turn."], id="somebody joins"),
        pytest.param([Paused(8, True)], [], id="paused"),
    ],
)
def test_a_table_that_was_stopped_is_told_once_how_to_go_on(then, lines):
    assert said(*MISFIT, *then, until=18) == [LIFT, *lines]


def test_nobody_is_told_to_play_on_who_was_not_stopped():
    assert said(*rightly(3, "Ann", "blue dog"), Amended(7, 3, card="green dog", event=CARD), until=19) == []


def test_nobody_is_told_to_play_on_after_a_win():
    assert said(*MISFIT, Ordered(8, SetHand("Ann", 0)), until=30) == [LIFT, "Ann wins!"]


def test_a_child_who_has_picked_up_the_tables_fine_is_not_told_to_take_it():
    referee = Referee(Header(Game(PLAYERS, 8, timed=True), CALLS))
    followed = Verdict(3, Fine("Ann", Mistake.NO_SOUND, 4), Evidence(by_table=True), event=2)
    assert [line.text for line in Announcer(referee, Messages(rulebook())).lines([followed], 6)] == ["Ann, your turn."]
    assert said(Ordered(3, Penalise("Ann", Mistake.NO_SOUND)))[0].endswith("Take four.")


def test_a_skip_is_told_once_but_always_where_every_turn_is_or_a_learner_is_concerned():
    frogs = [*rightly(3, "Ann", "blue frog"), *rightly(7, "Ann", "green frog")]
    assert said(*frogs) == ["Ben is skipped."]
    assert said(*frogs, handicaps={"Cy": Handicap(Level.LEARNING)}) == ["Ben is skipped.", "Hop, over Cy!"]
    assert said(*frogs, announce_turns=True)[1].startswith("Hop, over Cy!")


def test_a_mistake_is_explained_to_each_child_once_and_then_told_briefly_in_varied_words():
    def round_of(at, *slipping):
        for turn, player in enumerate(PLAYERS):
            yield from [laid(at + 12 * turn, player, f"{('green', 'blue')[turn % 2]} dog")]
            yield heard(at + 12 * turn, "cat" if player in slipping else "dog")
            yield from [drew(at + 12 * turn + 6, player)] if player in slipping else []

    lines = said(*round_of(3, "Ann"), *round_of(60, "Ann", "Ben"), *round_of(120, "Ann"), start="red dog")
    assert [line for line in lines if "our." in line] == [
        "Uh-oh, Ann. Dogs say woof! Take four.",
        "Oops, Ann. Not that sound. Take four.",
        "Oh dear, Ben. Dogs say woof! Take four.",
        "Uh-oh, Ann. Not that sound. Take four.",
    ]


@pytest.mark.parametrize("language", CODES)
def test_a_brief_fine_is_a_name_a_reason_and_a_cost(language):
    words = Messages(rulebook(), language)
    for mistake in Mistake:
        wordings = {tuple(spoken(words, Fine("Ben", mistake, 4), variant=n, brief=True)) for n in range(6)}
        assert {len(each) for each in wordings} == {3}
        assert len({each[1] for each in wordings}) > 1
    red = spoken(words, Fine("Ben", Mistake.SOUND_ON_SILENT, 4), brief=True)
    assert " ".join(map(in_english, red)) == "Uh-oh, Ben. Red is quiet. Four."


def test_a_name_keeps_its_own_spelling_at_the_start_of_a_sentence():
    assert Messages(rulebook()).sentence("spoken.turn", player="ann") == "ann, your turn."


def test_frogs_that_skip_everybody_give_the_turn_back_in_few_words():
    frogs = [item for turn in range(3) for item in rightly(3 + 1.2 * turn, "Ann", "red frog")]
    assert said(*frogs, start="red cow") == ["Hop, hop! Ann again."]


def test_nudges_praise_skips_and_parades_are_synthesised_ahead():
    moves = [*rightly(3, "Ann", "blue lion"), *rightly(9, "Ben", "blue frog"), *rightly(40, "Dee", "blue donkey")]
    ready = {sentence for line in likely_lines(Messages(rulebook()), PLAYERS) for sentence in sentences_of(line)}
    needed = {sentence for line in said(*moves) for sentence in sentences_of(line)}
    assert needed >= {"Well done, Ann!", "Cy is skipped.", "It is your turn, Dee.", "Ann, a donkey or take one."}
    assert needed <= ready


def test_a_fined_frog_skips_nobody_but_a_learners_does():
    wrong = [laid(3, "Ann", "blue frog"), heard(3, "cat")]
    assert said(*wrong)[1:] == ["Ben, your turn."]
    learning = {"Ann": Handicap(Level.LEARNING)}
    assert said(*wrong, handicaps=learning) == ["Uh-oh, Ann. Frogs say ribbit!", "Ben is skipped. Cy, your turn."]


def test_a_parade_is_explained_once_but_always_to_a_child_whose_price_is_not_on_the_pile():
    parade = [*rightly(3, "Ann", "blue donkey"), *rightly(9, "Ben", "green donkey")]
    assert said(*parade, drew(15, "Cy")) == ["Ben, a donkey or take one."]
    assert said(*parade, handicaps={"Cy": Handicap(Level.LEARNING)})[-1] == "Cy, a donkey or take two."
    assert said(*parade, handicaps={"Cy": Handicap(limit=9)})[-1] == "Cy, a donkey or take one."


def test_a_long_wait_gets_one_gentle_nudge():
    assert said(*rightly(3, "Ann", "blue dog"), until=15) == []
    assert said(*rightly(3, "Ann", "blue dog"), until=120) == ["It is your turn, Ben. Take your time."]


@pytest.mark.parametrize(
    ("inputs", "terms"),
    [
        ([Paused(3, True)], {}),
        ([Blind(3, 6)], {}),
        ([], {"start": "red cow", "rules": ["red-alert"]}),
        (
            [*rightly(3, "Ann", "blue frog"), *rightly(8, "Cy", "blue lion"), *rightly(13, "Dee", "blue donkey")],
            {"quiet": True},
        ),
    ],
)
def test_there_are_times_to_keep_still(inputs, terms):
    assert said(*inputs, until=60, **terms) == []


def test_praise_is_rare_varied_and_only_for_a_call_that_was_heard():
    lions = [item for turn in range(12) for item in rightly(3 + 10.5 * turn, PLAYERS[turn % 4], "blue lion")]
    assert said(*lions) == ["Well done, Ann!", "Great, Ben!"]
    assert not any("Well done" in line for line in said(laid(3, "Ann", "blue lion"), careful=True))


def test_a_learner_whose_call_went_unheard_is_told_it_without_blame():
    learner = {"handicaps": {"Ann": Handicap(Level.LEARNING)}, "careful_with": ("Ann",), "careful": True}
    assert said(laid(3, "Ann", "blue dog"), **learner) == ["Dogs say woof!"]
    assert said(Deaf(2, 5, "own-voice"), laid(3, "Ann", "blue dog"), **learner) == []
    assert said(laid(3, "Ann", "blue dog"), careful=True) == []


def test_only_a_win_is_asked_about_aloud():
    say = partial(spoken, Messages(rulebook()))
    asked = [line for about in Unclear for line in say(Doubt(about, "Ann", card="blue cow")) if "?" in line]
    assert asked == ["Ann, was the blue cow your last card?"]
    assert say(Doubt(Unclear.WIN, "Ann", asked=False)) == []


@pytest.mark.parametrize("language", CODES)
@pytest.mark.parametrize("name", edition_files())
def test_every_sentence_of_a_fine_is_synthesised_ahead(name, language):
    edition = load_edition(name)
    messages = Messages(edition, language)
    ready = {sentence for text in likely_sentences(messages, PLAYERS) for sentence in sentences_of(text)}
    cards = [Card(colour, animal) for colour in Colour for animal in edition.animals]
    needed = set()
    for turn, card in enumerate(card for card in cards if edition.call_for(card)):
        player, other = PLAYERS[turn % 4], PLAYERS[(turn + 2) % 4]
        why = Evidence(other, str(card), call=edition.call_for(card))
        for mistake, level in ((mistake, level) for mistake in Mistake for level in Level):
            accused = other if mistake is Mistake.FALSE_ACCUSATION else None
            fine = Fine(player, mistake, level.share_of(edition.cost(mistake)), accused=accused)
            needed |= set(sentences_of(" ".join(spoken(messages, fine, why, turn, brief=turn % 5 == 0))))
    assert len(needed) > 40
    assert needed - ready == set()


@pytest.mark.parametrize("language", CODES)
def test_the_story_has_no_mistake_codes(language):
    for mistake in Mistake:
        for fine in (Fine("Ann", mistake, 4), Fine("Ann", mistake, 0), Fine("Ann", mistake, 0, warning=True)):
            assert mistake not in Messages(rulebook(), language).told(Verdict(1, fine))


def spoken_at(news, hand, **header):
    """Each line with its time. `news` come at their keys, and a hand is at the pile between the two times."""
    game = Game(PLAYERS, 8, timed=True)
    referee = Referee(Header(game, CALLS, **header))
    announcer, news = Announcer(referee, Messages(game.edition)), {0: [Opened(0, {"blue cow": 1})]} | news
    for now in (tick / 4 for tick in range(56)):
        records = [record for item in (*news.get(now, ()), Clock(now, now, now)) for record in referee.take(item)]
        yield from ((now, line) for line in announcer.lines(records, now, hand[0] <= now < hand[1]))


@pytest.mark.parametrize(("hand_until", "told_at"), [(0, 3.25), (4.5, 4.5)])
def test_a_turn_is_not_named_over_a_card_that_is_on_its_way(hand_until, told_at):
    lines = spoken_at({3.25: rightly(3, "Ann", "blue dog")}, (0, hand_until), announce_turns=True)
    assert [at for at, line in lines if line.invites == "Ben"] == [told_at]


@pytest.mark.parametrize(("hand_until", "told_at"), [(0, [5]), (6.5, [6.5]), (13, [])])
def test_a_child_is_asked_to_speak_up_in_the_next_gap_or_not_at_all(hand_until, told_at):
    lines = spoken_at({3.25: [laid(3, "Ann", "blue dog")]}, (0, hand_until))
    assert [at for at, line in lines if "louder" in line.text] == told_at


@pytest.mark.parametrize(("lands", "asked_at"), [([], [5.75]), (rightly(5.2, "Ben", "red dog"), [])])
def test_no_card_is_asked_for_that_another_is_just_covering(lands, asked_at):
    lines = spoken_at({3.25: rightly(3, "Ann", "green dog"), 5.5: lands}, (4.7, 5.7))
    assert [at for at, line in lines if line.lifts] == asked_at


@pytest.mark.parametrize(
    ("then", "lines"),
    [
        ([taken_back(8, "Ann"), heard(3.7, "dog")], ["Play on!", "Put it back.", "Ben, your turn."]),
        (rightly(5.5, "Ben", "red dog"), ["Play on!", "Cy, your turn."]),
        ([Paused(6, True), Paused(20, False)], ["Play on!", "Ben, your turn."]),
    ],
    ids=["held up", "covered", "paused"],
)
def test_a_look_that_settles_nothing_ends_with_how_to_go_on(then, lines):
    told = said(*rightly(3, "Ann", "green dog"), *then, until=36, handicaps={"Ann": Handicap(hand=2)})
    assert [line for line in told[1:] if not line.endswith("?")][: len(lines)] == lines


def test_no_turn_is_named_while_the_referee_waits_to_hear_of_a_win():
    told = said(*rightly(3, "Ann", "green dog"), taken_back(8, "Ann", "blue dog"), handicaps={"Ann": Handicap(hand=2)})
    assert told[1:] == ["Both cards are fine. Put it back.", "Ann, was the green dog your last card?"]
