"""The guarantees that hold however likely a mistake is. Each returns what is unclear, or None if a fine may fall."""

from collections.abc import Iterable

from cocotaki.referee.cards import LAST_CARD, NOISE, TALK
from cocotaki.referee.edition import Windows
from cocotaki.referee.fusion.senses import SHORTEST_CALL, SYLLABLE, Senses, animal_calls, named, overlap
from cocotaki.referee.observations import Heard, Laid
from cocotaki.referee.records import Header
from cocotaki.referee.rulings import Unclear

# A report with less than this is unclear in itself.
PLAIN = 0.85
# Untaught, the listener can be rather sure that one person's miaow is a moo.
PLAIN_UNTAUGHT = 0.99
LONG = 1.2  # seconds of sound that may be several calls
TOO_FAST = 0.9  # seconds between cards that may share a call
# Longer windows give a child more time to call. They must not pin more sounds on a silent card.
USUAL = Windows()


def of_card(seen: Laid, player: str, readable: bool) -> Unclear | None:
    if seen.several:
        return Unclear.STACK
    if not readable:
        return Unclear.CARD
    return Unclear.SEAT if seen.seats.get(player, 0) <= 0.5 else None


def of_missing_call(
    senses: Senses, header: Header, player: str, at: float, call: str, instead: Heard | None
) -> Unclear | None:
    """`instead` is the wrong call that was made, if there was one."""
    window = senses.window(at, call)
    near = senses.within(window)
    others = {each for heard in near for each in animal_calls(heard) if named(heard, each) > 0.5 and heard.until > at}
    reasons = (
        overlap([*senses.deaf, *senses.pauses], *window) > 0,
        # Whichever card or voice it is given to, the right call was made.
        any(named(heard, call) > 0.5 and heard.until > at for heard in near),
        instead is None and call != LAST_CARD and any(_may_hold_another(heard, at) for heard in near),
        call not in header.calls and any(heard.calls.get(NOISE, 0) < PLAIN for heard in near),
        header.is_careful(player) and instead is None,
        instead is not None and len(others) > 1,
        instead is not None and of_stray_call(senses, at, instead, PLAIN if header.taught else PLAIN_UNTAUGHT),
    )
    return Unclear.SOUND if any(reasons) else None


def of_stray_call(senses: Senses, at: float, heard: Heard, plain: float = PLAIN) -> Unclear | None:
    """For a call that the card did not ask for."""
    calls = animal_calls(heard)
    reasons = (
        max([sum(heard.calls.get(call, 0) for call in calls), *(named(heard, call) for call in calls)]) < plain,
        not at - USUAL.call_before <= heard.at <= at + USUAL.call_after,
        # It may be the rest of an earlier call.
        (heard.at < at or heard.until - heard.at < SYLLABLE) and any(map(animal_calls, senses.just_before(heard))),
        overlap([*senses.blind, *senses.pauses], heard.at - USUAL.call_after, heard.until + USUAL.call_before) > 1,
    )
    return Unclear.SOUND if any(reasons) else None


def _may_hold_another(heard: Heard, at: float) -> bool:
    """Whether it is a long sound that reaches up to the landing, and nobody asked the ears what else it holds."""
    return not heard.present and heard.until - heard.at > LONG and heard.at < at + SHORTEST_CALL < heard.until + LONG


def of_count(senses: Senses, at: float, owed: str | None, sure: bool) -> Unclear | None:
    """A card whose call came twice over may hide another, which emptied the hand."""
    calls = [heard for heard in senses.within(senses.window(at)) if owed and named(heard, owed) > 0.5]
    own = [heard for heard in calls if heard.at > at - SHORTEST_CALL]
    return Unclear.HAND if not sure or (own and own[0].until < own[-1].at) else None


def is_speech(senses: Senses, heard: Heard, moved_at: float) -> bool:
    """Laughs, knocks, words to the referee and its own voice are nobody's speech, nor is a call for an unseen card."""
    voice = sum(odds for name, odds in heard.calls.items() if name != NOISE)
    since = min(moved_at, heard.at - USUAL.call_after)
    hidden = overlap([*senses.blind, *senses.pauses], since, heard.until + USUAL.call_before)
    addressed = sum(heard.words.values()) > 1 - PLAIN
    return voice > PLAIN and not addressed and not hidden and not overlap(senses.deaf, heard.at, heard.until)


def was_plainly_called(sounds: Iterable[Heard], call: str) -> bool:
    """If not, whoever accuses the card may have heard better."""
    return any(named(heard, call) >= PLAIN for heard in sounds)


def is_plain_talk(heard: Heard) -> bool:
    return heard.calls.get(TALK, 0) + heard.calls.get(LAST_CARD, 0) > PLAIN
