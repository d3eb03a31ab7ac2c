"""What a game teaches of the cards that nobody has taught. See docs/first-game.md.

A card's odds rest on the cards before it and on their calls, never on its own call, which fusion weighs.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from cocotaki.app.storage import home
from cocotaki.app.storage.learnt import Schooling, Settled, keep
from cocotaki.app.storage.sheets import Sheet, Sighting, believed, corrected, key_of, only_believed
from cocotaki.audio.hearing.encoder import BUILTIN_CALLS
from cocotaki.audio.voices import Take
from cocotaki.referee.cards import BACK, GREETING, LAST_CARD, NOISE, Card
from cocotaki.referee.edition import Edition
from cocotaki.referee.fusion import naming
from cocotaki.referee.fusion.model import CALL_DELAY, density
from cocotaki.referee.history.amending import Correction
from cocotaki.referee.observations import Blind, Deaf, Drew, Heard, Laid, Odds, Opened, TakenBack, likely
from cocotaki.referee.records import Paused, Record, Standing
from cocotaki.vision.album import SUREST, Album
from cocotaki.vision.deck import Deck

MOST_PICTURES, MOST_SIGHTINGS = 80, 300
SAME_FACE = 0.99  # a picture whose colour is this surely that of another of its drawing adds nothing
AROUND = 5.0  # seconds from a landing in which sounds and other landings bear on its call
ON_TIME = 0.05  # a sound whose delay has less density is not kept as a card's call
VOICE = SURE_MOVE = 0.5
HEARD_OF = [call for call in BUILTIN_CALLS if call not in (GREETING, LAST_CARD)]


@dataclass
class _Lately:
    """A card of this game whose sounds are still at hand."""

    place: int  # among the sightings
    at: float
    player: str | None


class Pupil:
    def __init__(
        self,
        deck: Deck,
        schooling: Schooling,
        edition: Edition,
        calls: frozenset[str],
        take_of: Callable[[Heard], Take | None],
    ) -> None:
        """`deck` has what is known for sure. The ears know these `calls`."""
        self._schooling, self.on_trial, sheet = schooling, schooling.on_trial, schooling.sheet
        self._edition, self._calls, self._take_of = edition, sorted(calls - {LAST_CARD}), take_of
        self._taught = {face: picture for face, picture in deck.takes if face != BACK and not self.on_trial}
        self._album, self._keys = Album(list(self._taught.values())), list(self._taught)
        self._notes, self._pictures = sheet.notes, dict(sheet.pictures)
        self._sightings = list(sheet.notes.sightings)
        self._first_own = len(self._sightings)
        self._lately: deque[_Lately] = deque()
        self._landings: deque[tuple[float, str | None]] = deque(maxlen=12)  # with the keys of their pictures
        self._sounds: deque[Heard | Deaf] = deque(maxlen=60)
        self._corrections: list[Correction] = []
        self._told: Settled = {}  # on the sheet
        self._follows = self._paused = False
        self._players: list[str] = []
        self._mover: str | None = None  # who laid the latest of the sightings, if nobody has moved since
        self.is_unsure = bool(sheet.pictures) or not self._taught  # of much, from the start
        self.back = next((picture for key, picture in sheet.pictures.items() if sheet.believed(key) == BACK), None)
        self._takes: list[Take] = []  # each with the key of its card's picture for a call
        for key in (key for key in sheet.pictures if sheet.believed(key) != BACK):
            self._album.add(sheet.pictures[key])
            self._keys.append(key)

    @property
    def sheet(self) -> Sheet:
        """As it was last worked out."""
        return Sheet(dict(self._pictures), replace(self._notes, sightings=self._sightings[-MOST_SIGHTINGS:]))

    @property
    def unconfirmed(self) -> dict[str, str | None]:
        """What each picture is believed to show, but for further pictures of known faces."""
        faces = {key: believed(odds) for key, odds in self._notes.faces.items() if key not in self._told}
        return {key: face for key, face in faces.items() if face not in self._taught}

    @property
    def onward(self) -> Schooling:
        """For the next game with the same deck, once this one has been kept."""
        box, sheet = self._schooling.box, self.sheet
        stored = Sheet.load(home.deck_path(box)) if box else None
        return replace(self._schooling, sheet=stored or sheet, on_trial=self.on_trial and not sheet.pictures)

    def tell(self, settled: Settled) -> None:
        self._told |= {key: face for key, face in settled.items() if key in self._pictures}
        self.think()

    def meet_back(self, picture: np.ndarray) -> None:
        if BACK not in map(believed, self._notes.faces.values()):
            self._pictures[key := key_of(picture)] = picture
            self._notes = replace(self._notes, faces=self._notes.faces | {key: {BACK: 1.0}})

    def meet(self, picture: np.ndarray) -> str | None:
        """The key of the picture that stands for this card from now on. None if the sheet is full."""
        if (key := key_of(picture)) in self._pictures:
            return key
        number, same = self._album.add(picture), self._album.same_drawing()
        colours = self._album.colours(same)
        for other in (other for other in colours if same[number, other] >= SUREST):
            if sum(odds * colours[other][colour] for colour, odds in colours[number].items()) > SAME_FACE:
                self._album.forget_latest()
                return self._keys[other]
        if len(self._pictures) >= MOST_PICTURES:
            self._album.forget_latest()
            return None
        self._pictures[key] = picture
        self._keys.append(key)
        return key

    def think(self) -> dict[str, Odds]:
        """What each picture may show, by all that has been seen and heard so far."""
        if len(self._keys) == len(self._taught):
            return self._notes.faces
        for card in self._lately:
            self._weigh_calls(card)
        same, now = self._album.same_drawing(), corrected(self._sightings[self._first_own :], self._corrections)
        hints = self._schooling.sheet.notes.hints | {key: face for key, face in now.items() if key in self._pictures}
        inks = self._album.colours(same)
        pictures = [self._picture(key, inks.get(number), hints) for number, key in enumerate(self._keys)]
        numbers = {key: number for number, key in enumerate(self._keys)}
        seen = (each for each in self._sightings[-MOST_SIGHTINGS:] if each.card in numbers)
        plays = [naming.Play(numbers[each.card], each.calls, each.follows, each.skipped) for each in seen]
        names = naming.name_pictures(pictures, same, plays, self._edition, HEARD_OF)
        odds = {key: odds for key, odds in zip(self._keys, names.faces, strict=True) if key in self._pictures}
        odds |= {key: {face: 1.0} if face else {} for key, face in self._told.items()}
        rows = ([self._keys[number] for number in row if self._keys[number] in odds] for row in names.drawings)
        self._notes = replace(
            self._notes, faces=self._notes.faces | odds, drawings=list(filter(None, rows)), hints=hints
        )
        return self._notes.faces

    def sight(self, seen: Laid | Opened, key: str | None, session: str) -> None:
        """The referee has numbered it. `key` is that of its picture, if it is no taught card."""
        if isinstance(seen, Opened):
            self._follows, self._mover = False, None
        elif seen.sure < SURE_MOVE:
            return
        else:
            self._moved(seen)
            self._landings.append((seen.at, key))
        if card := key or likely(seen.faces):
            self._sightings.append(Sighting(card, session, seen.id or 0, follows=self._follows))
        self._follows = card is not None
        if key and isinstance(seen, Laid) and not self._paused:
            self._mover = likely(seen.seats)
            self._lately.append(_Lately(len(self._sightings) - 1, seen.at, self._mover))

    def note(self, record: Record) -> None:
        if isinstance(record, Heard | Deaf):
            self._sounds.append(record)
        elif isinstance(record, Correction):
            self._corrections.append(record)
        elif isinstance(record, Standing):
            self._players = list(record.hands)
        elif isinstance(record, Drew) and record.sure > SURE_MOVE:
            self._moved(record)
        elif isinstance(record, TakenBack | Blind | Paused):
            self._follows, self._mover = False, None
            self._paused = record.paused if isinstance(record, Paused) else self._paused

    def hear_out(self, until: float) -> None:
        """All sounds before this time have been reported."""
        while self._lately and self._lately[0].at + AROUND < until:
            card = self._lately.popleft()
            self._weigh_calls(card)
            voices = [
                each for each in self._near(card.at) if each.calls.get(NOISE, 0) < VOICE and self._is_for(each, card.at)
            ]
            if len(voices) == 1 and (take := self._take_of(voices[0])):
                key = self._sightings[card.place].card
                self._takes.append(replace(take, call=key, speaker=card.player or take.speaker))
            if not self._lately:
                self.think()

    def names(self) -> dict[int, Odds]:
        """Of this game's untaught cards, by their events. One that is in doubt has no odds."""
        self.hear_out(np.inf)
        faces = self.think()
        own = (each for each in self._sightings[self._first_own :] if each.card in faces)
        return {each.event: only_believed(faces[each.card]) for each in own if not corrected([each], self._corrections)}

    def keep(self, with_sounds: bool) -> None:
        self.think()
        sounds, self._takes = self._takes if with_sounds or self._schooling.keeps_sounds else [], []
        keep(self._schooling, self.sheet, self._told, sounds, self._edition)

    def _picture(self, key: str, inks: naming.Inks | None, hints: dict[str, str]) -> naming.Picture:
        if (face := key if key in self._taught else self._told.get(key)) and face != BACK:
            return naming.Picture({(card := Card.parse(face)).colour: 1}, card.animal)
        if key in hints:
            return naming.Picture({(card := Card.parse(hints[key])).colour: 1}, hint=card.animal)
        return naming.Picture(inks or {})

    def _moved(self, move: Laid | Drew) -> None:
        mover, self._mover = self._mover, None
        if mover in self._players and (now := likely(move.seats)) in self._players:
            skipped = naming.was_skipped(self._players, mover, now, self._edition)
            self._sightings[-1] = replace(self._sightings[-1], skipped=skipped)

    def _near(self, at: float) -> list[Heard]:
        return [each for each in self._sounds if isinstance(each, Heard) and abs(each.at - at) < AROUND]

    def _is_for(self, heard: Heard, at: float) -> bool:
        nearest = min((landing for landing, _ in self._landings), key=lambda landing: abs(heard.at - landing))
        return nearest == at and density(CALL_DELAY, heard.at - at) > ON_TIME

    def _weigh_calls(self, card: _Lately) -> None:
        at, sighting = card.at, self._sightings[card.place]
        if any(isinstance(each, Deaf) and each.at < at < each.until for each in self._sounds):
            return
        drawing = next((row for row in self._notes.drawings if sighting.card in row), [])
        kin = [landing for landing, key in self._landings if key in drawing and landing != at]
        others = [landing for landing, key in self._landings if key not in drawing and landing != at]
        ratios = naming.call_ratios(at, self._near(at), kin, others, self._calls)
        self._sightings[card.place] = replace(sighting, calls={call: round(each, 3) for call, each in ratios.items()})
