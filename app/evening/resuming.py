"""Which live game was cut off, and the set-up that goes on with it."""

from dataclasses import replace

from cocotaki.app.evening.table import Setup
from cocotaki.app.review import catalogue
from cocotaki.app.storage import home
from cocotaki.app.storage.learnt import deck_to_play
from cocotaki.referee.errors import FileError, InputError
from cocotaki.referee.records import LIVE, Seated
from cocotaki.referee.session import Session
from cocotaki.vision.table.seats import even_seats


def unfinished_session() -> str | None:
    """The name of the latest live game that people did not end, if it has no winner and is not being played."""
    for game in catalogue.games():
        if game.source == LIVE and not game.ended:
            return game.name if game.resumable else None
    return None


def latest_unwon() -> str:
    """Whoever asks for the latest game means that one, even if it was ended on purpose."""
    latest = next((game for game in catalogue.games() if game.source == LIVE), None)
    if not latest or latest.winner or latest.error or latest.running:
        raise InputError("there is no unfinished game to resume")
    return latest.name


def resumed_setup(name: str) -> Setup:
    """With the deck and voices that are named in the session's header."""
    path = home.session_path(name)
    session = Session.read(path)
    header = session.header
    if winner := session.outcome.standing.winner:
        raise FileError(path, f"this game is over: {winner} has won")
    if header.source != LIVE:
        raise FileError(path, f"only a live game can be resumed, and this one is from {header.source}")
    seatings = (record for record in reversed(session.records) if isinstance(record, Seated))
    seated = next(seatings, Seated(0, even_seats(header.game.players), {}))
    is_kept = header.learns_as and home.deck_path(header.learns_as).is_file()
    deck, schooling = deck_to_play(header.learns_as if is_kept else header.deck, header.voices, header.learns_as)
    setup = Setup(header, deck, home.load_voices(header.voices), seated.seats, seated.helpers, resumes=path)
    return replace(setup, schooling=schooling, seats_known=not header.finds_seats)
