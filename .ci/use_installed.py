"""Run by `check_wheel` with an installed Python: the demo, a recording from the simulator, and the pages."""

import json
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

import av
import numpy as np
from websockets.sync.client import connect

from cocotaki.app.evening.demo import stage_game
from cocotaki.app.storage import home
from cocotaki.audio import RATE

COMMAND = Path(sys.executable).with_name("cocotaki")
DEMO_FINES = ["sound-on-silent", "no-match"]
GAME = """
players: Ann, Ben, Cy
start: blue cow
Ann plays blue dog saying dog
Ben plays red dog saying dog
Cy plays green dog saying dog
"""
FRAME_RATE, PATIENCE = 15, 300
OPEN = build_opener(ProxyHandler({})).open


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        sys.exit(f"{what}: {found}, not {wanted}.")


def result(*arguments: str) -> Any:
    return json.loads(subprocess.check_output([COMMAND, *arguments, "--json"]))


def record_game(file: str) -> None:
    setup, film = stage_game(GAME)
    setup.voices.save(home.voices_path("family"))
    with av.open(file, "w") as container:
        video = container.add_stream("libx264", rate=FRAME_RATE, options={"preset": "ultrafast", "crf": "18"})
        audio = container.add_stream("aac", rate=RATE, layout="mono")
        assert isinstance(video, av.VideoStream) and isinstance(audio, av.AudioStream)
        video.codec_context.height, video.codec_context.width = film.stage.frame(0).shape[:2]
        for index in range(int(film.seconds * FRAME_RATE)):
            frame = av.VideoFrame.from_ndarray(film.stage.frame(index / FRAME_RATE), format="bgr24")
            container.mux(video.encode(frame))
        sound = av.AudioFrame.from_ndarray(film.sound()[None].astype(np.float32), format="fltp", layout="mono")
        sound.sample_rate, sound.pts, sound.time_base = RATE, 0, Fraction(1, RATE)
        container.mux([*video.encode(None), *audio.encode(sound), *audio.encode(None)])


def check_recording() -> None:
    record_game("game.mp4")
    game = result("play", "--video", "game.mp4", "--players", "Ann,Ben,Cy", "--voices", "family")
    expect("The recording's cards", [play["card"] for play in game["plays"]], ["blue dog", "red dog", "green dog"])
    expect("Its fines", [(fine["player"], fine["mistake"]) for fine in game["fines"]], [("Ben", "sound-on-silent")])


def first_clip() -> Path:
    deadline = time.monotonic() + PATIENCE
    while not (clips := list(home.clips_folder().glob("*/*.mp4"))):
        if time.monotonic() > deadline:
            sys.exit("The demo on the pages kept no clip.")
        time.sleep(0.2)
    return clips[0]


def check_pages() -> None:
    """Safari plays a clip only if it can ask for a range of it."""
    with subprocess.Popen([COMMAND, "--no-browser", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = next(word for word in server.stdout.readline().split() if word.startswith("http://")).partition("?")[
                0
            ]
            owner = {"Authorization": f"Bearer {(home.folder() / 'pages.token').read_text('utf-8')}"}
            expect("The front page", OPEN(Request(url, headers=owner)).status, 200)
            with connect(
                url.replace("http", "ws", 1) + "api/view", additional_headers=owner, open_timeout=PATIENCE
            ) as socket:
                expect("Settings in the first view", "settings" in json.loads(socket.recv(PATIENCE)), True)
            OPEN(Request(url + "api/game/demo", headers=owner, method="POST"))
            clip = first_clip()
            part = OPEN(
                Request(f"{url}api/games/{clip.parent.name}/clips/{clip.name}", headers=owner | {"Range": "bytes=4-7"})
            )
            expect("A range of a clip", (part.status, part.read()), (206, b"ftyp"))
            OPEN(Request(url + "api/quit", headers=owner, method="POST"))
            expect("The status after Quit", server.wait(PATIENCE), 0)
        finally:
            server.kill()


if __name__ == "__main__":
    expect("The demo's fines", [fine["mistake"] for fine in result("demo")["fines"]], DEMO_FINES)
    check_recording()
    check_pages()
    subprocess.run([COMMAND, "deck", "print"], check=True, stdout=subprocess.DEVNULL)
    if (faults := home.folder() / "diagnostics.log").exists():
        sys.exit(faults.read_text("utf-8"))
