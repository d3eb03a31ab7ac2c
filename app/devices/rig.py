"""The open devices: a camera, a microphone and a speaker, each optional and each reconnecting by itself."""

import contextlib
import queue
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Literal, Protocol, Self

import cv2
import numpy as np

from cocotaki.app.devices.browser.camera import BrowserCamera
from cocotaki.app.devices.browser.microphone import BrowserMicrophone
from cocotaki.app.devices.browser.station import PAGE, PHONE, Station
from cocotaki.app.devices.clock import LiveClock
from cocotaki.app.storage import home
from cocotaki.audio import RATE, Samples
from cocotaki.audio.devices.microphone import USUAL, Microphone
from cocotaki.audio.devices.portaudio import microphones
from cocotaki.audio.speaking.delivery import Delivery
from cocotaki.audio.speaking.outlet import Outlet, SoundCard
from cocotaki.audio.speaking.speaker import Speaker, Spoken
from cocotaki.audio.tunes import Tune
from cocotaki.common.supervision import supervise
from cocotaki.vision.camera import Camera, Shot
from cocotaki.vision.capture import webcams
from cocotaki.vision.macos import notice_cameras

__all__ = ["USUAL", "Rig", "Shot", "Spoken", "Status", "Tap", "microphones", "settled", "webcams"]

Stream = Literal["camera", "microphone", "speaker"]
State = Literal["off", "opening", "on", "silent", "lost"]

# Seconds.
POLL, SILENT_AFTER, LEVEL_HALF_LIFE = 0.02, 4.0, 0.15


class _Device(Protocol):
    @property
    def working(self) -> bool: ...

    @property
    def fault(self) -> str | None: ...


@dataclass(frozen=True, slots=True)
class Status:
    """Only a microphone can be `silent`: it is connected, but muted or not permitted."""

    stream: Stream
    state: State
    cause: str | None = None  # the device's error in English, or a note on the voice of a working speaker

    @property
    def key(self) -> str:
        """Of the sentence in the message file."""
        return f"stream.{self.stream}-{self.state}"


class Tap:
    """All sound from the rig's time `started` on, unbroken: silence stands in for a lost or absent microphone.

    It holds whatever has not been read, so close it, or use it as a context manager.
    """

    def __init__(self, started: float) -> None:
        self.started, self.closed = started, False
        self._blocks: queue.SimpleQueue[Samples] = queue.SimpleQueue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.closed = True

    def read(self, timeout: float = 0) -> Samples:
        """What has come since the last call, perhaps nothing, after waiting up to `timeout` seconds for some."""
        pieces: list[Samples] = []
        with contextlib.suppress(queue.Empty):
            while True:
                pieces.append(self._blocks.get(timeout=0 if pieces else timeout))
        return np.concatenate([np.zeros(0, np.float32), *pieces])


