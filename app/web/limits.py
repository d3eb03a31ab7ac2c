"""How much a request may hold. FastAPI counts the bytes, and stops reading at the limit."""

from collections.abc import Callable

from starlette.middleware.body_limit import MAX_BODY_SIZE_SCOPE_KEY
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Bytes. The settings of ten players take about 2,000.
JSON_BYTES, STATION_BYTES, VIDEO_BYTES, SOCKET_BYTES = 1_000_000, 4_000_000, 500_000_000_000, 10_000
TOO_LARGE = 413


class NamingTheLimit:
    """ASGI middleware. `sentence` tells a limit in megabytes, which the library's own refusal leaves out."""

    def __init__(self, app: ASGIApp, sentence: Callable[[int], str]) -> None:
        self._app, self._sentence = app, sentence

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        replaced = False

        async def send_named(message: Message) -> None:
            nonlocal replaced
            if message.get("status") == TOO_LARGE:
                replaced, limit = True, scope.get(MAX_BODY_SIZE_SCOPE_KEY, JSON_BYTES)
                await JSONResponse({"error": self._sentence(limit // 1_000_000)}, TOO_LARGE)(scope, receive, send)
            elif not replaced:
                await send(message)

        await self._app(scope, receive, send_named)
