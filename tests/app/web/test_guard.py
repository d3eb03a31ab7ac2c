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

from cocotaki.app.storage.stores import Store
from cocotaki.app.web import server as launcher
from cocotaki.app.web.guard import ticket
from cocotaki.app.web.site import site

TOKEN, OWNERS = "the-family-token", "the-owners-token"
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
    phone = TestClient(site(host, OWNERS, TOKEN, lambda: [url]), base_url=f"http://{PHONE}")
    for token in ("", "?token=wrong", "?token=ë", f"?token={OWNERS}"):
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


def test_another_account_on_this_computer_is_served_nothing(host):
    stranger = TestClient(site(host, OWNERS), base_url="http://127.0.0.1:8642")
    for token in ("", "?token=", "?token=wrong", f"?token={ticket('wrong', 8642)}"):
        assert {stranger.get(path + token).status_code for path in EVERYTHING} == {403}
    assert stranger.post("/api/quit", headers={"authorization": "Bearer "}).status_code == 403
    with pytest.raises(WebSocketDisconnect):
        first_view(stranger)
    assert stranger.get(f"/api/games?token={OWNERS}").json() == []


def test_the_browser_is_started_with_a_ticket_that_works_once(host, monkeypatch):
    opened, of_an_earlier_run = [], ticket(OWNERS, 8642, "1".zfill(20))
    monkeypatch.setattr("webbrowser.open", opened.append)
    app = site(host, OWNERS)
    launcher._open_browser(f"http://127.0.0.1:8642/?token={OWNERS}")
    family, stranger = (TestClient(app, base_url="http://127.0.0.1:8642") for _ in range(2))
    assert OWNERS not in opened[0]
    assert [family.get(url).status_code for url in (opened[0], "/api/games", opened[0])] == [200] * 3
    for url in (opened[0], f"/?token={of_an_earlier_run}", f"/?token={ticket(OWNERS, 8643)}"):
        assert stranger.get(url).status_code == 403


def test_a_bookmark_outlasts_a_restart_and_the_token_for_phones_does_not():
    with httpx.Client(trust_env=False, follow_redirects=True, timeout=120) as browser:
        with serving("--lan") as server:
            assert [browser.get(url).status_code for url in (server.url, server.link, server.url)] == [403, 200, 200]
            assert server.link.endswith(f"?token={Store.TOKEN.path.read_text()}")
            earlier = browser.get(f"{server.url}api/phones").json()
        browser.cookies.jar.clear_session_cookies()
        with serving("--lan") as server:
            later = browser.get(f"{server.url}api/phones").json()
    tokens = [{url.partition("=")[2] for url in urls} for urls in (earlier, later, [server.link])]
    assert len(set().union(*tokens)) == sum(map(len, tokens))


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port} cannot be used" in refusal("--no-browser", "--port", port)
