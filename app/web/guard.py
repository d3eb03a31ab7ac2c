"""Who gets in: this computer's own pages, and with a token the family's phones. Never another web site."""

import ipaddress
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK = ("localhost", "127.0.0.1")
POLICY = (
    "default-src 'self'; img-src 'self' blob:; media-src 'self' blob:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "cross-origin-resource-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
}


class Guard:
    """ASGI middleware. With a `token`, every request needs it, also those from this computer."""

    def __init__(self, app: ASGIApp, token: str | None, refusal: str) -> None:
        self._app, self._token, self._refusal = app, token, refusal

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        request = HTTPConnection(scope)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                headers.setdefault("cache-control", "no-store")  # no clip stays behind on a guest's phone
                # Safari does not count a WebSocket as 'self'.
                own_socket = f" ws://{request.headers['host']}" if self._is_own_host(request) else ""
                headers["content-security-policy"] = f"{POLICY}; connect-src 'self'{own_socket}"
            await send(message)

        await self._answer(request)(scope, receive, send_guarded)

    def _answer(self, request: HTTPConnection) -> ASGIApp:
        is_http = request.scope["type"] == "http"
        if self._is_own_host(request) and _is_own_page(request):
            if is_http and self._is_token(request.query_params.get("token")):
                return self._welcome(request)
            if self._token is None or self._is_token(request.cookies.get(_cookie(request))):
                return self._app
        return PlainTextResponse(self._refusal, 403) if is_http else WebSocketClose()

    def _is_own_host(self, request: HTTPConnection) -> bool:
        """Another site can point its own name at this computer, but it cannot call itself by a bare address."""
        host = request.headers.get("host", "")
        try:
            parts = urlsplit(f"//{host}")
            if host != (parts.hostname if parts.port is None else f"{parts.hostname}:{parts.port}"):
                return False
            return parts.hostname in LOOPBACK or bool(self._token and ipaddress.IPv4Address(parts.hostname))
        except ValueError:
            return False

    def _is_token(self, given: str | None) -> bool:
        return bool(self._token and given and secrets.compare_digest(given.encode(), self._token.encode()))

    def _welcome(self, request: HTTPConnection) -> Response:
        """The token moves from the address bar into a cookie."""
        response = RedirectResponse("/", 303)
        response.set_cookie(
            _cookie(request), str(self._token), httponly=True, samesite="lax", secure=_is_secure(request)
        )
        return response


def _is_secure(request: HTTPConnection) -> bool:
    return request.scope["scheme"] in ("https", "wss")


def _cookie(request: HTTPConnection) -> str:
    # Cookies ignore the port, and two copies may run side by side.
    return f"cocotaki-{request.url.port}"


def _is_own_page(request: HTTPConnection) -> bool:
    """Another site may link to the front page, and do nothing else."""
    own = f"{'https' if _is_secure(request) else 'http'}://{request.headers['host']}"
    if request.headers.get("origin", own) != own:
        return False
    if request.scope.get("method") == "GET" and request.scope["path"] == "/":
        return True
    return request.headers.get("sec-fetch-site", "none") in ("same-origin", "none")
