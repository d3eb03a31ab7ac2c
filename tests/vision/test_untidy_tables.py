"""The eyes at tables where people sit, piles slide, and the camera and the lamp misbehave."""

import av
import cv2
import numpy as np
import pytest
from staged import builtin, stage, story

from cocotaki.app.bench.simulated_sight import likeliest, watch
from cocotaki.app.cli.recorded_games import filming
from cocotaki.datasets.games.nuisances import Nuisances
from cocotaki.datasets.games.tournament import NAMES
from cocotaki.referee.errors import FileError
from cocotaki.vision.cards import quads
from cocotaki.vision.deck import Deck, NamedCard, Naming
from cocotaki.vision.table.layout import draw_place
from cocotaki.vision.table.seats import even_seats
from cocotaki.vision.watcher import Watcher

ROUND = ["Ann laid red dog", "Ben laid green dog", "Cy drew"]


def a_round(nuisances="", seed=1):
    table = stage(seed=seed, nuisances=Nuisances.named(nuisances))
    table.lay(0.8, 0, "red dog")
    table.lay(2.6, 1, "green dog")
    table.draw(4.4, 2)
    return table


def observed(frame, seconds, rate=15):
    """The watcher, and what it reported. Nothing but a clear span may begin before the time that was settled."""
    watcher, seen = Watcher(builtin(), even_seats(NAMES[:4])), []
    for at in np.arange(0, seconds, 1 / rate).tolist():
        settled, new = watcher.settled, watcher.observe(at, frame(at))
        assert all(each.at >= round(settled, 2) for each in new if each.kind != "clear")
        seen += new
    return watcher, seen


def of_kind(seen, kind):
    return [each for each in seen if each.kind == kind]


@pytest.mark.parametrize("nuisances", ["people,linger,elbows,height,blur", "flicker", "exposure"])
def test_a_round_is_seen_as_on_a_tidy_table(nuisances):
    assert story(a_round(nuisances), 5.8) == ROUND


def test_a_pile_that_slides_is_no_stack():
    _, seen = observed(a_round("slide").frame, 3.6)
    assert [(card.several, card.beneath < 0.2) for card in of_kind(seen, "laid")] == [(False, True)] * 2


@pytest.mark.parametrize("nuisances", ["", "slide"])
def test_a_second_card_under_the_top_one_shows_on_a_deep_pile(nuisances):
    table = stage(seed=3, nuisances=Nuisances.named(nuisances))
    for _ in range(8):
        table.lay(-1, 0, table.any_face())
    table.lay(0.7, 0, "red dog", "blue dog", gap=1.1)
    table.lay_run(1, [(2.9, ["green dog", "yellow dog"])])
    _, seen = observed(table.frame, 3.5)
    assert [card.several or card.beneath > 0.1 for card in of_kind(seen, "laid")] == [False, False, True]


def test_a_nudge_on_cards_that_were_shoved_before_is_no_move():
    table = stage(seed=8, nuisances=Nuisances(slide=True))
    table.lay(0.6, 0, "blue cow", "blue cow", gap=1.1)
    table.nudge(2.8, 0)
    table.nudge(4.1, 0)
    assert [each.kind for each in observed(table.frame, 5)[1] if each.kind != "clear"] == ["opened", "laid", "laid"]


def test_a_card_taken_from_a_pile_whose_lower_cards_were_never_seen_is_no_play():
    table = stage(seed=1)
    table.lay(-1, 0, "red dog")
    table.take_back(0.8, 1)
    assert [each.kind for each in observed(table.frame, 1.8)[1]] == ["opened", "taken-back"]


def test_cards_pulled_off_one_by_one_are_counted_and_a_single_reach_is_not():
    table = stage(seed=1)
    table.pull(0.6, 0, 3)
    table.draw(2.9, 2)
    assert [draw.cards for draw in of_kind(observed(table.frame, 4)[1], "drew")] == [3, None]


