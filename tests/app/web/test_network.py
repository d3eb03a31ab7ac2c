"""Addresses and sockets, on computers that we do not have."""

import asyncio
import socket
from types import SimpleNamespace

import pytest

from cocotaki.app.web import network

ADAPTERS = {
    "loopback": ("127.0.0.1", True),
    "VirtualBox": ("192.168.56.1", True),
    "unplugged": ("192.168.0.5", False),
    "without a lease": ("169.254.3.4", True),
    "Wi-Fi": ("10.0.0.7", True),
}
TABLES = {
    "linux": "Iface\tDestination\tGateway\nvboxnet0\t0038A8C0\t00000000\nwlan0\t00000000\t0100000A\t0003\n",
    "darwin": "Destination  Gateway  Flags\ndefault  link#22  UCSg  utun4\ndefault  10.0.0.1  UGScg  en0\n"
    "192.168.56  192.168.56.2  UC\ndefault  fe80::1%en0  UGcg\n",
    "win32": "Aktive Routen:\n   0.0.0.0    0.0.0.0    10.0.0.1    10.0.0.7    35\n"
    " 192.168.56.0  255.255.255.0  Auf Verbindung  192.168.56.1  281\n",
}


@pytest.fixture
def computer(monkeypatch, tmp_path):
    def make(system, table):
        (tmp_path / "route").write_text(table)
        monkeypatch.setattr(network, "sys", SimpleNamespace(platform=system))
        monkeypatch.setattr(network, "ROUTES", tmp_path / "route")
        monkeypatch.setattr("subprocess.run", lambda *_, **__: SimpleNamespace(stdout=table))

    addresses = {
        name: [SimpleNamespace(family=socket.AF_INET, address=address, netmask="255.255.255.0")]
        for name, (address, _) in ADAPTERS.items()
    }
    monkeypatch.setattr("psutil.net_if_addrs", lambda: addresses)
    monkeypatch.setattr("psutil.net_if_stats", lambda: {k: SimpleNamespace(isup=up) for k, (_, up) in ADAPTERS.items()})
    return make


@pytest.mark.parametrize("system", TABLES)
def test_the_code_carries_the_address_on_the_routers_network_and_none_that_is_down(computer, system):
    computer(system, TABLES[system])
    assert network.lan_addresses() == ["10.0.0.7", "192.168.56.1"]


def test_without_a_router_every_address_is_still_offered(computer):
    computer("darwin", "")
    assert network.lan_addresses() == ["192.168.56.1", "10.0.0.7"]


def test_a_connection_sends_at_once_and_a_taken_port_gives_way():
    with network.listen(network.LOOPBACK, 0) as first:
        with pytest.raises(OSError, match=r"(?i)in use|only one usage"):
            network.listen(*first.getsockname())
        with (
            network.listen(*first.getsockname(), or_any=True) as second,
            socket.create_connection(second.getsockname()),
            second.accept()[0] as connection,
        ):
            assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_windows_serves_on_the_selector_loop_too(monkeypatch):
    config = network.configured(None)
    monkeypatch.setattr("uvicorn.loops.asyncio.sys", SimpleNamespace(platform="win32"))
    assert config.get_loop_factory() is asyncio.SelectorEventLoop
