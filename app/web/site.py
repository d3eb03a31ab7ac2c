"""The web applications: the static pages and the routes, behind the guard."""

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
    complaint_routes,
    data_routes,
    film_routes,
    live_routes,
    review_routes,
    shelf_routes,
    station_routes,
)
from cocotaki.app.web.guard import Guard
from cocotaki.app.web.host import Host
from cocotaki.app.web.limits import JSON_BYTES, NamingTheLimit
from cocotaki.app.web.network import LOOPBACK, qr_code
from cocotaki.app.web.phone_listener import PhoneListener
from cocotaki.app.web.report import picture_of
from cocotaki.referee.errors import InputError
from cocotaki.referee.wording.messages import Refusal

STATIC = Path(__file__).parent / "static"


def site(
    host: Host,
    token: str,
    lan_token: str | None = None,
    phone_urls: Callable[[], list[str]] = list,
    stop: Callable[[], None] = lambda: None,
    phone: PhoneListener | None = None,
) -> ASGIApp:
    listener = phone or PhoneListener(partial(phone_site, host), LOOPBACK)
    app = _application(host, "index.html", PAGE)
    for routes in (live_routes, film_routes, review_routes, shelf_routes, data_routes, complaint_routes):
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
        return phone_urls() if lan_token else None

    @app.get("/api/phones/code")
    def code(url: str) -> Response:
        if url not in (*phone_urls(), *(listener.urls or ())):
            raise Refusal("page.no-network")
        return qr_code(url)

    @app.get("/api/phone-camera")
    def phone_camera_urls() -> list[str] | None:
        return listener.urls

    @app.post("/api/phone-camera")
    def switch_phone_camera(on: Annotated[bool, Body(embed=True)]) -> list[str] | None:
        listener.switch(on)
        return listener.urls

    return _guarded(app, host, token, lan_token)


def phone_site(host: Host, token: str) -> ASGIApp:
    """A phone that lies over the table needs no games, clips or settings, so it is served none."""
    app = _application(host, "phone.html", PHONE)
    app.get("/api/words")(live_routes.words)
    return _guarded(app, host, None, token)


def _guarded(app: ASGIApp, host: Host, owner: str | None, phones: str | None) -> ASGIApp:
    limited = NamingTheLimit(app, lambda megabytes: host.messages.text("error.too-large", megabytes=megabytes))
    return Guard(limited, host.messages.text("page.refused"), owner, phones)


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
