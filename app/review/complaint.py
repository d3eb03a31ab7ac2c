"""The file that "This was wrong" saves, with nothing in it that tells who played or when. See docs/formats.md."""

import io
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Any

import av
import numpy as np
from pydantic import BaseModel, Field

from cocotaki.app.review.naming import without_names
from cocotaki.app.storage import clip_cap, clips, home
from cocotaki.app.storage.children import Child
from cocotaki.common.archives import read_arrays
from cocotaki.common.files import read_bytes
from cocotaki.common.media import open_media
from cocotaki.referee.acts import Join
from cocotaki.referee.cards import plain_name
from cocotaki.referee.edition_files import edition_files
from cocotaki.referee.errors import FileError, InputError
from cocotaki.referee.history.aliasing import aliased
from cocotaki.referee.records import LIVE, Announced, Header, Introduced, Ordered, Record, Verdict
from cocotaki.referee.rulings import Fine
from cocotaki.referee.session import Session, binding, lines_of
from cocotaki.referee.wording.messages import Refusal

FORMAT = 1
COVER, LOG, DECK, VOICES, CLIPS = "report.json", "session.jsonl", "deck.npz", "voices.npz", "clips/"
MAX_BYTES = 1_000_000_000
# Seconds around the moment: the log shows what the table did about it, and the clips the moves next to it.
LOG_AFTER, CLIPS_AROUND = 30.0, 4.0


class Aliases:
    def __init__(self, session: Session) -> None:
        orders = (record.order for record in session.records if isinstance(record, Ordered))
        names = [*session.header.game.players, *(order.player for order in orders if isinstance(order, Join))]
        self.by_name = {name: f"Player {number}" for number, name in enumerate(dict.fromkeys(names), 1)}
        self._by_plain_name = {plain_name(name): alias for name, alias in self.by_name.items()}
        self._others: dict[str, str] = {}
        self._away = list(session.header.game.handicaps)

    def speaker(self, name: str) -> str:
        """Taught voices may know somebody who is not playing."""
        known = self._by_plain_name.get(plain_name(name))
        return known or self._others.setdefault(plain_name(name), f"Other {len(self._others) + 1}")

    def in_text(self, text: str, family: Sequence[Child] = ()) -> str:
        """In what people wrote, which may also name those of the `family` who did not play."""
        names = dict.fromkeys([*self.by_name, *self._away, *(child.name for child in family)])
        spoken = [(child.said_as, self.speaker(child.name)) for child in family if child.said_as.strip()]
        return without_names(text, [(name, self.speaker(name)) for name in names], spoken)

    def header(self, header: Header) -> Header:
        """It also holds the terms of children who were away, and those are left out."""
        handicaps = {name: own for name, own in header.game.handicaps.items() if name in self.by_name}
        careful = tuple(name for name in header.careful_with if name in self.by_name)
        header = replace(header, game=replace(header.game, handicaps=handicaps), careful_with=careful)
        edition = header.game.edition
        if edition.name not in edition_files():
            edition = edition.model_copy(update={"name": "house", "title": ""})
        source = LIVE if header.source == LIVE else "video"
        game = replace(header.game, edition=edition)
        return self._renamed(replace(header, game=game, source=source, started="", deck=None, voices=None))

    def record(self, record: Record) -> Record:
        # A spoken sentence may hold a name in another spelling.
        return self._renamed(replace(record, text="") if isinstance(record, Announced) else record)

    def _renamed(self, value: Any) -> Any:
        return aliased(value, self.by_name, self.speaker)


class Cover(BaseModel):
    format: int = FORMAT
    at: float | None = Field(None, allow_inf_nan=False)  # the moment that was wrong, if it is about one
    note: str = Field("", max_length=50_000)


class Wishes(BaseModel):
    """What the parent wants in the file."""

    at: float | None = Field(None, allow_inf_nan=False)
    note: str = Field("", max_length=500)
    whole_game: bool = False
    sound: bool = False
    people: bool = False  # clips of the whole picture, which may show the children


def disputed(records: Sequence[Record], at: float | None) -> list[Verdict]:
    """The fines of that moment, also those that people have lifted since; without any, its other rulings."""
    given = (record for record in binding(records) if isinstance(record, Verdict))
    verdicts = list(dict.fromkeys(each for each in given if at is not None and abs(each.at - at) < 0.001))
    return [verdict for verdict in verdicts if isinstance(verdict.ruling, Fine)] or verdicts


