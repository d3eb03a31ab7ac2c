"""What a family has chosen on the pages, remembered for next time. See docs/pages.md."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import astuple, replace
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    WrapValidator,
    model_validator,
)

from cocotaki.app.storage import home
from cocotaki.audio.speaking.delivery import Delivery
from cocotaki.common.files import read_json, write_atomically
from cocotaki.referee.cards import plain_name
from cocotaki.referee.edition import DEFAULT, Animal, Edition, Name, Windows, largest_hand
from cocotaki.referee.edition_files import edition_files, load_edition
from cocotaki.referee.errors import FileError, InputError, NewerFormatError
from cocotaki.referee.handicaps import LOWEST_LIMIT, Handicap, Level
from cocotaki.referee.records import LIVE, Header
from cocotaki.referee.state import MAX_PLAYERS, Game
from cocotaki.referee.wording.messages import ENGLISH, Messages, Refusal, find_language
from cocotaki.vision.table.seats import even_seats

FORMAT = 3
MAX_NAME, MOST_ANIMALS, MOST_ABSENT = 20, 30, 30
JOINERS, DIRECTION_MARKS = "\u200c\u200d", "\u200e\u200f"
MORE_TIME, LONGEST_WINDOW = 1.5, 10
# The choices that can tell nothing of a family. Any other key is erased with everything, and so is a new one.
IMPERSONAL = frozenset(
    {"language", "mirrored", "speaker", "edition", "hand", "box", "rules", "strictness", "volume"}
    | {"announce_turns", "quiet", "rotate_starter", "clips", "clip_megabytes"}
)


class _Invalid(Refusal):
    """Pydantic's own words are more exact, but only English."""

    def __init__(self, name: str, cause: str) -> None:
        self._cause = cause
        super().__init__("value.invalid", name=name)

    def told(self, messages: Messages) -> str:
        return f"'{self.values['name']}': {self._cause}" if messages.language == ENGLISH else super().told(messages)


def player_name(text: str) -> str:
    """Commas, colons and # would change the meaning of a typed game."""
    name = " ".join("".join(c for c in unicodedata.normalize("NFC", text) if c not in DIRECTION_MARKS).split())
    if not 0 < len(name) <= MAX_NAME or any(c in ",:#" or not (c.isprintable() or c in JOINERS) for c in name):
        raise Refusal("error.name", longest=MAX_NAME)
    return name


def check_players(names: list[str]) -> None:
    if len(names) > MAX_PLAYERS:
        raise Refusal("error.full", most=MAX_PLAYERS)
    folded = [name.casefold() for name in names]
    if twice := [name for name in names if folded.count(name.casefold()) > 1]:
        raise Refusal("error.twice", player=twice[0])


def _animal(text: object, check: Callable[[object], str]) -> str:
    try:
        return check(text)
    except ValidationError as error:
        raise Refusal("error.animal") from error


PlayerName = Annotated[str, AfterValidator(player_name)]
AnimalName = Annotated[Animal, WrapValidator(_animal)]
Bearing = Annotated[float, Field(allow_inf_nan=False), AfterValidator(lambda degrees: round(degrees % 360, 1))]
Share = Annotated[float, Field(ge=0, le=1)]
Place = tuple[Share, Share]  # across and down the picture
AnyCase = BeforeValidator(lambda value: plain_name(value) if isinstance(value, str) else value)


