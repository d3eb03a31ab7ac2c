"""The web application: the static pages and the routes, behind the guard."""

import io
import mimetypes
from collections.abc import Callable
from pathlib import Path

import segno
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from cocotaki.app.storage.settings import cause_of
from cocotaki.app.web import complaint_routes, data_routes, live_routes, review_routes, shelf_routes
from cocotaki.app.web.guard import Guard
from cocotaki.app.web.host import Host
from cocotaki.app.web.portraits import picture_of
from cocotaki.referee.errors import InputError
from cocotaki.referee.refusal import Refusal

STATIC = Path(__file__).parent / "static"


def site(
    host: Host,
    token: str | None = None,
    phone_urls: Callable[[], list[str]] = list,
    stop: Callable[[], None] = lambda: None,
) -> ASGIApp:
    # Some Windows registries call these text/plain, and browsers then refuse them.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app = FastAPI(openapi_url=None)
    app.state.host = host
    for routes in (live_routes, review_routes, shelf_routes, data_routes, complaint_routes):
        app.include_router(routes.router)
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.get("/")
    def front_page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @app.get("/art/{name}")
    def art(name: str) -> Response:
        data, media_type = picture_of(name)
        return Response(data, media_type=media_type, headers={"cache-control": "max-age=3600"})

    @app.post("/api/quit")
    def quit_serving() -> None:
        stop()

    @app.get("/api/phones")
    def phones() -> list[str] | None:
        return phone_urls() if token else None

    @app.get("/api/phones/code")
    def code(url: str) -> Response:
        if url not in phone_urls():
            raise Refusal("page.no-network")
        picture = io.BytesIO()
        segno.make(url).save(picture, kind="png", scale=8)
        return Response(picture.getvalue(), media_type="image/png")

    @app.exception_handler(InputError)
    @app.exception_handler(RequestValidationError)
    def refuse(_: Request, error: Exception) -> JSONResponse:
        cause = cause_of(error.errors()[0]) if isinstance(error, RequestValidationError) else error
        text = cause.told(host.messages) if isinstance(cause, Refusal) else str(cause)
        return JSONResponse({"error": text.encode(errors="replace").decode()}, 400)

    return Guard(app, token, host.messages.text("page.refused"))
