"""The HTTPS port at which a phone serves as a device. It is closed until people switch it on."""

import asyncio
import secrets
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Self

import uvicorn
from starlette.types import ASGIApp

from cocotaki.app.storage import home
from cocotaki.app.web.certificate import ensure_certificate
from cocotaki.app.web.network import EVERYWHERE, configured, lan_addresses
from cocotaki.referee.wording.messages import Refusal

# A phone remembers the accepted certificate and the allowed camera by address and port.
USUAL_PORT = 8643


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Off means off at once. A locked phone would never answer TLS's goodbye."""
        for server in self.servers:
            server.close()
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await asyncio.sleep(0)
        await super().shutdown(sockets)


class PhoneListener:
    """Leaving it as a context manager switches it off. `site` makes the application for a token."""

    def __init__(self, site: Callable[[str], ASGIApp], address: str) -> None:
        self._site, self._address = site, address
        self._serving: tuple[_Server, threading.Thread] | None = None
        self._port, self._token = 0, ""
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.switch(False)

    @property
    def urls(self) -> list[str] | None:
        """None while it is off."""
        urls = (f"https://{address}:{self._port}/?token={self._token}" for address in self._addresses())
        return list(urls) if self._serving else None

    def switch(self, on: bool) -> None:
        with self._lock:
            if on and not self._serving:
                self._open()
            elif not on and self._serving:
                (server, thread), self._serving = self._serving, None
                server.should_exit = True
                thread.join()

    def _addresses(self) -> list[str]:
        return lan_addresses() if self._address == EVERYWHERE else [self._address]

    def _open(self) -> None:
        if not (addresses := self._addresses()):
            raise Refusal("page.no-network")
        certificate = home.folder() / "certificate.pem"
        ensure_certificate(certificate, addresses)
        self._token = secrets.token_urlsafe(16)  # so switching off shuts out every phone that had the old one
        config = configured(self._site(self._token), ssl_certfile=certificate)
        config.load()
        listener, server = self._listen(), _Server(config)
        self._port = listener.getsockname()[1]
        thread = threading.Thread(target=server.run, args=([listener],), name="phone", daemon=True)
        thread.start()
        self._serving = server, thread

    def _listen(self) -> socket.socket:
        with suppress(OSError):
            return socket.create_server((self._address, USUAL_PORT))
        try:
            return socket.create_server((self._address, 0))
        except OSError as error:
            raise Refusal("phone.no-port", cause=error.strerror) from error
