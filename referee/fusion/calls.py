"""What a player said with a card, and how sure that is."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from cocotaki.referee.cards import LAST_CARD, NOISE, TALK, Card, plain_name
from cocotaki.referee.edition import Windows
from cocotaki.referee.fusion.timeline import (
    CLEARLY,
    ON_THE_BEAT,
    POSSIBLE,
    SHORTEST_CALL,
    TAIL,
    Timeline,
    call_odds,
    fits,
)
from cocotaki.referee.observations import Heard
from cocotaki.referee.records import Header

# The right call is far more common than any one wrong call, so to name another it must be ruled out more firmly.
CONCEIVABLE = 0.03
# Untaught, the listener can be rather sure that one person's miaow is a moo.
BEYOND_DOUBT = 0.99
# A silent card's own sound is the usual slip, so it needs less proof than another call.
OWN_SOUND = 0.85
# Cards closer than this may share one call.
TOO_FAST = 0.9
# A sound that lasts this long may be several.
LONG = 1.0
# Longer windows give a child more time to call. They must not pin more sounds on a silent card.
USUAL = Windows()


@dataclass(frozen=True, slots=True)
class Said:
    """The best guess at what a player said. Only a sure one can bring a fine."""

    words: frozenset[str] = frozenset()
    sure: bool = True
    heard: tuple[Heard, ...] = ()
    masked: bool = False  # other sound fills the place where the right call would be


class Calls:
    def __init__(self, header: Header, recent: Timeline) -> None:
        self._game, self._windows, self._known = header.game, header.windows, header.calls
        self._careful, self._taught, self._recent = header.careful, header.taught, recent

    def speaker(self, heard: Heard) -> str | None:
        return next((player for player in self._game.players if plain_name(player) == heard.speaker), None)

    def with_card(self, at: float, card: Card, player: str) -> Said:
        """What `player` said with the card that landed at `at`. Raises NotYet."""
        edition = self._game.edition
        near = self._may_be_from(player, at, self._windows.call_after)
        if owed := edition.call_for(card):
            said = self._sounding(at, owed, near)
        else:
            said = self._silent(at, card, near) if edition.is_silent(card) else Said()
        # A call may belong to a card that was laid unseen.
        return replace(said, sure=False) if any(map(self._recent.while_blind, said.heard)) else said

    def last_card(self, at: float, player: str) -> Said:
        """Whether `player` called his last card with the card that landed at `at`. Its window must be over."""
        after = self._windows.last_card_after
        near = tuple(self._may_be_from(player, at, after))
        if any(heard.likeliest == LAST_CARD for heard in near):
            return Said(frozenset({LAST_CARD}), heard=near)
        others = [heard for heard in near if not self._only_its_sound(heard, at)]
        possible = any(fits(heard, LAST_CARD) for heard in others) or self._drowned(near, at, after)
        possible |= any(self._unknowable(heard, LAST_CARD) for heard in near)
        return Said(sure=not possible and not self._careful and not self._recent.was_deaf(at, after), heard=near)

    def stray_call(self, start: float, end: float, repeats: bool) -> bool:
        """Whether a call between two moves belongs to no card, and is no second voice joining in.

        Without `repeats`, the call before it said again does not count.
        """
        served = self._recent.served_before(end + 0.001)
        taken = [heard for heard in self._recent.heard if heard.at in served]
        unserved = [landing.at for landing in self._recent.landings if landing.at not in served.values()]
        return any(
            call_odds(heard) > 0.5
            and not any(each.at <= heard.at < each.until + TAIL / 2 for each in taken)
            and not any(abs(heard.at - at) < ON_THE_BEAT for at in unserved)
            and (repeats or not self._recent.repeats(heard))
            for heard in self._recent.heard
            if start < heard.at < end
        )

    def spare_call(self, at: float) -> bool:
        """Whether a call came well ahead of a card that turns out not to need it. Raises NotYet."""
        self._recent.wait_for(heard=at - TAIL)
        served = self._recent.served_before(at)
        ahead = (h for h in self._recent.heard if at - 2 * ON_THE_BEAT < h.at < at - TAIL and h.at not in served)
        early = [heard for heard in ahead if call_odds(heard) > 0.5 and self._recent.lead(heard, at) > 0]
        owed = self._recent.owed_at(at)
        if not early or early[0].likeliest not in owed:
            return bool(early)
        self._recent.wait_for(heard=at + ON_THE_BEAT)
        return any(h.likeliest in owed and early[0].until <= h.at < at + ON_THE_BEAT for h in self._recent.heard)

    def twice(self, at: float) -> bool:
        """Whether the card that landed at `at` had its call twice over, one after the other."""
        near, owed = self._recent.within(at, self._windows.call_after), self._recent.owed_at(at)
        own = [heard for heard in near if heard.likeliest in owed and self._recent.lead(heard, at) > 0]
        return bool(own) and own[0].until < own[-1].at

    def is_free_speech(self, heard: Heard) -> bool:
        """Whether this was surely speech that no card accounts for. Raises NotYet."""
        if fits(heard, NOISE) or any(deaf.at < heard.until and heard.at < deaf.until for deaf in self._recent.deaf):
            return False
        self._recent.wait_for(seen=heard.until + self._windows.call_before)
        if self._recent.while_blind(heard):
            return False
        around = [
            landing
            for landing in self._recent.landings
            if self._recent.in_window(heard, landing.at, self._windows.call_after)
        ]
        if around and call_odds(heard) >= POSSIBLE:
            return False
        is_silent = self._game.edition.is_silent
        return all(landing.cards and all(map(is_silent, landing.cards)) for landing in around)

    def _may_be_from(self, player: str, at: float, after: float) -> list[Heard]:
        return [heard for heard in self._recent.within(at, after) if self.speaker(heard) in (None, player)]

    def _sounding(self, at: float, owed: str, near: list[Heard]) -> Said:
        served = self._recent.served_before(at)
        free = [heard for heard in near if heard.at not in served and not self._recent.left_over(heard, at, served)]
        if clear := [heard for heard in free if heard.likeliest == owed]:
            return Said(frozenset({owed}), heard=tuple(clear[:1]))
        self._recent.wait_for(heard=at + self._windows.call_after)
        shared = [heard for heard in near if heard.at in served and fits(heard, owed)]
        own = [heard for heard in free if call_odds(heard) > 0.5 and self._recent.lead(heard, at) > 0]
        own = [heard for heard in own if not self._recent.echoes(heard, at)]
        words = frozenset(heard.likeliest for heard in own)
        if any(at - served[heard.at] < TOO_FAST for heard in shared):
            if own:
                self._recent.wait_for(seen=own[0].at + self._windows.call_before)  # it may be the next card's
            if not own or self._needed_later(own[0], at):
                return Said(sure=False, heard=tuple(shared), masked=True)

        unsure = (
            any(fits(heard, owed) or self._unknowable(heard, owed) for heard in free)
            or (not words and any(heard.until > at or self._recent.lead(heard, at) > -CLEARLY for heard in shared))
            or any(heard.calls.get(owed, 0) >= CONCEIVABLE for heard in own)
            or (not self._taught and any(heard.calls[heard.likeliest] < BEYOND_DOUBT for heard in own))
            or len(words) > 1
            or (not words and self._drowned(free, at, ON_THE_BEAT))
            or (not words and any(self._may_hold_another(heard, at) for heard in near))
            or (self._careful and not words)
            or self._recent.was_deaf(at, self._windows.call_after)
        )
        merged = any(heard.until > at + SHORTEST_CALL and heard.likeliest == owed for heard in shared)
        mumbled = any(fits(heard, owed) and abs(heard.at - at) < ON_THE_BEAT for heard in free)
        masked = not words and (merged or mumbled or any(self._fills_the_beat(heard, at) for heard in free))
        return Said(words, not unsure and not masked, tuple(free), masked)

    def _silent(self, at: float, card: Card, near: list[Heard]) -> Said:
        served = self._recent.served_before(at)
        suspects = [heard for heard in near if heard.at not in served and call_odds(heard) > 0.5]
        self._recent.wait_for(heard=at + self._windows.call_after)
        if suspects:
            # The next card may yet land and need this call.
            self._recent.wait_for(seen=suspects[0].at + self._windows.call_before + CLEARLY)
        own = [
            heard for heard in suspects if self._recent.lead(heard, at) > -CLEARLY and not self._needed_later(heard, at)
        ]
        sure = [
            heard
            for heard in own
            if (call_odds(heard) > 1 - POSSIBLE or heard.calls.get(card.animal, 0) > OWN_SOUND)
            and at - min(self._windows.call_before, USUAL.call_before) <= heard.at <= at + USUAL.call_after
            and (abs(heard.at - at) < ON_THE_BEAT or fits(heard, card.animal))
            and self._recent.lead(heard, at) > CLEARLY
            and not self._recent.is_tail(heard, served)
            and not self._recent.echoes(heard, at)
            and not (heard.at < at and self._recent.follows_a_voice(heard))
            and not (heard.at < at - 2 * CLEARLY and self._recent.cards_between(heard.at - USUAL.call_after, heard.at))
        ]
        if sure and sure[0] is not suspects[0]:
            self._recent.wait_for(seen=sure[0].at + self._windows.call_before + CLEARLY)
        words = frozenset(heard.likeliest for heard in own) - {TALK, NOISE, LAST_CARD}
        masked = not sure and all(
            self._recent.left_over(heard, at, served) or self._recent.echoes(heard, at) for heard in own
        )
        return Said(words, not own or (bool(sure) and len(words) == 1), tuple(own), masked)

    def _only_its_sound(self, heard: Heard, at: float) -> bool:
        """Whether this is the call that the card at `at` asks for, and too short to hold another."""
        return heard.until - heard.at < LONG and any(
            heard.calls.get(call, 0) > 0.5 for call in self._recent.owed_at(at)
        )

    def _drowned(self, sounds: Iterable[Heard], at: float, after: float) -> bool:
        """Whether talk or laughter went on long enough, at the right moment, to hide a call."""
        return any(
            call_odds(heard) < 0.5
            and heard.until - heard.at > (2 * SHORTEST_CALL if heard.at < at < heard.until else LONG)
            and min(heard.until, at + after + SHORTEST_CALL) - max(heard.at, at - ON_THE_BEAT) > SHORTEST_CALL
            for heard in sounds
        )

    def _may_hold_another(self, heard: Heard, at: float) -> bool:
        """Whether an early call for this card may have run together with the call before it."""
        gap = at - heard.until
        return gap < ON_THE_BEAT - SHORTEST_CALL and heard.until - heard.at > LONG + max(0, gap - TAIL)

    def _fills_the_beat(self, heard: Heard, at: float) -> bool:
        return heard.until - heard.at > LONG and heard.at < at + SHORTEST_CALL < heard.until

    def _needed_later(self, heard: Heard, at: float) -> bool:
        """Whether the later cards that this call could serve are short of calls without it."""
        later = [
            landing for landing in self._recent.landings if landing.at > at and heard in self._recent.options(landing)
        ]
        others = {
            other.at
            for landing in later
            for other in self._recent.options(landing)
            if heard.until - TAIL / 2 < other.at < landing.at + max(ON_THE_BEAT, landing.at - heard.at)
            and call_odds(other) > 0.5
        }
        if len(others) >= len(later):
            return False
        self._recent.wait_for(heard=later[-1].at + self._windows.call_after)
        return True

    def _unknowable(self, heard: Heard, call: str) -> bool:
        """Any voice may be a call that the listener was never taught."""
        return call not in self._known and heard.calls.get(NOISE, 0) < 1 - POSSIBLE
