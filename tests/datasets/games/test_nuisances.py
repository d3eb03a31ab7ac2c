import cv2
import numpy as np
import pytest

from cocotaki.datasets.deck.builtin import sprites
from cocotaki.datasets.drawing import hands
from cocotaki.datasets.games.nuisances import NAMES, TIDY, Nuisances
from cocotaki.datasets.games.stage import Stage
from cocotaki.datasets.games.tournament import seeded_film, seeded_voices
from cocotaki.referee.errors import FileError, InputError


def frames(nuisances):
    stage = Stage(np.random.default_rng(1), sprites(), [90, 270], "blue cow", (400, 200), 40, nuisances=nuisances)
    stage.switch_light(20)
    for turn in range(20):
        stage.lay(1.5 * turn + 1, turn % 2, "red dog")
    return np.array([stage.frame(at) for at in np.arange(0, 32, 0.65)])


@pytest.fixture(scope="module")
def tidy():
    return frames(TIDY)


@pytest.mark.parametrize("name", [name for name in NAMES if name not in ("deal", "lean", "throw")])
def test_each_nuisance_shows_by_itself(name, tidy):
    assert np.abs(frames(Nuisances.named(name)).astype(int) - tidy).max() > 8


@pytest.mark.parametrize(("name", "offset"), [("throw", -0.1), ("lean", 1.5)])
def test_some_cards_are_thrown_or_leant_over_and_others_are_not(name, offset):
    clips = seeded_voices(3)[1]
    tidy, untidy = (seeded_film(4, clips, nuisances)[1] for nuisances in (TIDY, Nuisances.named(name)))
    times = [deed.at + offset for deed in tidy.script.deeds if deed.kind == "lay"]
    loose = [
        [any(g.seat is None and g.path[0][0] < at < g.path[-1][0] for g in film.stage._gestures) for at in times]
        for film in (tidy, untidy)
    ]
    assert sum(loose[0]) < sum(loose[1]) < len(times)


def test_the_same_game_is_played_on_an_untidy_table_after_the_deal():
    clips = seeded_voices(3)[1]
    tidy, untidy = (seeded_film(3, clips, nuisances)[1] for nuisances in (TIDY, Nuisances.named("all")))
    assert [deed.faces for deed in untidy.script.deeds] == [deed.faces for deed in tidy.script.deeds]
    assert untidy.script.deeds[0].at > tidy.script.deeds[0].at + 5


def test_an_unknown_nuisance_is_named():
    assert Nuisances.named("People, slide") == Nuisances(people=True, slide=True)
    with pytest.raises(InputError, match="cats: no such nuisance"):
        Nuisances.named("slide,cats")


def test_a_hand_is_cut_from_its_green_cloth(tmp_path):
    photo = np.full((200, 300, 3), (60, 140, 30), np.uint8)
    cv2.circle(photo, (180, 100), 45, (130, 150, 200), -1)
    cv2.line(photo, (180, 100), (300, 100), (130, 150, 200), 56)
    cv2.imwrite(str(tmp_path / "fist.png"), photo)
    (hand,) = hands.photographed_hands(tmp_path)
    assert hand.skin == pytest.approx((130, 150, 200), abs=3)
    assert hand.sprite[-1, hands.PALM[0], 3] == 255  # the wrist
    assert hand.sprite[0, :, 3].max() == 0


def test_a_folder_without_hands_is_refused(tmp_path):
    cv2.imwrite(str(tmp_path / "cloth.png"), np.full((50, 50, 3), (60, 140, 30), np.uint8))
    with pytest.raises(FileError, match="no photos of hands"):
        hands.photographed_hands(tmp_path)
