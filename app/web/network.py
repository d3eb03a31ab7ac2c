"""Addresses, and serving at them."""

import io
import re
import socket
import subprocess
import sys
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Interface
from pathlib import Path
from typing import Any

import psutil
import segno
import uvicorn
from fastapi import Response
from starlette.types import ASGIApp

from cocotaki.app.web.limits import SOCKET_BYTES

LOOPBACK, EVERYWHERE = "127.0.0.1", "0.0.0.0"
ROUTES = Path("/proc/net/route")


def lan_addresses() -> list[str]:
    """This computer's addresses on the adapters that are up, the likeliest to reach a phone first.

    That is one on the router's network. VirtualBox, Docker and most VPNs have addresses that look just as homely.
    """
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = {
        IPv4Interface(f"{each.address}/{each.netmask or 32}")
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in up and each.family == socket.AF_INET
    }
    routers = _routers()

    def unlikeliness(own: IPv4Interface) -> tuple[bool, bool, IPv4Address]:
        return not any(router in own.network for router in routers), not str(own).startswith("192.168."), own.ip

    return [str(own.ip) for own in sorted(found, key=unlikeliness) if not (own.is_loopback or own.is_link_local)]


def _routers() -> list[IPv4Address]:
    """The gateways of the default routes, from the system's own table."""
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        if sys.platform == "linux":
            gateways = re.findall(r"^\S+\s+0{8}\s+(\w{8})", ROUTES.read_text(), re.MULTILINE)
            return [IPv4Address(socket.ntohl(int(each, 16))) for each in gateways]
        table = subprocess.run(["netstat", "-rn"], capture_output=True, text=True, errors="replace", timeout=10).stdout
        default = r"^\s*(?:default|0\.0\.0\.0\s+0\.0\.0\.0)\s+(\d+\.[\d.]+)"  # as macOS, and as Windows has it
        return list(map(IPv4Address, re.findall(default, table, re.MULTILINE)))
    return []


def listen(address: str, port: int, or_any: bool = False) -> socket.socket:
    """With `or_any`, any free port will do if that one is taken."""
    try:
        listener = socket.create_server((address, port))
    except OSError:
        if not or_any:
            raise
        listener = socket.create_server((address, 0))
    # Connections inherit it. asyncio sets it only on sockets of its own making, and each answer would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def configured(app: ASGIApp, **more: Any) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        log_config=None,  # faults go to the diagnostic log
        log_level="error",
        lifespan="off",
        loop="asyncio:SelectorEventLoop",  # Windows' usual loop stops listening if a connection is reset as it comes in
        ws="websockets-sansio",
        ws_max_size=SOCKET_BYTES,
        proxy_headers=False,
        timeout_graceful_shutdown=3,
        **more,
    )


def qr_code(url: str) -> Response:
    picture = io.BytesIO()
    segno.make(url).save(picture, kind="png", scale=8)
    return Response(picture.getvalue(), media_type="image/png")