def test_the_draw_pile_is_known_although_a_slanting_camera_makes_it_look_far_longer():
    discard = quads.frame(66, 65)
    draw, fan = np.add(quads.frame(50, 100), (120, 0)), np.add(quads.frame(60, 75), (-190, 0))
    backs = [NamedCard(corners.astype(np.float32), Naming({"back": 1})) for corners in (fan, draw)]
    assert draw_place(np.zeros((200, 300, 3), np.uint8), backs, discard).corners is backs[1].corners


def test_bent_arms_are_not_given_to_the_neighbour():
    table, names = stage(8, seed=1, nuisances=Nuisances(elbows=True)), NAMES[:8]
    for index, seat in enumerate((1, 3, 6)):
        table.lay(0.7 + 1.2 * index, seat, ("red dog", "green cat")[index % 2])
    _, *cards = watch(table, Watcher(builtin(), even_seats(names)), 3.8)
    assert [likeliest(card.seats, 0.7) for card in cards] == [names[1], names[3], names[6]]


def test_an_arm_is_known_once_the_referee_has_said_whose_it_is():
    table, seats = stage(10, seed=1, nuisances=Nuisances(people=True, elbows=True)), even_seats(NAMES)
    seats["Dee"] -= 14  # she does not sit where she was put
    for index in range(3):
        table.lay(0.7 + 1.2 * index, 3, ("red dog", "green cat")[index % 2])
    watcher, odds = Watcher(builtin(), seats), []
    for at in np.arange(0, 3.8, 1 / 15).tolist():
        for card in of_kind(watcher.see(at, table.frame(at)), "laid"):
            odds.append(card.seats.get("Dee", 0))
            watcher.confirm(card.at, ["Dee"])
    assert odds[0] < 0.7 and odds[2] > 0.9


def test_a_card_with_no_name_is_the_pile_only_until_a_face_is_turned_up():
    deck = Deck([take for take in builtin().takes if "dog" not in take[0]])
    dealt, table = stage(), stage()
    dealt.lay(-1, 0, "red dog")
    heap, watcher = np.roll(dealt.frame(0), 110, axis=0), Watcher(deck, even_seats(NAMES[:4]))
    turned_up = heap.copy()
    turned_up[140:250, 230:330] = table.frame(0)[140:250, 230:330]
    seen = [each for at in np.arange(0, 3, 0.25).tolist() for each in watcher.see(at, turned_up if at > 0.5 else heap)]
    assert [(each.kind, likeliest(each.faces, 0.8)) for each in seen] == [("opened", None), ("opened", "blue cow")]


def test_a_camera_that_wobbles_loses_no_move():
    table = a_round()
    table.wobble(0.3, 5, 3)
    assert story(table, 5.8) == ROUND


def test_a_lamp_that_fades_to_a_third_loses_no_move():
    table = a_round()
    lit = table.frame
    table.frame = lambda at: cv2.convertScaleAbs(lit(at), alpha=np.interp(at, [0, 4], [1, 0.33]))
    assert story(table, 5.8) == ROUND


def with_a_card_beside_the_pile(at, face, nuisances=""):
    table = stage(seed=1, nuisances=Nuisances.named(nuisances))
    pile, away = table._pile, table._pile - table._draw_pile
    table._pile = pile + 1.15 * 68 * away / np.linalg.norm(away)
    table.lay(at, 0, face)
    table._pile = pile
    return table


@pytest.mark.parametrize("seat", range(4))
def test_a_card_that_lands_beside_the_pile_is_a_play_and_so_is_the_next_on_the_pile(seat):
    table = with_a_card_beside_the_pile(0.8, "red dog", "linger")
    table.lay(2.4, seat, "blue dog")
    cards = of_kind(observed(table.frame, 3.8)[1], "laid")
    assert [likeliest(card.faces, 0.8) for card in cards] == ["red dog", "blue dog"]
    assert [card.at for card in cards] == pytest.approx([0.8, 2.4], abs=0.2)


def test_a_cup_on_a_card_beside_the_pile_does_not_take_it_back():
    table = with_a_card_beside_the_pile(0.8, "red dog")
    table.cup(2, 1, seconds=1.5)
    assert story(table, 4.5) == ROUND[:1]


