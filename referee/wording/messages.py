"""Verdicts in words: spoken at the table, or told afterwards. The sentences are in languages/."""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, Self

from cocotaki.referee.cards import GREETING, Card
from cocotaki.referee.edition import Edition, Mistake, rulebook
from cocotaki.referee.errors import InputError
from cocotaki.referee.records import Standing, Verdict
from cocotaki.referee.rulings import (
    Doubt,
    Drawn,
    Fine,
    Overlooked,
    Parade,
    Played,
    Reminder,
    Returned,
    Reversal,
    Win,
)

FOLDER = Path(__file__).parent / "languages"
ENGLISH = "en"
# A blank with words that agree with it: {cards:one=# card|other=# cards}. The pages' plurals.js reads the same.
COUNTED = re.compile(r"\{(\w+):([^{}]+)\}")


@dataclass(frozen=True, slots=True)
class Language:
    code: str
    name: str  # in the language itself
    direction: str  # "ltr" or "rtl"
    piper: str  # the natural voice to download
    espeak: str  # the spare voice on Linux; empty if there is no usable one


class Sentence(str):
    """Text that remembers its English, for a computer that has no voice in the family's language."""

    english: str

    @classmethod
    def of(cls, text: str, english: str) -> Self:
        sentence = cls(text)
        sentence.english = english
        return sentence


class Numeral(Sentence):
    """A number as a word. It keeps its value, for the words that must agree with it."""

    value: int


def in_english(text: object) -> str:
    return text.english if isinstance(text, Sentence) else str(text)


def clock(seconds: float) -> str:
    return f"{int(seconds // 60):2}:{int(seconds % 60):02}"


def joined(sentences: Sequence[str]) -> str:
    return Sentence.of(" ".join(sentences), " ".join(map(in_english, sentences)))


def languages() -> list[Language]:
    """English first."""
    codes = dict.fromkeys([ENGLISH, *sorted(path.name for path in FOLDER.glob("??"))])
    return [Language(**_sentences(code)["language"]) for code in codes]


def find_language(name: str) -> Language:
    """By its code, its own name, or a locale such as de_AT."""
    for language in languages():
        if re.split("[-_]", name.strip().casefold())[0] in (language.code, language.name.casefold()):
            return language
    known = ", ".join(f"{language.code} ({language.name})" for language in languages())
    raise InputError(f"there is no language '{name}' (there are: {known})")


@cache
def _sentences(language: str) -> dict[str, Any]:
    """A sentence that a language lacks is given in English."""
    texts: dict[str, Any] = {}
    for path in (path for code in (ENGLISH, language) for path in sorted((FOLDER / code).glob("*.toml"))):
        for key, value in tomllib.loads(path.read_text("utf-8-sig")).items():
            texts[key] = texts.get(key, {}) | value if isinstance(value, dict) else value
    return texts


def forms(written: str) -> dict[str, str]:
    """The forms of a counted blank, by their CLDR categories."""
    return dict(form.split("=", 1) for form in written.split("|"))


def _inflected(sentence: str, language: str, values: Mapping[str, object]) -> str:
    """The sentence with the form that each count asks for, and only plain blanks."""

    def choose(counted: re.Match[str]) -> str:
        blank, known = counted[1], forms(counted[2])
        return known.get(_category(values[blank], language), known["other"]).replace("#", f"{{{blank}}}")

    return COUNTED.sub(choose, sentence)


def _category(value: object, language: str) -> str:
    try:
        number = value.value if isinstance(value, Numeral) else float(str(value))
    except ValueError:  # several numbers, as in "5/8/8"
        return "other"
    return _plural_rule(language)(number)


@cache
def _plural_rule(language: str) -> Callable[[float], str]:
    from babel import Locale  # only now, so that the referee is quick to import

    return Locale(language).plural_form


