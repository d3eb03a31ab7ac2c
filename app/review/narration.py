"""A moment in one or two plain sentences: what was done, and what came of it."""

from cocotaki.app.review.summary import Moment
from cocotaki.referee.edition import Mistake
from cocotaki.referee.records import Verdict
from cocotaki.referee.rulings import Doubt, Drawn, Fine, Overlooked, Parade, Returned, Reversal, Win
from cocotaki.referee.wording.messages import Messages

UNKNOWN = "unknown"


def narrate(moment: Moment, messages: Messages) -> str:
    return " ".join(filter(None, (_deed(moment, messages), _result(moment, messages))))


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
