"""The HTTPS port at which a phone serves as a device, and its certificate. It is closed until people switch it on.

A browser hands over its camera only under HTTPS.
"""

import asyncio
import secrets
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from ipaddress import IPv4Address
from pathlib import Path
from typing import Self

import uvicorn
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID
from starlette.types import ASGIApp

from cocotaki.app.storage.stores import Store
from cocotaki.app.web.network import EVERYWHERE, configured, lan_addresses
from cocotaki.common.files import write_atomically
from cocotaki.referee.wording.messages import Refusal

# A phone remembers the accepted certificate and the allowed camera by address and port.
USUAL_PORT = 8643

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
        certificate = Store.CERTIFICATE.path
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
