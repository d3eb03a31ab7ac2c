"""Serves the pages until Quit or Ctrl-C. A second start finds the first, since two would fight over the camera."""

import signal
import socket
import sys
import threading
import time
import webbrowser
from contextlib import suppress
from functools import partial
from typing import NamedTuple, Self
from urllib.parse import parse_qs, urlencode, urlsplit

import typer
import uvicorn
from filelock import FileLock, Timeout

from cocotaki.app.storage.settings import stored_language
from cocotaki.app.storage.stores import Store
from cocotaki.app.storage.token import new_token, owners_token
from cocotaki.app.web.guard import ticket
from cocotaki.app.web.host import Host
from cocotaki.app.web.network import EVERYWHERE, LOOPBACK, configured, lan_addresses, listen
from cocotaki.app.web.phone_listener import Listener, PhoneListener
from cocotaki.app.web.site import phone_site, site
from cocotaki.common.files import write_atomically
from cocotaki.referee.edition import rulebook
from cocotaki.referee.errors import FileError, InputError
from cocotaki.referee.wording.messages import Messages
from cocotaki.vision.macos import notice_cameras

# Seconds for which a copy that is just starting, or just stopping, is waited for.
PATIENCE = 60.0

USUAL_PORT = 8642


class Rival(NamedTuple):
    url: str
    lets_phones_in: bool


class Claim:
    """A context manager for being the copy that serves this data folder. `rival` is one that does.

    The system frees the lock when its holder dies, so an address that a crash left behind is never believed.
    """

    def __init__(self) -> None:
        self.rival: Rival | None = None
        self._lock, self._address = FileLock(Store.SERVING_LOCK.path), Store.ADDRESS.path

    def __enter__(self) -> Self:
        deadline = time.monotonic() + PATIENCE
        with suppress(OSError):  # the pages also work without a folder to write in
            while not (self._lock.is_locked or self.rival) and time.monotonic() < deadline:
                try:
                    self._lock.acquire(timeout=0.2)
                except Timeout:
                    with suppress(FileNotFoundError):
                        url, _, lan = self._address.read_text("utf-8").partition("\n")
                        self.rival = Rival(url, bool(lan))
        self.withdraw()
        return self

    def __exit__(self, *_: object) -> None:
        self.withdraw()
        self._lock.release()

    @property
    def is_held(self) -> bool:
        return self._lock.is_locked

    def announce(self, url: str, lan: bool) -> None:
        if self._lock.is_locked:
            with suppress(FileError):
                write_atomically(self._address, (f"{url}\nlan" if lan else url).encode())

    def withdraw(self) -> None:
        if self._lock.is_locked:
            with suppress(OSError):
                self._address.unlink()


class _Server(uvicorn.Server):
    async def on_tick(self, counter: int) -> bool:
        notice_cameras()  # this is the main thread
        return await super().on_tick(counter)


def serve(port: int | None, lan: bool, browser: bool) -> None:
    """Without a `port`, the usual one is used, or any free one if that is taken.

    If another copy is serving already, its pages are opened instead, unless `port` asks for a different one.
    """
    # uvicorn passes a signal on after it has stopped; this way the game is closed for each, a closed window's too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    with suppress(KeyboardInterrupt), Claim() as claim:
        if claim.rival and port in (None, urlsplit(claim.rival.url).port):
            _show_running(claim.rival, lan, browser)
        else:
            with _listen(port, lan) as listener, Host("" if port in (None, USUAL_PORT) else f"port {port}") as host:
                try:
                    _run(host, listener, claim, lan, browser)
                finally:
                    claim.withdraw()  # closing the game takes a while, and a new start should wait for that


def _run(host: Host, listener: socket.socket, claim: Claim, lan: bool, browser: bool) -> None:
    token, lan_token, port = owners_token(), new_token() if lan else None, listener.getsockname()[1]
    own_url = f"http://{LOOPBACK}:{port}/?token={token}"

    def phone_urls() -> list[str]:
        return [f"http://{address}:{port}/?token={lan_token}" for address in lan_addresses()] if lan else []

    def stop() -> None:
        server.should_exit = True

    phone = PhoneListener(partial(phone_site, host), EVERYWHERE)
    followers: Listener = Listener(
        lambda own: site(host, None, own, lambda: followers.urls or [], stop, phone), EVERYWHERE
    )
    server = _Server(configured(site(host, token, lan_token, phone_urls, stop, phone, followers)))
    claim.announce(own_url, lan)
    typer.echo(host.messages.text("page.serving", url=own_url))
    for address in phone_urls():
        typer.echo(host.messages.text("page.serving-phones", url=address))
    if browser:
        # A text-mode browser would not return.
        threading.Thread(target=_open_browser, args=(own_url,), name="browser", daemon=True).start()
    with phone, followers:
        if claim.is_held:  # a second copy would take the phone from the first
            phone.recall()
        server.run([listener])


def _show_running(rival: Rival, lan: bool, browser: bool) -> None:
    text = Messages(rulebook(), stored_language()).text
    if lan and not rival.lets_phones_in:
        raise InputError(text("page.running-without-phones", url=rival.url))
    typer.echo(text("page.running", url=rival.url))
    if browser:
        _open_browser(rival.url)


def _open_browser(url: str) -> None:
    parts = urlsplit(url)
    tickets = [("token", ticket(token, parts.port)) for token in parse_qs(parts.query).get("token", ())]
    webbrowser.open(parts._replace(query=urlencode(tickets)).geturl())


def _listen(port: int | None, lan: bool) -> socket.socket:
    try:
        return listen(EVERYWHERE if lan else LOOPBACK, USUAL_PORT if port is None else port, or_any=port is None)
    except OSError as error:
        raise InputError(f"port {port} cannot be used: {error.strerror}. Choose another with --port") from error
