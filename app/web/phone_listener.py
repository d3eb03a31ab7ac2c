"""The ports at which phones come in, and the certificate for one. They are closed until people switch them on."""

import asyncio
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from ipaddress import IPv4Address
from pathlib import Path
from typing import Any, Self

import uvicorn
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID
from starlette.types import ASGIApp

from cocotaki.app.storage.stores import Store
from cocotaki.app.storage.token import forget_phone, new_token, phones_token, remembered_phone
from cocotaki.app.web.network import EVERYWHERE, configured, lan_addresses, listen
from cocotaki.common.files import write_atomically
from cocotaki.referee.errors import InputError
from cocotaki.referee.wording.messages import Refusal

# A phone remembers the accepted certificate and the allowed camera by address and port.
USUAL_PORT = 8643
FOLLOWERS_PORT = 8644

LIFE, MARGIN = timedelta(days=365), timedelta(days=2)  # the margin also covers a phone whose clock is behind


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Off means off at once. A locked phone would never answer TLS's goodbye."""
        for server in self.servers:
            server.close()
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await asyncio.sleep(0)
        await super().shutdown(sockets)


class Listener:
    """A port for phones that follow the game. Leaving it as a context manager closes it.

    `site` makes the application for a token. Each opening has a new one, so closing shuts every phone out.
    """

    _scheme = "http"

    def __init__(self, site: Callable[[str], ASGIApp], address: str) -> None:
        self._site, self._address = site, address
        self._serving: tuple[_Server, threading.Thread] | None = None
        self._port, self._token = 0, ""
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._close()

    @property
    def urls(self) -> list[str] | None:
        """None while it is off."""
        if not self._serving:
            return None
        return [f"{self._scheme}://{address}:{self._port}/?token={self._token}" for address in self._addresses()]

    def switch(self, on: bool) -> None:
        with self._lock:
            if not on:
                self._close()
            elif not self._serving:
                if not (addresses := self._addresses()):
                    raise Refusal("page.no-network")
                self._open(addresses)

    def _addresses(self) -> list[str]:
        return lan_addresses() if self._address == EVERYWHERE else [self._address]

    def _open(self, addresses: list[str]) -> None:
        self._serve(new_token(), FOLLOWERS_PORT)

    def _serve(self, token: str, usual_port: int, **more: Any) -> None:
        config = configured(self._site(token), **more)
        config.load()
        try:
            listener, server = listen(self._address, usual_port, or_any=True), _Server(config)
        except OSError as error:
            raise Refusal("phone.no-port", cause=error.strerror) from error
        self._token, self._port = token, listener.getsockname()[1]
        thread = threading.Thread(target=server.run, args=([listener],), name="phone", daemon=True)
        thread.start()
        self._serving = server, thread

    def _close(self) -> None:
        if self._serving:
            (server, thread), self._serving = self._serving, None
            server.should_exit = True
            thread.join()


class PhoneListener(Listener):
    """The port for a phone that serves as a device. Its token outlasts a restart, until people switch it off."""

    _scheme = "https"  # a browser hands over its camera under nothing less

    def recall(self) -> None:
        """Open the port again for a phone that is remembered. If that fails, the pages say why before a game."""
        if remembered_phone():
            with suppress(InputError, OSError):
                self.switch(True)

    def switch(self, on: bool) -> None:
        super().switch(on)
        if not on:
            forget_phone()

    def _open(self, addresses: list[str]) -> None:
        ensure_certificate(Store.CERTIFICATE.path, addresses)
        self._serve(phones_token(), USUAL_PORT, ssl_certfile=Store.CERTIFICATE.path)


def ensure_certificate(path: Path, addresses: Sequence[str]) -> None:
    """Afterwards `path` holds a private key and its self-signed certificate for these addresses.

    One that will still do is kept, since a new one makes the phone warn again. It can vouch for no other site.
    """
    wanted = [IPv4Address(address) for address in addresses]
    if _will_do(path, wanted):
        path.chmod(0o600)  # a restored backup may have lost that
    else:
        write_atomically(path, _new(wanted))  # which makes files for their owner alone


def _will_do(path: Path, addresses: list[IPv4Address]) -> bool:
    try:
        pem = path.read_bytes()
        key, certificate = serialization.load_pem_private_key(pem, None), x509.load_pem_x509_certificate(pem)
        names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    except (OSError, ValueError, TypeError, UnsupportedAlgorithm, x509.ExtensionNotFound):
        return False
    valid = certificate.not_valid_before_utc < datetime.now(UTC) < certificate.not_valid_after_utc - MARGIN
    covers = set(addresses) <= set(names.get_values_for_type(x509.IPAddress))
    return valid and covers and key.public_key() == certificate.public_key()


def _new(addresses: list[IPv4Address]) -> bytes:
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Cocotaki referee")])
    certificate = (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - MARGIN)
        .not_valid_after(now + LIFE)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(each) for each in addresses]), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)  # iOS insists
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return secret + certificate.public_bytes(pem)
