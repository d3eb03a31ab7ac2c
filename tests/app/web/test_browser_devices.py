"""Chromium as the camera, the microphone and the speaker, with files for its devices."""

import math
import re
import time
import wave

import cv2
import numpy as np
import pytest
from pages import PHONE as PHONE_SCREEN
from pages import chromium, look, press, tap, visiting
from playwright.sync_api import expect
from staged import stage
from waiting import until

from cocotaki.app.bench.browser import WiFi, fake_devices, loopback_pages
from cocotaki.app.devices.browser import choosing
from cocotaki.app.devices.browser.station import PAGE, PHONE
from cocotaki.app.web import phone_listener
from cocotaki.app.web.network import LOOPBACK, listen
from cocotaki.app.web.site import STATIC
from cocotaki.audio import RATE
from cocotaki.audio.speaking import speaker

TONE, VOICE = 440, 0.25
HIDE = """(hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""
NOTE_PLAYING = """() => {
  const { start } = AudioBufferSourceNode.prototype;
  AudioBufferSourceNode.prototype.start = function () {
    window.played = [this.buffer.duration, this.buffer.getChannelData(0)[0]];
    start.call(this);
  };
}"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    folder, table = tmp_path_factory.mktemp("devices"), cv2.resize(stage().frame(0), (480, 270))
    noisy = (cv2.add(table, noise) for noise in np.random.default_rng(0).integers(0, 9, (31, *table.shape), np.uint8))
    frames = (b"FRAME\n" + cv2.cvtColor(frame, cv2.COLOR_BGR2YUV_I420).tobytes() for frame in noisy)
    (folder / "table.y4m").write_bytes(b"YUV4MPEG2 W480 H270 F15:1 Ip A1:1 C420jpeg\n" + b"".join(frames))
    with wave.open(str(folder / "tone.wav"), "wb") as file:
        file.setparams((1, 2, 48_000, 0, "NONE", ""))
        file.writeframes((np.sin(np.arange(480_000) * 2 * np.pi * TONE / 48_000) * 8000).astype("<i2").tobytes())
    with chromium(*fake_devices(folder / "table.y4m", folder / "tone.wav")) as launched:
        yield launched


@pytest.fixture(autouse=True)
def attended_however_late_the_page_calls_in(monkeypatch):
    monkeypatch.setattr("cocotaki.app.web.host.ATTENDED_FOR", math.inf)


