"""When a doubt is worth a grown-up's tap, and when play has overtaken it."""

from cocotaki.referee.acts import Protest
from cocotaki.referee.cards import Card
from cocotaki.referee.edition import Edition, Mistake
from cocotaki.referee.history.undoing import History
from cocotaki.referee.records import Amended, Answered, Ordered, Record, Signal, Verdict, Withdrawn
from cocotaki.referee.rules import fits
from cocotaki.referee.rulings import Doubt, Drawn, Fine, Played, Unclear, Win


def named_misfit(record: Record, history: History, edition: Edition) -> Verdict | None:
    """The doubt that is left when people name a card that does not fit: another may lie beneath it.

    The referee logs that doubt only when its time is up, but people are at the page now.
    """
    if not (isinstance(record, Amended) and record.card and record.id in history.stood_before):
        return None
    before = [each for each in history.stood_before[record.id] if record.concerns(each.event, each.at)]
    since = [each.ruling for each in history.verdicts if record.concerns(each.event, each.at)]
    is_open = any(record.concerns(sight.id, sight.at) for sight in history.unruled) or any(
        isinstance(each, Doubt) and each.about is Unclear.STACK and not each.asked for each in since
    )
    for verdict in before if is_open and not any(isinstance(each, Fine) for each in since) else ():
        play, top = verdict.ruling, verdict.why.top
        if isinstance(play, Played) and top and not fits(Card.parse(record.card), Card.parse(top), edition):
            doubt = Doubt(Unclear.STACK, play.player, Mistake.NO_MATCH, card=record.card)
            return Verdict(verdict.at, doubt, event=verdict.event)
    return None


def is_moot(record: Record, doubt: Verdict) -> bool:
    """Whether this settles the question about a doubt, or changes what it is about."""
    about = doubt.ruling.about if isinstance(doubt.ruling, Doubt) else None
    match record:
        case Answered() | Amended():
            return record.concerns(doubt.event, doubt.at)
        case Withdrawn(_, verdict):
            return verdict == doubt
        case Signal(_, "both-stand", _, event):
            return event == doubt.event
        case Verdict(_, Played(_, str(card))) if record.event == doubt.event and about is Unclear.STACK:
            return getattr(doubt.ruling, "card", None) not in (None, card)  # it was another card after all
        case Ordered(_, Protest()):
            return False  # a shout settles nothing
        case Ordered() | Verdict(_, Fine() | Win()):
            return True
        case Verdict(at, ruling) if at > doubt.at and (moved := mover(record)):
            is_covered = about is Unclear.CARD and isinstance(ruling, Played)
            return moved == getattr(doubt.ruling, "player", None) or about is Unclear.WIN or is_covered
    return False


def mover(verdict: Verdict) -> str | None:
    """Picking up cards out of turn is no move."""
    match verdict.ruling:
        case Played(player) | Drawn(player, _, True):
            return player
    return None
