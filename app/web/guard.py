"""Who gets in: whoever has a token, from the pages themselves or from a program. Never another web site."""

import hashlib
import hmac
import ipaddress
import secrets
import time
from collections.abc import Callable
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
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


COOKIE_LASTS = 400 * 24 * 3600  # seconds; the most that browsers allow


def ticket(token: str, port: int | None, issued: str | None = None) -> str:
    """It stands in for the owner's token once. Other accounts can read the command line that starts a browser."""
    issued = issued or f"{time.time_ns():020}"
    return f"{issued}-{hmac.new(token.encode(), f'{port} {issued}'.encode(), 'sha256').hexdigest()[:32]}"


class Guard:
    """ASGI middleware. The `owner`'s token opens the pages at loopback, and that for `phones` at any address.

    Anyone else gets the page that `refusal` writes. If `phones_stay`, their cookie outlasts the closing of the browser.
    """

    def __init__(
        self,
        app: ASGIApp,
        refusal: Callable[[], str],
        owner: str | None = None,
        phones: str | None = None,
        phones_stay: bool = False,
    ) -> None:
        self._phones_cookie_lasts = COOKIE_LASTS if phones_stay else None
        self._app, self._refusal, self._owner, self._phones = app, refusal, owner, phones
        self._started, self._spent = f"{time.time_ns():020}", set[str]()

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
        if self._is_own_host(request) and _is_own_page(request):
            in_address = request.query_params.get("token", "")
            in_header = request.headers.get("authorization", "").rpartition(" ")[2]
            is_link = _is_front_page(request) and bool(in_address)
            if self._owner and request.url.hostname in LOOPBACK:
                cookie = _owners_cookie(self._owner)
                has_token = _is_among(self._owner, in_address, in_header, request.cookies.get(cookie, ""))
                if (is_link and self._spend(self._owner, in_address, request.url.port)) or has_token:
                    return _welcome(request, cookie, self._owner, COOKIE_LASTS) if is_link else self._app
            cookie = f"cocotaki-{request.url.port}"  # cookies ignore the port, and two copies may run side by side
            if self._phones and _is_among(self._phones, in_address, in_header, request.cookies.get(cookie, "")):
                return _welcome(request, cookie, self._phones, self._phones_cookie_lasts) if is_link else self._app
        return HTMLResponse(self._refusal(), 403) if request.scope["type"] == "http" else WebSocketClose()

    def _spend(self, owner: str, given: str, port: int | None) -> bool:
        """Whether it is a ticket from this run that has not been used."""
        issued = given.partition("-")[0]
        if issued < self._started or issued in self._spent or not _is_among(ticket(owner, port, issued), given):
            return False
        self._spent.add(issued)
        return True

    def _is_own_host(self, request: HTTPConnection) -> bool:
        """Another site can point its own name at this computer, but it cannot call itself by a bare address."""
        host = request.headers.get("host", "")
        try:
            parts = urlsplit(f"//{host}")
            if host != (parts.hostname if parts.port is None else f"{parts.hostname}:{parts.port}"):
                return False
            return parts.hostname in LOOPBACK or bool(self._phones and ipaddress.IPv4Address(parts.hostname))
        except ValueError:
            return False


def _is_among(secret: str, *given: str) -> bool:
    return any(secrets.compare_digest(each.encode(), secret.encode()) for each in given)


def _welcome(request: HTTPConnection, cookie: str, token: str, seconds: int | None) -> Response:
    """The token moves from the address bar into a cookie."""
    response = RedirectResponse("/", 303)
    response.set_cookie(cookie, token, seconds, httponly=True, samesite="lax", secure=_is_secure(request))
    return response


def _is_secure(request: HTTPConnection) -> bool:
    return request.scope["scheme"] in ("https", "wss")


def _owners_cookie(token: str) -> str:
    """One for each data folder, whatever port it is served at."""
    return f"cocotaki-{hashlib.sha256(token.encode()).hexdigest()[:8]}"


def _is_front_page(request: HTTPConnection) -> bool:
    return request.scope.get("method") == "GET" and request.scope["path"] == "/"


def _is_own_page(request: HTTPConnection) -> bool:
    """Another site may link to the front page, and do nothing else."""
    own = f"{'https' if _is_secure(request) else 'http'}://{request.headers['host']}"
    if request.headers.get("origin", own) != own:
        return False
    return _is_front_page(request) or request.headers.get("sec-fetch-site", "none") in ("same-origin", "none")
