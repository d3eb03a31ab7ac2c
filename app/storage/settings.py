"""What a family has chosen on the pages, remembered for next time. See docs/pages.md."""

from collections.abc import Callable, Mapping
from dataclasses import astuple, replace
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    ValidationError,
    WrapValidator,
    model_validator,
)

from cocotaki.app.storage import home
from cocotaki.app.storage.children import MOST_GROUPS, TERMS, AnyCase, Child, Group, Keys, Terms, enrolled, unnumbered
from cocotaki.audio.speaking.delivery import Delivery
from cocotaki.common.files import read_json, write_atomically
from cocotaki.referee.cards import plain_name
from cocotaki.referee.edition import DEFAULT, Animal, Edition, Name, Windows, largest_hand
from cocotaki.referee.edition_files import edition_files, load_edition
from cocotaki.referee.errors import FileError, InputError, NewerFormatError
from cocotaki.referee.handicaps import Handicap, Level
from cocotaki.referee.records import LIVE, Header
from cocotaki.referee.state import MAX_PLAYERS, Game
from cocotaki.referee.wording.messages import ENGLISH, Messages, Refusal, find_language
from cocotaki.vision.table.seats import even_seats

FORMAT = 4
MOST_ANIMALS = 30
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


AnimalName = Annotated[Animal, WrapValidator(_animal)]
Bearing = Annotated[float, Field(allow_inf_nan=False), AfterValidator(lambda degrees: round(degrees % 360, 1))]
Share = Annotated[float, Field(ge=0, le=1)]
Place = tuple[Share, Share]  # across and down the picture


class Player(Terms):
    """A child at the table. The terms are always the same as in `children`."""

    seat: Bearing | None = None
    helper: Bearing | None = None  # where the grown-up sits whose arm counts for this child


