"""What refereeing a film costs, beside decoding it and beside running a whole detector on every frame."""

import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from cocotaki.app.bench.films import read_truth, scratch_home
from cocotaki.app.devices.recording import Frame, Recording
from cocotaki.referee.errors import InputError

COCOTAKI = (sys.executable, "-m", "cocotaki.app")
FFMPEG = ("ffmpeg", "-nostdin", "-loglevel", "error")
RUNS, TIMED_FRAMES, EXCERPT_SECONDS = 3, 60, 60
HEIGHTS = (720, 1080, 2160)


def report(folder: Path, larger: bool) -> Iterator[str]:
    if os.name == "nt" or not shutil.which("ffmpeg"):
        raise InputError("this benchmark needs the ffmpeg program, and a system that tells its children's CPU time")
    truth, film = read_truth(folder), folder / "game.mp4"
    options = ["--players", ",".join(truth["players"]), "--hand", str(truth["hand"]), "--json"]
    options += ["--deck", "film", "--voices", "film"]
    for option in ("rules", "seats"):
        options += [f"--{option}", ",".join(map(str, truth[option]))] if truth.get(option) else []

    def costs(video: Path) -> tuple[float, float]:
        decoding = min(_cpu_seconds(*FFMPEG, "-i", video, "-f", "null", "-") for _ in range(RUNS))
        return decoding, min(_cpu_seconds(*COCOTAKI, "play", "--video", video, *options) for _ in range(RUNS))

    with scratch_home(), tempfile.TemporaryDirectory() as scratch:
        _cpu_seconds(*COCOTAKI, "deck", "learn", "film", "--photos", folder / "deck")
        _cpu_seconds(*COCOTAKI, "voices", "learn", "film", "--clips", folder / "voices")
        decoding, playing = costs(film)
        yield f"CPU time, the least of {RUNS} runs, with start-up"
        yield f"decoding alone: {decoding:.1f} s"
        yield f"the referee: {playing:.1f} s, {playing / decoding:.1f} times that"
        if importlib.util.find_spec("ultralytics"):
            obvious = decoding + _detector_on_every_frame(film)
            yield f"ultralytics on every frame at 640 px: about {obvious:.0f} s, {obvious / decoding:.0f} times"
        else:
            yield "ultralytics on every frame: not measured, since the `train` extra is not installed"
        for height in HEIGHTS if larger else ():
            copy = Path(scratch, f"{height}.mp4")
            scaling = ("-t", str(EXCERPT_SECONDS), "-vf", f"scale=-2:{height}", "-preset", "ultrafast")
            _cpu_seconds(*FFMPEG, "-i", film, *scaling, copy)
            decoding, playing = costs(copy)
            yield f"{EXCERPT_SECONDS} s at {height}p: {decoding:.1f} s to decode, {playing - decoding:.1f} s beyond it"


def _cpu_seconds(*command: str | Path) -> float:
    before = os.times()
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise InputError(done.stderr.strip())
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def _detector_on_every_frame(film: Path) -> float:
    """The smallest stock model, timed on a few frames. Untrained weights cost the same as trained ones."""
    os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="false")
    from ultralytics import YOLO

    model, frames = YOLO("yolo11n-obb.yaml"), (item for item in Recording(film) if isinstance(item, Frame))
    first, *pictures = (frame.picture() for frame in islice(frames, TIMED_FRAMES + 1))
    model(first, imgsz=640, verbose=False)
    began = time.process_time()
    for picture in pictures:
        model(picture, imgsz=640, verbose=False)
    each = (time.process_time() - began) / len(pictures)
    return each * (1 + len(pictures) + sum(1 for _ in frames))
