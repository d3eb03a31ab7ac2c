"""The pages and the phone's port inside this process, on loopback, and Chromium with files for its devices."""

import asyncio
import random
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import uvicorn
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from cocotaki.app.web.host import Host
from cocotaki.app.web.network import LOOPBACK, configured
from cocotaki.app.web.phone_listener import PhoneListener
from cocotaki.app.web.site import phone_site, site


@dataclass
class WiFi:
    """Holds each request back by up to `jitter` seconds, and fails all that come before `down_until` (monotonic)."""

    jitter: float = 0.0
    down_until: float = 0.0

    def before(self, app: ASGIApp) -> ASGIApp:
        chance = random.Random(0)

        async def hindered(scope: Scope, receive: Receive, send: Send) -> None:
            await asyncio.sleep(chance.uniform(0, self.jitter))
            await (Response(status_code=503) if time.monotonic() < self.down_until else app)(scope, receive, send)

        return hindered


@contextmanager
def loopback_pages(host: Host, wifi: WiFi) -> Iterator[tuple[str, PhoneListener]]:
    """Yields the pages' address and the phone's listener, which is off."""
    phone = PhoneListener(lambda token: wifi.before(phone_site(host, token)), LOOPBACK)
    with phone, socket.create_server((LOOPBACK, 0)) as listener:
        server = uvicorn.Server(configured(site(host, phone=phone)))
        thread = threading.Thread(target=server.run, args=([listener],), name="pages", daemon=True)
        thread.start()
        try:
            yield f"http://{LOOPBACK}:{listener.getsockname()[1]}/", phone
        finally:
            server.should_exit = True
            thread.join()


def fake_devices(picture: Path, sound: Path) -> list[str]:
    """Chromium's arguments for playing an MJPEG or Y4M file as its camera, and a WAV file as its microphone."""
    return [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={picture}",
        f"--use-file-for-fake-audio-capture={sound}",
    ]
