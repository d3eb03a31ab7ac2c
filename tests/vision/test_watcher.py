import pytest
from staged import builtin, stage, story

from cocotaki.app.bench.simulated_sight import likeliest, taught_deck, watch
from cocotaki.datasets.games.tournament import NAMES, seeded_table
from cocotaki.vision.deck import Deck
from cocotaki.vision.table.seats import even_seats
from cocotaki.vision.watcher import Watcher


def test_the_same_face_on_the_same_face_is_a_play_and_so_is_its_taking_back():
    table = stage()
    table.lay(1, 0, "blue cow")
    table.lay(2.5, 1, "blue cow")
    table.take_back(4, 1)
    assert story(table, 5.5) == ["Ann laid blue cow", "Ben laid blue cow", "Ben taken-back"]


def test_a_card_that_is_lifted_off_a_square_stack_shows_the_one_that_came_with_it():
    table = stage()
    table.lay_run(0, [(1, ["blue dog", "green dog"])], square=[1])
    table.take_back(3, 0)
    assert story(table, 4.5) == ["Ann laid green dog", "Ann taken-back blue dog"]


def test_a_tossed_card():
    table = stage()
    table.toss(1, 1, "red dog")
    assert story(table, 2) == ["Ben laid red dog"]


@pytest.mark.parametrize("seat", range(4))
def test_a_thrown_card_belongs_to_the_seat_that_it_flew_from_even_if_no_hand_shows(seat):
    table = stage()
    table.toss(1, seat, "red dog", flight=0.4)
    del table._gestures[-1]
    (seen,) = watch(table, Watcher(builtin(), even_seats(NAMES[:4])), 2)[1:]
    assert (likeliest(seen.seats, 0.9), seen.sure) == (NAMES[seat], pytest.approx(1, abs=0.001))


def test_a_camera_with_five_frames_a_second_is_no_less_sure_of_a_new_face():
    table, watcher = stage(), Watcher(builtin(), even_seats(NAMES[:4]))
    for seat, face in enumerate(["red dog", "green cat", "blue frog", "yellow lion"]):
        table.lay(1 + 2.05 * seat, seat, face)
    seen = [each for step in range(45) for each in watcher.see(step / 5, table.frame(step / 5)) if each.kind == "laid"]
    assert [each.sure > 0.99 for each in seen] == [True] * 4


def test_a_quick_run_with_the_hand_in_view():
    table, run = stage(), ["red dog", "green dog", "green dog", "blue dog"]
    table.lay(1, 2, *run, gap=0.7)
    assert story(table, 4.5) == [f"Cy laid {face}" for face in run]


def test_an_untaught_card_is_a_play_without_a_name():
    table = stage()
    table.lay(1, 0, "red dog")
    assert story(table, 3, Deck([take for take in builtin().takes if "dog" not in take[0]])) == ["Ann laid"]


DISTRACTIONS = {
    "nudge": lambda table: table.nudge(4, 2),
    "tidy": lambda table: table.tidy(4, 2),
    "reshuffle": lambda table: table.reshuffle(4, 2),
    "drift": lambda table: table.drift(4, 2),
    "hover": lambda table: table.hover(4, 2, "green cat", seconds=2.5),
    "passing hand": lambda table: table.wave(4, 2),
    "cup": lambda table: table.cup(4, 2),
    "autofocus": lambda table: table.refocus(4),
    "light": lambda table: table.switch_light(4),
    "shadow": lambda table: table.lean_in(4, 2),
    "bump": lambda table: table.bump(4),
    "resting arm": lambda table: table.rest_arm(4, 2, 20),
    "card held at the edge": lambda table: table.rest_arm(4, 2, 20, "green cat"),
    "card left at the edge": lambda table: table.leave_at_edge(4, 2, "green cat"),
}


@pytest.mark.parametrize("name", DISTRACTIONS)
def test_this_is_no_play_and_the_piles_are_still_followed(name):
    table = stage(seed=list(DISTRACTIONS).index(name))
    table.lay(0.6, 0, "red dog", "yellow dog", gap=1.2)
    DISTRACTIONS[name](table)
    table.lay(8, 1, "yellow cat")
    table.draw(9.5, 3)
    assert story(table, 11) == ["Ann laid red dog", "Ann laid yellow dog", "Ben laid yellow cat", "Dee drew"]


@pytest.mark.parametrize(
    ("seed", "faces", "fidgets"),
    [
        (1018, ["blue frog", "blue donkey"], [lambda table: table.bump(3)]),
        (1010, ["yellow dog", "green dog"], []),
        (41, ["green donkey"] * 2, [lambda table: table.tidy(2.8, 2), lambda table: table.nudge(4.6, 1)]),
    ],
    ids=["a bump on a plain table", "a panel printed on the card", "a nudge on a squared pile"],
)
def test_hard_tables_give_each_play_once_and_no_sure_one_besides(seed, faces, fidgets):
    sprites, film = seeded_table(seed, {})
    watcher, last = (
        Watcher(taught_deck(film.stage, sprites), even_seats(film.script.deal.game.players)),
        7 if fidgets else 2.1,
    )
    film.stage.lay(1.2, 0, faces[0])
    for fidget in fidgets:
        fidget(film.stage)
    film.stage.lay(last, 1, faces[1])
    sights = watch(film.stage, watcher, last + 2)
    laid = [(likeliest(s.seats, 0.9), likeliest(s.faces, 0.8)) for s in sights if s.kind == "laid" and s.sure > 0.9]
    assert laid == list(zip(NAMES, faces, strict=False))


def test_a_card_at_the_edge_from_the_start_is_not_the_pile():
    table = stage()
    table.leave_at_edge(-0.5, 1, "green cat")
    table.lay(1, 0, "red dog")
    assert story(table, 2) == ["Ann laid red dog"]


def test_a_stack_is_one_event_and_is_flagged_unless_it_lies_too_neatly():
    flagged = 0
    for table in (stage(seed=seed) for seed in range(4)):
        table.lay_run(0, [(1, ["red dog", "yellow dog", "green dog"])])
        _, sight = watch(table, Watcher(builtin(), even_seats(NAMES[:4])), 2.5)
        assert likeliest(sight.faces, 0.8) == "green dog"
        flagged += sight.several
    assert flagged >= 3


@pytest.mark.parametrize("seat", [1, 3])
def test_a_hand_that_waits_over_the_draw_pile_within_a_run_has_not_drawn(seat):
    table, run = stage(seed=2), ["red dog", "green dog", "blue dog"]
    table.lay(1, seat, *run, gap=1)
    assert story(table, 4.2) == [f"{NAMES[seat]} laid {face}" for face in run]


def test_two_arms_at_once():
    table = stage()
    table.lay(1, 0, "red dog")
    table.draw(1, 2)
    assert sorted(story(table, 2.5)) == ["Ann laid red dog", "Cy drew"]


@pytest.mark.parametrize(("players", "tilt"), [(2, 35), (6, 20), (10, 0)])
def test_every_seat_with_either_hand(players, tilt):
    table, expected = stage(players, seed=players, tilt=tilt), []
    for seat, name in enumerate(NAMES[:players]):
        table.lay(1 + 2.6 * seat, seat, face := ("red dog", "green cat")[seat % 2])
        table.draw(2.2 + 2.6 * seat, seat)
        expected += [f"{name} laid {face}", f"{name} drew"]
    # Among ten, even a plain arm may be a neighbour's that bends round.
    assert story(table, 1 + 2.6 * players, seat=0.8 if players == 10 else 0.9) == expected
