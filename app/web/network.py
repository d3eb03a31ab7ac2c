"""Addresses, and serving at them."""

import io
import ipaddress
from typing import Any

import ifaddr
import segno
import uvicorn
from fastapi import Response
from starlette.types import ASGIApp

from cocotaki.app.web.limits import SOCKET_BYTES

LOOPBACK, EVERYWHERE = "127.0.0.1", "0.0.0.0"


def lan_addresses() -> list[str]:
    """This computer's addresses, with the kind that home routers give out first."""
    found = {ipaddress.IPv4Address(each.ip) for card in ifaddr.get_adapters() for each in card.ips if each.is_IPv4}
    usable = [address for address in found if not (address.is_loopback or address.is_link_local)]
    return [str(each) for each in sorted(usable, key=lambda each: (not str(each).startswith("192.168."), each))]


def configured(app: ASGIApp, **more: Any) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        log_config=None,  # faults go to the diagnostic log
        log_level="error",
        lifespan="off",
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
