"""A stored game, arranged for looking back: its moments in plain sentences, and the mistakes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import BaseModel, Field

from cocotaki.app.review.answers import Answer, answers_in, disowned, waivers_in
from cocotaki.referee.acts import Join
from cocotaki.referee.edition import Mistake
from cocotaki.referee.history.amending import corrections_in, in_force
from cocotaki.referee.observations import Deaf, Drew, Laid, TakenBack
from cocotaki.referee.records import Evidence, Ordered, Outcome, Seated, Verdict, Withdrawn
from cocotaki.referee.rulings import Doubt, Drawn, Fine, Overlooked, Parade, Played, Returned, Reversal, Unclear, Win
from cocotaki.referee.session import Session, binding
from cocotaki.referee.wording.messages import Messages

# What a moment is known by, when several rulings fall on it: the first that applies.
KINDS = ("fine", "overruled", "win", "doubt", "overlooked", "returned", "drawn", "played", "settled")

UNKNOWN = "unknown"


@dataclass(frozen=True)
class Moment:
    """All that was ruled about one event."""

    at: float
    event: int | None
    verdicts: tuple[Verdict, ...]
    overruled: tuple[Verdict, ...]  # fines that people took back
    laid: Laid | None
    deaf: bool  # nothing could be heard, so silence proves nothing
    continues: bool  # the card is a further one of its player's turn
    answers: tuple[Answer, ...] = ()
    settled: tuple[Doubt, ...] = ()  # no longer among the verdicts
    waived: bool = False  # people have ruled out a fine

    @property
    def kind(self) -> str:
        kinds = {verdict.ruling.kind for verdict in self.verdicts} | ({"overruled"} if self.overruled else set())
        return next((kind for kind in KINDS if kind in kinds), "settled")

    @property
    def fines(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if isinstance(verdict.ruling, Fine)]

    @property
    def fine_cards(self) -> int:
        return sum(v.ruling.cards + v.ruling.parade for v in self.verdicts if isinstance(v.ruling, Fine))

    @property
    def play(self) -> Played | None:
        return next((verdict.ruling for verdict in self.verdicts if isinstance(verdict.ruling, Played)), None)

    @property
    def player(self) -> str | None:
        """Not he whose fine was withdrawn, if the card has turned out to be somebody else's."""
        rulings = [verdict.ruling for verdict in (*self.fines, *self.verdicts, *self.overruled)]
        return next(filter(None, (getattr(ruling, "player", None) for ruling in (*rulings, *self.settled))), None)

    @property
    def doubts(self) -> list[Doubt]:
        """Those that are open. A fine settles all but the question of who has won."""
        doubts = (verdict.ruling for verdict in self.verdicts if isinstance(verdict.ruling, Doubt))
        return [doubt for doubt in doubts if doubt.about is Unclear.WIN or not self.is_decided]

    @property
    def suspicion(self) -> Doubt | None:
        """The doubt whose mistake people may still confirm or deny. One about another card or player has lapsed."""
        play = self.play
        same = (each for each in self.settled if not play or (each.player, each.card) == (play.player, play.card))
        suspicions = (doubt for doubt in (*self.doubts, *same) if doubt.suspected)
        return None if self.is_decided else next(suspicions, None)

    @property
    def question(self) -> Doubt | None:
        """The doubt about a win or an accusation. A "no" to a win can be followed by a "yes"."""
        asked = (doubt for doubt in self.doubts if doubt.about in (Unclear.WIN, Unclear.ACCUSATION))
        return next(asked, next((doubt for doubt in self.settled if doubt.about is Unclear.WIN), None))

    @property
    def is_decided(self) -> bool:
        """Whether the referee or people have said that it was a mistake, or people that it was none."""
        return bool(self.fines) or self.waived or any(answer.is_on_the_mistake for answer in self.answers)

    @property
    def is_unread(self) -> bool:
        return self.play is not None and self.play.card is None

    @property
    def is_open(self) -> bool:
        return self.is_unread or bool(self.doubts)

    @property
    def is_disputed(self) -> bool:
        """Whether it shows among "only fines and doubts"."""
        return self.is_open or self.kind in ("fine", "overruled", "doubt", "overlooked")

    @property
    def is_nameable(self) -> bool:
        """The hidden cards of a stack go by the one on top."""
        is_a_card = self.play is not None or bool(self.doubts or self.settled)
        return is_a_card and self.laid is not None and self.laid.at == self.at

    @property
    def was_renamed(self) -> bool:
        """Whether its card was judged under another name than it now has, or under none."""
        return any(isinstance(v.ruling, Played) and v.why.top and v.why.card != v.ruling.card for v in self.verdicts)

    @property
    def why(self) -> Evidence:
        """The evidence of the weightiest ruling."""
        ranked = sorted((*self.verdicts, *self.overruled), key=lambda v: not isinstance(v.ruling, Fine | Doubt))
        return next((verdict.why for verdict in ranked if verdict.why != Evidence()), Evidence())


