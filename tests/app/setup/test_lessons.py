"""The set-up's lessons, on a simulated table with its own clock."""

import cv2
import numpy as np
import pytest
from staged import builtin

from cocotaki.app.evening.table import Setup, Table
from cocotaki.app.setup.deck_lesson import DeckLesson, faces_of
from cocotaki.app.setup.framing import Framing, still_there
from cocotaki.app.setup.seating import Seating, Sitter, order_of
from cocotaki.app.setup.warm_up import WarmUp, calls_of, prompts_for
from cocotaki.app.storage.settings import Settings
from cocotaki.audio import RATE
from cocotaki.audio.hearing.clip_answer import answer_for_clip
from cocotaki.audio.hearing.recogniser import Recogniser
from cocotaki.audio.voices import Voices
from cocotaki.datasets.deck.builtin import sprites
from cocotaki.datasets.games.stage import Stage
from cocotaki.datasets.speech.bank import clip_bank
from cocotaki.referee.edition import rulebook
from cocotaki.referee.observations import Laid
from cocotaki.vision.cards import quads
from cocotaki.vision.deck import Deck
from cocotaki.vision.seeing import see


def table(seats=(180,), card_height=90, seed=0):
    return Stage(np.random.default_rng(seed), sprites(), seats, "blue cow", (640, 400), card_height)


def run(lesson, stage, start, end):
    for at in np.arange(start, end, 0.1):
        lesson.see(at, stage.frame(at))


def framed(picture):
    framing = Framing(builtin(), None)
    framing.see(0, picture)
    return framing


