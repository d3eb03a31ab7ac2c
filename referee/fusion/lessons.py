"""What a move teaches the table model. A child's voice is learnt only from a card that is surely his."""

from collections.abc import Sequence

from cocotaki.referee.cards import NOISE, TALK
from cocotaki.referee.fusion import voice
from cocotaki.referee.fusion.hypothesis import Hypothesis, Moment, probability, shares
from cocotaki.referee.fusion.learning import TableModel
from cocotaki.referee.fusion.model import ANIMALS
from cocotaki.referee.fusion.senses import Senses, Span, overlap
from cocotaki.referee.fusion.sounds import SHORTEST_CALL, just_before, named
from cocotaki.referee.observations import Drew, Heard, Laid

SETTLED = 0.9


def of_move(model: TableModel, senses: Senses, seen: Laid | Drew, since: float, hypotheses: list[Hypothesis]) -> None:
    moment = Moment(seen.at, seen.id)
    if not overlap([*senses.blind, *senses.no_draw_pile], since, seen.at):
        unseen = probability(hypotheses, lambda each: (note := each.note(moment)) and note.unseen)
        model.learn("unseen_near" if senses.hand_near(since, seen.at) > 0.5 else "unseen_in_calm", unseen)
    model.assume(stack=sum(each.stack * each.weight for each in hypotheses))


def of_debts(model: TableModel, senses: Senses, before: Hypothesis, after: Hypothesis) -> None:
    for debt in (after.debt(each.player) for each in before.debts if each.is_due):
        if debt and not debt.is_due and not senses.no_draw_pile:
            model.learn("unpaid", model.rates.never_paid * debt.lapsed)


def of_strays(
    model: TableModel, senses: Senses, gone: Sequence[Heard], seconds: float, hypotheses: list[Hypothesis]
) -> None:
    model.learn("chatter", sum(heard.calls.get(TALK, 0) + heard.calls.get(NOISE, 0) for heard in gone), seconds)
    strays = sum(each.weight * senses.strayed(heard, each.claims) for heard in gone for each in hypotheses)
    model.learn("stray_call", strays / ANIMALS, seconds)
    for heard in (heard for heard in gone if heard.likeliest not in (TALK, NOISE)):
        again = [each for each in senses.sounds if each.at > heard.until and just_before(each, [heard])]
        twice = [each.at for each in again if named(each, heard.likeliest) > 0.5][:1]
        claimed = [(each.weight, {at for at, _ in each.claims}) for each in hypotheses]
        cards = [(weight, starts) for weight, starts in claimed if heard.at in starts]
        model.learn("repeats", sum(w for w, starts in cards if set(twice) - starts), sum(w for w, _ in cards))


def of_voice(model: TableModel, senses: Senses, moment: Moment, hypotheses: list[Hypothesis]) -> str | None:
    """Returns the player of this card, if it shows that he is too soft."""
    owed, share = next(iter(shares(hypotheses, lambda each: _owed(each, moment)).items()))
    if owed is None or share < SETTLED:
        return None
    (player, call), at = owed, moment.at
    made = shares(hypotheses, lambda each: _made(each, moment))
    silent, before = made.pop(None, 0), model.voice(player).lost
    if silent < 1 - SETTLED and (heard := next((each for each in senses.sounds if each.at == next(iter(made))), None)):
        model.note_voice(at, player, voice.of_call(heard.margin, heard.at - at), heard.at - at)
    else:
        explained = model.rates.no_call + model.rates.wrong_call + senses.hidden(at, call, player)
        model.note_voice(at, player, voice.of_silence(min(1.0, explained + 1 - silent)))
    on_the_beat = senses.within(Span(at - SHORTEST_CALL, at + 2 * SHORTEST_CALL))
    was_loud = any(each.likeliest != NOISE and voice.is_loud(each.margin) for each in on_the_beat)
    return player if model.voice(player).lost > max(before, voice.TOO_SOFT) and not was_loud else None


def of_lost_call(model: TableModel, at: float, player: str) -> None:
    """People say that he did call."""
    model.note_voice(at, player, voice.of_silence(model.rates.unheard))
    model.learn("unheard", 1)


def _owed(hypothesis: Hypothesis, moment: Moment) -> tuple[str, str] | None:
    note, player = hypothesis.note(moment), hypothesis.mover(moment)
    is_judged = note and not (note.fault and note.fault.mistake.forbids_card)
    return (player, note.why.call) if is_judged and note and player and note.why.call else None


def _made(hypothesis: Hypothesis, moment: Moment) -> float | None:
    """The start of the sound that was his call, be it the right one or not."""
    sounds = note.why.heard if (note := hypothesis.note(moment)) else ()
    claimed = len(sounds) == 1 and any(at == sounds[0].at for at, _ in hypothesis.claims)
    return sounds[0].at if claimed else None
