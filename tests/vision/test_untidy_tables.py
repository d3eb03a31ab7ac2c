"""The eyes at tables where people sit, piles slide, and the camera and the lamp misbehave."""

import av
import cv2
import numpy as np
import pytest
from staged import builtin, stage, story

from cocotaki.app.game.eyes_film import filming
from cocotaki.datasets.games.nuisances import Nuisances
from cocotaki.datasets.games.tournament import NAMES
from cocotaki.referee.errors import FileError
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


def test_a_camera_that_wobbles_loses_no_move():
    table = a_round()
    table.wobble(0.3, 5, 3)
    assert story(table, 5.8) == ROUND


def test_a_lamp_that_fades_to_a_third_loses_no_move():
    table = a_round()
    lit = table.frame
    table.frame = lambda at: cv2.convertScaleAbs(lit(at), alpha=np.interp(at, [0, 4], [1, 0.33]))
    assert story(table, 5.8) == ROUND


def test_a_card_that_lands_beside_the_pile_is_a_play_and_so_is_the_next_on_the_pile():
    table = stage(seed=1)
    pile, away = table._pile, table._pile - table._draw_pile
    table._pile = pile + 1.15 * 68 * away / np.linalg.norm(away)
    table.lay(0.8, 0, "red dog")
    table._pile = pile
    table.lay(2.2, 1, "green dog")
    assert story(table, 3.2) == ROUND[:2]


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
