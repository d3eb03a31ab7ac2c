"""The guarantees that hold however likely a mistake is. Each returns what is unclear, or None if a fine may fall."""

from collections.abc import Iterable

from cocotaki.referee.cards import LAST_CARD, NOISE, TALK
from cocotaki.referee.edition import Windows
from cocotaki.referee.fusion.senses import Claims, Senses, Span, overlap
from cocotaki.referee.fusion.sounds import SHORTEST_CALL, SYLLABLE, TAIL, animal_calls, just_before, named
from cocotaki.referee.fusion.voice import Voice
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
    senses: Senses, header: Header, player: str, at: float, call: str, claims: Claims
) -> Unclear | None:
    near = senses.within(senses.window(at, player, call))
    voices = [heard for heard in near if heard.calls.get(NOISE, 0) < PLAIN and heard.until > at]
    reasons = (
        header.is_careful(player),
        # Untaught, the listener often takes a child's call for talk.
        not header.taught and any(heard.likeliest in (TALK, NOISE) for heard in voices),
        call != LAST_CARD and any(_may_hold_another(heard, at) for heard in near),
    )
    return Unclear.SOUND if any(reasons) else _of_call(senses, header, player, at, call, claims)


def of_silence(voice: Voice) -> Unclear | None:
    return None if voice.is_heard_well else Unclear.SOUND


def of_wrong_call(
    senses: Senses, header: Header, player: str, at: float, call: str, instead: Heard, claims: Claims
) -> Unclear | None:
    together = senses.within(Span(instead.at + TAIL, instead.until - TAIL))
    calls = {each for heard in together for each in animal_calls(heard) if named(heard, each) > PLAIN}
    unclear = len(calls) > 1 or not _is_plain(senses, at, instead, PLAIN if header.taught else PLAIN_UNTAUGHT)
    return Unclear.SOUND if unclear else _of_call(senses, header, player, at, call, claims)


def of_call_on_silent(senses: Senses, at: float, heard: Heard) -> Unclear | None:
    """Any call will do here, so it need only be no talk or noise. An early or brief one may be the rest of another."""
    least = 0.5 if heard.calls.get(TALK, 0) + heard.calls.get(NOISE, 0) < 1 - PLAIN and heard.present else PLAIN
    joining = [each for each in senses.within(Span(heard.at, heard.until)) if heard.at < each.at < at]
    earlier = [each for each in (*just_before(heard, senses.sounds), *joining) if animal_calls(each)]
    alike = any(
        named(each, call) <= PLAIN or call in animal_calls(heard) for each in earlier for call in animal_calls(each)
    )
    rest = earlier if heard.until - heard.at < SYLLABLE else heard.at < at and alike
    apart = overlap(
        (deaf for deaf in senses.deaf if deaf.cause == "out-of-step"), min(at, heard.at), max(at, heard.until)
    )
    return Unclear.SOUND if rest or apart or not _is_plain(senses, at, heard, least) else None


def _of_call(senses: Senses, header: Header, player: str, at: float, call: str, claims: Claims) -> Unclear | None:
    window = senses.window(at, player, call)
    near = senses.within(window)
    # In whichever voice. One that began well ahead may be that of the card before.
    right = (heard for heard in near if named(heard, call) > 0.5 and heard.until > at)
    reasons = (
        overlap([*(deaf for deaf in senses.deaf if deaf.cause != "own-voice"), *senses.pauses], *window) > 0,
        any(heard.at > at - SHORTEST_CALL or (heard.at, call) not in claims for heard in right),
        call not in header.calls and any(heard.calls.get(NOISE, 0) < PLAIN for heard in near),
    )
    return Unclear.SOUND if any(reasons) else None


def _is_plain(senses: Senses, at: float, heard: Heard, least: float) -> bool:
    """Whether this was clearly a call, in the card's time, and with no chance of an unseen card that asked for it."""
    calls = animal_calls(heard)
    clear = max([sum(heard.calls.get(call, 0) for call in calls), *(named(heard, call) for call in calls)]) >= least
    in_time = at - USUAL.call_before <= heard.at <= at + USUAL.call_after
    return clear and in_time and not may_be_for_a_hidden_card(senses, heard)


def may_be_for_a_hidden_card(senses: Senses, heard: Heard) -> bool:
    return overlap([*senses.blind, *senses.pauses], heard.at - USUAL.call_after, heard.until + USUAL.call_before) >= 1


def _may_hold_another(heard: Heard, at: float) -> bool:
    """Whether it is a long sound that reaches up to the landing, and nobody asked the ears what else it holds."""
    return not heard.present and heard.until - heard.at > LONG and heard.at < at + SHORTEST_CALL < heard.until + LONG


def is_speech(senses: Senses, heard: Heard, moved_at: float) -> bool:
    """Laughs, knocks and the referee's own voice are nobody's speech, nor is a call for an unseen card.

    Nor is a call that the referee has just told, since children repeat it.
    """
    voice = sum(odds for name, odds in heard.calls.items() if name != NOISE)
    since = min(moved_at, heard.at - USUAL.call_after)
    hidden = overlap([*senses.blind, *senses.pauses], since, heard.until + USUAL.call_before)
    is_told = any(each.call and each.holds(heard) for each in senses.unjudged)
    return voice > PLAIN and not (hidden or is_told) and not overlap(senses.deaf, heard.at, heard.until)


def of_speech(heard: Heard, speaker: str | None) -> Unclear | None:
    """It may be a word to the referee."""
    return Unclear.SPEAKER if not speaker else Unclear.SOUND if sum(heard.words.values()) > 1 - PLAIN else None


def was_plainly_called(sounds: Iterable[Heard], call: str) -> bool:
    """If not, whoever accuses the card may have heard better."""
    return any(named(heard, call) >= PLAIN for heard in sounds)


def is_plain_talk(heard: Heard) -> bool:
    return heard.calls.get(TALK, 0) + heard.calls.get(LAST_CARD, 0) > PLAIN
