"""Serves the pages until Quit or Ctrl-C."""

import secrets
import signal
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from functools import partial
from urllib.parse import urlsplit

import typer
import uvicorn

from cocotaki.app.storage import home
from cocotaki.app.storage.settings import Settings
from cocotaki.app.web.host import Host
from cocotaki.app.web.network import EVERYWHERE, LOOPBACK, configured, lan_addresses
from cocotaki.app.web.phone_listener import PhoneListener
from cocotaki.app.web.single_copy import Claim
from cocotaki.app.web.site import phone_site, site
from cocotaki.referee.edition import rulebook
from cocotaki.referee.errors import InputError
from cocotaki.referee.wording.messages import ENGLISH, Messages
from cocotaki.vision.macos import notice_cameras

USUAL_PORT = 8642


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
        if claim.rival and port in (None, urlsplit(claim.rival).port):
            _show_running(claim.rival, lan, browser)
        else:
            with _listen(port, lan) as listener, Host() as host:
                try:
                    _run(host, listener, claim, lan, browser)
                finally:
                    claim.withdraw()  # closing the game takes a while, and a new start should wait for that


def _run(host: Host, listener: socket.socket, claim: Claim, lan: bool, browser: bool) -> None:
    token = secrets.token_urlsafe(16) if lan else None

    def url(address: str) -> str:
        return f"http://{address}:{listener.getsockname()[1]}/" + (f"?token={token}" if token else "")

    def phone_urls() -> list[str]:
        return [url(address) for address in lan_addresses()] if lan else []

    def stop() -> None:
        server.should_exit = True

    phone = PhoneListener(partial(phone_site, host), EVERYWHERE)
    server = _Server(configured(site(host, token, phone_urls, stop, phone)))
    claim.announce(url("127.0.0.1"))
    typer.echo(host.messages.text("page.serving", url=url("127.0.0.1")))
    for address in phone_urls():
        typer.echo(host.messages.text("page.serving-phones", url=address))
    if browser:
        # A text-mode browser would not return.
        threading.Thread(target=webbrowser.open, args=(url("127.0.0.1"),), name="browser", daemon=True).start()
    with phone:
        server.run([listener])


def _show_running(url: str, lan: bool, browser: bool) -> None:
    language = ENGLISH
    with suppress(InputError):
        language = Settings.load(home.settings_path()).language
    text = Messages(rulebook(), language).text
    if lan and not urlsplit(url).query:
        raise InputError(text("page.running-without-phones", url=url))
    typer.echo(text("page.running", url=url))
    if browser:
        webbrowser.open(url)


def _listen(port: int | None, lan: bool) -> socket.socket:
    address = EVERYWHERE if lan else LOOPBACK
    if port is None:
        with suppress(OSError):
            return socket.create_server((address, USUAL_PORT))
    try:
        return socket.create_server((address, port or 0))
    except OSError as error:
        raise InputError(f"port {port} cannot be used: {error.strerror}. Choose another with --port") from error