@pytest.mark.parametrize(
    ("advice", "picture"),
    [
        ("good", lambda: table().frame(0)),
        ("dark", lambda: table().frame(0) // 5),
        ("glare", lambda: cv2.add(table().frame(0), (190, 190, 190))),
        ("blurred", lambda: cv2.GaussianBlur(table().frame(0), (0, 0), 2.5)),
        ("far", lambda: table(card_height=54).frame(0)),
        ("no-card", lambda: np.full((400, 640, 3), 120, np.uint8)),
    ],
)
def test_advice_names_what_is_wrong_with_the_picture(advice, picture):
    assert framed(picture()).advice == advice


def test_remembered_piles_count_only_while_cards_lie_there():
    picture = table().frame(0)
    discard, draw = (tuple(corners.mean(0)) for corners in framed(picture).piles)
    assert still_there(picture, discard, draw) == (discard, draw)
    assert still_there(picture, (600, 30), (40, 370)) == (None, None)


def test_a_helpers_arm_counts_for_the_child():
    def player_seen(helpers):
        settings = Settings(players=[{"name": "Ann", "seat": 180}, {"name": "Ben", "seat": 0}])
        stage, records = table([60], card_height=70), []
        stage.lay(1.5, 0, "blue dog")
        run(
            Table(Setup(settings.header(), builtin(), Voices.builtin(), settings.seats, helpers), records.append),
            stage,
            0,
            3,
        )
        [seats] = [record.seats for record in records if isinstance(record, Laid)]
        return max(seats, key=seats.get)

    assert (player_seen({}), player_seen({"Ann": 60})) == ("Ben", "Ann")


def test_a_reach_marks_a_seat_and_a_second_reach_does_not_take_the_next():
    bearings = {Sitter("Ann"): 200, Sitter("Ann", is_helper=True): 235, Sitter("Ben"): 350, Sitter("Cy"): 100}
    stage = table(list(bearings.values()), card_height=70)
    for turn, seat in enumerate([0, 1, 2, 2, 3]):
        stage.nudge(1 + 2 * turn, seat)
    seating = Seating(list(bearings), stage.frame(0), framed(stage.frame(0)).piles[0])
    run(seating, stage, 0, 11)
    assert seating.waiting == []
    assert all(quads.degrees_apart(seating.bearings[sitter], true) < 16 for sitter, true in bearings.items())


@pytest.mark.parametrize(
    ("bearings", "order"),
    [
        ([], "clockwise"),
        ([180, 0], "clockwise"),
        ([180, 300, 60], "clockwise"),
        ([180, 60, 300], "mirrored"),
        ([0, 180, 90, 270], "jumbled"),
    ],
)
def test_the_order_of_the_seats_shows_a_mirrored_picture(bearings, order):
    assert order_of(bearings) == order


def test_a_whole_deck_is_taught_without_a_tap_at_two_seconds_a_card():
    faces, stage = faces_of(rulebook().animals, rulebook().wild), table()
    for turn, face in enumerate(faces):
        stage.lay(1.5 + 2 * turn, 0, face)
    lesson = DeckLesson(faces)
    run(lesson, stage, 0, 2 * len(faces) + 2)
    assert (len(faces), lesson.waiting) == (34, [])

    deck, elsewhere = Deck(lesson.takes), table(seed=3)
    for turn, face in enumerate(faces[::3]):
        elsewhere.lay(1 + 2 * turn, 0, face)
        assert face in [card.naming.name for card in see(elsewhere.frame(2 + 2 * turn), deck)]


def test_a_card_that_is_nudged_or_uncovered_is_not_learned_under_the_next_name():
    stage, lesson = table(), DeckLesson(["red dog", "green dog", "red cat"])
    stage.lay(1.5, 0, "red dog")
    stage.nudge(4, 0)
    stage.lay(6.5, 0, "green dog")
    stage.take_back(9, 0)
    run(lesson, stage, 0, 5.5)
    assert (lesson.waiting, lesson.trouble) == (["green dog", "red cat"], ("twin", "red dog"))
    run(lesson, stage, 5.5, 11)
    assert (lesson.waiting, lesson.trouble) == (["red cat"], ("twin", "red dog"))


@pytest.mark.parametrize("seed", [2, 3])
def test_neither_a_shifted_card_nor_one_still_in_the_hand_is_taken(seed):
    stage, lesson = table(card_height=75, seed=seed), DeckLesson(["red dog", "yellow dog", "green dog"])
    stage.lay(1.5, 0, "red dog")
    stage.lay(3.5, 0, "yellow dog")
    stage.nudge(5.5, 0)
    stage.hover(7.5, 0, "green dog")
    run(lesson, stage, 0, 10.5)
    assert lesson.waiting == ["green dog"]


@pytest.mark.parametrize("flaw", ["blurred", "glare"])
def test_a_poor_photo_is_asked_for_once_more_and_then_kept(flaw):
    faces = ["red dog", "green cat", "yellow cow"]
    stage, lesson = table(), DeckLesson(faces)
    for turn, face in enumerate(faces):
        stage.lay(1.5 + 2 * turn, 0, face)
    run(lesson, stage, 0, 5)
    picture, middle = stage.frame(7), lesson.card.mean(0).astype(int).tolist()
    if flaw == "glare":
        poor = cv2.circle(picture.copy(), middle, 14, (255, 255, 255), -1)
    else:
        poor = cv2.GaussianBlur(picture, (0, 0), 2.5)
    lesson.take_now(poor)
    assert (lesson.waiting, lesson.trouble) == (["yellow cow"], (flaw, None))
    lesson.take_now(poor)
    assert (lesson.waiting, lesson.trouble) == ([], None)


def test_one_card_is_never_stored_under_two_names():
    stage, lesson = table(), DeckLesson(["red cow", "blue cow", "red cat"])
    for _ in range(3):
        lesson.take_now(stage.frame(0))  # the blue cow lies there
    lesson.overrule_twin(stage.frame(0), twin_was_wrong=False)
    assert ([name for name, _ in lesson.takes], lesson.trouble) == (["red cow"], ("unmoved", "red cow"))

    lesson.overrule_twin(stage.frame(0), twin_was_wrong=True)
    assert ([name for name, _ in lesson.takes], lesson.waiting) == (["blue cow"], ["red cow", "red cat"])


def test_a_card_can_be_skipped_added_and_done_again():
    stage, lesson = (
        table(),
        DeckLesson(["red dog", "blue cow", "red cat"], [t for t in builtin().takes if t[0] == "red cat"]),
    )
    run(lesson, stage, 0, 1)
    assert lesson.waiting == ["red dog", "blue cow"]
    lesson.skip()
    lesson.take_now(stage.frame(1))
    old = dict(lesson.takes)["red cat"]
    lesson.ask_for("red cat")
    lesson.ask_for("green frog")
    stage.lay(2, 0, "green frog")
    stage.lay(4, 0, "red cat")
    run(lesson, stage, 1, 6)
    assert [name for name, _ in lesson.takes] == ["blue cow", "green frog", "red cat"]
    assert not np.array_equal(dict(lesson.takes)["red cat"], old)


def test_the_warm_up_learns_each_call_from_whoever_is_asked_and_never_the_referee():
    bank, rng = clip_bank(), np.random.default_rng(0)
    warm_up = WarmUp(prompts_for(["Ann", "Ben"], calls_of(rulebook(), ["cow", "lion"])))

    def sounds(clip, listening=True):
        room = rng.normal(0, 0.002, len(clip) + 2 * RATE).astype(np.float32)
        room[RATE : RATE + len(clip)] += 0.3 * clip / np.abs(clip).max()
        for block in np.array_split(room, 20):
            warm_up.hear(block, listening)

    sounds(bank["talk"][0], listening=False)
    assert warm_up.prompt == ("Ann", "cow")
    sounds(bank["cow"][3])
    warm_up.move(-1)
    for take in range(6):
        sounds(bank[warm_up.prompt.call][take % 2])
    assert warm_up.prompt is None

    voices = warm_up.voices()
    taught = [(take.speaker, take.call) for take in voices.takes]
    assert taught == [(player, call) for call in ("cow", "greeting", "last card") for player in ("ann", "ben")]
    assert answer_for_clip(bank["cow"][0], Recogniser(voices)).call == "cow"
