"""The review of one game as HTML: a part of the pages, or one file that needs nothing else."""

import base64
import hashlib
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import cv2
import jinja2

from cocotaki.app.children.identity import animals_in
from cocotaki.app.review import dates, overruling, settling, summary, unjudged
from cocotaki.app.review.chart import Chart
from cocotaki.app.review.ledger import ledger
from cocotaki.app.review.summary import narrate
from cocotaki.app.storage import clips
from cocotaki.app.storage.animals import ANIMALS as EMOJI
from cocotaki.app.storage.settings import stored_settings
from cocotaki.datasets.deck.animals import ANIMALS, portrait
from cocotaki.referee.cards import GREETING, LAST_CARD, NOISE, TALK, Card
from cocotaki.referee.session import Session
from cocotaki.referee.wording.messages import Messages, clock, find_language

SIDE = 200
SYMBOLS = {GREETING: "👑", LAST_CARD: "☝️", TALK: "💬", NOISE: "💥", "bee": "🐝", "hen": "🐔", "unknown": "❓"}
FIRST_EMOJI = "\U0001f300"

FOLDER = Path(__file__).parent
STYLES = ("base.css", "pieces.css", "review.css")
COLOURS = 10  # of players, in pieces.css
MEDIA_TYPES = {clips.CLIP: "video/mp4", clips.THUMBNAIL: "image/jpeg"}


@lru_cache(200)
def picture_of(name: str) -> tuple[bytes, str]:
    """The picture of an animal or a call, and its media type: our own drawing, or else the emoji of that name."""
    if name in ANIMALS:
        small = cv2.resize(portrait(name), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        return cv2.imencode(".png", small)[1].tobytes(), "image/png"
    text = f'<text x="50" y="76" font-size="72" text-anchor="middle">{SYMBOLS.get(name) or _emoji(name)}</text>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{text}</svg>'.encode(), "image/svg+xml"


def _emoji(animal: str) -> str:
    for name in (f"{animal} face", animal):
        with suppress(KeyError):
            if (found := unicodedata.lookup(name)) >= FIRST_EMOJI:
                return found
    return "🐾"


def review_part(name: str, session: Session, messages: Messages, running: bool = False) -> str:
    files = {file: f"/api/games/{quote(name)}/clips/{file}" for file in clips.stored(name)}
    more: dict[str, Any] = {"name": name, "running": running, "lifter": partial(overruling.lifter, session)}
    more |= {"retractable": partial(settling.retractable, session), "faces": settling.faces(session)}
    more |= {"most_in_a_stack": settling.MOST_IN_A_STACK}
    return _render("review.html", session, messages, files, lambda animal: f"/art/{quote(animal, safe='')}", **more)


def review_file(name: str, session: Session, messages: Messages, with_clips: bool) -> str:
    files = {
        file: _inline(path.read_bytes(), MEDIA_TYPES[path.suffix])
        for file, path in clips.stored(name).items()
        if with_clips or path.suffix == clips.THUMBNAIL
    }
    style = "".join((FOLDER / "static" / sheet).read_text("utf-8") for sheet in STYLES)
    script = (FOLDER / "static" / "moments.js").read_text("utf-8") if with_clips else ""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    more = {"style": style, "script": script, "digest": digest}
    return _render("export.html", session, messages, files, lambda animal: _inline(*picture_of(animal)), **more)


def _inline(data: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(FOLDER / "templates")
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)


def _render(
    template: str,
    session: Session,
    messages: Messages,
    files: dict[str, str],
    art: Callable[[str], str],
    **more: Any,
) -> str:
    moments = summary.moments(session)
    return (
        _templates()
        .get_template(template)
        .render(
            header=session.header,
            started=dates.told(session.header.started, messages.language),
            winner=session.outcome.standing.winner,
            damaged=session.damaged,
            ended=session.ended,
            narrate=partial(narrate, messages=messages),
            percent=summary.percent,
            moments=moments,
            disputed=[number for number, moment in enumerate(moments, 1) if moment.is_disputed],
            unjudged=unjudged.told(unjudged.tally(moments), messages),
            answer_told=partial(settling.told, messages=messages),
            mistakes=summary.mistakes(session),
            chart=Chart(ledger(session, moments)),
            places={player: index % COLOURS for index, player in enumerate(summary.as_listed(session))},
            animals={player: EMOJI[own] for player, own in animals_in(session, stored_settings()).items()},
            messages=messages,
            language=find_language(messages.language),
            say=messages.text,
            has_clips=any(file.endswith(clips.CLIP) for file in files),
            clip=lambda at: files.get(clips.moment_name(at) + clips.CLIP),
            thumbnail=lambda at: files.get(clips.moment_name(at) + clips.THUMBNAIL),
            parse=Card.parse,
            art=art,
            clock=lambda at: clock(at).strip(),
            **more,
        )
    )
