import signal
import subprocess

import numpy as np
import pytest
from command import COMMAND, json_lines
from loopback import Show, hiss_in, mjpeg_camera, recording_of
from pulse import pulse_room

from cocotaki.app.game.demo import stage_game
from cocotaki.app.storage import home
from cocotaki.audio.speaking.speech import Synthesiser
from cocotaki.referee.session import Session

GAME = """
players: Ann, Ben, Cy
start: blue cow
Ann plays blue dog saying dog
Ben plays red dog saying dog
Cy plays green dog saying dog
"""


def spectrogram(samples):
    frames = np.lib.stride_tricks.sliding_window_view(samples, 512)[::320] * np.hanning(512)
    bands = np.add.reduceat(np.abs(np.fft.rfft(frames)) ** 2, np.geomspace(4, 200, 18).astype(int), axis=1)
    levels = np.log(bands + 1e-3 * bands.mean())
    levels -= levels.mean(0)
    return levels / np.linalg.norm(levels, axis=1, keepdims=True)


def likeness(sentence, recording):
    """How well the sentence fits its best place in the recording. No two renderings are alike, so time may warp."""
    similar = spectrogram(Synthesiser(home.speech_folder()).synthesise(sentence)) @ spectrogram(recording).T
    best = similar[0]
    for row in similar[1:]:
        best = row + np.max([best - 0.3, np.roll(best, 1), np.roll(best, 2) - 0.1], axis=0)
    return best.max() / len(similar)


def test_a_live_game_is_seen_heard_and_its_fine_spoken(tmp_path):
    setup, film = stage_game(GAME, lead_in=3)
    setup.voices.save(home.voices_path("family"))
    show = Show(film)
    with (
        pulse_room() as room,
        mjpeg_camera(show.frame) as url,
        hiss_in(room),
        recording_of(room, tmp_path / "room.raw"),
    ):
        command = [*COMMAND, "play", "--players", "Ann,Ben,Cy", "--camera", url, "--voices", "family"]
        with subprocess.Popen(command, env=room, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as referee:
            try:
                assert "Let's play!" in referee.stdout.readline()
                print("Ann has 4", file=referee.stdin, flush=True)
                show.perform(room)
                referee.send_signal(signal.SIGINT)
                assert referee.wait(60) == 0
            finally:
                referee.kill()

    [[listed]] = json_lines("log")
    [game] = json_lines("log", listed["session"])
    assert {(fine["player"], fine["mistake"]) for fine in game["fines"]} <= {("Ben", "sound-on-silent")}
    records, first = Session.read(home.session_path(listed["session"])).records, game["plays"][0]["at"]
    if any(r.kind == "blind" or (getattr(r, "cause", "") == "no-signal" and r.until > first - 2) for r in records):
        pytest.skip("this machine is so busy that the referee lost frames or sound")
    assert [(play["player"], play["card"]) for play in game["plays"]] == [
        ("Ann", "blue dog"),
        ("Ben", "red dog"),
        ("Cy", "green dog"),
    ]
    assert [(fine["player"], fine["mistake"]) for fine in game["fines"]] == [("Ben", "sound-on-silent")]
    assert game["hands"] == {"Ann": 3, "Ben": 11, "Cy": 7}

    sound = np.fromfile(tmp_path / "room.raw", np.float32)
    spoken = likeness("Ben, red cards are silent.", sound)
    unspoken = [likeness(text, sound) for text in ("Ben, you forgot the sound.", "Ann, that card does not match.")]
    assert spoken > max(unspoken) + 0.05
