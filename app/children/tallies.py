"""What each player did in each stored game. A log is read once, and again only when it has changed."""

from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from pydantic import AwareDatetime, BaseModel, ValidationError

from cocotaki.app.children.identity import players_of
from cocotaki.app.review import summary
from cocotaki.app.storage import home
from cocotaki.common.files import write_atomically
from cocotaki.referee.cards import GREETING
from cocotaki.referee.edition import Mistake
from cocotaki.referee.errors import InputError
from cocotaki.referee.handicaps import Level
from cocotaki.referee.records import LIVE, identities
from cocotaki.referee.rulings import Drawn, Fine, Overlooked, Played
from cocotaki.referee.session import Session

# A stored tally only saves time: one that is missing, damaged or of another version is made afresh.
FORMAT = 1


class Tally(BaseModel):
    """Of one player in one game."""

    level: Level
    won: bool = False
    moves: int = 0
    cards: int = 0
    seen: int = 0  # the cards that the referee knew, and knew to be his
    heard: int = 0  # those of them whose call it could judge too
    calls: int = 0  # heard to be right
    greetings: int = 0
    run: int = 0  # the most cards in a row that were seen, with no mistake between them
    mistakes: dict[Mistake, int] = {}
    suspected: int = 0  # doubts about a mistake that nobody has settled


class TalliedGame(BaseModel):
    format: int = FORMAT
    log: tuple[int, int]  # its size and time
    name: str
    started: AwareDatetime
    video: str | None = None  # the same for each time that one game of a video is refereed
    is_over: bool = False
    ids: dict[str, str | None] = {}
    tallies: dict[str, Tally] = {}  # none for a demo, or for a log that cannot be read


def tallied_games() -> list[TalliedGame]:
    """The oldest first. Of a video that was refereed twice, only the later games."""
    logs = home.sessions_folder().glob("[!.]*.jsonl")
    games = sorted(filter(None, map(_tallied, logs)), key=lambda game: (game.started, game.name))
    latest = {game.video: game for game in games}
    return [game for game in games if game.tallies and (game.video is None or latest[game.video] is game)]


def _tallied(log: Path) -> TalliedGame | None:
    if (stamp := _stamp(log)) is None:
        return None
    path = home.tally_path(log.stem)
    with suppress(OSError, ValidationError):
        if (game := TalliedGame.model_validate_json(path.read_bytes())).format == FORMAT and game.log == stamp:
            return game
    game = _read(log, stamp)
    with suppress(InputError):  # a full disk only costs time
        write_atomically(path, game.model_dump_json().encode())
        if _stamp(log) != stamp:  # the game or a child may have been erased meanwhile, and the names must not stay
            home.erase([path])
    return game


def _stamp(log: Path) -> tuple[int, int] | None:
    try:
        status = log.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _read(log: Path, stamp: tuple[int, int]) -> TalliedGame:
    game = TalliedGame(log=stamp, name=log.stem, started=datetime.fromtimestamp(stamp[1] / 1e9, UTC))
    try:
        session = Session.salvage(log)
    except InputError:
        return game
    header, winner = session.header, session.outcome.standing.winner
    with suppress(ValueError, OverflowError, OSError):
        game.started = datetime.fromisoformat(header.started).astimezone()
    moments = summary.moments(session)
    if header.simulated or not any(moment.play for moment in moments):
        return game
    if header.source != LIVE:
        landed = [moment.laid.at for moment in moments if moment.laid]
        game.video = f"{header.source} {min(landed, default=0):.0f} {max(landed, default=0):.0f}"
    game.is_over = bool(winner or session.ended)
    game.ids = {player: own.id for player, own in identities(session.records).items()}
    for player in players_of(session):
        game.tallies[player] = _tally(player, moments, Tally(level=header.game.level_of(player), won=player == winner))
    return game


def _tally(player: str, moments: list[summary.Moment], tally: Tally) -> Tally:
    """A doubt is neither a mistake nor a right card, and an overruled fine is no mistake."""
    mistakes, run = Counter[Mistake](), 0
    for moment in moments:
        his = [each for each in moment.verdicts if getattr(each.ruling, "player", None) == player]
        made = {each.ruling.mistake for each in his if isinstance(each.ruling, Fine | Overlooked)}
        is_suspected = any(doubt.suspected and doubt.player == player for doubt in moment.doubts)
        mistakes.update(made)
        tally.suspected += is_suspected
        tally.moves += any(isinstance(each.ruling, Played | Drawn) for each in his)
        if why := next((each.why for each in his if isinstance(each.ruling, Played)), None):
            is_seen = not (moment.is_unread or (moment.laid and (moment.laid.seats_guessed or moment.laid.is_new)))
            is_called = not made and why.was_called
            tally.cards += 1
            tally.seen += is_seen
            tally.heard += is_seen and bool(made or is_called or not (moment.deaf or moment.doubts))
            tally.calls += is_called
            tally.greetings += is_called and why.call == GREETING
            run += is_seen and not is_suspected
        run = 0 if made else run
        tally.run = max(tally.run, run)
    tally.mistakes = dict(mistakes)
    return tally