@dataclass(frozen=True)
class Clip:
    path: Path
    at: float
    shows_people: bool

    def data(self, sound: bool) -> bytes:
        data = read_bytes(self.path, MAX_BYTES)
        return data if sound or self.path.suffix != clips.CLIP else _without_sound(data)


class Complaint:
    def __init__(self, name: str, wishes: Wishes, family: Sequence[Child] = ()) -> None:
        path = home.session_path(name)
        self._name, self._stored, self._wishes = path.stem, Session.salvage(path), wishes
        self.aliases = Aliases(self._stored)
        records = self._stored.records
        self._moment = None if wishes.whole_game else wishes.at
        if wishes.at is not None and not disputed(records, wishes.at):
            raise Refusal("error.gone")
        if (moment := self._moment) is not None:
            # A ruling can come long after its moment, as when somebody accuses.
            last = max(i for i, record in enumerate(records) if disputed([record], moment)) + 1
            later = self._stored.records[last:]
            later = tuple(takewhile(lambda each: getattr(each, "at", 0) <= moment + LOG_AFTER, later))
            records = self._stored.records[:last] + later
        records = tuple(record for record in records if not isinstance(record, Introduced))  # with ids and animals
        self.session = Session(self.aliases.header(self._stored.header), tuple(map(self.aliases.record, records)))
        self.cover = Cover(at=wishes.at, note=self.aliases.in_text(wishes.note, family))

    def offered_clips(self) -> list[Clip]:
        """With the cards' photos, the nearest to the moment first."""
        found = []
        for path in clips.stored(self._name).values():
            with suppress(ValueError, OSError, IndexError, av.FFmpegError):  # the cap may drop a clip meanwhile
                at = int(path.stem.partition("-")[0]) / 1000
                if self._moment is None or abs(at - self._moment) <= CLIPS_AROUND:
                    found.append(Clip(path, at, path.suffix == clips.CLIP and _size(path) != clips.PILE_SIZE))
        return sorted(found, key=lambda clip: abs(clip.at - (self._wishes.at or 0)))

    def chosen_clips(self) -> list[Clip]:
        return [clip for clip in self.offered_clips() if self._wishes.people or not clip.shows_people]

    def files(self) -> dict[str, bytes]:
        header, sound = self._stored.header, self._wishes.sound
        files = {
            COVER: self.cover.model_dump_json(indent=2).encode(),
            LOG: lines_of([self.session.header, *self.session.records]),
        }
        # What the family has deleted since is simply not in the file.
        with suppress(InputError):
            files |= {DECK: read_bytes(home.deck_path(header.deck), MAX_BYTES)} if header.deck else {}
        with suppress(InputError, KeyError):
            files |= {VOICES: self._voices(header.voices)} if header.voices and sound else {}
        for clip in self.chosen_clips():
            with suppress(FileError, av.FFmpegError):
                files[CLIPS + clip.path.name] = clip.data(sound)
        return files

    def archive(self) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, data in self.files().items():
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)  # which leaves out the date
        return buffer.getvalue()

    def protect_clips(self) -> None:
        """From the cap, including the clip of the moment if that has not been cut yet."""
        moments = [clip.at for clip in self.offered_clips()]
        clip_cap.keep_reported(self._name, moments if self._wishes.at is None else [self._wishes.at, *moments])

    def _voices(self, name: str) -> bytes:
        keys, buffer = ("version", "calls", "speakers", "lengths", "samples"), io.BytesIO()
        arrays: dict[str, Any] = read_arrays(home.voices_path(name), MAX_BYTES, "these voices are damaged", keys)
        speakers = [each if each == "table" else self.aliases.speaker(str(each)) for each in arrays["speakers"]]
        arrays["speakers"] = np.array(speakers, str)
        np.savez_compressed(buffer, **arrays)
        return buffer.getvalue()


def _size(clip: Path) -> tuple[int, int]:
    with clip.open("rb") as file, open_media(file) as container:
        return container.streams.video[0].width, container.streams.video[0].height


def _without_sound(clip: bytes) -> bytes:
    buffer = io.BytesIO()
    with open_media(io.BytesIO(clip)) as source, av.open(buffer, "w", format="mp4") as target:
        picture = target.add_stream_from_template(source.streams.video[0])
        for packet in source.demux(video=0):
            if packet.dts is not None:
                packet.stream = picture
                target.mux(packet)
    return buffer.getvalue()