@pytest.fixture(autouse=True)
def no_pyaudio_and_a_plain_voice(monkeypatch):
    class Voice:
        note = None

        def synthesise(self, _):
            return np.full(RATE // 2, VOICE, np.float32)

    monkeypatch.setattr(speaker, "Synthesiser", lambda *_: Voice())
    monkeypatch.setattr(choosing, "has_pyaudio", lambda: False)


def expect_picture_and_sound(rig):
    began = rig.now
    shot = until(lambda: rig.frame(after=began))
    assert shot.at <= rig.now
    assert np.abs(shot.picture.astype(int) - cv2.resize(stage().frame(0), (480, 270))).mean() < 12
    with rig.listen() as tap:
        heard = []
        until(lambda: heard.append(tap.read(0.1)) or np.count_nonzero(np.concatenate(heard)) > RATE)
    sound = np.concatenate(heard)
    assert np.abs(np.fft.rfft(sound)).argmax() * RATE / len(sound) == pytest.approx(TONE, rel=0.03)


def make_patient(page):
    """The page drops sound after 12 s and a request after 2.5 s, and a busy machine can take longer than that."""
    script = (STATIC / "station.js").read_text("utf-8")
    for limit in ("KEPT", "GIVE_UP"):
        script, found = re.subn(rf"const {limit} = [\d.]+", f"const {limit} = 600", script)
        assert found
    page.route("**/station.js", lambda route: route.fulfill(body=script, content_type="text/javascript"))
    page.reload()


def expect_speech(page, rig):
    """A starved browser rightly drops speech that it gets too late, so this says it until it has been played."""
    page.evaluate(NOTE_PLAYING)
    until(lambda: len(rig.say("Moo.").result(60).samples) and page.evaluate("window.played"))
    assert page.evaluate("window.played") == pytest.approx([0.5, VOICE], abs=0.001)


def test_without_pyaudio_the_page_hears_and_speaks_and_it_can_be_the_camera(browser, host):
    with loopback_pages(host, WiFi()) as (url, _), visiting(browser, url) as page:
        make_patient(page)
        press(page, "Set up")
        page.get_by_role("combobox", name="Camera").select_option(label="This browser")
        expect_picture_and_sound(host.rig)
        assert (host.settings.camera, host.settings.microphone) == (PAGE, "")
        expect_speech(page, host.rig)

        page.evaluate(HIDE, True)
        until(lambda: not host.rig.stations[PAGE].present and host.rig.frame() is None)
        page.evaluate(HIDE, False)
        expect_picture_and_sound(host.rig)


def test_a_phone_is_let_in_keeps_its_sound_through_a_drop_out_and_is_shut_out(browser, host, monkeypatch):
    wifi, rig, blocks = WiFi(), host.rig, []
    microphone = rig.stations[PHONE].microphone
    take = microphone.take
    monkeypatch.setattr(microphone, "take", lambda block: (blocks.append((rig.now, block)), take(block)))
    with loopback_pages(host, wifi) as (url, _), visiting(browser, url + "#/set-up") as laptop:
        laptop.get_by_label("Use my phone").check()
        address = laptop.locator(".phone-code figcaption").inner_text()
        look(laptop, "use-my-phone")
        with visiting(browser, address, PHONE_SCREEN, ["Failed to load resource"], ignore_https_errors=True) as phone:
            make_patient(phone)
            press(phone, "Start")
            press(laptop, "Done")
            expect_picture_and_sound(rig)
            expect(phone.get_by_role("status")).to_have_text("The referee is using this phone.")
            laptop.get_by_role("combobox", name="Speaker").select_option(label="My phone")
            until(lambda: rig.stations[PHONE].speaker.wanted)
            expect_speech(phone, rig)

            wifi.down_until, cut = time.monotonic() + 600, rig.now
            until(lambda: rig.now > max(cut, blocks[-1][0]) + 4)
            expect(phone.get_by_role("alert")).to_contain_text("I cannot reach the referee")
            wifi.down_until, known = 0, len(blocks)
            (_, before), (arrived, after) = until(lambda: len(blocks) > known and blocks[known - 1 : known + 1])
            assert after.first == before.first + len(before.samples), "no sample is missing"
            assert after.until < arrived - 1, "it is dated by its capture, not by its arrival"

            laptop.get_by_label("Use my phone").uncheck()
            until(lambda: (host.settings.camera, host.settings.microphone, host.settings.speaker) == ("0", "", ""))
            expect(phone.get_by_role("alert")).to_contain_text("I cannot reach the referee")


# An old iPad with two lenses, and with a battery that only Android would tell of. Its screen's angle goes backwards.
ODD_PHONE = """{
  delete AbortSignal.timeout;
  delete Navigator.prototype.wakeLock;
  window.battery = { level: 0.9, charging: false };
  navigator.getBattery = async () => battery;
  window.orientation = 0;
  Object.defineProperty(ScreenOrientation.prototype, "angle", { get: () => (450 - orientation) % 360 });
  window.opened = [];
  const [devices, real] = [navigator.mediaDevices, navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices)];
  devices.enumerateDevices = async () =>
    ["wide", "main"].map((id) => ({ kind: "videoinput", deviceId: id, label: id }));
  devices.getUserMedia = async ({ video, audio }) => {
    const lens = video && (video.deviceId?.exact ?? "wide");
    const stream = await real(video ? { video: { ...video, deviceId: undefined } } : { audio });
    if (lens) opened.push(Object.defineProperty(stream.getTracks()[0], "label", { value: lens }));
    return stream;
  };
  const { now } = Date;
  window.skipped = 0;
  Date.now = () => now() + skipped;
}"""
LENSES = "opened.map((track) => `${track.label} ${track.readyState}`)"


def test_play_waits_for_a_remembered_phone_and_an_odd_one_does_its_job(browser, host, monkeypatch):
    with listen(LOOPBACK, 0) as free:
        monkeypatch.setattr(phone_listener, "USUAL_PORT", free.getsockname()[1])
    host.do(lambda: host.change({"camera": PHONE, "microphone": PHONE, "players": [{"name": "A"}, {"name": "B"}]}))
    host.attend()
    rig, table = host.rig, cv2.resize(stage().frame(0), (480, 270))
    with loopback_pages(host, WiFi()) as (url, listener), visiting(browser, url) as laptop:
        press(laptop, "Play!")
        expect(laptop.get_by_role("heading", name="I need the phone first")).to_be_visible()
        address = laptop.locator(".phone-code figcaption").first.inner_text()
        look(laptop, "phone-first")
        assert host.loop.game is None
        with visiting(browser, address, PHONE_SCREEN, ["Failed to load resource"], ignore_https_errors=True) as phone:
            phone.add_init_script(ODD_PHONE)
            phone.evaluate("localStorage.lens = 'main'")
            phone.reload()
            press(phone, "Start")
            expect(phone.get_by_label("Lens")).to_have_value("main")
            expect(phone.get_by_text("I cannot keep this screen on")).to_be_visible()
            until(lambda: rig.frame())
            phone.evaluate("orientation = 90; battery.level = 0.15")
            turned = until(lambda: (shot := rig.frame()) and len(shot.picture) == 480 and shot).picture
            assert np.abs(turned.astype(int) - cv2.rotate(table, cv2.ROTATE_90_CLOCKWISE)).mean() < 12
            expect(laptop.get_by_text("The phone's battery is low")).to_be_visible()
            look(phone, "odd-phone")

            listener.__exit__()  # as when the referee quits
            phone.evaluate("skipped = 60_000")
            expect(phone.get_by_role("alert")).to_contain_text("I cannot reach the referee")
            expect(laptop.get_by_text("Waiting for the phone")).to_be_visible()
            phone.evaluate("skipped = 0")
            listener.recall()
            tap(laptop.locator("dialog").get_by_role("button", name="Play!"))
            until(lambda: host.loop.game)
            assert phone.evaluate(LENSES) == ["wide ended", "main live"], "nothing was asked for again"
