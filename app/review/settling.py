"""Naming a card or settling a doubt in the review: what each tap means, and what it adds to a stored game."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, takewhile
from typing import Annotated, Literal

from pydantic import Field

from cocotaki.app.review import rejudging, summary
from cocotaki.app.review.answers import Answer
from cocotaki.app.review.summary import UNKNOWN, Moment, Place
from cocotaki.referee.acts import Order, Penalise, SetHand
from cocotaki.referee.cards import BACK, Card, Colour
from cocotaki.referee.history.amending import fine_on_record
from cocotaki.referee.observations import Laid, Opened, likely
from cocotaki.referee.records import LIVE, Amended, Answered, Input, Named, Ordered, Record, Verdict, Withdrawn
from cocotaki.referee.referee import Referee
from cocotaki.referee.rulings import Doubt, Drawn, Played, Unclear, Win
from cocotaki.referee.session import Session
from cocotaki.referee.wording.messages import Messages, Refusal

MOST_IN_A_STACK = 6


class Word(Place):
    """What people say about a moment. "nothing" ends a doubt that suspects no mistake, and "undo" the `answer`."""

    kind: Literal["card", "who", "stack", "fine", "no-fine", "win", "nothing", "undo"]
    card: str | None = None
    player: str | None = None
    count: Annotated[int, Field(ge=1, le=MOST_IN_A_STACK)] | None = None
    answer: int | None = None  # its id

    def inputs(self, session: Session, now: float, at_the_table: bool) -> list[Input]:
        """Only `at_the_table` can a fine still deal cards. A tap that has been overtaken is refused."""
        moment = self.moment(session)
        if self.kind == "undo":
            if (said := retractable(session, moment)) is None or said.id != self.answer:
                raise Refusal("review.overtaken")
            return [Amended(now, said.at, void=True, event=said.id, via="undo")]
        about = Amended(now, moment.at, event=moment.event)
        if self.kind in ("card", "who", "stack"):
            return self._description(session, moment, about)
        doubt = moment.suspicion if self.kind in ("fine", "no-fine") else moment.question
        decided = self._decision(session, doubt, about, at_the_table) if doubt else None
        if doubt is None or decided is None:
            raise Refusal("review.overtaken")
        return [*decided, Answered(now, moment.at, event=moment.event, about=doubt.about)]

    def moment(self, session: Session) -> Moment:
        if not (moments := self.among(session)):
            raise Refusal("review.overtaken")
        return moments[0]

    def _description(self, session: Session, moment: Moment, about: Amended) -> list[Input]:
        """Nothing, if it only repeats the latest answer."""
        if self.kind == "card" and moment.is_nameable and self.card in faces(session):
            about = replace(about, card=self.card)
        elif self.kind == "who" and self.player in summary.as_listed(session):
            about = replace(about, player=self.player)
        elif self.kind == "stack" and moment.is_nameable and self.count:
            about = replace(about, count=self.count)
        else:
            raise Refusal("review.overtaken")
        latest = moment.answers[-1].correction if moment.answers else None
        return [] if isinstance(latest, Amended) and replace(latest, at=about.at) == about else [about]

    def _decision(self, session: Session, doubt: Doubt, about: Amended, at_the_table: bool) -> list[Input] | None:
        def ordered(order: Order, player: str) -> list[Input] | None:
            return [Ordered(about.at, order)] if player in session.outcome.standing.hands else None

        match self.kind, doubt.player or self.player, doubt.suspected:
            case "no-fine", _, _:
                return [replace(about, no_fine=True)]
            case "fine", str(player), mistake if mistake and player in summary.as_listed(session):
                if at_the_table:
                    return ordered(Penalise(player, mistake), player)
                return [replace(about, player=player, mistake=mistake)]
            case "win", str(player), _ if doubt.about is Unclear.WIN:
                return ordered(SetHand(player, 0), player)
            case "nothing", _, _:
                return []
        return None


def faces(session: Session) -> list[str]:
    """What a card can be named: the edition's animals and all that occur in the game, each in every colour."""
    edition, written = session.header.game.edition, set[str | None]()
    for record in session.records:
        match record:
            case Opened(faces=odds) | Laid(faces=odds):
                written.add(likely(odds))
            case Named(faces=named):
                written.update(map(likely, named.values()))
            case Verdict(_, Played(_, card)) | Amended(card=card):
                written.add(card)
    cards = [Card.parse(face) for face in written if face not in (None, BACK, UNKNOWN) and face]
    animals = sorted({*edition.animals, *(card.animal for card in cards if card.colour)})
    colourless = {edition.wild, *(card.animal for card in cards if not card.colour)}
    return [*(str(Card(colour, animal)) for animal in animals for colour in Colour), *sorted(filter(None, colourless))]


def retractable(session: Session, moment: Moment) -> Amended | Ordered | None:
    """The latest answer about this moment, unless the family went on by it to the end of the game."""
    answer = next((each for each in reversed(moment.answers) if each.correction), None)
    if answer is None or (said := answer.correction) is None or (moment.overruled and answer.is_on_the_mistake):
        return None
    if session.header.source != LIVE or rejudging.may_go_on(session) or _brought_the_win(session, said):
        return said
    after_the_win = takewhile(lambda record: not _is_a_win(record), reversed(session.records))
    return said if any(record is said for record in after_the_win) else None


