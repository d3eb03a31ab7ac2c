"""What the table page shows, kept up to date from the session's records."""

from collections import deque
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from cocotaki.app.dialogue.announcer import breaks_quiet
from cocotaki.app.dialogue.questions import is_moot, named_misfit
from cocotaki.app.dialogue.signals import Signals
from cocotaki.app.dialogue.telling import Teller
from cocotaki.app.evening.table import Table
from cocotaki.app.review.summary import is_unheard, percent
from cocotaki.app.web.lion import FROWN_FOR, Lion
from cocotaki.referee.acts import Accuse, Protest
from cocotaki.referee.cards import NOISE
from cocotaki.referee.edition import Mistake
from cocotaki.referee.history.undoing import History
from cocotaki.referee.observations import Deaf, Heard, Laid, likely
from cocotaki.referee.records import Amended, Ordered, Record, Signal, Standing, Verdict, Withdrawn
from cocotaki.referee.rulings import Doubt, Drawn, Fine, Overlooked, Played, Ruling, Unclear, Win
from cocotaki.referee.wording.messages import Messages
from cocotaki.referee.wording.phrases import spoken

# Seconds on the page.
HEARD_FOR, SIGNAL_FOR, FINE_FOR, QUESTION_FOR = 4.0, 4.0, 8.0, 25.0
RECENT = 20

MOST_FINES = 2