def test_a_card_beside_the_pile_is_no_play_when_all_is_pushed_along():
    table = with_a_card_beside_the_pile(0.8, "red dog")
    table.lay(2, 1, "green dog", "green cat")
    table.drift(3.9, 2)
    assert story(table, 5.5) == [*ROUND[:2], "Ben laid green cat"]


def test_a_card_that_is_covered_within_half_a_second():
    table = stage(seed=1)
    table.lay(0.8, 0, "red dog")
    table.lay(1.25, 1, "green dog")
    assert story(table, 2.2) == ROUND[:2]


def test_the_piles_are_found_after_the_deal():
    table = stage(seed=1, nuisances=Nuisances(deal=True))
    opened = table.deal(0, 0, 1)
    table.lay(opened + 2, 0, "red dog")
    assert story(table, opened + 3) == ROUND[:1]


def test_a_calm_is_clear_and_is_reported_before_the_move_that_ends_it():
    table = stage()
    table.lay(2, 0, "red dog")
    _, (_, calm, card) = observed(table.frame, 3)
    assert (calm.kind, card.kind) == ("clear", "laid")
    assert calm.at < 0.2
    assert 1.5 < calm.until < card.at


def test_a_hole_in_the_frames_is_not_clear():
    table, watcher = stage(), Watcher(builtin(), even_seats(NAMES[:4]))
    seen = [each for at in (0, 0.4, 0.8, 1.2, 1.6, 3) for each in watcher.observe(at, table.frame(at))]
    assert [(span.at, span.until) for span in of_kind(seen, "clear")] == [(0.4, 1.6)]


def test_piles_are_found_again_after_the_camera_was_moved_far():
    table, other = stage(), stage(seed=1)
    other.lay(-1, 0, "red dog")
    watcher = Watcher(builtin(), even_seats(NAMES[:4]))
    watcher.point_at((130, 200), None)
    watcher.see(0, np.roll(table.frame(0), -150, axis=1))
    moved = np.roll(other.frame(1), 60, axis=1)
    seen = [each for at in np.arange(0.5, 12, 0.5).tolist() for each in watcher.see(at, moved)]
    assert [(each.kind, max(each.faces, key=each.faces.get)) for each in seen] == [("opened", "red dog")]


def test_a_covered_lens_is_blind_and_the_pile_is_read_afresh():
    table = stage()
    table.lay(2, 0, "red dog")
    _, seen = observed(lambda at: table.frame(at) * (not 1.2 < at < 4.5), 6)
    spans = of_kind(seen, "blind")
    assert spans[0].at <= 1.3
    assert spans[-1].until >= 4.5
    assert [span.until for span in spans[:-1]] == [span.at for span in spans[1:]]
    assert not any(span.at < 2 < span.until for span in of_kind(seen, "clear"))
    faces = [max(each.faces, key=each.faces.get) for each in seen if each.kind in ("opened", "laid")]
    assert faces == ["blue cow", "red dog"]


def test_lasting_troubles_are_named():
    plain, flickering, shaking = stage(), stage(nuisances=Nuisances(flicker=True)), stage()
    shaking.wobble(0, 9, 3)
    frames = {
        None: plain.frame,
        "flicker": flickering.frame,
        "shaking": shaking.frame,
        "dark": lambda at: plain.frame(at) // (1 + int(7 * min(at, 1))),
    }
    assert [observed(frame, 9, rate=3)[0].trouble for frame in frames.values()] == list(frames)


def test_the_film_of_beliefs_has_every_frame_and_overwrites_nothing(tmp_path):
    table, watcher, path = a_round(), Watcher(builtin(), even_seats(NAMES[:4])), tmp_path / "eyes.mp4"
    with filming(path) as film:
        watcher.show_beliefs(film)
        for index in range(18):
            watcher.see(index / 15, table.frame(index / 15))
    with av.open(path) as written:
        assert [round(frame.time * 15) for frame in written.decode(video=0)] == list(range(18))
    with pytest.raises(FileError, match="exists"), filming(path):
        pass