def reaches(referee: Referee, word: Word, session: Session) -> bool:
    """A referee that went on from a stored standing cannot change the moves before it. An order needs none of them."""
    moment = word.moment(session)
    if word.kind == "undo":
        return any(each.id == word.answer for each in referee.history.corrections)
    return word.kind in ("fine", "win", "nothing") or referee.has_taken(moment.event)


def settle(session: Session, word: Word) -> list[Record]:
    """The lines to add to a stored game."""
    moment, goes_on = word.moment(session), rejudging.may_go_on(session)
    if not (inputs := word.inputs(session, rejudging.end_of(session), goes_on)):
        return []
    if session.header.source != LIVE:
        return rejudging.in_hindsight(session, inputs)
    undone = retractable(session, moment) if word.kind == "undo" else None
    changes_course = isinstance(undone or inputs[0], Ordered) or bool(undone and _brought_the_win(session, undone))
    if goes_on or changes_course:
        if lines := rejudging.as_at_the_table(session, inputs, lambda referee: reaches(referee, word, session)):
            return lines
        if changes_course:
            raise Refusal("review.misfit")
    added = rejudging.numbered(session, inputs)
    if isinstance(undone, Amended):
        return [*added, *_unrecorded(session, moment, undone, rejudging.end_of(session))]
    return [*added, *(_recorded(session, moment, added[0]) if isinstance(added[0], Amended) else ())]


def outcome(before: Session, after: Session, messages: Messages) -> str:
    """What came of a word."""
    old, new = (summary.fines(each) for each in (before, after))
    changes = [("found", fine) for fine in new - old] + [("withdrawn", fine) for fine in old - new]
    said = [
        messages.text(f"settled.{change}", player=player, mistake=messages.text(f"mistake.{mistake}"))
        for change, (_, player, mistake) in changes
    ]
    was, winner = before.outcome.standing.winner, after.outcome.standing.winner
    if winner != was:
        said.append(messages.text("told.win", player=winner) if winner else messages.text("settled.no-win"))
    if after.header.source != LIVE:
        return " ".join([messages.text("settled.again"), *(said or [messages.text("settled.same")])])
    if winner and was:
        return " ".join([*said, messages.text("settled.record")])
    return " ".join(said or [messages.text("settled.noted"), messages.text("settled.same")])


def told(answer: Answer, messages: Messages) -> str:
    match answer.correction:
        case Amended(player=player, mistake=mistake) | Ordered(_, Penalise(player, mistake)) if mistake:
            return messages.text("answer.mistake", player=player, mistake=messages.text(f"mistake.{mistake}"))
        case Amended(card=str(card)):
            return messages.card(card)
        case Amended(player=str(player)):
            return messages.text("answer.who", player=player)
        case Amended(count=int(count)):
            return messages.text("answer.stack", count=count)
        case Amended(no_fine=True):
            return messages.text("review.no-fine")
        case Ordered(_, SetHand(player, cards)):
            return messages.text("did.set-hand", player=player, count=cards)
    return messages.text("answer.nothing")


def _recorded(session: Session, moment: Moment, said: Amended) -> Iterator[Record]:
    """How many cards came, and that no mistake was made, stand in the answer alone."""
    if said.mistake:
        yield fine_on_record(said, session.header)
    elif said.card or said.player:
        yield from _retold(session, moment, said, said.card, said.player, said.at)


def _unrecorded(session: Session, moment: Moment, said: Amended, now: float) -> Iterator[Record]:
    if said.mistake:
        yield from (Withdrawn(now, fine) for fine in moment.fines)
    for line in _following(session.records, said):
        old = line.verdict.ruling if isinstance(line, Withdrawn) and line.verdict.at == moment.at else None
        if isinstance(old, Played | Drawn):
            yield from _retold(session, moment, said, getattr(old, "card", None), old.player, now)


def _retold(
    session: Session, moment: Moment, said: Amended, card: str | None, player: str | None, now: float
) -> Iterator[Record]:
    """The moment's move with this card or this player, whichever `said` is about."""
    outcome = session.outcome
    pile = [each for each in outcome.verdicts if isinstance(each.ruling, Played) and each.ruling.stays]
    for verdict in moment.verdicts:
        if said.card and isinstance(move := verdict.ruling, Played):
            yield from (Withdrawn(now, verdict), replace(verdict, ruling=replace(move, card=card)))
            if pile[-1:] == [verdict] and outcome.standing.top == move.card:
                yield replace(outcome.standing, top=card)
        elif said.player and player and isinstance(either := verdict.ruling, Played | Drawn):
            yield from (Withdrawn(now, verdict), replace(verdict, ruling=replace(either, player=player)))


def _brought_the_win(session: Session, said: Amended | Ordered) -> bool:
    win = next(filter(_is_a_win, session.outcome.verdicts), None)
    return win is not None and (win.event == said.id or any(line is win for line in _following(session.records, said)))


def _is_a_win(record: Record) -> bool:
    return isinstance(record, Verdict) and isinstance(record.ruling, Win)


def _following(records: Sequence[Record], said: Amended | Ordered) -> Iterator[Record]:
    """The lines that came of this input."""
    _, *later = dropwhile(lambda record: record is not said, records)
    return takewhile(lambda record: not isinstance(record, Input), later)
