"""Shows a film in real time to the real `play` command, and times what it does. Run it on a quiet machine."""

import bisect
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
import psutil

from cocotaki.app.evening.demo import taught_and_played
from cocotaki.app.storage import home
from cocotaki.common.files import write_atomically
from cocotaki.datasets.deck.builtin import sprites
from cocotaki.datasets.games.film import Film, acted_out
from cocotaki.datasets.games.loopback import mjpeg_camera
from cocotaki.datasets.games.stage import HOLD, Stage
from cocotaki.datasets.scoring.scores import FINE_TOLERANCE, PLAY_TOLERANCE
from cocotaki.referee.edition import Mistake
from cocotaki.referee.errors import InputError
from cocotaki.referee.rulings import Played
from cocotaki.referee.typed import parse_game
from cocotaki.vision.table.seats import even_seats

PLAYERS = "Ann,Ben,Cy"
FRAME_RATE, SIZE, CARD_HEIGHT = 30, (1280, 720), 130
# Seconds: from a landing until the fingers have left the card, and from a deed until its arm is out of sight.
CLEARS, IN_SIGHT = HOLD + 0.1, 1.0
LEAD_IN, LONGEST_START = 4.0, 120.0
CUE_AHEAD = 0.1  # the cue is started before its line in the log is shown
STILL_FRAMES = 5
TIMED = {
    "A forbidden card lands": (Mistake.NO_MATCH,),
    "A call on a silent card ends": (Mistake.SOUND_ON_SILENT,),
    "The window for a missing call ends": (Mistake.NO_SOUND,),
}


@dataclass
class Run:
    """Times are monotonic, and so the same in both processes."""

    launched: float = 0
    began: float | None = None  # the film
    megabytes: list[float] = field(default_factory=list)
    cpu_seconds: float = 0
    shown: list[tuple[float, str]] = field(default_factory=list)  # kinds of record, and "voice" for a first sample


def figures(rounds: int) -> Iterator[str]:
    yield f"Simulated: a {SIZE[1]}p camera at {FRAME_RATE} frames a second on loopback, and sound without a sound card."
    with tempfile.TemporaryDirectory() as folder:
        film = _film(rounds, Path(folder))
        run = _perform(film, Path(folder))
    assert run.began is not None
    ready = next(at for at, kind in run.shown if kind == "opened") - run.launched
    early, late = (np.median(part) for part in np.array_split(run.megabytes, 4)[1::2])
    yield f"Ready, with the piles found: {ready:.1f} s after starting."
    yield f"Memory: {max(run.megabytes):.0f} MB at most; {early:.0f} in the second quarter, {late:.0f} in the last."
    yield f"Processor: {run.cpu_seconds / film.seconds:.0%} of one core, over {film.seconds:.0f} s of play."

    landings = [verdict.at for verdict in film.truth.verdicts if isinstance(verdict.ruling, Played)]
    cards = [at - run.began for at, kind in run.shown if kind == "laid"]
    yield _delays("Hand clears the card, to the card being shown", [at + CLEARS for at in landings], cards)
    signals, sounds = ([at - run.began for at, each in run.shown if each == kind] for kind in ("signal", "voice"))
    cues = [at for at in sounds if any(signal - CUE_AHEAD < at < signal + FINE_TOLERANCE for signal in signals)]
    for title, mistakes in TIMED.items():
        causes = [slip.complete_at for slip in film.script.slips if slip.fine.mistake in mistakes]
        yield _delays(f"{title}, to the cue", causes, cues)


def _delays(title: str, causes: list[float], effects: list[float]) -> str:
    """An effect that never came is counted, not averaged away."""
    delays = []
    for cause in causes:
        delays += [at - cause for at in effects if -PLAY_TOLERANCE < at - cause < FINE_TOLERANCE][:1]
    if not delays:
        return f"{title}: none of {len(causes)} came."
    median, high = np.percentile(delays, [50, 95]) * 1000
    return f"{title}: {high:.0f} ms at the 95th percentile, median {median:.0f} ({len(delays)} of {len(causes)} came)."


def _film(rounds: int, folder: Path) -> Film:
    lines = [f"players: {PLAYERS}", f"hand: {rounds + 6}", "start: blue cow"]
    # Nobody is fined for silence before he has been heard.
    lines += [
        f"{player} plays blue {animal} saying {animal}" for animal in ("cat", "cow") for player in PLAYERS.split(",")
    ]
    for index in range(rounds):
        mistake = "Cy plays red dog saying dog" if index % 2 else "Cy plays blue cow"
        lines += ["Ann plays blue dog saying dog", "Ben plays yellow cat", mistake]
    rng, (deal, acts), (voices, clips) = np.random.default_rng(0), parse_game("\n".join(lines)), taught_and_played()
    stage = Stage(rng, sprites(), list(even_seats(deal.game.players).values()), str(deal.top), SIZE, CARD_HEIGHT)
    film = acted_out(rng, stage, deal, acts.values(), clips, lead_in=LEAD_IN)
    voices.save(folder / "voices" / "bench.npz")
    np.save(folder / "sound.npy", film.sound())
    return film


def _frames(film: Film) -> list[bytes]:
    """Drawn ahead, so that drawing takes nothing from the referee. Between deeds, a few frames repeat."""
    deeds, frames, drawn = [deed.at for deed in film.script.deeds], [], dict[object, bytes]()
    for index in range(int(film.seconds * FRAME_RATE)):
        at = index / FRAME_RATE
        still = all(abs(at - deed) > IN_SIGHT for deed in deeds)
        key = (bisect.bisect(deeds, at), index % STILL_FRAMES) if still else index
        if key not in drawn:
            drawn[key] = cv2.imencode(".jpg", film.stage.frame(at), [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
        frames.append(drawn[key])
    return frames


def _perform(film: Film, folder: Path) -> Run:
    frames, run, events = _frames(film), Run(), folder / "events.jsonl"

    def frame() -> bytes:
        if run.began is None:
            return frames[int(time.monotonic() * FRAME_RATE) % STILL_FRAMES]
        return frames[min(int((time.monotonic() - run.began) * FRAME_RATE), len(frames) - 1)]

    events.touch()
    with mjpeg_camera(frame, FRAME_RATE) as url:
        command = [sys.executable, "-m", "cocotaki.app.bench.live_room", str(home.speech_folder()), "play"]
        command += ["--players", PLAYERS, "--hand", str(film.script.deal.game.hand), "--cards", "999"]
        command += ["--camera", url, "--voices", "bench"]
        environment = os.environ | {"COCOTAKI_HOME": str(folder)}
        run.launched = time.monotonic()
        with (folder / "errors").open("wb") as errors:
            referee = psutil.Popen(command, env=environment, stdin=subprocess.PIPE, stderr=errors, stdout=errors)
        try:
            while b"opened" not in events.read_bytes():
                if referee.poll() is not None or time.monotonic() > run.launched + LONGEST_START:
                    raise InputError(f"the referee did not start: {(folder / 'errors').read_text(errors='replace')}")
                time.sleep(0.05)
            run.began, before = time.monotonic(), sum(referee.cpu_times()[:2])
            write_atomically(folder / "began", str(run.began).encode())
            while time.monotonic() < run.began + film.seconds:
                run.megabytes.append(referee.memory_info().rss / 1e6)
                time.sleep(0.5)
            run.cpu_seconds = sum(referee.cpu_times()[:2]) - before
            referee.communicate(b"quit\n", timeout=LONGEST_START)
        finally:
            if referee.poll() is None:
                referee.kill()
    run.shown = [tuple(json.loads(line)) for line in events.read_text().splitlines()]
    return run
