"""A game's log with nothing left in it that tells who played, or when."""

import re
from dataclasses import fields, is_dataclass, replace
from typing import Any

from cocotaki.referee.acts import Join
from cocotaki.referee.cards import plain_name
from cocotaki.referee.edition_files import edition_files
from cocotaki.referee.records import LIVE, Announced, Header, Ordered, Record
from cocotaki.referee.session import Session

# A child may be called Cat. Any other field is searched for names, so a new one cannot give them away.
NO_PLAYERS = frozenset(
    {"kind", "via", "cause", "language", "source", "rules", "faces", "card", "top", "call", "calls", "present", "words"}
)


class Aliases:
    def __init__(self, session: Session) -> None:
        orders = (record.order for record in session.records if isinstance(record, Ordered))
        names = [*session.header.game.players, *(order.player for order in orders if isinstance(order, Join))]
        self.by_name = {name: f"Player {number}" for number, name in enumerate(dict.fromkeys(names), 1)}
        self._by_plain_name = {plain_name(name): alias for name, alias in self.by_name.items()}
        self._others: dict[str, str] = {}

    def speaker(self, name: str) -> str:
        """Taught voices may know somebody who is not playing."""
        known = self._by_plain_name.get(plain_name(name))
        return known or self._others.setdefault(plain_name(name), f"Other {len(self._others) + 1}")

    def in_text(self, text: str) -> str:
        """In what people wrote. A Hebrew name may have a letter or two stuck to its front."""
        names = "|".join(map(re.escape, sorted(self.by_name, key=len, reverse=True)))
        return re.sub(rf"(?i)(?<![a-z])({names})(?=s?(?!\w))", lambda found: self.speaker(found[1]), text)

    def header(self, header: Header) -> Header:
        edition = header.game.edition
        if edition.name not in edition_files():
            edition = edition.model_copy(update={"name": "house", "title": ""})
        source = LIVE if header.source == LIVE else "video"
        game = replace(header.game, edition=edition)
        return self._renamed(replace(header, game=game, source=source, started="", deck=None, voices=None))

    def record(self, record: Record) -> Record:
        # A spoken sentence may hold a name in another spelling.
        return self._renamed(replace(record, text="") if isinstance(record, Announced) else record)

    def _renamed(self, value: Any, field: str = "") -> Any:
        if field in NO_PLAYERS:
            return value
        if type(value) is str:
            return self.speaker(value) if field == "speaker" else self.by_name.get(value, value)
        if isinstance(value, dict):
            return {self._renamed(key): self._renamed(each) for key, each in value.items()}
        if isinstance(value, tuple | list | frozenset):
            return type(value)(map(self._renamed, value))
        if is_dataclass(value) and not isinstance(value, type):
            parts = {each.name: self._renamed(getattr(value, each.name), each.name) for each in fields(value)}
            return replace(value, **parts)
        return value
