"""A place at which one browser at a time serves as camera, microphone and speaker."""

import math
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import asdict, dataclass

from cocotaki.app.devices.browser.camera import BrowserCamera
from cocotaki.app.devices.browser.microphone import Block, BrowserMicrophone
from cocotaki.app.devices.browser.speaker import BrowserSpeaker

# As devices' names. A bare "phone" would be part of the name of every microphone.
PAGE, PHONE = "browser:page", "browser:phone"
TITLES = {PAGE: "this computer's browser", PHONE: "the phone"}
GONE_AFTER = 3.0  # seconds


@dataclass(frozen=True, slots=True)
class Orders:
    """The answer to a browser that calls in."""

    now: float  # on the rig's clock, from which the browser works out its stamps
    taken: bool = False  # by another browser
    camera: bool = False
    microphone: bool = False
    speaker: bool = False
    fetch: int | None = None  # an utterance
    play: bool = False  # the one that it has fetched
    hush: bool = False  # break off what is playing


@dataclass(frozen=True, slots=True)
class Condition:
    """What a browser tells of itself whenever it calls in."""

    sees: bool = False
    hears: bool = False
    battery_low: bool = False


class Station:
    """A `visit` names one page from the time that it comes to the front until it is hidden or closed."""

    def __init__(self, name: str, clock: Callable[[], float]) -> None:
        self._clock = clock
        self.camera = BrowserCamera(name, TITLES[name], clock)
        self.microphone = BrowserMicrophone(TITLES[name], clock)
        self.speaker = BrowserSpeaker(TITLES[name], clock)
        self._visit: str | None = None
        self._called_at, self._condition = -math.inf, Condition()
        self._ended: deque[str] = deque(maxlen=16)  # a slow request can arrive after its page's goodbye
        self._lock = threading.Lock()

    @property
    def present(self) -> bool:
        return self._clock() - self._called_at < GONE_AFTER

    def view(self) -> dict[str, bool]:
        """Whether a browser is there, how it is, and what it is wanted as."""
        devices = {"camera": self.camera.wanted, "microphone": self.microphone.wanted, "speaker": self.speaker.wanted}
        return {"present": self.present, **asdict(self._condition if self.present else Condition()), **devices}

    def call_in(
        self,
        visit: str,
        sound: Block | None = None,
        hears: bool = False,
        speaks: bool = False,
        has: int | None = None,
        sees: bool = False,
        battery_low: bool = False,
    ) -> Orders:
        """`sees`, `hears` and `speaks` say what works in the browser. `has` is the utterance that it has fetched."""
        with self._lock:
            if visit in self._ended or (visit != self._visit and self.present):
                return Orders(self._clock(), taken=True)
            if visit != self._visit or not hears:
                self.microphone.stop()
            self._visit, self._called_at, self._condition = visit, self._clock(), Condition(sees, hears, battery_low)
            if sound:
                self.microphone.take(sound)
            hush = self.speaker.hushed
            play = self.speaker.note(speaks, has)
        camera, microphone, speaker = self.camera.wanted, self.microphone.wanted, self.speaker.wanted
        return Orders(self._clock(), False, camera, microphone, speaker, self.speaker.offered, play, hush)

    def show(self, visit: str, at: float, jpeg: bytes) -> None:
        if visit == self._visit:
            self.camera.take(at, jpeg)

    def leave(self, visit: str) -> None:
        with self._lock:
            self._ended.append(visit)
            if visit == self._visit:
                self._visit, self._called_at = None, -math.inf
                self.microphone.stop()
                self.speaker.note(able=False)