class Place(BaseModel):
    """A moment of a game. Without `event`, it is whatever happened at that time."""

    at: Annotated[float, Field(allow_inf_nan=False)]
    event: int | None = None

    def among(self, session: Session) -> list[Moment]:
        return [each for each in moments(session) if each.at == self.at and self.event in (None, each.event)]


def percent(probability: float) -> int:
    """The referee is never quite certain, so it does not round up to 100."""
    return min(99, round(probability * 100))


def is_unheard(verdict: Verdict, silences: Iterable[Deaf]) -> bool:
    """Without a microphone every call is unclear, and a doubt on every card would hide the real ones."""
    about_sound = isinstance(verdict.ruling, Doubt) and verdict.ruling.about is Unclear.SOUND
    return about_sound and any(deaf.cause == "no-signal" and deaf.at <= verdict.at <= deaf.until for deaf in silences)


def moments(session: Session) -> list[Moment]:
    silences = [record for record in session.records if isinstance(record, Deaf)]
    laid = {record.id: record for record in session.records if isinstance(record, Laid)}
    outcome, answers, waivers = session.outcome, answers_in(session.records), waivers_in(session.records)
    kept = [each for each in outcome.verdicts if not (is_unheard(each, silences) or _is_overtaken(each, outcome))]
    standing, lifted = _by_event(session, kept), _by_event(session, overruled(session))
    # A moment that an answer has left without a ruling stays, so that the answer can be taken back.
    answered = {(each.about.target, each.about.event) for each in answers if each.correction and each.about.event}
    shown = Played | Drawn | Fine | Doubt | Overlooked | Returned | Win
    found: list[Moment] = []
    open_turn = None
    for key in sorted(standing.keys() | lifted.keys() | answered, key=lambda key: (key[0], key[1] or 0)):
        (at, event), verdicts = key, standing[key]
        if not (lifted[key] or key in answered or any(isinstance(verdict.ruling, shown) for verdict in verdicts)):
            continue
        play = next((verdict.ruling for verdict in verdicts if isinstance(verdict.ruling, Played)), None)
        continues = play is not None and play.stays and play.player == open_turn
        deaf = any(silence.at <= at <= silence.until for silence in silences)
        said = tuple(each for each in answers if each.about.target == at and each.about.event in (None, event))
        settled = tuple(v.ruling for v in verdicts if isinstance(v.ruling, Doubt) and _is_settled(v.ruling, play, said))
        others = tuple(verdict for verdict in verdicts if verdict.ruling not in settled)
        waived, seen = any(each.concerns(event, at) for each in waivers), laid.get(event)
        found.append(Moment(at, event, others, tuple(lifted[key]), seen, deaf, continues, said, settled, waived))
        if any(isinstance(verdict.ruling, Played | Drawn | Fine | Returned) for verdict in verdicts):
            open_turn = play.player if play and play.stays and not found[-1].fines else None
    return found


def _is_settled(doubt: Doubt, play: Played | None, answers: Iterable[Answer]) -> bool:
    has_a_name_now = doubt.about is Unclear.CARD and doubt.card is None and play is not None and play.card is not None
    return has_a_name_now or any(answer.settles(doubt) for answer in answers)


def _is_overtaken(verdict: Verdict, outcome: Outcome) -> bool:
    """Whether it asks about a win, though the game has a winner or its player has moved since."""
    if not (isinstance(doubt := verdict.ruling, Doubt) and doubt.about is Unclear.WIN):
        return False
    later = (each.ruling for each in outcome.verdicts if each.at > verdict.at)
    has_moved = any(isinstance(move, Played | Drawn) and move.player == doubt.player for move in later)
    return has_moved or outcome.standing.winner is not None


def overruled(session: Session) -> list[Verdict]:
    """The fines that people took back, and did not put back."""
    others = {*session.outcome.verdicts, *disowned(session.records)}
    withdrawn = dict.fromkeys(record.verdict for record in binding(session.records) if isinstance(record, Withdrawn))
    return [verdict for verdict in withdrawn if isinstance(verdict.ruling, Fine) and verdict not in others]


def fines(session: Session) -> Counter[tuple[float, str, Mistake]]:
    """Each by its time, its player and its mistake."""
    verdicts = session.outcome.verdicts
    return Counter((v.at, v.ruling.player, v.ruling.mistake) for v in verdicts if isinstance(v.ruling, Fine))


