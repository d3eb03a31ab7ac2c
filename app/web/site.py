"""The web applications: the static pages and the routes, behind the guard."""

import html
import mimetypes
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

from fastapi import Body, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from cocotaki.app.devices.browser.station import PAGE, PHONE
from cocotaki.app.storage.settings import cause_of
from cocotaki.app.web import (
    causes,
    children_routes,
    complaint_routes,
    data_routes,
    film_routes,
    live_routes,
    review_routes,
    sheet_routes,
    shelf_routes,
    station_routes,
    voice_routes,
)
from cocotaki.app.web.guard import Guard
from cocotaki.app.web.host import Host
from cocotaki.app.web.limits import JSON_BYTES, NamingTheLimit
from cocotaki.app.web.network import LOOPBACK, qr_code
from cocotaki.app.web.phone_listener import Listener, PhoneListener
from cocotaki.app.web.report import picture_of
from cocotaki.referee.errors import InputError
from cocotaki.referee.wording.messages import Refusal, find_language

STATIC = Path(__file__).parent / "static"


def site(
    host: Host,
    token: str | None,
    lan_token: str | None = None,
    phone_urls: Callable[[], list[str]] = list,
    stop: Callable[[], None] = lambda: None,
    phone: PhoneListener | None = None,
    followers: Listener | None = None,
) -> ASGIApp:
    """Phones follow the game here with the `lan_token`. Without one, people can open the port of the `followers`."""
    app = _application(host, "index.html", PAGE)
    app.state.phone = listener = phone or PhoneListener(partial(phone_site, host), LOOPBACK)
    stored = review_routes, shelf_routes, sheet_routes, data_routes, complaint_routes, children_routes
    for routes in (live_routes, film_routes, voice_routes, *stored):
        app.include_router(routes.router)

    @app.post("/api/quit")
    def quit_serving(anyway: bool = False) -> None:
        if anyway:
            host.do(host.give_up_unsaved)
        elif host.view["unsaved"]:
            raise Refusal("error.unsaved")
        stop()

    @app.get("/api/phones")
    def phones() -> list[str] | None:
        return phone_urls() if lan_token else followers.urls if followers else None

    @app.get("/api/phones/switch")
    def can_switch_phones() -> bool:
        return followers is not None and not lan_token

    @app.post("/api/phones/switch")
    def switch_phones(on: Annotated[bool, Body(embed=True)]) -> list[str] | None:
        if followers and not lan_token:
            followers.switch(on)
        return phones()

    @app.get("/api/phones/code")
    def code(url: str) -> Response:
        if url not in (*(phones() or ()), *(listener.urls or ())):
            raise Refusal("page.no-network")
        return qr_code(url)

    @app.get("/api/phone-camera")
    def phone_camera_urls() -> list[str] | None:
        return listener.urls

    @app.post("/api/phone-camera")
    def switch_phone_camera(on: Annotated[bool, Body(embed=True)]) -> list[str] | None:
        listener.switch(on)
        return listener.urls

    return Guard(_limited(app, host), partial(_refusal, host, "page.refused"), token, lan_token)


def phone_site(host: Host, token: str) -> ASGIApp:
    """A phone that lies over the table needs no games, clips or settings, so it is served none."""
    app = _application(host, "phone.html", PHONE)
    app.get("/api/words")(live_routes.words)
    return Guard(_limited(app, host), partial(_refusal, host, "phone.old-code"), phones=token, phones_stay=True)


def _limited(app: ASGIApp, host: Host) -> ASGIApp:
    return NamingTheLimit(app, lambda megabytes: host.messages.text("error.too-large", megabytes=megabytes))


def _refusal(host: Host, key: str) -> str:
    """A whole page that says what to do, since whoever is refused gets no style sheet or script either."""
    language = find_language(host.messages.language)
    return (
        f'<!doctype html><html lang="{language.code}" dir="{language.direction}"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1"><title>Cocotaki</title>'
        f"<h1>Cocotaki</h1><h2>{html.escape(host.messages.text(key))}</h2></html>"
    )


def _application(host: Host, front: str, station: str) -> FastAPI:
    # Some Windows registries call these text/plain, and browsers then refuse them.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    mimetypes.add_type("image/svg+xml", ".svg")
    app = FastAPI(openapi_url=None, max_body_size=JSON_BYTES)
    app.state.host, app.state.station = host, host.rig.stations[station]
    app.include_router(station_routes.router)
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.get("/")
    def front_page() -> FileResponse:
        return FileResponse(STATIC / front)

    @app.get("/art/{name}")
    def art(name: str) -> Response:
        data, media_type = picture_of(name)
        return Response(data, media_type=media_type, headers={"cache-control": "max-age=3600"})

    @app.exception_handler(InputError)
    @app.exception_handler(RequestValidationError)
    def refuse(_: Request, error: Exception) -> JSONResponse:
        cause = cause_of(error.errors()[0]) if isinstance(error, RequestValidationError) else error
        return JSONResponse({"error": causes.told(cause, host.messages)}, 400)

    return app
