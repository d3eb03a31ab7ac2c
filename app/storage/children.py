"""The children whom the settings remember, and their groups. See docs/children.md.

No two children have one name. So a game, a take of a voice and the evening's score can all go by the name, and only
what must outlast a rename needs the id.
"""

import hashlib
import re
import unicodedata
from collections.abc import Collection, Iterable
from itertools import count
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AwareDatetime, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from cocotaki.app.storage.animals import ANIMALS, rarest
from cocotaki.referee.cards import plain_name
from cocotaki.referee.handicaps import LOWEST_LIMIT, Level
from cocotaki.referee.wording.messages import Refusal

MAX_NAME, MOST_CHILDREN, MOST_GROUPS = 20, 500, 50
JOINERS, DIRECTION_MARKS = "\u200c\u200d", "\u200e\u200f"
# By how many cards a hand may grow beyond the deal, where the limit goes by the level.
ROOM = {Level.LEARNING: 2, Level.EASY: 4}
_NUMBER = re.compile(r" [1-9][0-9]*$")


def player_name(text: str) -> str:
    """Commas, colons and # would change the meaning of a typed game."""
    name = " ".join("".join(c for c in unicodedata.normalize("NFC", text) if c not in DIRECTION_MARKS).split())
    if not 0 < len(name) <= MAX_NAME or any(c in ",:#" or not (c.isprintable() or c in JOINERS) for c in name):
        raise Refusal("error.name", longest=MAX_NAME)
    return name


def numbered(name: str, taken: Collection[str]) -> str:
    """The second Ben is Ben 2, until people think of something better."""
    folded = {each.casefold() for each in taken}
    further = (f"{name[: MAX_NAME - len(str(number)) - 1].strip()} {number}" for number in count(2))
    return name if name.casefold() not in folded else next(each for each in further if each.casefold() not in folded)


def unnumbered(name: str) -> str:
    return _NUMBER.sub("", name)


def _animal(name: str) -> str:
    if name not in ANIMALS:
        raise Refusal("children.no-animal", name=name)
    return name


PlayerName = Annotated[str, AfterValidator(player_name)]
AnyCase = BeforeValidator(lambda value: plain_name(value) if isinstance(value, str) else value)
Limit = Annotated[int, Field(ge=LOWEST_LIMIT, le=99)] | Annotated[Literal["level"], AnyCase]


class Keys(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _in_any_spelling(cls, keys: Any) -> Any:
        return {plain_name(k).replace(" ", "_"): v for k, v in keys.items()} if isinstance(keys, dict) else keys


class Terms(Keys):
    """A name, and the terms that go with it from one game to the next."""

    name: PlayerName
    level: Annotated[Level, AnyCase] | None = None  # None: as `strictness` says
    hand: Annotated[int, Field(ge=1, le=99)] | None = None
    limit: Limit | None = None
    said_as: Annotated[str, Field(max_length=2 * MAX_NAME)] = ""  # a spelling from which the voice gets the name right

    @property
    def terms(self) -> dict[str, Any]:
        """Those that were chosen for this child."""
        return self.model_dump(include=set(TERMS), exclude_defaults=True)

    def limit_at(self, level: Level, hand: int) -> int | None:
        if self.limit == "level":
            return hand + ROOM[level] if level in ROOM else None
        return self.limit


TERMS = tuple(key for key in Terms.model_fields if key != "name")


class Child(Terms):
    id: Annotated[str, Field(pattern="^[0-9a-z]{0,32}$")] = ""  # `enrolled` gives one, and an animal too
    animal: Annotated[str, AnyCase, AfterValidator(lambda name: name and _animal(name))] = ""
    former: tuple[PlayerName, ...] = ()  # earlier names, the first first
    badges: tuple[str, ...] = ()
    level_since: AwareDatetime | None = None  # when a grown-up last decided on the level
    is_new: bool = False  # only typed so far, so he is forgotten on leaving the table, as a misspelt name should be

    @property
    def names(self) -> list[str]:
        """All that he has had, for comparing."""
        return [name.casefold() for name in (*self.former, self.name)]


class Group(Keys):
    name: Annotated[str, AfterValidator(lambda text: _group_name(text))]
    children: tuple[str, ...] = ()  # ids


def _group_name(text: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", text).split())
    if not 0 < len(name) <= 2 * MAX_NAME or not all(c.isprintable() or c in JOINERS + DIRECTION_MARKS for c in name):
        raise Refusal("children.group-name", longest=2 * MAX_NAME)
    return name


def enrolled(children: Iterable[Child], named: Iterable[Terms], cards: Collection[str] = ()) -> tuple[Child, ...]:
    """With all who are `named`, on the terms that are given there, and each with an id and an animal of his own."""
    found: dict[str, Child] = {}
    for child in children:
        if found.setdefault(child.name.casefold(), child) is not child:
            raise Refusal("error.twice", player=child.name)
    for each in named:
        child = found.get(each.name.casefold()) or Child(name=each.name)
        given = {key: getattr(each, key) for key in each.model_fields_set.intersection(TERMS)}
        found[each.name.casefold()] = child.model_copy(update=given)
    if len(found) > MOST_CHILDREN:
        raise Refusal("children.too-many", most=MOST_CHILDREN)
    whole: dict[str, Child] = {}
    for key, child in found.items():
        if not child.id or child.id in whole:
            child = child.model_copy(update={"id": _new_id(key, {each.id for each in found.values()})})
        if not child.animal:
            child = child.model_copy(update={"animal": rarest((each.animal for each in found.values()), cards)})
        found[key] = whole[child.id] = child
    return tuple(whole.values())


def _new_id(name: str, taken: Collection[str]) -> str:
    """Not random, since every copy of the program that reads a file without ids must arrive at the same ones."""
    ids = (hashlib.sha256(f"{attempt} {name}".encode()).hexdigest()[:12] for attempt in count())
    return next(each for each in ids if each not in taken)
