"""The doctor's checks. Each one really uses its part."""

import shutil
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

from cocotaki.app.devices.awake import Awake
from cocotaki.app.devices.browser.choosing import microphone_for, speaker_for
from cocotaki.app.devices.rig import SILENT_AFTER, Rig, microphones, webcams
from cocotaki.app.evening.demo import hears_a_call, reads_a_card
from cocotaki.app.evening.resuming import latest_unwon, unfinished_session
from cocotaki.app.setup.framing import Framing
from cocotaki.app.storage import diagnostics, home
from cocotaki.app.storage.clips import RESERVE
from cocotaki.app.storage.settings import Settings
from cocotaki.common.files import write_atomically
from cocotaki.referee.edition import rulebook
from cocotaki.referee.errors import InputError
from cocotaki.referee.wording.messages import Messages

Verdict = Literal["ok", "warning", "broken"]

CAMERA_SECONDS, FEWEST_FRAMES = 2.0, 10


@dataclass(frozen=True, slots=True)
class CheckResult:
    """`broken` means that no live game can be played; a warning, that one can, with less."""

    part: str
    verdict: Verdict
    text: str


class Checks:
    def __init__(self, camera: str | None, microphone: str | None, aloud: bool) -> None:
        """Devices that are not named are those of the settings."""
        self._unreadable: str | None = None
        try:
            self._settings = Settings.load(home.settings_path())
        except (InputError, OSError) as error:
            self._settings, self._unreadable = Settings(), str(error)
        self._camera_source = camera or self._settings.camera
        self._microphone_name = self._settings.microphone if microphone is None else microphone
        self._aloud = aloud
        self.text = Messages(rulebook(), self._settings.language).text

    def run(self) -> Iterator[CheckResult]:
        yield self._storage()
        yield from self._stored()
        yield self._model("sight", reads_a_card)
        yield self._model("hearing", hears_a_call)
        with Rig(self._camera_source, self._microphone_name, self._settings.language, self._settings.mirrored) as rig:
            microphone, speaker = microphone_for(self._microphone_name), speaker_for(self._settings.speaker, rig)
            yield from [self._by_browser("camera")] if self._camera_source in rig.stations else self._camera(rig)
            yield self._by_browser("microphone") if microphone in rig.stations else self._microphone(rig)
            yield self._by_browser("speaker") if speaker in rig.stations else self._speaker(rig)
        awake = Awake()
        awake.release()
        held = awake.held.done() and awake.held.result()
        yield self._found("sleep", "ok", "awake") if held else self._found("sleep", "warning", "may-sleep")
        yield self._faults()

    def _found(self, part: str, verdict: Verdict, key: str, **values: object) -> CheckResult:
        return CheckResult(part, verdict, self.text(f"doctor.{key}", **values))

    def _faults(self) -> CheckResult:
        path = diagnostics.log_path()
        try:
            latest = time.strftime("%Y-%m-%d %H:%M", time.localtime(path.stat().st_mtime))
        except OSError:
            return self._found("log", "ok", "no-faults", file=path)
        return self._found("log", "ok", "faults", file=path, when=latest)

    def _storage(self) -> CheckResult:
        folder = home.folder()
        try:
            write_atomically(folder / ".doctor", b"")
            (folder / ".doctor").unlink(missing_ok=True)
            free = shutil.disk_usage(folder).free
        except (InputError, OSError) as error:
            return self._found("storage", "broken", "unwritable", cause=error)
        found = partial(self._found, "storage", folder=folder, megabytes=free // 1_000_000)
        return found("ok", "storage") if free > RESERVE else found("warning", "disk-full")

    def _stored(self) -> Iterator[CheckResult]:
        if self._unreadable:
            yield CheckResult("settings", "warning", self._unreadable)
        for part, path_of, load, chosen in (
            ("deck", home.deck_path, home.load_deck, self._settings.deck),
            ("voices", home.voices_path, home.load_voices, self._settings.voices),
        ):
            taught = {path.stem for path in path_of("any").parent.glob("*.npz")}
            for name in sorted(taught | ({chosen} if chosen else set())):
                try:
                    load(name)
                    yield self._found(part, "ok", part, name=name)
                except InputError as error:
                    yield CheckResult(part, "broken" if name == chosen else "warning", str(error))
        if (session := unfinished_session()) and session == latest_unwon():  # the one that --resume takes
            yield self._found("session", "ok", "unfinished", session=session)

    def _model(self, part: str, works: Callable[[], bool]) -> CheckResult:
        try:
            if works():
                return self._found(part, "ok", part)
            cause = self.text("doctor.wrong-answer")
        except Exception as error:  # onnxruntime's errors share no base class
            cause = str(error)
        return self._found(part, "broken", "model", cause=cause)

    def _camera(self, rig: Rig) -> Iterator[CheckResult]:
        found = partial(self._found, "camera")
        status, shots = rig.wait_for("camera"), 0
        shot, until = rig.frame(), rig.now + CAMERA_SECONDS
        if shot is None:
            yield found("broken", "no-camera", cause=status.cause, names=self._listed(list(webcams())))
            return
        while rig.now < until:
            newer = rig.frame(after=shot.at)
            shot, shots = newer or shot, shots + (newer is not None)
            time.sleep(0.005)
        rate, (height, width) = round(shots / CAMERA_SECONDS), shot.picture.shape[:2]
        yield found("ok", "camera", width=width, height=height, rate=rate)
        if rate < FEWEST_FRAMES:
            yield found("warning", "slow-camera")
        framing = Framing(home.load_deck(None), self._settings.discard)
        framing.see(shot.at, shot.picture)
        yield CheckResult(
            "picture", "ok" if framing.advice == "good" else "warning", self.text(f"advice.{framing.advice}")
        )

    def _microphone(self, rig: Rig) -> CheckResult:
        if rig.wait_for("microphone").state == "on":
            with rig.listen() as tap:
                until = rig.now + SILENT_AFTER + 0.5
                while rig.now < until and not tap.read(0.1).any():
                    pass
        status = rig.status["microphone"]
        if status.state in ("lost", "opening"):
            return self._found(
                "microphone", "warning", "no-microphone", cause=status.cause, names=self._listed(microphones())
            )
        return CheckResult("microphone", "ok" if status.state == "on" else "warning", self.text(status.key))

    def _speaker(self, rig: Rig) -> CheckResult:
        if rig.wait_for("speaker", timeout=60).state == "on" and self._aloud:
            rig.say(self.text("camera.test-sentence"))
            until = rig.now + 30
            while rig.speaking and rig.now < until:
                time.sleep(0.05)
        status = rig.status["speaker"]
        if status.state != "on":
            return self._found("speaker", "warning", "no-speaker", cause=status.cause)
        return CheckResult("speaker", "warning" if status.cause else "ok", status.cause or self.text(status.key))

    def _by_browser(self, part: str) -> CheckResult:
        return self._found(part, "warning", f"browser-{part}")

    def _listed(self, names: list[str]) -> str:
        return ", ".join(names) or self.text("doctor.none")
