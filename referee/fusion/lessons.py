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
    player, sure = next(iter(shares(hypotheses, lambda each: each.mover(moment)).items()))
    if player is None or sure < SETTLED:
        return None
    at, before, sounds = moment.at, model.voice(player), {heard.at: heard for heard in senses.sounds}

    def told(start: float | None, owed: str | None) -> voice.Likelihoods:
        if start is not None and (heard := sounds.get(start)):
            return voice.of_call(heard.margin, model.joined(heard.margin, start - at))
        explained = model.rates.no_call + senses.hidden(at, owed, player) if owed else 1
        return voice.of_silence(min(1.0, explained))

    accounts = shares(hypotheses, lambda each: _said(each, moment, player))
    (start, _), share = next(iter(accounts.items()))
    delay = start - at if start is not None and share >= SETTLED else None
    model.note_voice(at, player, before.mixture((share, told(*said)) for said, share in accounts.items()), delay)
    if delay is not None and start in sounds and (margin := sounds[start].margin) is not None:
        model.note_margin(margin)
    on_the_beat = senses.within(Span(at - SHORTEST_CALL, at + 2 * SHORTEST_CALL))
    was_loud = any(each.likeliest != NOISE and voice.is_loud(each.margin) for each in on_the_beat)
    return player if model.voice(player).lost > max(before.lost, voice.TOO_SOFT) and not was_loud else None


def of_lost_call(model: TableModel, at: float, player: str) -> None:
    """People say that he did call."""
    model.note_voice(at, player, voice.of_silence(model.rates.unheard))
    model.learn("unheard", 1)


def _said(hypothesis: Hypothesis, moment: Moment, player: str) -> tuple[float | None, str | None]:
    """The start of the sound that was his call, or else the call that he owed."""
    note = hypothesis.note(moment)
    if note is None or hypothesis.mover(moment) != player:
        return None, None
    if note.called:
        return note.called.at, None
    return None, None if note.fault and note.fault.mistake.forbids_card else note.why.call
