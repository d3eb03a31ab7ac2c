import socket

import cv2
import httpx
import numpy as np
import pytest
from command import refusal
from loopback import mjpeg_camera
from pages import serving
from staged import stage
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect
from waiting import until

from cocotaki.app.web.site import site

TOKEN = "the-family-token"
PHONE = "192.168.1.20:8642"
EVERYTHING = [
    "/",
    "/static/main.js",
    "/art/cow",
    "/api/picture",
    "/api/games",
    "/api/phones",
    "/api/games/a/clips/1.mp4",
]
STRANGERS = [
    {"origin": "http://elsewhere.example"},
    {"origin": "http://127.0.0.1:9000"},
    {"origin": "null"},
    {"sec-fetch-site": "cross-site"},
    {"sec-fetch-site": "same-site"},
    {"host": "elsewhere.example:8642", "origin": "http://elsewhere.example:8642"},
    {"host": "127.0.0.1.elsewhere.example:8642"},
    {"host": "elsewhere.example@127.0.0.1:8642"},
    {"host": PHONE},
]


def first_view(client, **headers):
    with client.websocket_connect(f"ws://{client.base_url.netloc.decode()}/api/view", headers=headers) as link:
        return link.receive_json()


def test_the_pages_themselves_get_in(client):
    own = {"origin": "http://127.0.0.1:8642", "sec-fetch-site": "same-origin"}
    assert client.post("/api/settings", json={"hand": 3}, headers=own).status_code == 200
    assert first_view(client, **own)["settings"]["hand"] == 3
    linked_to = client.get("/", headers={"sec-fetch-site": "cross-site"})
    assert linked_to.status_code == 200
    assert "frame-ancestors 'none'" in linked_to.headers["content-security-policy"]
    assert client.get("/api/picture").headers["cross-origin-resource-policy"] == "same-origin"


def test_other_sites_can_neither_read_nor_change_anything(client, host):
    for headers in STRANGERS:
        assert client.get("/api/picture", headers=headers).status_code == 403, headers
        assert client.post("/api/settings", json={"hand": 3}, headers=headers).status_code == 403, headers
        with pytest.raises(WebSocketDisconnect):
            first_view(client, **headers)
    assert host.settings.hand is None


def test_on_the_network_nothing_is_served_without_the_token(host):
    url = f"http://{PHONE}/?token={TOKEN}"
    phone = TestClient(site(host, TOKEN, lambda: [url]), base_url=f"http://{PHONE}")
    for token in ("", "?token=wrong", "?token=ë"):
        assert {phone.get(path + token).status_code for path in EVERYTHING} == {403}
    with pytest.raises(WebSocketDisconnect):
        first_view(phone)

    assert phone.get(url).url == f"http://{PHONE}/"
    assert first_view(phone)["game"] is None
    assert phone.get("/api/picture", headers={"origin": "http://elsewhere.example"}).status_code == 403
    code = phone.get("/api/phones/code", params={"url": phone.get("/api/phones").json()[0]}).content
    assert cv2.QRCodeDetector().detectAndDecode(cv2.imdecode(np.frombuffer(code, np.uint8), 0))[0] == url


@pytest.mark.parametrize("camera", ["/etc/hostname", "file:///film.mp4", "concat:a|b"])
def test_a_camera_address_cannot_name_a_file(client, camera):
    assert "no camera address" in client.post("/api/settings", json={"camera": camera}).json()["error"]


def test_the_camera_is_on_only_while_a_set_up_page_calls_in(client, host, monkeypatch):
    monkeypatch.setattr(host.rig, "use_voice", lambda language: None)
    picture = cv2.imencode(".jpg", stage().frame(0))[1].tobytes()
    with mjpeg_camera(lambda: picture) as camera:
        client.post("/api/settings", json={"camera": camera, "microphone": None})
        assert (client.get("/api/picture").status_code, host.rig.status["camera"].state) == (204, "off")
        until(lambda: host.attend() or client.get("/api/picture").status_code == 200)
        monkeypatch.setattr("cocotaki.app.web.host.ATTENDED_FOR", 0)
        host.attend()
        until(lambda: host.rig.status["camera"].state == "off")


def test_with_lan_the_command_prints_the_only_address_that_works():
    with serving("--lan") as server, httpx.Client(trust_env=False, follow_redirects=True, timeout=120) as browser:
        bare, token = server.url.split("?token=")
        assert len(token) >= 20
        assert [browser.get(url).status_code for url in (bare, server.url, bare)] == [403, 200, 200]


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port} cannot be used" in refusal("--no-browser", "--port", port)
