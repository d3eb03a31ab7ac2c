import json

import cv2
from command import run
from film_rig import small_film
from pulse import pulse_room

from cocotaki.app.storage import home
from cocotaki.datasets.games.loopback import mjpeg_camera


def findings(camera, monkeypatch):
    with pulse_room() as room, monkeypatch.context() as patch:
        for name, value in room.items():
            patch.setenv(name, value)
        done = run("doctor", "--camera", camera, "--json")
    assert done.stderr == ""
    return done.returncode, {each["part"]: (each["verdict"], each["text"]) for each in json.loads(done.stdout)[::-1]}


def test_working_parts_pass_and_a_silent_microphone_is_named(monkeypatch):
    stage = small_film("players: Ann, Ben\nstart: blue cow\nAnn draws")[1].stage
    frame = cv2.imencode(".jpg", stage.frame(0))[1].tobytes()
    with mjpeg_camera(lambda: frame) as url:
        status, found = findings(url, monkeypatch)
    assert status == 0
    assert {found[part][0] for part in ("storage", "sight", "hearing", "camera")} == {"ok"}
    assert str(home.folder() / "diagnostics.log") in found["log"][1]
    assert "560 by 400" in found["camera"][1]
    assert found["microphone"][0] == "warning" and "muted" in found["microphone"][1]


def test_what_is_broken_is_named_with_its_remedy(monkeypatch):
    home.deck_path("ours").parent.mkdir()
    home.deck_path("ours").write_bytes(b"PK")
    home.settings_path().write_text("{")
    status, found = findings("kazoo", monkeypatch)
    assert status == 1
    assert found["camera"][0] == "broken" and "--camera" in found["camera"][1]
    assert "teach it again" in found["deck"][1]
    assert "settings.json, line 1" in found["settings"][1]


def test_a_phone_that_only_the_pages_can_reach_is_not_called_broken(monkeypatch):
    home.settings_path().write_text('{"microphone": "browser:phone"}')
    status, found = findings("browser:phone", monkeypatch)
    assert status == 0
    assert all("only on the pages" in found[part][1] for part in ("camera", "microphone"))