class Board:
    def __init__(self) -> None:
        self._places: dict[str, None] = {}
        self._heard: Heard | None = None
        self._laid: Laid | None = None
        self._silences: deque[Deaf] = deque(maxlen=RECENT)
        self._unheard: deque[Verdict] = deque(maxlen=RECENT)
        self._fresh: list[Record] = []
        self._fine: tuple[float, Verdict] | None = None  # with the time it came up
        self._pardon: tuple[float, str, float] | None = None  # when it came up, for whom, and the fine's time
        self._question: tuple[float, Verdict] | None = None
        self._accusation: Ordered | None = None
        self._retort: str | None = None  # the key of what was said to that accusation, unless it was true
        self._signals = Signals()
        self._signal: tuple[float, Signal] | None = None  # the latest that asks for no waiting
        self._misfit: int | None = None  # the latest card that was asked about because it does not fit
        self._lion: Lion | None = None

    def note(self, record: Record) -> None:
        self._fresh.append(record)

    def remember(self, earlier: Iterable[Record], listed: Iterable[str] = ()) -> None:
        """Everyone keeps their badge: in a resumed game, and whoever of those `listed` in the settings starts."""
        self._places |= dict.fromkeys(listed)
        self._places |= {name: None for record in earlier if isinstance(record, Standing) for name in record.hands}

    def view(self, table: Table, now: float) -> dict[str, Any]:
        referee, fresh, self._fresh = table.referee, self._fresh, []
        lion = self._lion = self._lion or Lion(referee.header)
        for record in fresh:
            self._follow(record, now, referee.header.quiet)
            lion.follow(record, now)
        self._places |= dict.fromkeys([*referee.header.game.players, *referee.standing.hands])
        history = referee.history
        for record in () if referee.header.quiet else fresh:
            if doubt := named_misfit(record, history, referee.header.game.edition):
                self._question, self._misfit = (now, doubt), doubt.event
        if not referee.deciding:
            self._signals.open.clear()
        question = self._open_question(table, now)
        waits = bool(self._signals.open or (question and question["needed"]))
        heard = self._heard if self._heard and now < self._heard.until + HEARD_FOR else None
        unruled, ruling = _unruled_card(history), self._ruling(table, history, now)
        if unruled and not (ruling and "fined" in ruling):
            ruling = {"text": f"{table.messages.card(unruled)}…"}
        return {
            **asdict(referee.standing),
            "top": unruled or referee.standing.top,
            "session": table.session,
            "simulated": referee.header.simulated,
            "players": list(referee.standing.hands),  # a page would put a name such as "7" first among the keys
            "places": list(self._places),
            "opened": table.opened,
            "paused": table.paused,
            "deal": referee.header.game.hand,
            "seats": {name: seat for name, seat in table.seats.seats.items() if name in referee.standing.hands},
            "helpers": {name: seat for name, seat in table.seats.helpers.items() if name in referee.standing.hands},
            "heard": heard and {"at": heard.at, "call": heard.likeliest},
            **offers(history, table.messages, now),
            "stopped": bool(self._signals.open),
            "ruling": self._request(table, now) or ruling,
            "question": question,
            **lion.view(referee.standing, now, table.paused, waits),
        }

    def _follow(self, record: Record, now: float, quiet: bool) -> None:
        if isinstance(record, Signal) and (record.what == "louder" or record.event in self._signals.open):
            self._signal = None if record.what in ("stop", "top-card") else (now, record)
        self._signals.note(record)
        match record:
            case Heard() if record.likeliest != NOISE:
                self._heard = record
            case Deaf():
                self._silences.append(record)
            case Verdict() if is_unheard(record, self._silences):
                self._unheard.append(record)
            case Laid():
                self._laid, self._signal, self._accusation = record, None, None
            case Verdict(_, Fine()):
                self._fine, self._pardon, self._accusation, self._signal = (now, record), None, None, None
            case Signal(_, "top-card", player, event) if self._laid and self._laid.id == event:
                doubt = Doubt(Unclear.STACK, player, Mistake.NO_MATCH, card=likely(self._laid.faces))
                self._question, self._misfit = (now, Verdict(self._laid.at, doubt, event=event)), event
            case Verdict(_, Doubt(Unclear.STACK, _, Mistake.NO_MATCH)) if not quiet and record.event != self._misfit:
                self._question = now, record  # also if it is not spoken, since only people can give this fine
            case Amended():
                self._misfit = self._signal = self._accusation = None
            case Ordered(_, Accuse() | Protest()):
                self._accusation, self._retort = record, None
            case Verdict(_, Doubt(Unclear.ACCUSATION)):
                self._retort = "question.accusation"
            case Verdict(_, Doubt(Unclear.ACCUSER)):
                self._retort = "spoken.innocent"
                self._question = self._question if self._question and _is_of_a_win(self._question[1]) else (now, record)
            case Verdict(_, Doubt(_, _, suspected) as doubt) if doubt.asked:
                # A quiet referee's question must not give a mistake away.
                if not (quiet and suspected) or breaks_quiet(doubt):
                    self._question = now, record
            case Verdict(at, Played() | Drawn()) if self._pardon and at > self._pardon[2]:
                self._pardon = None
            case Withdrawn(_, Verdict(at, Fine(player))):
                self._fine, self._pardon = None, (now, player, at)
        if self._question and is_moot(record, self._question[1]):
            self._question = None

    def _request(self, table: Table, now: float) -> dict[str, Any] | None:
        """What the referee wants of the table, for a family that has the sound off."""
        fresh = [self._signal[1]] if self._signal and now < self._signal[0] + SIGNAL_FOR else []
        signals = [*fresh, *self._signals.open.values()]
        if not signals or table.paused or table.referee.standing.winner:
            return None
        what, player = signals[-1].what, signals[-1].player
        return {"text": table.messages.text(f"signal.{what}", player=player), "signal": what}

    def _ruling(self, table: Table, history: History, now: float) -> dict[str, Any] | None:
        messages = table.messages
        if answer := self._answer_to_accusation(history, messages, now):
            return {"text": answer}
        # A correction adds its verdicts at the end, though they may be about old moves.
        recent = sorted(table.referee.verdicts, key=lambda verdict: verdict.at)[-RECENT:]
        shown = [verdict for verdict in recent if _is_for_children(verdict.ruling) and verdict not in self._unheard]
        if self._pardon and now < self._pardon[0] + FINE_FOR:
            return {"text": messages.text("spoken.overruled", player=self._pardon[1])}
        if not shown:
            return None
        lingers = self._fine and now < self._fine[0] + FROWN_FOR and not isinstance(shown[-1].ruling, Win)
        lead = self._fine[1] if self._fine and lingers else shown[-1]
        if not isinstance(fine := lead.ruling, Fine):
            return {"text": " ".join(messages.told(verdict) for verdict in shown if verdict.at == lead.at)}
        stays_put = history.is_buried(lead) or self._signals.was_lifted(lead)
        return {
            "text": " ".join(spoken(messages, fine, lead.why, buried=stays_put)),
            "event": lead.event,
            "mistake": fine.mistake,
            "right": {"due": lead.why.due, "top": lead.why.top, "call": lead.why.call, "accused": fine.accused},
            "fined": fine.player,
            "card": lead.why.card,
            "cards": fine.cards + fine.parade,
        }

    def _answer_to_accusation(self, history: History, messages: Messages, now: float) -> str | None:
        match self._accusation:
            case Ordered(at, Accuse(accused=accused) | Protest(accused) as order) as made if now < at + FINE_FOR:
                if not history.stands_fined(accused):
                    return self._retort and messages.text(self._retort, player=accused)
                is_named = isinstance(order, Accuse)
                return Teller(history, messages).done(made) if is_named else messages.text("heeded.well-spotted")
        return None

    def _open_question(self, table: Table, now: float) -> dict[str, Any] | None:
        """A doubt is raised seconds after its card, so play may have overtaken it already. A win waits for people."""
        if self._question is None or table.referee.standing.winner:
            return None
        asked_at, verdict = self._question
        is_of_a_win = _is_of_a_win(verdict)
        moves = (each for each in table.referee.verdicts[-RECENT:] if isinstance(each.ruling, Played | Drawn))
        if (now > asked_at + QUESTION_FOR and not is_of_a_win) or any(is_moot(move, verdict) for move in moves):
            return None
        faces = self._laid.faces if self._laid and self._laid.id == verdict.event else {}
        likeliest = sorted(faces, key=faces.__getitem__, reverse=True)[:3]
        # The game goes on without any other answer.
        needed = is_of_a_win or (verdict.event is not None and verdict.event == self._misfit)
        return {
            **asdict(verdict.ruling),
            "at": verdict.at,
            "event": verdict.event,
            "cards": likeliest,
            "needed": needed,
        }


