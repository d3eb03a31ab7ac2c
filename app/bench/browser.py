"""A film played in real time by Chromium, as a phone's camera and microphone. Run it on a quiet machine."""

import asyncio
import random
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any
from unittest.mock import patch

import uvicorn
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from cocotaki.app.bench.films import referee_film, scratch_home
from cocotaki.app.devices.browser.station import PHONE
from cocotaki.app.storage import home
from cocotaki.app.storage.token import owners_token
from cocotaki.app.web.host import Host
from cocotaki.app.web.network import LOOPBACK, configured, listen
from cocotaki.app.web.phone_listener import PhoneListener
from cocotaki.app.web.site import phone_site, site
from cocotaki.audio.voices import Voices
from cocotaki.referee.errors import InputError
from cocotaki.referee.session import Session
from cocotaki.vision.teaching import learn_deck

# Seconds. The film's first and last moments are drawn out, so that the referee can start and finish.
LEAD_IN, LEAD_OUT, DROP_OUT = 15, 6, 5


@dataclass
class WiFi:
    """Holds each request back by up to `jitter` seconds, and fails all that come before `down_until` (monotonic)."""

    jitter: float = 0.0
    down_until: float = 0.0

    def before(self, app: ASGIApp) -> ASGIApp:
        chance = random.Random(0)

        async def hindered(scope: Scope, receive: Receive, send: Send) -> None:
            await asyncio.sleep(chance.uniform(0, self.jitter))
            await (Response(status_code=503) if time.monotonic() < self.down_until else app)(scope, receive, send)

        return hindered


@contextmanager
def loopback_pages(host: Host, wifi: WiFi) -> Iterator[tuple[str, PhoneListener]]:
    """Yields the pages' address and the phone's listener, which is off."""
    phone = PhoneListener(lambda token: wifi.before(phone_site(host, token)), LOOPBACK)
    with phone, listen(LOOPBACK, 0) as listener:
        server = uvicorn.Server(configured(site(host, owners_token(), phone=phone)))
        thread = threading.Thread(target=server.run, args=([listener],), name="pages", daemon=True)
        thread.start()
        try:
            yield f"http://{LOOPBACK}:{listener.getsockname()[1]}/", phone
        finally:
            server.should_exit = True
            thread.join()


def fake_devices(picture: Path, sound: Path) -> list[str]:
    """Chromium's arguments for playing an MJPEG or Y4M file as its camera, and a WAV file as its microphone."""
    return [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={picture}",
        f"--use-file-for-fake-audio-capture={sound}",
    ]


def report(folder: Path, jitter: float, drops_at: float | None) -> Iterator[str]:
    from_file, truth = referee_film(folder)
    with scratch_home(), tempfile.TemporaryDirectory() as scratch:
        devices = _device_files(folder / "game.mp4", Path(scratch))
        learn_deck(folder / "deck")[0].save(home.deck_path("film"))
        Voices.learn(folder / "voices")[0].save(home.voices_path("film"))
        by_phone, frames = _play(truth, devices, jitter, drops_at)
    yield f"Chromium as the phone: {frames / (LEAD_IN + truth['seconds'] + LEAD_OUT):.1f} frames a second arrived."
    for key, what in (("plays", "card"), ("fines", "mistake")):
        yield from _compared(key, what, from_file[key], by_phone[key])
    yield f"Winner: {by_phone['winner']}; from the file, {from_file['winner']}."


def _compared(key: str, what: str, wanted: list[dict[str, Any]], found: list[dict[str, Any]]) -> Iterator[str]:
    """By their order, since the two clocks begin at different moments."""
    first, second = ([f"{entry['player']} {entry[what]}" for entry in entries] for entries in (wanted, found))
    matcher = SequenceMatcher(None, first, second, autojunk=False)
    pairs = [(wanted[a + n], found[b + n]) for a, b, size in matcher.get_matching_blocks() for n in range(size)]
    yield f"{key.title()}: {len(pairs)} of the file's {len(wanted)}, and {len(found) - len(pairs)} others."
    for change, a, a_end, b, b_end in matcher.get_opcodes():
        if change != "equal":
            yield from (f"  missed {first[n]} at {wanted[n]['at']:.1f} s of the film" for n in range(a, a_end))
            yield from (f"  ruled {second[n]} at {found[n]['at']:.1f} s of the game" for n in range(b, b_end))
    if key == "plays" and pairs:
        early, late = (there["at"] - here["at"] for here, there in (pairs[0], pairs[-1]))
        yield f"  From the first to the last, Chromium's fake camera fell {late - early:.1f} s behind the clock."


def _device_files(film: Path, folder: Path) -> list[str]:
    if not shutil.which("ffmpeg"):
        raise InputError("this benchmark needs the ffmpeg program")
    picture, sound = folder / "picture.mjpeg", folder / "sound.wav"
    held = f"fps=30,tpad=start_duration={LEAD_IN}:start_mode=clone:stop_duration={3 * LEAD_OUT}:stop_mode=clone"
    room = f"aresample=48000,aloop=loop={LEAD_IN}:size=48000,apad=pad_dur={3 * LEAD_OUT}"
    outputs = ["-vf", held, "-q:v", "3", "-pix_fmt", "yuvj420p", str(picture), "-af", room, str(sound)]
    subprocess.run(["ffmpeg", "-v", "error", "-nostdin", "-i", str(film.resolve()), *outputs], check=True)
    return fake_devices(picture, sound)


def _play(
    truth: dict[str, Any], devices: list[str], jitter: float, drops_at: float | None
) -> tuple[dict[str, Any], int]:
    """The game's result, and how many frames arrived."""
    seats = truth.get("seats") or [None] * len(truth["players"])
    players = [{"name": name, "seat": seat} for name, seat in zip(truth["players"], seats, strict=True)]
    choices = {"players": players, "hand": truth["hand"], "rules": truth.get("rules", []), "clips": "off"}
    choices |= {"deck": "film", "voices": "film", "camera": PHONE, "microphone": PHONE}
    wifi, frames = WiFi(jitter), list[float]()
    # The film's players would not wait for a voice, so there is none, as from the file.
    with Host() as host, patch.object(host.rig, "use_voice"), loopback_pages(host, wifi) as (_, phone):
        camera = host.rig.stations[PHONE].camera
        take = camera.take

        def count(at: float, jpeg: bytes) -> None:
            frames.append(at)
            take(at, jpeg)

        host.do(lambda: host.change(choices))
        phone.switch(True)
        with patch.object(camera, "take", count), _phone((phone.urls or [])[0], devices):
            began = time.monotonic() + LEAD_IN
            host.do(host.start_game)
            session = host.loop.running().table.session
            if drops_at is not None:
                time.sleep(max(0, began + drops_at - time.monotonic()))
                wifi.down_until = time.monotonic() + DROP_OUT
            time.sleep(max(0, began + truth["seconds"] + LEAD_OUT - time.monotonic()))
            host.do(host.end_game)
    return Session.read(home.session_path(session)).outcome.as_json(), len(frames)


@contextmanager
def _phone(url: str, devices: list[str]) -> Iterator[None]:
    lacking = InputError("this benchmark needs Chromium and Playwright: `start.py test` installs them")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError as error:
        raise lacking from error
    if (program := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        raise lacking
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--mute-audio", "--disable-gpu", *devices])
        page = browser.new_page(ignore_https_errors=True, viewport={"width": 390, "height": 844})
        page.goto(url)
        page.get_by_role("button").click()
        page.wait_for_selector("video")
        yield
