"""What is still to be said about the order of play. It waits until the cards already seen have been ruled on."""

from dataclasses import dataclass

from cocotaki.app.dialogue.lines import Line, Manner
from cocotaki.referee.cards import Card
from cocotaki.referee.records import Record, Standing, Verdict, Withdrawn
from cocotaki.referee.referee import Referee
from cocotaki.referee.rulings import Drawn, Fine, Played, Win
from cocotaki.referee.wording.messages import joined
from cocotaki.referee.wording.phrases import one


@dataclass(frozen=True, slots=True)
class _Owed:
    since: float
    turn: bool  # who is next
    skipper: str | None = None  # whose frog has skipped somebody


class Turns:
    def __init__(self, referee: Referee, manner: Manner) -> None:
        self._referee, self._manner = referee, manner
        self.owed: _Owed | None = None
        self._passed: tuple[str, str | None] | None = None
        self._skips_told: list[str] = []  # in the open turn

    def note(self, record: Record, now: float) -> None:
        header = self._referee.header
        match record:
            case Verdict(_, Fine(_, _, cards)):
                self.owe(now, keeps_skip=not cards)
            case Withdrawn(_, Verdict(_, Fine() | Win())):
                self.owe(now, keeps_skip=False)
            case Verdict(_, Played(player) | Drawn(player) as move):
                # A second card in one turn passes it on only if it changes who is next.
                before, self._passed = self._passed, (player, self._referee.standing.next)
                if before is None or before[0] != player:
                    self._skips_told = []
                turn = header.announce_turns and before != self._passed
                turn |= bool(self.owed and self.owed.turn and record.at <= self.owed.since)
                card = move.card if isinstance(move, Played) and move.stays and not header.quiet else None
                skips = card and Card.parse(card).animal == header.game.edition.skips
                self.owed = _Owed(now, turn, player if skips else None)

    def owe(self, now: float, keeps_skip: bool = True) -> None:
        self.owed = _Owed(now, True, self.owed.skipper if self.owed and keeps_skip else None)

    def told(self, owed: _Owed, player: str) -> list[Line]:
        standing, say = self._referee.standing, self._manner.say
        jumped = _skipped(owed.skipper, standing) if owed.skipper and not standing.unsure_turn else []
        untold = [name for name in jumped if name not in self._skips_told]
        self._skips_told = [] if player == owed.skipper else [*self._skips_told, *jumped]
        untold = untold if untold and self._manner.explains_rule("skip", *untold, player) else []
        if player == owed.skipper and len(untold) > 1:
            return [Line(say("spoken.again", player=player), invites=player)]
        sentences = [say("spoken.skip", player=name) for name in untold]
        if parade := self._parade(player):
            sentences.append(parade)
        elif owed.turn:
            sentences.append(say("spoken.turn", player=player))
        return [Line(joined(sentences), invites=player)] if sentences else []

    def _parade(self, player: str) -> str | None:
        """A child whose limit lowers the price cannot count it off the pile."""
        header, standing, words = self._referee.header, self._referee.standing, self._manner.words
        if not (standing.parade and (animal := header.game.edition.parades)) or header.quiet:
            return None
        cards = header.game.draw(player, standing.hands[player], standing.parade)
        if not (self._manner.explains_rule("price", player) or cards != standing.parade):
            return None
        return words.text("spoken.parade", player=player, animal=one(words, animal), cards=words.number(cards))


def _skipped(player: str, standing: Standing) -> list[str]:
    """Those who sit between this player and the next."""
    players = list(standing.hands)[:: 1 if standing.clockwise else -1]
    if player not in players or standing.next is None:
        return []
    following = [*players[players.index(player) + 1 :], *players[: players.index(player) + 1]]
    return following[: following.index(standing.next)]