def _is_for_children(ruling: Ruling) -> bool:
    """A doubt is a mark for the grown-ups."""
    return not isinstance(ruling, Doubt | Overlooked)


def _unruled_card(history: History) -> str | None:
    """A card shows as soon as it is seen, though its ruling waits for the call."""
    cards = [sight for sight in history.unruled if isinstance(sight, Laid)]
    return likely(cards[-1].faces) if cards else None


def _is_of_a_win(verdict: Verdict) -> bool:
    return isinstance(verdict.ruling, Doubt) and verdict.ruling.about is Unclear.WIN


def offers(history: History, messages: Messages, now: float) -> dict[str, Any]:
    teller = Teller(history, messages)
    undo, redo = next(iter(history.undoable(now)), None), history.redoable(now)
    moves, fines = _moves(history), history.fresh_fines(now)[-MOST_FINES:]
    move = next(iter(moves), None)
    card = next((each for each in moves if isinstance(each, Laid) or isinstance(each.ruling, Played)), None)
    return {
        "undo": undo and {"event": undo.event, "part": undo.part, "what": teller.name(undo.subject)},
        "redo": redo and {"event": redo.id, "what": teller.undone(redo)},
        "card": card and {"event": _event(card), "what": teller.name(card)},
        "move": move and {"event": _event(move), "what": teller.name(move)},
        "last_play": card and card.at,
        "last_move": move and move.at,
        "fines": [_fine(v, v.ruling, messages) for v in fines if isinstance(v.ruling, Fine)],
    }


def _moves(history: History) -> list[Verdict | Laid]:
    """The latest first. A card counts as soon as it shows, though its ruling waits for the call."""
    moves: list[Verdict | Laid] = [v for v in history.verdicts if isinstance(v.ruling, Played | Drawn) and v.event]
    moves += [sight for sight in history.unruled if isinstance(sight, Laid)]
    return sorted(moves, key=lambda move: (move.at, _event(move)), reverse=True)


def _event(move: Verdict | Laid) -> int | None:
    return move.event if isinstance(move, Verdict) else move.id


def _fine(verdict: Verdict, fine: Fine, messages: Messages) -> dict[str, Any]:
    why, facts = verdict.why, []
    if why.card and fine.mistake.is_of_a_card:
        facts.append(messages.text("told.played", player=fine.player, card=messages.card(why.card)))
    if calls := [messages.name(heard.likeliest) for heard in why.heard]:
        facts.append(messages.text("told.heard", calls=", ".join(calls)))
    if why.probability is not None and not why.by_table:
        facts.append(messages.text("review.sure", percent=percent(why.probability)))
    about = {"event": verdict.event, "at": verdict.at, "player": fine.player, "mistake": fine.mistake}
    return about | {"why": " ".join(facts)}
