"""The one reader of card and call names, for photos, clips, typed games and the pages. See docs/formats.md.

A name in any of the languages becomes the referee's own. One that is nearly a known name is refused, since a
misspelt animal would become a new one and bring fines. Anything else is new, which the caller should announce.
"""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, lru_cache

from cocotaki.referee.cards import BACK, GREETING, LAST_CARD, NOISE, TALK, WORDS, Card, Colour, plain_name
from cocotaki.referee.edition import Edition, rulebook
from cocotaki.referee.wording.messages import ENGLISH, FOLDER, Messages, Refusal

NOTHING = "nothing"
NO_ANIMALS = frozenset({GREETING, LAST_CARD, TALK, NOISE, NOTHING, "cocotaki", *WORDS})
LONGEST_NAME, LONGEST_PHRASE = 60, 4  # in letters, in words
# By difflib's ratio. Both let a letter be missing or added; only the first also lets one of five be wrong.
NEARLY, VERY_NEARLY = 0.8, 0.85
PUNCTUATION = re.compile(r"""[.,;:!?…"'“”„‘’‚«»()\[\]\u200e\u200f]""")  # noqa: RUF001
UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


class Misspelt(Refusal):
    """`meant` is a card, an animal or a call, under the referee's own name."""

    def __init__(self, written: str, meant: str, key: str = "naming.misspelt") -> None:
        super().__init__(key, written=written, meant=meant)

    def told(self, messages: Messages) -> str:
        meant = str(self.values["meant"])
        if messages.language != ENGLISH:  # in English the referee's own names are the ones to type
            meant = messages.card(meant) if meant.split()[0] in tuple(Colour) else messages.name(meant)
        return messages.text(self.key, written=self.values["written"], meant=meant)


@dataclass(frozen=True)
class _Vocabulary:
    """The words of all languages together, each under its `_key`."""

    colours: dict[str, Colour]
    names: dict[str, str]
    sounds: dict[str, str]  # "woof" is a call, but no card
    other_animals: set[str]  # real ones, so that a monkey is no misspelt donkey
    fillers: set[str]
    joiners: set[str]
    no_names: set[str]  # what cameras call their files


@dataclass(frozen=True)
class Names:
    """A reader. `own` animals and calls are taken as they are written, whatever they look like."""

    own: frozenset[str] = frozenset()
    wild: frozenset[str] = frozenset({"butterfly"})

    @classmethod
    def of(cls, *editions: Edition, own: Iterable[str] = ()) -> "Names":
        editions = editions or (rulebook(),)
        named = (name for edition in editions for name in (*edition.animals, *edition.calls.values()))
        wild = frozenset(edition.wild for edition in editions if edition.wild)
        return cls(frozenset({*named, *map(plain_name, own)}), wild)

    def is_new(self, name: str) -> bool:
        """Of an animal or a call that has been read."""
        return name not in _spellings(self).values()

    def animal(self, text: str) -> str:
        words = _words(text)
        if not words or any(_key(word) in _vocabulary().colours for word in words):
            raise Refusal("error.animal")
        return self._animal(words, text)

    def card(self, text: str) -> Card:
        """Colour and animal in either order. The back, a wild card and a new single word need no colour."""
        colour, words = self._colour_and_rest(text)
        animal = self._animal(words, text, colour)
        colourless = animal in (*self.wild, BACK)
        if colour and colourless and animal not in self.own:
            raise Misspelt(text, animal, "naming.no-colour")
        if not colour and not colourless:
            if not self.is_new(animal):
                raise Refusal("naming.needs-colour", written=text)
            if not animal.isalpha() or _key(animal) in _vocabulary().no_names:
                raise Refusal("naming.no-card", written=text)
        return Card(colour, animal)

    def call(self, text: str) -> str:
        """What a clip is called. Any word can be taught, so a new one must be very like a known one to be refused."""
        words = _words(text)
        if not words:
            raise Refusal("naming.no-call", written=text)
        if (known := self._known_call(words)) not in (None, NOTHING):
            return str(known)
        calls = {key: name for key, name in _spellings(self).items() if name != NOTHING}
        return self._new(words, text, calls, likeness=VERY_NEARLY)

    def calls(self, text: str) -> frozenset[str]:
        """All that is said in `Woof, woof and "last card"!`."""
        words, found = _words(text), set()
        longest = max([LONGEST_PHRASE, *(name.count(" ") + 1 for name in self.own)])
        place = 0
        while place < len(words):
            phrases = (words[place : place + length] for length in range(min(longest, len(words) - place), 0, -1))
            phrase = next(filter(self._known_call, phrases), words[place : place + 1])
            if known := self._known_call(phrase):
                found.add(known)
            elif _key(*phrase) not in _vocabulary().joiners:
                found.add(self._new(phrase, phrase[0], _spellings(self) | _vocabulary().sounds))
            place += len(phrase)
        return frozenset(found)

    def _colour_and_rest(self, text: str) -> tuple[Colour | None, list[str]]:
        vocabulary, words = _vocabulary(), _words(text)
        if len(words) == 1 and not self._known(words):  # bluedog
            for start, colour in vocabulary.colours.items():
                if _key(*words).startswith(start) and self._known([rest := _key(*words).removeprefix(start)]):
                    return colour, [rest]
        colours = [vocabulary.colours[_key(word)] for word in words if _key(word) in vocabulary.colours]
        rest_words = [word for word in words if _key(word) not in vocabulary.colours]
        if not self._known(rest_words):
            rest_words = [word for word in rest_words if _key(word) not in vocabulary.fillers] or rest_words
        if len(colours) > 1 or not rest_words:
            raise Refusal("naming.no-card", written=text)
        if not colours and len(rest_words) > 1 and not self._known(rest_words):
            meant, animal = _nearly(rest_words[0], vocabulary.colours), self._known(rest_words[1:])
            raise Misspelt(text, f"{meant} {animal}") if meant and animal else Refusal("naming.no-card", written=text)
        return (colours[0] if colours else None), rest_words

    def _animal(self, words: list[str], written: str, colour: Colour | None = None) -> str:
        known = self._known(words)
        if known in NO_ANIMALS:
            raise Refusal("naming.no-card", written=written)
        if known:
            return known
        animals = {key: name for key, name in _spellings(self).items() if name not in NO_ANIMALS}
        return self._new(words, written, animals, colour)

    def _known(self, words: list[str]) -> str | None:
        spellings, key = _spellings(self), _key(*words)
        return spellings.get(key) or (spellings.get(key.removesuffix("s")) if len(key) > 3 else None)

    def _known_call(self, words: list[str]) -> str | None:
        return self._known(words) or _vocabulary().sounds.get(_drawl(_key(*words)))

    def _new(
        self,
        words: list[str],
        written: str,
        known: dict[str, str],
        colour: Colour | None = None,
        likeness: float = NEARLY,
    ) -> str:
        name = " ".join(words)
        if len(name) > LONGEST_NAME:
            raise Refusal("naming.too-long", longest=LONGEST_NAME)
        if _key(name) in _vocabulary().other_animals:
            return name
        # A sea lion may be an animal; `lion blurred` and `lion2` are lions.
        stems = (_key(*words[:count]).rstrip("0123456789") for count in range(len(words), 0, -1))
        meant = next(filter(None, map(known.get, stems)), None) or _nearly(name, known, likeness)
        if meant and colour:
            raise Misspelt(written, meant if meant in self.wild else f"{colour} {meant}", "naming.misspelt-card")
        if meant:
            raise Misspelt(written, meant)
        return name


