"""What a practice round asks for: one exercise for each rule of the edition."""

from dataclasses import dataclass
from typing import Literal

from cocotaki.referee.cards import LAST_CARD, Card, Colour
from cocotaki.referee.edition import Edition
from cocotaki.referee.wording.messages import Messages
from cocotaki.referee.wording.phrases import one, what_fits, what_to_call

Rule = Literal["match", "sound", "silent", "call", "skip", "parade", "round", "reverse", "wild", "draw", "last"]


@dataclass(frozen=True, slots=True)
class Exercise:
    rule: Rule
    animal: str | None = None  # the card that is asked for, as far as it matters
    colour: Colour | None = None

    @property
    def wants_card(self) -> bool:
        return self.rule not in ("draw", "last")

    def fits(self, card: Card, top: Card | None, edition: Edition) -> bool:
        match self.rule:
            case "match":
                free = top is None or None in (top.colour, card.colour)
                return free or (top is not None and (card.colour == top.colour or card.animal == top.animal))
            case "sound":
                return edition.call_for(card) is not None
            case "silent":
                return edition.is_silent(card)
        return card.animal == self.animal and self.colour in (None, card.colour)

    def call(self, card: Card | None, edition: Edition) -> str | None:
        """What must be said. Before sounds have been taught, nothing."""
        if self.rule == "last":
            return LAST_CARD
        return edition.call_for(card) if card and self.rule != "match" else None

    def explanation(self, words: Messages) -> list[str]:
        edition = words.edition
        if self.rule == "call":
            call = edition.call_for(Card(self.colour, self.animal or "")) or ""
            return [words.text("practice.rule-call", card=self._name(words)), what_to_call(words, call)]
        several = self.rule == "reverse" and edition.reverses_on > 1
        key = "practice.rule-reverse-run" if several else f"practice.rule-{self.rule}"
        told = [words.text(key, card=self._name(words), count=words.number(edition.reverses_on))]
        if self.rule == "silent" and edition.red_alert:
            told.append(words.text("practice.rule-red-alert"))
        return told

    def request(self, words: Messages, player: str, top: Card | None) -> list[str]:
        if self.animal:
            wanted = words.card(str(Card(self.colour, self.animal))) if self.colour else one(words, self.animal)
            return [words.text("practice.ask-card", player=player, card=wanted)]
        rule = "any-sound" if self.rule == "sound" and not words.edition.silent_colour else self.rule
        asked = words.text(f"practice.ask-{rule}", player=player, call=words.name(LAST_CARD))
        fits = what_fits(words, top) if self.rule == "match" and top else None
        return [asked, fits] if fits else [asked]

    def _name(self, words: Messages) -> str:
        return words.card(str(Card(self.colour, self.animal))) if self.animal else ""


def exercises_for(edition: Edition, players: int, hearing: bool) -> list[Exercise]:
    """The plain rules first. Everyone lays at least one card, which checks every seat."""
    found = [Exercise("match"), Exercise("sound")]
    if edition.silent_colour:
        found.append(Exercise("silent", colour=edition.silent_colour))
    called = [Card.parse(name) for name in edition.calls]
    found += [Exercise("call", card.animal, card.colour) for card in called if edition.call_for(card)]
    parade: Rule = "parade" if edition.parade_lasts == "until drawn" else "round"
    roles: dict[Rule, str | None] = {
        "skip": edition.skips,
        parade: edition.parades,
        "reverse": edition.reverses,
        "wild": edition.wild,
    }
    found += [Exercise(rule, animal) for rule, animal in roles.items() if animal]
    found[1:1] = [Exercise("sound")] * max(0, players - len(found))
    return [*found, Exercise("draw"), *([Exercise("last")] if hearing else [])]