class _Keys(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _in_any_spelling(cls, keys: Any) -> Any:
        return {plain_name(k).replace(" ", "_"): v for k, v in keys.items()} if isinstance(keys, dict) else keys


class Child(_Keys):
    """A name, and the terms that go with it from one game to the next."""

    name: PlayerName
    level: Annotated[Level, AnyCase] | None = None  # None: as `strictness` says
    hand: Annotated[int, Field(ge=1, le=99)] | None = None
    limit: Annotated[int, Field(ge=LOWEST_LIMIT, le=99)] | None = None
    said_as: Annotated[str, Field(max_length=2 * MAX_NAME)] = ""  # a spelling from which the voice gets the name right

    @property
    def terms(self) -> dict[str, Any]:
        """Those that were chosen for this child."""
        return self.model_dump(include=Child.model_fields.keys() - {"name"}, exclude_defaults=True)


class Player(Child):
    seat: Bearing | None = None
    helper: Bearing | None = None  # where the grown-up sits whose arm counts for this child


class Settings(_Keys):
    format: Annotated[Literal[1, 2, 3], AfterValidator(lambda _: FORMAT)] = 3  # earlier versions only lack some keys
    language: Annotated[str, AfterValidator(lambda name: find_language(name).code)] = ENGLISH
    camera: Annotated[str, Field(min_length=1, max_length=500)] = "0"
    mirrored: bool = False
    microphone: Annotated[str, Field(max_length=500)] | None = ""  # "" is the usual one
    speaker: Literal["", "browser:page", "browser:phone"] = ""
    players: tuple[Player, ...] = ()
    absent: tuple[Child, ...] = ()  # who has left the table with terms of his own, the latest first
    discard: Place | None = None
    draw: Place | None = None
    edition: Name = DEFAULT
    animals: Annotated[tuple[AnimalName, ...], Field(min_length=1, max_length=MOST_ANIMALS)] | None = None
    deck: str | None = None
    voices: str | None = None
    hand: Annotated[int, Field(ge=1, le=99)] | None = None
    box: Annotated[int, Field(ge=15, le=999)] | None = None
    rules: tuple[Annotated[Name, AfterValidator(lambda rule: rule.replace(" ", "-"))], ...] = ()
    strictness: Annotated[Literal["learning", "easy", "full"], AnyCase] = "full"
    volume: Annotated[int, Field(ge=10, le=100)] = 100  # per cent
    announce_turns: bool = False
    quiet: bool = False
    rotate_starter: bool = False
    clips: Annotated[Literal["pile", "table", "off"], AnyCase] = "pile"
    clip_megabytes: Annotated[int, Field(ge=10, le=100_000)] = 500

    @model_validator(mode="after")
    def _players_fit(self) -> Self:
        check_players([player.name for player in self.players])
        return self

    @classmethod
    def load(cls, path: Path) -> "Settings":
        if not path.exists():
            return cls()
        keys = read_json(path)
        if not isinstance(keys, dict):
            raise FileError(path, "these are not settings")
        version = next((value for key, value in keys.items() if plain_name(key) == "format"), FORMAT)
        if isinstance(version, int) and version > FORMAT:
            raise NewerFormatError(path, version, FORMAT)
        try:
            return cls.model_validate(keys)
        except ValidationError as error:
            raise FileError(path, str(cause_of(error.errors()[0]))) from error

    def save(self, path: Path) -> None:
        write_atomically(path, (self.model_dump_json(indent=2) + "\n").encode())

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        """What depended on a changed key follows it, unless it is given too."""
        keys = self.model_dump()
        if changes.get("edition", self.edition) != self.edition:
            keys |= {"animals": None, "box": None}
        if changes.get("strictness", self.strictness) != self.strictness:
            keys |= {key: [child | {"level": None} for child in keys[key]] for key in ("players", "absent")}
        if changes.get("camera", self.camera) != self.camera:
            keys |= {"discard": None, "draw": None}
        elif changes.get("mirrored", self.mirrored) != self.mirrored:
            keys |= self._reflection(keys["players"])
        try:
            before, after = Settings.model_validate(keys), Settings.model_validate(keys | dict(changes))
        except ValidationError as error:
            raise cause_of(error.errors()[0]) from error
        players = tuple(map(before._with_terms, after.players))
        known = after.absent if "absent" in changes else (*before.players, *before.absent)
        return after.model_copy(update={"players": players, "absent": _absent(known, players)})

    def impersonal(self) -> "Settings":
        """A microphone that was switched off stays off. The family's own editions go, and their options with them."""
        kept = IMPERSONAL | ({"microphone"} if self.microphone is None else set())
        settings = Settings.model_validate(self.model_dump(include=set(kept)))
        if settings.edition not in edition_files():
            settings = settings.changed({"edition": DEFAULT})
        options = load_edition(settings.edition).options
        return settings.changed({"rules": [rule for rule in settings.rules if rule in options]})

    @property
    def children(self) -> tuple[Child, ...]:
        """At the table or not."""
        return *self.players, *self.absent

    def child(self, name: str) -> Child | None:
        """Whoever is remembered by this name in any letter case, whether he is at the table or not."""
        return next((each for each in self.children if each.name.casefold() == name.casefold()), None)

    def _with_terms(self, player: Player) -> Player:
        """A term that is left out stays as it is remembered. Only one that is given, if only as None, changes."""
        terms = child.terms if (child := self.child(player.name)) else {}
        return player.model_copy(update={key: terms[key] for key in terms.keys() - player.model_fields_set})

    def _reflection(self, players: list[dict[str, Any]]) -> dict[str, Any]:
        piles = {"discard": self.discard, "draw": self.draw}
        players = [each | {key: each[key] and -each[key] for key in ("seat", "helper")} for each in players]
        return {"players": players} | {key: place and (1 - place[0], place[1]) for key, place in piles.items()}

    @property
    def seats(self) -> dict[str, float]:
        """Evenly spaced while none is marked. A newcomer sits between the neighbours on the list, who stay put."""
        marked = {player.name: player.seat for player in self.players if player.seat is not None}
        names = [player.name for player in self.players]
        if not marked:
            return even_seats(names)
        seats = dict(marked)
        for name, seat in marked.items():
            after = names[names.index(name) + 1 :] + names
            newcomers = list(takewhile(lambda other: other not in marked, after))
            room = min((other - seat) % 360 or 360 for other in marked.values())
            for place, newcomer in enumerate(newcomers, 1):
                seats[newcomer] = round((seat + room * place / (len(newcomers) + 1)) % 360, 1)
        return {name: seats[name] for name in names}

    @property
    def guessed_seats(self) -> list[str]:
        """The players without a marked seat, among others who have one."""
        unmarked = [player.name for player in self.players if player.seat is None]
        return unmarked if len(unmarked) < len(self.players) else []

    @property
    def helpers(self) -> dict[str, float]:
        return {player.name: player.helper for player in self.players if player.helper is not None}

    @property
    def delivery(self) -> Delivery:
        """The absent are named too: when they leave, and in the evening's score."""
        children = (*self.absent, *self.players)
        return Delivery(self.volume / 100, {each.name: each.said_as.strip() or each.name for each in children})

    def chosen_edition(self) -> Edition:
        """With this box's animals and size, and with a hand that it can deal."""
        edition = load_edition(self.edition, home.editions_folder())
        box = self.box or edition.deck_size
        hand = min(self.hand or edition.hand, max(1, largest_hand(box, max(1, len(self.players)))))
        # The animals with a role stay on the list: an edition may not name one that it lacks.
        animals = list(dict.fromkeys([*edition.animals, *(self.animals or ())])) if edition.animals else []
        return edition.changed({"deck_size": box, "hand": hand, "animals": animals})

    def header(self) -> Header:
        edition = self.chosen_edition()
        rules = frozenset(self.rules) & frozenset(edition.options)
        game = Game(tuple(self.seats), edition.hand, rules, edition, edition.deck_size, timed=True)
        game = replace(game, level=self._shared_level(), handicaps=self._handicaps(edition.deck_size))
        small = tuple(player for player in game.players if game.level_of(player) != Level.FULL)
        return Header(
            game,
            windows=_longer(game.edition.windows) if small else game.edition.windows,
            quiet=self.quiet,
            careful=small == game.players,
            careful_with=(*small, *(each.name for each in self.absent if self._level(each) != Level.FULL)),
            announce_turns=self.announce_turns,
            language=self.language,
            deck=self.deck,
            voices=self.voices,
            source=LIVE,
        )

    def hands(self, edition: Edition) -> dict[str, int]:
        """The cards that each player is dealt from this box."""
        handicaps = self._handicaps(edition.deck_size)
        return {player.name: handicaps[player.name].hand or edition.hand for player in self.players}

    def _level(self, player: Child) -> Level:
        return player.level or Level(self.strictness)

    def _shared_level(self) -> Level:
        """For someone who joins later."""
        levels = set(map(self._level, self.players))
        return levels.pop() if len(levels) == 1 else Level.FULL

    def _handicaps(self, box: int) -> dict[str, Handicap]:
        """Those of the absent too, who may join in mid-game."""
        largest = max(1, largest_hand(box, max(1, len(self.players))))
        return {
            player.name: Handicap(self._level(player), player.hand and min(player.hand, largest), player.limit)
            for player in self.children
        }


def stored_delivery() -> Delivery:
    """How the family has set the voice on the pages. Unreadable settings stop no game in the terminal."""
    try:
        return Settings.load(home.settings_path()).delivery
    except InputError:
        return Delivery()


def stored_language() -> str:
    try:
        return Settings.load(home.settings_path()).language
    except InputError:
        return ENGLISH


def cause_of(error: Mapping[str, Any]) -> InputError:
    """One of pydantic's errors as ours."""
    if isinstance(own := error.get("ctx", {}).get("error"), InputError):
        return own
    key = next((part for part in reversed(error["loc"]) if isinstance(part, str)), "")
    if error["type"] == "extra_forbidden":
        return Refusal("value.unknown", name=key)
    if key == "animals" and error["type"] in ("too_short", "too_long"):
        return Refusal("value.animals", most=MOST_ANIMALS)
    return _Invalid(key, error["msg"])


def _absent(known: Iterable[Child], players: Iterable[Player]) -> tuple[Child, ...]:
    """A name without terms is not worth keeping."""
    present = {player.name.casefold() for player in players}
    away = [Child(name=each.name, **each.terms) for each in known if each.terms and each.name.casefold() not in present]
    return tuple(away[:MOST_ABSENT])


def _longer(windows: Windows) -> Windows:
    return Windows(*(min(seconds * MORE_TIME, LONGEST_WINDOW) for seconds in astuple(windows)))