def without_copy_marks(stem: str) -> str:
    """A file's name without what Windows, macOS and browsers add to a copy: `dog - Copy (2)`."""
    copy = "|".join(map(re.escape, _listed("copy")))
    return re.sub(rf"(?i)^({copy}) (of|von|של) |([ _-]+({copy})( \d+)?| ?\(\d+\))+$", "", stem.strip())


def _words(text: str) -> list[str]:
    return plain_name(PUNCTUATION.sub(" ", text)).split()


@lru_cache(4096)
def _key(*words: str) -> str:
    """The same for `Löwe` and `lowe`, for `last card` and `lastcard`, and for Hebrew with and without vowels."""
    letters = unicodedata.normalize("NFD", "".join(_words(" ".join(words))).casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _drawl(key: str) -> str:
    """The same for `moo` and `mooooo`."""
    return re.sub(r"(.)\1+", r"\1", key)


def _nearly(written: str, known: dict[str, str] | dict[str, Colour], likeness: float = NEARLY) -> str | None:
    key = _key(written)
    swapped = (key[:i] + key[i + 1] + key[i] + key[i + 2 :] for i in range(len(key) - 1))
    close = [*filter(known.__contains__, swapped), *get_close_matches(key, list(known), 1, likeness)]
    # Two letters in common say nothing.
    return next((known[each] for each in close if len(each) > 2), None)


@lru_cache(64)
def _spellings(names: Names) -> dict[str, str]:
    return _vocabulary().names | {_key(name): name for name in (*names.wild, *names.own)}


@cache
def _files() -> list[dict[str, dict[str, str]]]:
    return [tomllib.loads(path.read_text("utf-8-sig")) for path in sorted(FOLDER.glob("*/names.toml"))]


def _listed(key: str) -> list[str]:
    return [word for file in _files() for word in file["spelling"][key].split(", ")]


def _entries(section: str, variants: bool = True) -> Iterator[tuple[str, str]]:
    for file in _files():
        for name, text in file[section].items():
            for written in (name, *filter(None, text.split(", ") if variants else [text])):
                yield from ((_key(each), name) for each in (written, written.lower().translate(UMLAUTS)))


@cache
def _vocabulary() -> _Vocabulary:
    names = [*_entries("name", variants=False), *_entries("also-name")]
    other_animals, fillers, joiners, no_names = (
        set(map(_key, _listed(key))) for key in ("other-animals", "fillers", "joiners", "no-names")
    )
    return _Vocabulary(
        colours={key: Colour(name) for key, name in (*_entries("colour"), *_entries("also-colour"))},
        names={key: name for key, name in names if name != "card"},  # that entry is a pattern
        sounds={_drawl(key): name for key, name in _entries("animal-sound") if key != name},
        other_animals=other_animals,
        fillers=fillers,
        joiners=joiners | fillers,
        no_names=no_names,
    )
