"""The phone's HTTPS port, on loopback."""

import os
import socket
import ssl
from contextlib import contextmanager
from datetime import timedelta
from functools import partial

import cv2
import httpx
import numpy as np
import pytest
from pages import as_owner, client_of

from cocotaki.app.storage import home
from cocotaki.app.storage.stores import Store
from cocotaki.app.storage.token import phones_token, remembered_phone
from cocotaki.app.web import phone_listener
from cocotaki.app.web.network import EVERYWHERE, LOOPBACK
from cocotaki.app.web.phone_listener import Listener, PhoneListener, ensure_certificate
from cocotaki.app.web.site import phone_site, site
from cocotaki.common.files import write_atomically

CALL = "/api/station/call?visit=a"


@pytest.fixture
def laptop(host, monkeypatch):
    monkeypatch.setattr(phone_listener, "USUAL_PORT", 0)
    with PhoneListener(partial(phone_site, host), LOOPBACK) as listener:
        yield client_of(host, phone=listener)


def switch(laptop, on):
    return laptop.post("/api/phone-camera", json={"on": on}).json()


def phone_at(url):
    trusting = ssl.create_default_context(cafile=home.folder() / "certificate.pem")
    return httpx.Client(base_url=url.split("/?")[0], verify=trusting, trust_env=False, timeout=120)


def test_the_port_is_open_only_while_the_switch_is_on_and_an_old_code_is_void(laptop):
    assert laptop.get("/api/phone-camera").json() is None
    (url,) = switch(laptop, True)
    assert switch(laptop, True) == [url]
    code = laptop.get("/api/phones/code", params={"url": url}).content
    assert cv2.QRCodeDetector().detectAndDecode(cv2.imdecode(np.frombuffer(code, np.uint8), 0))[0] == url
    assert laptop.get("/api/phones").json() is None
    with phone_at(url) as phone:
        assert "phone.js" in phone.get(url, follow_redirects=True).text
        assert switch(laptop, False) is None
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection((LOOPBACK, phone.base_url.port))
    (again,) = switch(laptop, True)
    with phone_at(again) as phone:
        old = phone.get("/?" + url.split("?")[1])
        assert (old.status_code, old.headers["content-type"]) == (403, "text/html; charset=utf-8")
        assert "scan the new one" in old.text


def test_a_phone_is_remembered_until_it_is_switched_off_or_all_is_erased(host, monkeypatch):
    monkeypatch.setattr(phone_listener, "USUAL_PORT", 0)

    @contextmanager
    def started():
        with PhoneListener(partial(phone_site, host), LOOPBACK) as listener:
            listener.recall()
            laptop = client_of(host, phone=listener)
            yield laptop, laptop.get("/api/phone-camera").json()

    for forget in (partial(switch, on=False), lambda laptop: laptop.post("/api/data/everything/erase")):
        with started() as (laptop, urls):
            assert urls is None
            (url,) = switch(laptop, True)
        assert os.name == "nt" or Store.PHONE.path.stat().st_mode & 0o777 == 0o600
        with started() as (laptop, (again,)), phone_at(again) as phone:
            assert "Max-Age" in phone.get("/?" + url.split("?")[1]).headers["set-cookie"]
            forget(laptop)
            assert (laptop.get("/api/phone-camera").json(), Store.PHONE.path.exists()) == (None, False)


@pytest.mark.parametrize(
    ("stored", "kept"), [("{", False), ("[]", False), ('{"token": ""}', False), ('{"format": 2, "token": 1}', True)]
)
def test_a_damaged_memory_of_a_phone_is_replaced_and_a_later_releases_is_kept(stored, kept):
    write_atomically(Store.PHONE.path, stored.encode())
    assert remembered_phone() is None
    assert (phones_token() == remembered_phone(), Store.PHONE.path.read_text() == stored) == (not kept, kept)


def test_phones_are_let_in_to_follow_from_the_page_and_shut_out_again(host, monkeypatch):
    monkeypatch.setattr(phone_listener, "FOLLOWERS_PORT", 0)
    with Listener(lambda token: site(host, None, token), LOOPBACK) as followers:
        laptop = client_of(host, followers=followers)
        assert (laptop.get("/api/phones").json(), laptop.get("/api/phones/switch").json()) == (None, True)
        (url,) = laptop.post("/api/phones/switch", json={"on": True}).json()
        assert laptop.get("/api/phones/code", params={"url": url}).status_code == 200
        with httpx.Client(base_url=url.split("/?")[0], trust_env=False, timeout=120) as phone:
            assert phone.get("/api/games", headers=as_owner()).status_code == 403
            assert "main.js" in phone.get(url, follow_redirects=True).text
            assert phone.get("/api/phones/switch").json() is False
            assert laptop.post("/api/phones/switch", json={"on": False}).json() is None
            with pytest.raises(httpx.TransportError):
                phone.get("/api/games")


def test_the_phone_needs_the_token_and_its_own_page_and_gets_nothing_but_that(laptop):
    (url,) = switch(laptop, True)
    with phone_at(url) as phone:
        own = {"origin": url.split("/?")[0]}
        assert {phone.get(path).status_code for path in ("/", "/api/words", "/api/station/speech/1")} == {403}
        assert phone.post(CALL, headers=own).status_code == 403
        assert "Secure" in phone.get(url).headers["set-cookie"]
        assert phone.post(CALL, headers=own).json()["taken"] is False
        plain = {"origin": own["origin"].replace("https", "http")}
        for headers in (plain, {"origin": "https://elsewhere.example"}, {"host": "elsewhere.example"}):
            assert phone.post(CALL, headers=headers).status_code == 403, headers
        assert {phone.get(path).status_code for path in ("/api/games", "/api/picture", "/api/phone-camera")} == {404}


def test_without_a_network_the_switch_stays_off(host, monkeypatch):
    monkeypatch.setattr(phone_listener, "lan_addresses", list)
    listener = PhoneListener(partial(phone_site, host), EVERYWHERE)
    assert "on no network" in switch(client_of(host, phone=listener), True)["error"]
    assert listener.urls is None


@pytest.mark.parametrize(
    ("query", "size", "cause"),
    [("", 3, "whole samples"), ("&rate=0", 2, "rate"), ("&until=nan", 2, "until"), ("", 4_000_002, "4 MB at a time")],
)
def test_sound_that_cannot_be_read_is_refused_by_its_cause(client, query, size, cause):
    assert cause in client.post(CALL + query, content=bytes(size)).json()["error"]


def test_a_certificate_is_kept_until_it_will_not_do(tmp_path, monkeypatch):
    path = tmp_path / "certificate.pem"

    def remade(*addresses):
        before = path.exists() and path.read_bytes()
        ensure_certificate(path, addresses)
        assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o600
        return path.read_bytes() != before

    assert remade("127.0.0.1", "127.0.0.2")
    path.chmod(0o644)
    assert not remade("127.0.0.2")
    assert remade("127.0.0.3")
    path.write_bytes(path.read_bytes()[:300])
    monkeypatch.setattr(phone_listener, "LIFE", timedelta(days=1))
    assert remade("127.0.0.3"), "damaged"
    assert remade("127.0.0.3"), "about to expire"
