"""Gives what a report's referee saw and heard to today's referee, to learn whether it still rules the same."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

from cocotaki.app.review.complaint import CLIPS, COVER, DECK, FORMAT, LOG, MAX_BYTES, Cover, disputed
from cocotaki.app.storage import clips, home
from cocotaki.common.archives import open_archive, read_member
from cocotaki.common.files import MAX_JSON_BYTES, MAX_TEXT_BYTES
from cocotaki.referee.errors import FileError, NewerFormatError
from cocotaki.referee.records import Amended, Clock, Input, Outcome, Record, Struck, Verdict
from cocotaki.referee.referee import Referee
from cocotaki.referee.session import Session
from cocotaki.vision.cards import quads
from cocotaki.vision.deck import MAX_BYTES as MAX_DECK_BYTES
from cocotaki.vision.deck import Deck
from cocotaki.vision.photos import read_photo

# Seconds after the last input by which every window has closed.
SETTLED_AFTER = 15.0
MAX_PHOTO_BYTES = 5_000_000
NO_REPORT = "this is not a report from 'This was wrong', or it is damaged"


@dataclass(frozen=True)
class Replay:
    cover: Cover
    session: Session
    outcome: Outcome  # today's
    card: str | None  # what today's eyes read on the photo of the moment's card

    @property
    def disputed(self) -> list[Verdict]:
        return disputed(self.session.records, self.cover.at)

    @property
    def repeated(self) -> list[Verdict]:
        return [verdict for verdict in self.disputed if verdict in self.outcome.verdicts]

    @property
    def still_wrong(self) -> bool:
        return bool(self.disputed) and self.repeated == self.disputed


def replay(path: Path) -> Replay:
    with tempfile.TemporaryDirectory() as scratch:
        cover = _unpack(path, folder := Path(scratch))
        try:
            session, card = Session.read(folder / LOG), _read_card(folder)
        except FileError as error:
            raise FileError(path, str(error).removeprefix(scratch).lstrip("/\\")) from error
    inputs = [record for record in session.records if isinstance(record, Input)]
    verdicts = disputed(session.records, cover.at)
    referee = Referee.replay(session.header, (item for item in inputs if not _puts_right(item, verdicts)))
    # The log keeps only the ticks that decided something then, and today's referee may need a later one.
    end = max((item.at for item in inputs), default=0) + SETTLED_AFTER
    referee.take(Clock(end, end, end))
    return Replay(cover, session, referee.outcome, card)


def _unpack(path: Path, folder: Path) -> Cover:
    """Only under names of our own, so that no name in the archive can lead out of the folder."""
    with open_archive(path, MAX_BYTES, NO_REPORT) as archive:
        keys = json.loads(read_member(archive, COVER, MAX_JSON_BYTES))
        if keys["format"] > FORMAT:
            raise NewerFormatError(path, keys["format"], FORMAT)
        cover = Cover.model_validate(keys)
        (folder / LOG).write_bytes(read_member(archive, LOG, MAX_TEXT_BYTES))
        photo = cover.at is not None and f"{CLIPS}{clips.moment_name(cover.at)}{clips.THUMBNAIL}"
        for member, name, limit in ((DECK, DECK, MAX_DECK_BYTES), (photo, "card.jpg", MAX_PHOTO_BYTES)):
            if member and member in archive.namelist():
                (folder / name).write_bytes(read_member(archive, member, limit))
        return cover


def _read_card(folder: Path) -> str | None:
    if not (folder / "card.jpg").exists():
        return None
    deck = Deck.load(folder / DECK) if (folder / DECK).exists() else home.load_deck(None)
    photo = read_photo(folder / "card.jpg")
    return deck.read(photo, quads.frame(photo.shape[1], len(photo))).naming.name


def _puts_right(item: Record, verdicts: list[Verdict]) -> bool:
    """The referee must get the disputed moment right by itself."""
    return isinstance(item, Amended | Struck) and any(item.concerns(each.event, each.at) for each in verdicts)