class Messages:
    def __init__(self, edition: Edition, language: str = ENGLISH) -> None:
        self.language = language
        self._texts = _sentences(language)
        self.edition = edition
        greeted = next((card for card, call in edition.calls.items() if call == GREETING), "")
        terms = {"parades": edition.parades, "silent": edition.silent_colour, "greeted": greeted.rpartition(" ")[2]}
        self._terms = {term: self.name(word or "") for term, word in terms.items()}

    def text(self, key: str, **values: object) -> str:
        section, name = key.split(".", 1)
        blanks = self._terms | values
        english = {blank: in_english(value) for blank, value in blanks.items()}
        return Sentence.of(
            _inflected(self._texts[section][name], self.language, blanks).format(**blanks),
            _inflected(_sentences(ENGLISH)[section][name], ENGLISH, blanks).format(**english),
        )

    def has(self, key: str) -> bool:
        section, name = key.split(".", 1)
        return name in self._texts[section]

    def variants(self, key: str) -> int:
        """A line's other wordings have the keys `key-2`, `key-3` and so on."""
        return next(number for number in count(2) if not self.has(f"{key}-{number}")) - 1

    def sentence(self, key: str, variant: int = 0, **values: object) -> str:
        """With a capital, unless it begins with a child's name. Counting `variant` up goes round its wordings."""
        number = variant % self.variants(key) + 1
        text = self.text(f"{key}-{number}" if number > 1 else key, **values)
        is_name = "player" in values and text.startswith(str(values["player"]))
        return text if is_name else Sentence.of(*(each[:1].upper() + each[1:] for each in (text, in_english(text))))

    def number(self, cards: int) -> str:
        both = (self._texts["numbers"], _sentences(ENGLISH)["numbers"])
        numeral = Numeral.of(*(words[cards] if cards < len(words) else str(cards) for words in both))
        numeral.value = cards
        return numeral

    def name(self, word: str) -> str:
        """An animal, a colour or a call. One that the family made up stays as they wrote it."""
        both = (self._texts, _sentences(ENGLISH))
        return Sentence.of(*(texts["name"].get(word) or texts["colour"].get(word, word) for texts in both))

    def card(self, written: str) -> str:
        card = Card.parse(written)
        animal = self.name(card.animal)
        return self.text("name.card", colour=self.name(card.colour), animal=animal) if card.colour else animal

    def title(self, edition: Edition) -> str:
        return edition.title or self._texts["edition"].get(edition.name, edition.name)

    def catalogue(self) -> dict[str, str]:
        """Every sentence by its key, with the blanks and their forms left in."""
        sections = {name: section for name, section in self._texts.items() if isinstance(section, dict)}
        return {f"{name}.{key}": text for name, section in sections.items() for key, text in section.items()}

    def told(self, verdict: Verdict) -> str:
        return " ".join(self._tell(verdict))

    def standing(self, standing: Standing) -> str:
        hands = ", ".join(f"{player} {cards}" for player, cards in standing.hands.items())
        parts = [self.text("told.hands", hands=hands)]
        if standing.top:
            parts.append(self.text("told.top", card=self.card(standing.top)))
        if standing.next:
            parts.append(self.text("told.next", player=standing.next))
        return " ".join(parts)

    def _tell(self, verdict: Verdict) -> Iterator[str]:
        match verdict.ruling:
            case Played(player, card):
                shown = self.card(card) if card else self.text("told.unknown-card")
                yield self.text("told.played", player=player, card=shown)
            case Drawn(player, cards, in_turn):
                yield self.text("told.drawn" if in_turn else "told.drawn-out-of-turn", player=player, cards=cards)
            case Fine(player, mistake, cards, parade, warning, accused=accused):
                key = "told.warning" if warning else "told.fine" if cards else "told.no-cards"
                yield self.text(key, player=player, cards=cards, reason=self._reason(mistake, accused))
                if parade:
                    yield self.text("told.fine-parade", player=player, cards=parade)
                if verdict.why.by_table:
                    yield self.text("told.by-table")
                elif verdict.why.heard and not mistake.forbids_card:
                    yield self.text(
                        "told.heard", calls=", ".join(self.name(heard.likeliest) for heard in verdict.why.heard)
                    )
            case Parade() if self.edition.parade_lasts == "one round":
                yield self.text("spoken.parade-round")
            case Parade(donkeys):
                yield self.text("told.parade", count=donkeys)
            case Reversal():
                yield self.text("told.reversal")
            case Win(player) | Returned(player):
                yield self.text(f"told.{verdict.ruling.kind}", player=player)
            case Reminder(player, cards):
                yield self.text("told.reminder", player=player, cards=cards)
            case Overlooked(player, mistake):
                yield self.text("told.overlooked", player=player, reason=self._reason(mistake))
            case Doubt(about, player, card=str(card)):
                doubt = self.text(f"doubt.{about}", player=player)
                yield self.text("told.doubt-card", doubt=doubt, card=self.card(card))
            case Doubt(about, player):
                yield self.text("told.doubt", doubt=self.text(f"doubt.{about}", player=player))

    def _reason(self, mistake: Mistake, accused: str | None = None) -> str:
        return self.text("told.innocent", player=accused) if accused else self.text(f"reason.{mistake}")


class Refusal(InputError):
    """An everyday slip, which the pages explain in the family's language."""

    def __init__(self, key: str, /, **values: object) -> None:
        self.key, self.values = key, values
        super().__init__(self.told(Messages(rulebook())))

    def told(self, messages: Messages) -> str:
        return messages.text(self.key, **self.values)