class Rig:
    """A context manager that outlives any one game. Every method may be called from any thread.

    Devices open in the background and are tried again until they work, so nothing here raises for a missing one:
    see `status`. `camera` is a webcam's name or number, or a stream's URL. `microphone` is part of a name, or
    USUAL. `voice` is the language to speak. None switches a device off. Set `mirrored` for a camera that mirrors
    its picture, and every frame is flipped back. All times are seconds on the clock `now`.

    PAGE or PHONE in place of a device's name means the browser that calls in at that one of the `stations`.
    """

    def __init__(
        self,
        camera: str | None = None,
        microphone: str | None = None,
        voice: str | None = None,
        mirrored: bool = False,
        clock: Callable[[], float] | None = None,
    ) -> None:
        self.mirrored = mirrored
        self.level = 0.0  # the microphone's recent peak, from 0 to 1, for a meter
        self._wanted = camera, microphone, voice
        self._clock = clock or LiveClock()
        self.stations = {name: Station(name, self._clock) for name in (PAGE, PHONE)}
        self._camera: Camera | BrowserCamera | None = None
        self._microphone = Microphone(None, self._clock, self._release_speaker)
        self._browser_microphone: BrowserMicrophone | None = None
        self._sound_card = SoundCard()
        self._outlet: Outlet = self._sound_card
        self._speaker: Speaker | None = None
        self._voice: str | None = None
        self._delivery = Delivery()
        self._flipped: Shot | None = None
        self._taps: list[Tap] = []
        self._passed_on, self._recorded, self._sounded_at = 0, 0, 0.0
        self._switching, self._tapping = threading.Lock(), threading.Lock()
        self._closing = threading.Event()
        self._pump = threading.Thread(
            target=supervise,
            args=(self._pass_on_sound, self._closing, self._microphone.fail),
            name="sound",
            daemon=True,
        )

    def __enter__(self) -> Self:
        camera, microphone, voice = self._wanted
        self.use_microphone(microphone)
        self._microphone.__enter__()
        self._pump.start()
        self.use_camera(camera)
        self.use_voice(voice)
        return self

    def __exit__(self, *_: object) -> None:
        self.use_voice(None)
        self.use_camera(None)
        self._closing.set()
        self._pump.join()
        self._microphone.__exit__()

    @property
    def now(self) -> float:
        return self._clock()

    def use_camera(self, source: str | None) -> None:
        """Switch devices, also during a game. Naming the one in use does nothing; so too in the next two."""
        with self._switching:
            if source != (self._camera.source if self._camera else None):
                old, self._camera = self._camera, None
                if old:
                    old.__exit__()
                if source in self.stations:
                    self._camera = self.stations[source].camera.__enter__()
                elif source is not None:
                    self._camera = Camera(source, self._clock).__enter__()

    def use_microphone(self, name: str | None) -> None:
        station = self.stations.get(name or "")
        self._microphone.device = None if station else name
        self._browser_microphone = station.microphone if station else None
        for each in self.stations.values():
            each.microphone.want(each is station)

    def use_speaker(self, name: str) -> None:
        """PAGE, PHONE or USUAL."""
        station = self.stations.get(name)
        self._outlet = station.speaker if station else self._sound_card
        for each in self.stations.values():
            each.speaker.want(each is station)
        if speaker := self._speaker:
            speaker.outlet = self._outlet

    def use_voice(self, language: str | None) -> None:
        with self._switching:
            if language != self._voice:
                old, self._speaker, self._voice = self._speaker, None, language
                if old:
                    old.__exit__()
                if language is not None:
                    self._speaker = Speaker(home.speech_folder(), self._clock, language, self._outlet).__enter__()
                    self._speaker.delivery = self._delivery

    def use_delivery(self, delivery: Delivery) -> None:
        self._delivery = delivery
        if speaker := self._speaker:
            speaker.delivery = delivery

    @property
    def status(self) -> dict[Stream, Status]:
        camera, speaker = self._camera, self._speaker
        microphone = _status("microphone", self._hearing)
        if microphone.state == "on" and self.now - self._sounded_at > SILENT_AFTER:
            microphone = Status("microphone", "silent")
        return {
            "camera": _status("camera", camera),
            "microphone": microphone,
            "speaker": _status("speaker", speaker, speaker.note if speaker else None),
        }

    def wait_for(self, stream: Stream, timeout: float = 20) -> Status:
        """Wait until the first attempt to open this device has succeeded or failed.

        The time for which the system waits for people to allow the camera does not count.
        """
        deadline = self.now + timeout
        while (status := self.status[stream]).state == "opening" and self.now < deadline:
            notice_cameras()
            time.sleep(POLL)
            if stream == "camera" and (camera := self._camera) and camera.awaits_permission:
                deadline = self.now + timeout
        return status

    def frame(self, after: float = -1) -> Shot | None:
        """The newest frame, if it is current and was taken later than `after`. Taking it robs no other reader."""
        notice_cameras()  # in a game that is run from the terminal, this is where the main thread comes by
        camera = self._camera
        shot = camera.newest if camera and camera.working else None
        if shot is None or shot.at <= after:
            return None
        if not self.mirrored:
            return shot
        if (flipped := self._flipped) is None or flipped.at != shot.at:
            flipped = self._flipped = Shot(shot.at, cv2.flip(shot.picture, 1))
        return flipped

    def listen(self) -> Tap:
        """Any number of taps may be open at once."""
        with self._tapping:
            self._taps.append(Tap(self._heard_until))
            return self._taps[-1]

    def say(self, text: str, gives_way: bool = False) -> Future[Spoken]:
        """Speak without waiting. The future is settled just before the first sound, or when there will be none.

        Words that `gives_way` marks are broken off by `hush`, and their future is cancelled if they have not begun.
        """
        speaker = self._speaker
        return speaker.say(text, gives_way) if speaker else settled(Spoken(self.now, np.zeros(0, np.float32)))

    def cue(self, tune: Tune = Tune.SLIP) -> Future[Spoken]:
        """Sound a tune, ahead of all that is waiting to be said. A slip hushes."""
        speaker = self._speaker
        return speaker.cue(tune) if speaker else settled(Spoken(self.now, np.zeros(0, np.float32)))

    def hush(self) -> None:
        if speaker := self._speaker:
            speaker.hush()

    def prepare(self, texts: Iterable[str]) -> None:
        """Synthesise these in the background, so that they start at once when they are said."""
        if speaker := self._speaker:
            speaker.prepare(texts)

    @property
    def speaking(self) -> bool:
        speaker = self._speaker
        return speaker is not None and speaker.speaking

    @property
    def _hearing(self) -> Microphone | BrowserMicrophone | None:
        return self._browser_microphone or (None if self._microphone.device is None else self._microphone)

    @property
    def _heard_until(self) -> float:
        return self._microphone.started + self._passed_on / RATE

    def _release_speaker(self) -> None:
        if speaker := self._speaker:
            speaker.release()

    def _pass_on_sound(self) -> None:
        while not self._closing.is_set():
            self._pass_on(self._next_sound(POLL))

    def _next_sound(self, timeout: float) -> Samples:
        """What follows the sound passed on so far, also where one kind of microphone has taken over from the other."""
        samples = self._microphone.read(timeout)  # without a device, silence that keeps count
        self._recorded += len(samples)
        if browser := self._browser_microphone:
            return browser.read(self._heard_until)
        surplus = self._passed_on + len(samples) - self._recorded
        return samples[surplus:] if surplus >= 0 else np.pad(samples, (-surplus, 0))

    def _pass_on(self, samples: Samples) -> None:
        peak = float(np.abs(samples).max(initial=0))
        self.level = min(1.0, max(peak, self.level * 0.5 ** (len(samples) / RATE / LEVEL_HALF_LIFE)))
        if peak or not ((microphone := self._hearing) and microphone.working):
            self._sounded_at = self.now
        with self._tapping:
            self._passed_on += len(samples)
            self._taps = [tap for tap in self._taps if not tap.closed]
            for tap in self._taps if len(samples) else ():
                tap._blocks.put(samples)


def settled(spoken: Spoken) -> Future[Spoken]:
    future: Future[Spoken] = Future()
    future.set_result(spoken)
    return future


def _status(stream: Stream, device: _Device | None, note: str | None = None) -> Status:
    if device is None:
        return Status(stream, "off")
    if device.working:
        return Status(stream, "on", note)
    fault = device.fault
    return Status(stream, "lost" if fault else "opening", fault)
