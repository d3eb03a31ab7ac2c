"""A session as a typed game, to which `judge` gives the same fines, hands, top card and winner.

Each move is tried out as an ordinary line. Where the rules would then decide otherwise than the table did, the
table's decision is written instead. See docs/formats.md.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

from cocotaki.referee.acts import Accuse, Join, Leave, Order, SetHand, SetTop, SetTurn, check_order
from cocotaki.referee.cards import LAST_CARD, TALK, Card
from cocotaki.referee.decrees import UNREAD, follow
from cocotaki.referee.edition import DEFAULT, Edition, Mistake
from cocotaki.referee.edition_files import edition_files, load_edition
from cocotaki.referee.errors import InputError
from cocotaki.referee.history.amending import amended, corrections_in, in_force
from cocotaki.referee.records import LIVE, Ordered, Standing, Struck, Verdict, Withdrawn
from cocotaki.referee.rulings import Doubt, Drawn, Fine, Overlooked, Played, Returned, Ruling
from cocotaki.referee.session import Session
from cocotaki.referee.state import MAX_PLAYERS, State, written_players
from cocotaki.referee.typed import escaped, handicap_lines, parse_card, parse_statement, read_game
from cocotaki.referee.wording.messages import Messages


def typed_game(session: Session) -> str:
    standing, orders = session.outcome.standing, _orders(session)
    writer = _Writer(_header(session), Messages(session.header.game.edition), orders, list(_still_dealt(session)))
    moves = list(_moves(session.outcome.verdicts))
    winning = moves.pop() if moves and _wins(moves[-1], standing) else None
    for move in moves:
        writer.move(move)
    if winning:
        writer.orders_until(winning[0].at)
        writer.hands(standing.hands | {str(standing.winner): 1})
        writer.move(winning, wins=True)
    else:
        writer.orders_until(float("inf"))
        writer.end(standing)
    return "\n".join(writer.lines) + "\n"


def _header(session: Session) -> list[str]:
    """A family's own edition is not named, since the file must be readable without it."""
    game = session.header.game
    name = game.edition.name if game.edition.name in edition_files() else DEFAULT
    edition = load_edition(name)
    rules = sorted(game.rules & edition.options.keys())
    standings = (record for record in session.records if isinstance(record, Standing))
    start = next((each.top for each in standings if each.top or each.hands != game.hands), None)
    lines = [f"players: {written_players(game.players)}", f"rules: {', '.join(rules) or 'none'}"]
    lines += [] if name == DEFAULT else [f"edition: {name}"]
    lines += [f"hand: {game.hand}", *handicap_lines(game), f"start: {_written(start, edition.with_options(rules))}"]
    return list(map(escaped, lines))


def _orders(session: Session) -> list[Ordered]:
    kept = in_force(corrections_in(session.records))
    return [each for each in kept if isinstance(each, Ordered) and amended(each, kept)]


def _still_dealt(session: Session) -> Iterator[Verdict]:
    """The cards of a fine that was struck from a finished game stayed in the hand."""
    if session.in_hindsight or (session.header.source == LIVE and not session.outcome.standing.winner):
        return
    strikes = [each for each in in_force(corrections_in(session.records)) if isinstance(each, Struck)]
    for verdict in dict.fromkeys(record.verdict for record in session.records if isinstance(record, Withdrawn)):
        struck = any(each.concerns(verdict.event, verdict.at) for each in strikes)
        if struck and isinstance(verdict.ruling, Fine) and verdict not in session.outcome.verdicts:
            yield verdict


def _moves(verdicts: Sequence[Verdict]) -> Iterator[list[Verdict]]:
    """A card with the fine that it brought at once, or any other verdict alone."""
    told = (v for v in verdicts if isinstance(v.ruling, Played | Drawn | Fine | Returned | Doubt | Overlooked))
    for _, group in groupby(told, key=lambda verdict: verdict.at):
        # Remarks come first, so that nothing follows a winning card.
        together = sorted(group, key=lambda verdict: not isinstance(verdict.ruling, Doubt | Overlooked))
        while together:
            count = 2 if len(together) > 1 and _brought(together[0].ruling, together[1]) else 1
            yield together[:count]
            del together[:count]


def _brought(play: Ruling, verdict: Verdict) -> bool:
    fine = verdict.ruling
    if not isinstance(play, Played) or not isinstance(fine, Fine) or verdict.why.by_table:
        return False
    return fine.player == play.player and fine.mistake is not Mistake.NO_LAST_CARD


