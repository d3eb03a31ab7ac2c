"""The evidence that is stored with a fine or a doubt, so that a review can say why."""

from dataclasses import replace

from cocotaki.referee.edition import Mistake
from cocotaki.referee.fusion.hypothesis import Fault, Hypothesis, Moment, Note, shares
from cocotaki.referee.records import Evidence
from cocotaki.referee.rulings import Played, Rival, Unclear

# What a doubt is about, by the best rival of its mistake.
UNCLEAR = {
    Rival.OTHER_CARD: Unclear.CARD,
    Rival.NO_MOVE: Unclear.CARD,
    Rival.OTHER_PLAYER: Unclear.SEAT,
    Rival.UNSEEN_MOVE: Unclear.TURN,
    Rival.OTHER_TURN: Unclear.TURN,
    Rival.OTHER_COUNT: Unclear.HAND,
    Rival.RIGHT_CALL: Unclear.SOUND,
    None: Unclear.SOUND,
}


def evidence(hypotheses: list[Hypothesis], moment: Moment, fault: Fault) -> Evidence:
    blamed = next(note for each in hypotheses if (note := each.note(moment)) and each.fault(moment) == fault)
    rivals = shares(hypotheses, lambda each: _rival(each, blamed, fault))
    share = rivals.pop(None)
    rival = next(iter(rivals), None)
    return replace(
        blamed.why,
        probability=round(share, 3),
        rival=rival,
        rival_probability=round(rivals[rival], 3) if rival else None,
    )


def _rival(hypothesis: Hypothesis, blamed: Note, fault: Fault) -> Rival | None:
    """How this hypothesis clears the player; None if it does not."""
    note = hypothesis.note(blamed.moment) or Note(blamed.moment)
    if note.fault and note.fault.player == fault.player:
        return None
    mine, theirs = (next((r for r in each.rulings if isinstance(r, Played)), None) for each in (note, blamed))
    if theirs and mine != theirs:
        return Rival.NO_MOVE if not mine else Rival.OTHER_PLAYER if mine.player != theirs.player else Rival.OTHER_CARD
    if note.unseen:
        return Rival.UNSEEN_MOVE
    if fault.mistake is Mistake.NO_LAST_CARD and hypothesis.state.hand(str(fault.player)) != 1:
        return Rival.OTHER_COUNT
    if fault.mistake.forbids_card:
        return Rival.OTHER_TURN if fault.mistake is Mistake.OUT_OF_TURN else Rival.OTHER_CARD
    return Rival.RIGHT_CALL