class Settings(Keys):
    format: Annotated[Literal[1, 2, 3, 4], AfterValidator(lambda _: FORMAT)] = 4
    language: Annotated[str, AfterValidator(lambda name: find_language(name).code)] = ENGLISH
    camera: Annotated[str, Field(min_length=1, max_length=500)] = "0"
    mirrored: bool = False
    microphone: Annotated[str, Field(max_length=500)] | None = ""  # "" is the usual one
    speaker: Literal["", "browser:page", "browser:phone"] = ""
    players: tuple[Player, ...] = ()
    children: tuple[Child, ...] = ()  # at the table or not, in the order in which they came
    groups: Annotated[tuple[Group, ...], Field(max_length=MOST_GROUPS)] = ()
    absent: tuple[Terms, ...] = Field(default=(), exclude=True)  # they join `children`, and are stored only there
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
    def _enrol(self) -> Self:
        """A term that a player leaves out stays as it is remembered. One that is given, if only as None, changes."""
        check_players([player.name for player in self.players])
        away = [each for each in self.absent if each.name.casefold() not in self._seated]
        self.__dict__.update(children=enrolled(self.children, (*self.players, *away), self.animals or ()), absent=())
        ids = {child.id for child in self.children}
        members = ([each for each in dict.fromkeys(group.children) if each in ids] for group in self.groups)
        groups = tuple(
            Group(name=group.name, children=tuple(own)) for group, own in zip(self.groups, members, strict=True)
        )
        names = [group.name.casefold() for group in groups]
        if twice := [group.name for group in groups if names.count(group.name.casefold()) > 1]:
            raise Refusal("children.group-twice", name=twice[-1])
        self.__dict__.update(groups=groups, players=tuple(map(self._with_terms, self.players)))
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

    def shown(self) -> dict[str, Any]:
        """As the routes give them. Like `players`, `absent` repeats the terms of some of the children."""
        away = (child for child in self.children if child.terms and child.name.casefold() not in self._seated)
        absent = [child.model_dump(mode="json", include=set(Terms.model_fields)) for child in away]
        return self.model_dump(mode="json") | {"absent": absent}

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        """What depended on a changed key follows it, unless it is given too."""
        keys = self._keys()
        if changes.get("edition", self.edition) != self.edition:
            keys |= {"animals": None, "box": None}
        if changes.get("strictness", self.strictness) != self.strictness:
            keys |= {"children": [child | {"level": None} for child in keys["children"]]}
        if changes.get("camera", self.camera) != self.camera:
            keys |= {"discard": None, "draw": None}
        elif changes.get("mirrored", self.mirrored) != self.mirrored:
            keys |= self._reflection(keys["players"])
        try:
            after = Settings.model_validate(keys | dict(changes))
        except ValidationError as error:
            raise cause_of(error.errors()[0]) from error
        return after if "children" in changes else after._without_passers_by(self)

    def merged(self, news: Mapping[str, Any]) -> "Settings":
        """With another copy's values for some keys. Nothing follows them, but the players' terms."""
        return Settings.model_validate(self.model_copy(update=news)._keys())

    def impersonal(self) -> "Settings":
        """A microphone that was switched off stays off. The family's own editions go, and their options with them."""
        kept = IMPERSONAL | ({"microphone"} if self.microphone is None else set())
        settings = Settings.model_validate(self.model_dump(include=set(kept)))
        if settings.edition not in edition_files():
            settings = settings.changed({"edition": DEFAULT})
        options = load_edition(settings.edition).options
        return settings.changed({"rules": [rule for rule in settings.rules if rule in options]})

    def child(self, name: str) -> Child | None:
        """Whoever is called so in any letter case, whether he is at the table or not."""
        return next((each for each in self.children if each.name.casefold() == name.casefold()), None)

    @property
    def _seated(self) -> set[str]:
        return {player.name.casefold() for player in self.players}

    def _keys(self) -> dict[str, Any]:
        """Each child's terms are in them only once."""
        return self.model_dump(exclude={"players": {"__all__": set(TERMS)}})

    def _with_terms(self, player: Player) -> Player:
        child = self.child(player.name) or player
        return Player(name=child.name, seat=player.seat, helper=player.helper, **child.terms)

    def _without_passers_by(self, before: "Settings") -> "Settings":
        """A name that was only typed and taken off the table again is not worth keeping."""
        known, grouped = (
            {child.id for child in before.children},
            {id_ for group in self.groups for id_ in group.children},
        )
        children = []
        for child in self.children:
            is_new = (child.is_new or child.id not in known) and not child.terms and child.id not in grouped
            if not is_new or child.name.casefold() in self._seated:
                children.append(child.model_copy(update={"is_new": is_new}))
        return self.model_copy(update={"children": tuple(children)})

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
    def knows_seats(self) -> bool:
        """Guesses are good enough only among more seats that are marked. Otherwise the game must find them all."""
        return 2 * sum(player.seat is not None for player in self.players) > len(self.players)

    @property
    def helpers(self) -> dict[str, float]:
        return {player.name: player.helper for player in self.players if player.helper is not None}

    @property
    def delivery(self) -> Delivery:
        """Those who are away are named too: when they leave, and in the evening's score."""
        said = {child.name: child.said_as.strip() or self._said_plainly(child.name) for child in self.children}
        return Delivery(self.volume / 100, said)

    def _said_plainly(self, name: str) -> str:
        """Ben 2 is just Ben, unless another Ben is at the table."""
        plain = unnumbered(name)
        others = {unnumbered(each) for each in self._seated - {name.casefold()}}
        return plain if plain != name and self.child(plain) and plain.casefold() not in others else name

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
        game = replace(game, level=self._shared_level(), handicaps=self._handicaps(edition))
        small = tuple(player for player in game.players if game.level_of(player) != Level.FULL)
        away = (child for child in self.children if child.name not in game.players)
        return Header(
            game,
            windows=_longer(game.edition.windows) if small else game.edition.windows,
            quiet=self.quiet,
            careful=small == game.players,
            careful_with=(*small, *(each.name for each in away if self.level_of(each) != Level.FULL)),
            announce_turns=self.announce_turns,
            language=self.language,
            deck=self.deck,
            voices=self.voices,
            source=LIVE,
        )

    def hands(self, edition: Edition) -> dict[str, int]:
        """The cards that each player is dealt from this box."""
        handicaps = self._handicaps(edition)
        return {player.name: handicaps[player.name].hand or edition.hand for player in self.players}

    def level_of(self, player: Terms) -> Level:
        return player.level or Level(self.strictness)

    def _shared_level(self) -> Level:
        """For someone who joins later."""
        levels = set(map(self.level_of, self.players))
        return levels.pop() if len(levels) == 1 else Level.FULL

    def _handicaps(self, edition: Edition) -> dict[str, Handicap]:
        """Of those who are away too, if they would not join in mid-game on the table's terms."""
        handicaps = {child.name: self.handicap_of(child, edition) for child in self.children}
        usual = Handicap(self._shared_level())
        return {name: own for name, own in handicaps.items() if own != usual or name.casefold() in self._seated}

    def handicap_of(self, child: Terms, edition: Edition) -> Handicap:
        largest = max(1, largest_hand(edition.deck_size, max(1, len(self.players))))
        level, hand = self.level_of(child), child.hand and min(child.hand, largest)
        return Handicap(level, hand, child.limit_at(level, hand or edition.hand))


def stored_settings() -> Settings:
    """What the family has chosen on the pages. Unreadable settings stop no game in the terminal."""
    try:
        return Settings.load(home.settings_path())
    except InputError:
        return Settings()


def stored_delivery() -> Delivery:
    return stored_settings().delivery


def stored_language() -> str:
    return stored_settings().language


def cause_of(error: Mapping[str, Any]) -> InputError:
    """One of pydantic's errors as ours."""
    if isinstance(own := error.get("ctx", {}).get("error"), InputError):
        return own
    # The last part can also be that of a union, such as "constrained-int".
    keys = [part for part in error["loc"] if isinstance(part, str)]
    key = "limit" if "limit" in keys else "".join(keys[-1:])
    if error["type"] == "extra_forbidden":
        return Refusal("value.unknown", name=key)
    if key == "animals" and error["type"] in ("too_short", "too_long"):
        return Refusal("value.animals", most=MOST_ANIMALS)
    return _Invalid(key, error["msg"])


def _longer(windows: Windows) -> Windows:
    return Windows(*(min(seconds * MORE_TIME, LONGEST_WINDOW) for seconds in astuple(windows)))