def _wins(move: list[Verdict], standing: Standing) -> bool:
    return [verdict.ruling for verdict in move] == [Played(str(standing.winner), standing.top)]


def _written(card: str | None, edition: Edition) -> str:
    """A name that `judge` would refuse, or read as another, goes in backticks."""
    if card in (None, str(UNREAD)):
        return str(UNREAD)
    with suppress(InputError):
        if str(parse_card(str(card), edition)) == card:
            return str(card)
    return f"`{card}`"


class _Writer:
    """Judges each line as it writes it."""

    def __init__(self, header: list[str], messages: Messages, orders: list[Ordered], overruled: list[Verdict]) -> None:
        self.lines, self._messages, self._orders = header, messages, orders
        self._state: State = read_game("\n".join(header))[0]
        self._overruled = sorted(overruled, key=lambda verdict: verdict.at)
        self._accused: dict[str, str] = {}
        self._lying: Played | None = None  # a forbidden card, which the players may leave on the pile

    def move(self, move: list[Verdict], wins: bool = False) -> None:
        verdict = move[0]
        if not wins:
            self.orders_until(verdict.at)
        match verdict.ruling:
            case Played() as play:
                self._play(play, move, wins)
            case Drawn() as draw:
                self._draw(draw)
            case Fine() as fine:
                self._fine(fine, verdict)
            case Returned(player):
                self._remark(verdict)
                self._seat(player)
                self._hold(player, self._state.hand(player) + 1)
            case Doubt(asked=True) | Overlooked():
                self._remark(verdict)

    def orders_until(self, at: float) -> None:
        """With the overruled fines, each after the move that it was for."""
        while self._overruled and (fine := self._overruled[0]).at < at:
            self._obey_until(fine.at)
            self._overrule(self._overruled.pop(0).ruling)
        self._obey_until(at)

    def _overrule(self, fine: Ruling) -> None:
        if isinstance(fine, Fine):
            self._seat(fine.player)
            self.lines.append(f"# {self._messages.text('told.overruled', player=fine.player, mistake=fine.mistake)}")
            self._hold(fine.player, self._state.hand(fine.player) + fine.cards + fine.parade)

    def _obey_until(self, at: float) -> None:
        while self._orders and self._orders[0].at <= at:
            order = self._orders.pop(0).order
            with suppress(InputError):  # a correction has changed who plays
                check_order(order, self._state.game.players)
                self._obey(order)

    def hands(self, hands: dict[str, int]) -> None:
        for player, cards in hands.items():
            self._seat(player, cards, keep=hands)
            self._hold(player, cards)
        for player in [name for name in self._state.game.players if name not in hands]:
            self._write(f"{player} leaves")

    def end(self, standing: Standing) -> None:
        winner = standing.winner
        self.hands(standing.hands | ({winner: self._state.hand(winner)} if winner in self._state.game.players else {}))
        if Standing.of(self._state).top != standing.top:
            self._write(f"top: {self._card(standing.top)}")
        if winner:
            self._write(f"{winner} wins")
        elif standing.next and standing.next != self._state.next:
            self._write(f"{standing.next} is next")

    def _obey(self, order: Order) -> None:
        match order:
            case SetHand(player, cards) if cards:
                self._hold(player, cards)
            case SetTop(card):
                self._write(f"top: {self._card(str(card))}")
            case SetTurn(player):
                self._write(f"{player} is next")
            case Join(player, after, cards):
                self._write(f"{player} joins after {after} with {cards}")
            case Leave(player):
                self._write(f"{player} leaves")
            case Accuse(player, accused):
                self._accused[player] = accused

    def _play(self, play: Played, move: list[Verdict], wins: bool) -> None:
        player, card = play.player, self._card(play.card)
        self._seat(player)
        if not wins:
            self._follow_pile(move[0].why.top)
            if self._state.hand(player) <= int(play.stays):
                self._hold(player, 2)  # it was not his last card after all
        self._lying = None if play.stays else play
        line = f"{player} plays {card}"
        if play.card and (said := ", ".join(self._said(Card.parse(play.card), player, move))):
            line += f" saying {said}"
        due = move[0].why.due if move[0].why.due in self._state.game.players and not play.stays else player
        if self._attempt([line], move) or self._attempt([f"{due} is next", line], move):
            return
        self._write(f"{player} {'lays' if play.stays else 'tries'} {card if play.card else 'a card'}")
        for verdict in move[1:]:
            self.move([verdict])

    def _follow_pile(self, top: str | None) -> None:
        """`top` is what the referee took the next card to land on."""
        if top in (None, str(self._state.top)):
            return
        lying = self._lying
        if lying and lying.card == top and lying.player in self._state.game.players:
            self._hold(lying.player, max(1, self._state.hand(lying.player) - 1))
        with suppress(InputError):
            self._write(f"top: {self._card(top if Card.parse(str(top)).colour or top == self._edition.wild else None)}")

    def _said(self, card: Card, player: str, move: list[Verdict]) -> Iterator[str]:
        """Words that bring the ruling that was given: whatever was not fined counts as said rightly."""
        owed, fine = self._edition.call_for(card), move[-1].ruling
        mistake = fine.mistake if isinstance(fine, Fine) else None
        if mistake in (Mistake.SOUND_ON_SILENT, Mistake.WRONG_SOUND):
            calls = (*(each.likeliest for each in move[-1].why.heard), card.animal, *self._edition.animals)
            yield next((call for call in calls if call != owed and call in self._edition.animals), card.animal)
        elif mistake is Mistake.SPOKE_IN_RED_ALERT:
            yield TALK
        elif owed and mistake not in (Mistake.NO_SOUND, Mistake.NO_GREETING):
            yield owed
        if self._state.hand(player) == 2 and not mistake and not replace(self._state, top=card).red_alert:
            yield LAST_CARD

    def _draw(self, draw: Drawn) -> None:
        player = draw.player
        self._seat(player)
        held, line, verdicts = self._state.hand(player), f"{player} draws", [Verdict(0, draw)]
        if not self._attempt([line], verdicts) and not self._attempt([f"{player} is next", line], verdicts):
            self.lines.append(f"# {self._messages.told(verdicts[0])}")
            self._hold(player, held + draw.cards)

    def _fine(self, fine: Fine, verdict: Verdict) -> None:
        player = fine.player
        self._seat(player)
        cause = {
            Mistake.SPOKE_IN_RED_ALERT: f"{player} says {TALK}",
            Mistake.FALSE_ACCUSATION: f"{player} accuses {fine.accused or self._accused.get(player)}",
        }.get(fine.mistake)
        if cause and not verdict.why.by_table and self._attempt([cause], [verdict]):
            return
        if fine.mistake is Mistake.NO_LAST_CARD and self.lines[-1].startswith(f"{player} plays "):
            self.lines[-1] = self.lines[-1].removesuffix(f", {LAST_CARD}").removesuffix(f" saying {LAST_CARD}")
        cost, giver = "warned" if fine.warning else f"fined {fine.cards}", " by the table" * verdict.why.by_table
        self._write(f"{player} is {cost}{giver} for {fine.mistake}")
        self._hold(player, self._state.hand(player) + fine.parade)

    def _seat(self, player: str, cards: int = 0, keep: dict[str, int] | None = None) -> None:
        """A player whose joining is not in the log, as in a damaged one, sits down last."""
        players = self._state.game.players
        if player in players:
            return
        if len(players) == MAX_PLAYERS:
            self._write(f"{next(name for name in players if name not in (keep or ()))} leaves")
        self._write(f"{player} joins after {self._state.game.players[-1]} with {cards or self._state.game.hand}")

    def _hold(self, player: str, cards: int) -> None:
        if self._state.hand(player) != cards:
            self._write(f"{player} has {cards}")

    def _remark(self, verdict: Verdict) -> None:
        self.lines.append(f"# {self._messages.told(verdict)}")

    def _attempt(self, lines: list[str], wanted: list[Verdict]) -> bool:
        """Write the lines if they bring just these moves and fines."""
        state, given = self._state, list[Ruling]()
        try:
            for line in lines:
                state, verdicts = follow(state, parse_statement(line, state.game), 0)
                given += [v.ruling for v in verdicts if isinstance(v.ruling, Played | Drawn | Fine)]
        except InputError:
            return False
        if given != [verdict.ruling for verdict in wanted]:
            return False
        self._state = state
        self.lines += map(escaped, lines)
        return True

    def _write(self, line: str) -> None:
        self._state, _ = follow(self._state, parse_statement(line, self._state.game), 0)
        self.lines.append(escaped(line))

    def _card(self, card: str | None) -> str:
        return _written(card, self._edition)

    @property
    def _edition(self) -> Edition:
        return self._state.game.edition