def with_events(session: Session, verdicts: Iterable[Verdict]) -> Iterator[Verdict]:
    """A verdict that names no event, as in a version 1 log, gets the likeliest input of its time."""
    inputs = defaultdict[float, list[Laid | Drew | TakenBack | Ordered]](list)
    for record in session.records:
        if isinstance(record, Laid | Drew | TakenBack | Ordered):
            inputs[record.at].append(record)
    for verdict in verdicts:
        cause = {"drawn": Drew, "returned": TakenBack}.get(verdict.ruling.kind, Laid)
        fitting = sorted(inputs[verdict.at], key=lambda item: not isinstance(item, cause))
        yield replace(verdict, event=fitting[0].id) if verdict.event is None and fitting else verdict


def _by_event(session: Session, verdicts: Iterable[Verdict]) -> dict[tuple[float, int | None], list[Verdict]]:
    grouped = defaultdict[tuple[float, int | None], list[Verdict]](list)
    for verdict in with_events(session, verdicts):
        grouped[verdict.at, verdict.event].append(verdict)
    return grouped


def players(session: Session) -> list[str]:
    """Everyone who played, in the order in which they came. A join that was undone brought nobody."""
    orders = (each.order for each in in_force(corrections_in(session.records)) if isinstance(each, Ordered))
    joined, outcome = (order.player for order in orders if isinstance(order, Join)), session.outcome
    moved = (v.ruling.player for v in outcome.verdicts if isinstance(v.ruling, Played | Drawn | Fine | Returned))
    return list(dict.fromkeys([*session.header.game.players, *joined, *moved, *outcome.standing.hands]))


def as_listed(session: Session) -> list[str]:
    """The `players`, in the order that gives each a badge. The seats keep it when another player starts."""
    seated = next((record.seats for record in session.records if isinstance(record, Seated)), {})
    played = players(session)
    return list(dict.fromkeys([*(player for player in seated if player in played), *played]))


def mistakes(session: Session) -> dict[str, Counter[Mistake]]:
    counts = defaultdict[str, Counter[Mistake]](Counter, {player: Counter() for player in players(session)})
    for verdict in session.outcome.verdicts:
        if isinstance(verdict.ruling, Fine):
            counts[verdict.ruling.player][verdict.ruling.mistake] += 1
    return dict(counts)


def narrate(moment: Moment, messages: Messages) -> str:
    told = " ".join(filter(None, (_deed(moment, messages), _result(moment, messages))))
    return told or messages.text("story.settled")


def _deed(moment: Moment, messages: Messages) -> str | None:
    text = messages.text
    if play := moment.play:
        card = messages.card(play.card) if play.card else text("told.unknown-card")
        top = next((verdict.why.top for verdict in moment.verdicts if verdict.ruling is play), None)
        if moment.continues:
            return text("story.added", player=play.player, card=card)
        if top in (None, UNKNOWN):
            return text("story.played", player=play.player, card=card)
        return text("story.played-on", player=play.player, card=card, top=messages.card(str(top)))
    return next((messages.told(v) for v in moment.verdicts if isinstance(v.ruling, Drawn | Returned)), None)


def _result(moment: Moment, messages: Messages) -> str | None:
    """Only the weightiest ruling is told: a fine settles the doubts that came before it."""
    text = messages.text
    for verdict in moment.verdicts:
        if isinstance(fine := verdict.ruling, Fine):
            cost = "table-fined" if verdict.why.by_table else "fined"
            key = cost if fine.cards + fine.parade else "warned" if fine.warning else "no-cards"
            reason = _reason(verdict, fine.mistake, messages)
            return text(f"story.{key}", player=fine.player, cards=fine.cards + fine.parade, reason=reason)
    for verdict in moment.overruled:
        if isinstance(fine := verdict.ruling, Fine):
            return text("story.overruled", player=fine.player, reason=_reason(verdict, fine.mistake, messages))
    for kind in (Win, Overlooked, Doubt, Parade | Reversal):
        verdict_of_kind = next((v for v in moment.verdicts if isinstance(v.ruling, kind)), None)
        if verdict_of_kind:
            return _lesser(verdict_of_kind, messages)
    return None


def _lesser(verdict: Verdict, messages: Messages) -> str:
    match verdict.ruling:
        case Overlooked(player, mistake):
            return messages.text("story.overlooked", player=player, reason=_reason(verdict, mistake, messages))
        case Doubt(about, player):
            return messages.text("story.doubt", doubt=messages.text(f"doubt.{about}", player=player))
    return messages.told(verdict)


def _reason(verdict: Verdict, mistake: Mistake, messages: Messages) -> str:
    why = verdict.why
    if mistake is Mistake.OUT_OF_TURN and why.due and why.due != getattr(verdict.ruling, "player", None):
        return messages.text("story.due", player=why.due)
    if mistake in (Mistake.WRONG_SOUND, Mistake.NO_SOUND) and why.call:
        return messages.text(f"story.owed-{mistake}", call=messages.name(why.call))
    return messages.text(f"because.{mistake}")
