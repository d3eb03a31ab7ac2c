"""The certificate for the phone's page. A browser hands over its camera only under HTTPS."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from ipaddress import IPv4Address
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from cocotaki.common.files import write_atomically

LIFE, MARGIN = timedelta(days=365), timedelta(days=2)  # the margin also covers a phone whose clock is behind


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
