"""Serves the pages until Ctrl-C."""

import ipaddress
import secrets
import signal
import socket
import threading
import webbrowser
from contextlib import suppress

import ifaddr
import typer
import uvicorn

from cocotaki.app.web.host import Host
from cocotaki.app.web.site import site
from cocotaki.referee.errors import InputError

USUAL_PORT = 8642


def serve(port: int | None, lan: bool, browser: bool) -> None:
    """Without a `port`, the usual one is used, or any free one if that is taken."""
    token = secrets.token_urlsafe(16) if lan else None
    # uvicorn passes a signal on after it has stopped; this way the game is closed for either one.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), _listen(port, lan) as listener, Host() as host:

        def url(address: str) -> str:
            return f"http://{address}:{listener.getsockname()[1]}/" + (f"?token={token}" if token else "")

        def phone_urls() -> list[str]:
            return [url(address) for address in lan_addresses()] if lan else []

        typer.echo(host.messages.text("page.serving", url=url("127.0.0.1")))
        for address in phone_urls():
            typer.echo(host.messages.text("page.serving-phones", url=address))
        if browser:
            # A text-mode browser would not return.
            threading.Thread(target=webbrowser.open, args=(url("127.0.0.1"),), name="browser", daemon=True).start()
        config = uvicorn.Config(
            site(host, token, phone_urls),
            log_level="error",
            lifespan="off",
            ws="websockets-sansio",
            proxy_headers=False,
            timeout_graceful_shutdown=3,
        )
        uvicorn.Server(config).run([listener])


def lan_addresses() -> list[str]:
    """This computer's addresses, with the kind that home routers give out first."""
    found = {ipaddress.IPv4Address(each.ip) for card in ifaddr.get_adapters() for each in card.ips if each.is_IPv4}
    usable = [address for address in found if not (address.is_loopback or address.is_link_local)]
    return [str(each) for each in sorted(usable, key=lambda each: (not str(each).startswith("192.168."), each))]


def _listen(port: int | None, lan: bool) -> socket.socket:
    address = "0.0.0.0" if lan else "127.0.0.1"
    if port is None:
        with suppress(OSError):
            return socket.create_server((address, USUAL_PORT))
    try:
        return socket.create_server((address, port or 0))
    except OSError as error:
        raise InputError(f"port {port} cannot be used: {error.strerror}. Choose another with --port") from error
