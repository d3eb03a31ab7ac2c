"""Routes for a browser that serves as camera, microphone or speaker. docs/phone.md describes them.

They are plain requests, since iOS has refused WebSockets under a certificate that its user had accepted.
"""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Depends, Query, Request, Response
from starlette.requests import ClientDisconnect

from cocotaki.app.devices.browser.microphone import Block
from cocotaki.app.devices.browser.station import Orders, Station
from cocotaki.app.web.limits import STATION_BYTES
from cocotaki.referee.errors import InputError

router = APIRouter(prefix="/api/station", max_body_size=STATION_BYTES)


async def _station(request: Request) -> Station:
    return request.app.state.station


async def _body(request: Request) -> bytes:
    try:
        return await request.body()
    except ClientDisconnect as error:  # as happens on bad Wi-Fi; it is no fault of ours
        raise InputError("the request was broken off") from error


TheStation = Annotated[Station, Depends(_station)]
Body = Annotated[bytes, Depends(_body)]
Visit = Annotated[str, Query(min_length=1, max_length=60)]
Stamp = Annotated[float, Query(allow_inf_nan=False)]


@router.post("/call")
def call_in(
    station: TheStation,
    body: Body,
    visit: Visit,
    sees: bool = False,
    hears: bool = False,
    speaks: bool = False,
    battery_low: bool = False,
    has: int | None = None,
    first: Annotated[int, Query(ge=0)] = 0,
    until: Stamp = 0,
    rate: Annotated[int, Query(ge=8000, le=192_000)] = 48_000,
    channels: Annotated[int, Query(ge=1, le=2)] = 1,
) -> Orders:
    if len(body) % (2 * channels):
        raise InputError("sound must come as whole samples of 16 bits for each channel")
    sound = Block(first, until, rate, np.frombuffer(body, "<i2").reshape(-1, channels)) if body else None
    return station.call_in(visit, sound, hears, speaks, has, sees, battery_low)


@router.post("/frame")
def show_frame(station: TheStation, body: Body, visit: Visit, at: Stamp) -> None:
    station.show(visit, at, body)


@router.get("/speech/{number}")
def speech(station: TheStation, number: int) -> Response:
    return Response(station.speaker.fetch(number), media_type="application/octet-stream")


@router.post("/leave")
def leave(station: TheStation, visit: Visit) -> None:
    station.leave(visit)
