"""A film of our own, spoilt as people report of their lamps and microphones, gives the clean result and a warning.

To save time, each game has a mishap of the picture and one of the sound.
"""

from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from ffmpeg import ffmpeg, write_video
from film_rig import FilmRig, small_film, start
from poor_sound import faint, gated, pumped

from cocotaki.app.devices.recording import Recording
from cocotaki.app.evening.films import referee_film
from cocotaki.audio import RATE
from cocotaki.datasets.speech.bank import clip_bank
from cocotaki.datasets.speech.effects import claps
from cocotaki.referee.rulings import Fine

GAME = """players: Ann, Ben
start: blue cow
Ann plays blue dog saying dog
Ben plays blue cat saying cat
Ann plays blue sheep saying sheep
Ben plays blue cow saying cow
Ann plays green cow saying cow
Ben plays green dog"""
STEP = 0.125


@cache
def clean():
    """The set-up, the truth, the frames and the sound. Cards slap, and after the last one somebody knocks."""
    setup, film = small_film(GAME)
    setup = replace(setup, header=replace(setup.header, heard_well=("Ann", "Ben")))  # in the game before
    truth = film.truth.as_json()
    seconds = round(truth["plays"][-1]["at"] + 5)
    sound, slap = film.sound()[: seconds * RATE], claps(np.random.default_rng(0))[: RATE // 8] / 6
    for at in [*(play["at"] for play in truth["plays"]), seconds - 2]:
        sound[round(at * RATE) :][: len(slap)] += slap
    return setup, truth, [film.stage.frame(at) for at in np.arange(0, seconds, STEP)], sound


def unspoilt(picture, at):
    return picture


def flickering(picture, at):
    bands = 0.85 + 0.15 * np.sin(2 * np.pi * (np.linspace(0, 3.3, len(picture), dtype=np.float32) + 0.7 * at))
    return (picture * bands[:, None, None]).astype(np.uint8)


def fading(picture, at):
    return cv2.convertScaleAbs(picture, alpha=np.interp(at, [0, 10], [1, 0.2]))


def under_a_television(sound):
    programme = np.resize(np.concatenate(clip_bank()["talk"][:3]), len(sound))
    return sound + 0.02 * programme / np.abs(programme).max()


def assert_clean(table, told):
    result, truth = table.referee.outcome.as_json(), clean()[1]
    for key, what in (("plays", "card"), ("fines", "mistake")):
        assert [(each["player"], each[what]) for each in result[key]] == [(e["player"], e[what]) for e in truth[key]]
    assert set(table.troubles.met) == told


@pytest.mark.parametrize(
    ("lamp", "microphone", "told"),
    [
        (flickering, gated, {"flicker", "gated"}),
        (fading, faint, {"dark", "very-quiet"}),
        (unspoilt, pumped, {"loud-room"}),
    ],
)
def test_live(lamp, microphone, told):
    setup, _, frames, sound = clean()
    stage = SimpleNamespace(frame=lambda at: lamp(frames[round(at / STEP)], at))
    rig = FilmRig(SimpleNamespace(stage=stage, sound=lambda: microphone(sound), seconds=len(sound) / RATE), STEP)
    assert_clean(rig.run(start(rig, setup)), told)


def test_a_file_with_a_television_and_channels_that_cancel(tmp_path):
    setup, truth, frames, sound = clean()
    mono = write_video(tmp_path / "mono.mp4", np.array(frames), round(1 / STEP), under_a_television(sound))
    video = ffmpeg("-i", mono, "-c:v", "copy", "-af", "pan=stereo|c0=c0|c1=-1*c0", tmp_path / "stereo.mp4")
    table = referee_film(setup, Recording(video))[0].table
    plays, (ruled,) = table.referee.outcome.as_json()["plays"], table.referee.verdicts[len(truth["plays"]) :]
    assert [(each["player"], each["card"]) for each in plays] == [(e["player"], e["card"]) for e in truth["plays"]]
    # At this frame rate the eyes may doubt Ben's card, but the television must not pass for his call.
    assert (ruled.ruling.player, table.troubles.met) == ("Ben", ["constant-talk"])
    assert isinstance(ruled.ruling, Fine) or (ruled.ruling.suspected, ruled.why.rival) == ("no-sound", "no-move")
