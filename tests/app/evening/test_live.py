import contextlib
import os
import signal
import subprocess

import cv2
import numpy as np
import pytest
from command import COMMAND, json_lines
from loopback import hiss_in, mjpeg_camera, recording_of
from pulse import pulse_room
from stepped import STEPPED, TICK, stepped_camera
from waiting import until

from cocotaki.app.evening.demo import stage_game
from cocotaki.app.storage import home
from cocotaki.audio import RATE
from cocotaki.audio.speaking.speech import Synthesiser
from cocotaki.referee.session import Session

GAME = """
players: Ann, Ben, Cy
start: blue cow
Ann plays blue dog saying dog
Ann plays red dog
Ben plays red cow saying cow
Cy plays green cow saying cow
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


class Show:
    """A film for a stepped referee. It waits at its start until `begun` is set, and then at its end."""

    def __init__(self, film):
        self._film, self._sound, self._at, self.begun = film, film.sound(), 0, False

    @property
    def over(self):
        return self._at + 2 * TICK > self._film.seconds

    def frame(self):
        self._at += TICK if self.begun and not self.over else 0
        return cv2.imencode(".jpg", self._film.stage.frame(self._at))[1].tobytes()

    def sound(self):
        return self._sound[round(self._at * RATE) :][: round(TICK * RATE)]


@contextlib.contextmanager
def playing(command, camera, environment):
    """Yields the referee once it has opened the game, and ends it with Ctrl-C."""
    command = [*command, "play", "--players", "Ann,Ben,Cy", "--camera", camera, "--voices", "family"]
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as referee:
        try:
            assert any("Let's play!" in line for line in referee.stdout)
            yield referee
            referee.send_signal(signal.SIGINT)
            assert referee.wait(60) == 0
        finally:
            referee.kill()


def sounds_like(sentence, recording):
    unspoken = [likeness(text, recording) for text in ("Ben, you forgot the sound.", "Ann, that card does not match.")]
    return likeness(sentence, recording) > max(unspoken) + 0.05


@pytest.fixture
def film():
    setup, film = stage_game(GAME, lead_in=3)
    setup.voices.save(home.voices_path("family"))
    return film


def test_a_live_game_is_seen_heard_and_its_fine_spoken(film, tmp_path):
    show, spoken = Show(film), tmp_path / "spoken.raw"
    with (
        stepped_camera(show.frame, show.sound) as camera,
        playing(STEPPED, camera, os.environ | {"SPOKEN": str(spoken)}) as referee,
    ):
        print("Ann has 4", file=referee.stdin, flush=True)
        show.begun = True
        until(lambda: show.over or referee.poll() is not None, patience=600)

    [[listed]] = json_lines("log")
    [game] = json_lines("log", listed["session"])
    assert "blind" not in {record.kind for record in Session.read(home.session_path(listed["session"])).records}
    assert [(play["player"], play["card"]) for play in game["plays"]] == [
        ("Ann", "blue dog"),
        ("Ann", "red dog"),
        ("Ben", "red cow"),
        ("Cy", "green cow"),
    ]
    assert [(fine["player"], fine["mistake"]) for fine in game["fines"]] == [("Ben", "sound-on-silent")]
    assert game["hands"] == {"Ann": 2, "Ben": 11, "Cy": 7}
    assert sounds_like("Ben, red cards are silent.", np.fromfile(spoken, np.int16) / 32768)


def test_a_live_game_opens_on_a_real_stream_and_is_heard_through_portaudio(film, tmp_path):
    """These go by the wall's clock, so nothing here depends on how many frames come through."""
    frame, heard = cv2.imencode(".jpg", film.stage.frame(0))[1].tobytes(), tmp_path / "room.raw"
    with pulse_room() as room, mjpeg_camera(lambda: frame) as camera, hiss_in(room):  # noqa: SIM117
        with recording_of(room, heard), playing(COMMAND, camera, room):
            until(lambda: np.sum(np.abs(np.fromfile(heard, np.float32)) > 0.05) > RATE / 10)
    [[listed]] = json_lines("log")
    assert json_lines("log", listed["session"])[0]["top"] == "blue cow"
