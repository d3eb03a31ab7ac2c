"""Which utterances belong to which card."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from cocotaki.referee.cards import LAST_CARD, NOISE, TALK, Card, plain_name
from cocotaki.referee.edition import Windows
from cocotaki.referee.observations import Blind, Deaf, Heard
from cocotaki.referee.records import Clock, Header

# A name with lower odds than this is ruled out; a fine needs every innocent name ruled out.
POSSIBLE = 0.1
# The right call is far more common than any one wrong call, so to name another it must be ruled out more firmly.
CONCEIVABLE = 0.03
# Untaught, the listener can be rather sure that one person's miaow is a moo.
BEYOND_DOUBT = 0.99
# A silent card's own sound is the usual slip, so it needs less proof than another call.
OWN_SOUND = 0.85
# Cards closer than this may share one call.
TOO_FAST = 0.9
# A call that follows the same call within this gap may be its second half, as in "woof woof".
TAIL = 0.35
# One landing is "the nearest" only when it wins by this much.
CLEARLY = 0.25
# Nearly every call begins within this long of its card's landing.
ON_THE_BEAT = 1.1
SHORTEST_CALL = 0.4
# A sound that lasts this long may be several.
LONG = 1.0
# Some people leave a pause of this length within one call.
BREATH = 1.0
MEMORY = 30.0
# Longer windows give a child more time to call. They must not pin more sounds on a silent card.
USUAL = Windows()


class NotYet(Exception):
    """The answer depends on what has not been seen or heard yet."""

    def __init__(self, seen: float, heard: float) -> None:
        self.seen, self.heard = seen, heard


@dataclass(frozen=True, slots=True)
class Landing:
    at: float
    cards: tuple[Card, ...]  # what it may show; empty when it could not be read


@dataclass(frozen=True, slots=True)
class Said:
    """The best guess at what a player said. Only a sure one can bring a fine."""

    words: frozenset[str] = frozenset()
    sure: bool = True
    heard: tuple[Heard, ...] = ()
    masked: bool = False  # other sound fills the place where the right call would be


def fits(heard: Heard, name: str) -> bool:
    return heard.calls.get(name, 0) + max(0.0, 1 - sum(heard.calls.values())) >= POSSIBLE


def call_odds(heard: Heard) -> float:
    """The odds of an animal's sound or the greeting."""
    return sum(odds for name, odds in heard.calls.items() if name not in (TALK, NOISE, LAST_CARD))


class Calls:
    """The last half minute of sounds and landings."""

    def __init__(self, header: Header) -> None:
        self._game, self._windows, self._known = header.game, header.windows, header.calls
        self._heard: list[Heard] = []
        self._deaf: list[Deaf] = []
        self._blind: list[Blind] = []
        self._landings: list[Landing] = []
        self._careful, self._taught = header.careful, header.taught
        self.clock = Clock(0, 0, 0)

    def add(self, item: Heard | Deaf | Blind | Landing) -> None:
        if isinstance(item, Heard):
            self._heard = sorted([*self._heard, item], key=lambda heard: heard.at)
        elif isinstance(item, Deaf):
            self._deaf.append(item)
        elif isinstance(item, Blind):
            self._blind = [*self._blind[-9:], item]
        else:
            self._landings = sorted([*self._landings, item], key=lambda landing: landing.at)

    def forget_before(self, at: float) -> None:
        self._heard = [heard for heard in self._heard if heard.until > at - MEMORY]
        self._deaf = [deaf for deaf in self._deaf if deaf.until > at - MEMORY]
        self._landings = [landing for landing in self._landings if landing.at > at - MEMORY]

    def speaker(self, heard: Heard) -> str | None:
        return next((player for player in self._game.players if plain_name(player) == heard.speaker), None)

    def with_card(self, at: float, card: Card, player: str) -> Said:
        """What `player` said with the card that landed at `at`. Raises NotYet."""
        edition = self._game.edition
        near = [heard for heard in self._within(at, self._windows.call_after) if self.speaker(heard) in (None, player)]
        if owed := edition.call_for(card):
            said = self._sounding(at, owed, near)
        else:
            said = self._silent(at, card, near) if edition.is_silent(card) else Said()
        # A call may belong to a card that was laid unseen.
        return replace(said, sure=False) if any(map(self._while_blind, said.heard)) else said

    def last_card(self, at: float, player: str) -> Said:
        """Whether `player` called his last card with the card that landed at `at`. Its window must be over."""
        after = self._windows.last_card_after
        near = tuple(heard for heard in self._within(at, after) if self.speaker(heard) in (None, player))
        if any(heard.likeliest == LAST_CARD for heard in near):
            return Said(frozenset({LAST_CARD}), heard=near)
        others = [heard for heard in near if not self._only_its_sound(heard, at)]
        possible = any(fits(heard, LAST_CARD) for heard in others) or self._drowned(near, at, after)
        possible |= any(self._unknowable(heard, LAST_CARD) for heard in near)
        return Said(sure=not possible and not self._careful and not self._was_deaf(at, after), heard=near)

    def cards_between(self, start: float, end: float) -> list[Landing]:
        return [landing for landing in self._landings if start <= landing.at <= end]

    def stray_call(self, start: float, end: float, repeats: bool) -> bool:
        """Whether a call between two moves belongs to no card, and is no second voice joining in.

        Without `repeats`, the call before it said again does not count.
        """
        served = self._served_before(end + 0.001)
        taken = [heard for heard in self._heard if heard.at in served]
        unserved = [landing.at for landing in self._landings if landing.at not in served.values()]
        return any(
            call_odds(heard) > 0.5
            and not any(each.at <= heard.at < each.until + TAIL / 2 for each in taken)
            and not any(abs(heard.at - at) < ON_THE_BEAT for at in unserved)
            and (repeats or not self._repeats(heard))
            for heard in self._heard
            if start < heard.at < end
        )

    def spare_call(self, at: float) -> bool:
        """Whether a call came well ahead of a card that turns out not to need it. Raises NotYet."""
        self._await(heard=at - TAIL)
        served = self._served_before(at)
        ahead = (h for h in self._heard if at - 2 * ON_THE_BEAT < h.at < at - TAIL and h.at not in served)
        early = [heard for heard in ahead if call_odds(heard) > 0.5 and self._lead(heard, at) > 0]
        owed = self._owed_at(at)
        if not early or early[0].likeliest not in owed:
            return bool(early)
        self._await(heard=at + ON_THE_BEAT)
        return any(h.likeliest in owed and early[0].until <= h.at < at + ON_THE_BEAT for h in self._heard)

    def twice(self, at: float) -> bool:
        """Whether the card that landed at `at` had its call twice over, one after the other."""
        near = self._within(at, self._windows.call_after)
        own = [heard for heard in near if heard.likeliest in self._owed_at(at) and self._lead(heard, at) > 0]
        return bool(own) and own[0].until < own[-1].at

    def is_free_speech(self, heard: Heard) -> bool:
        """Whether this was surely speech that no card accounts for. Raises NotYet."""
        if fits(heard, NOISE) or any(deaf.at < heard.until and heard.at < deaf.until for deaf in self._deaf):
            return False
        self._await(seen=heard.until + self._windows.call_before)
        if self._while_blind(heard):
            return False
        around = [landing for landing in self._landings if self._in_window(heard, landing.at, self._windows.call_after)]
        if around and call_odds(heard) >= POSSIBLE:
            return False
        is_silent = self._game.edition.is_silent
        return all(landing.cards and all(map(is_silent, landing.cards)) for landing in around)

    def _sounding(self, at: float, owed: str, near: list[Heard]) -> Said:
        served = self._served_before(at)
        free = [heard for heard in near if heard.at not in served and not self._left_over(heard, at, served)]
        if clear := [heard for heard in free if heard.likeliest == owed]:
            return Said(frozenset({owed}), heard=tuple(clear[:1]))
        self._await(heard=at + self._windows.call_after)
        shared = [heard for heard in near if heard.at in served and fits(heard, owed)]
        own = [heard for heard in free if call_odds(heard) > 0.5 and self._lead(heard, at) > 0]
        own = [heard for heard in own if not self._echoes(heard, at)]
        words = frozenset(heard.likeliest for heard in own)
        if any(at - served[heard.at] < TOO_FAST for heard in shared):
            if own:
                self._await(seen=own[0].at + self._windows.call_before)  # it may be the next card's
            if not own or self._needed_later(own[0], at):
                return Said(sure=False, heard=tuple(shared), masked=True)

        unsure = (
            any(fits(heard, owed) or self._unknowable(heard, owed) for heard in free)
            or (not words and any(heard.until > at or self._lead(heard, at) > -CLEARLY for heard in shared))
            or any(heard.calls.get(owed, 0) >= CONCEIVABLE for heard in own)
            or (not self._taught and any(heard.calls[heard.likeliest] < BEYOND_DOUBT for heard in own))
            or len(words) > 1
            or (not words and self._drowned(free, at, ON_THE_BEAT))
            or (not words and any(self._may_hold_another(heard, at) for heard in near))
            or (self._careful and not words)
            or self._was_deaf(at, self._windows.call_after)
        )
        merged = any(heard.until > at + SHORTEST_CALL and heard.likeliest == owed for heard in shared)
        mumbled = any(fits(heard, owed) and abs(heard.at - at) < ON_THE_BEAT for heard in free)
        masked = not words and (merged or mumbled or any(self._fills_the_beat(heard, at) for heard in free))
        return Said(words, not unsure and not masked, tuple(free), masked)

    def _silent(self, at: float, card: Card, near: list[Heard]) -> Said:
        served = self._served_before(at)
        suspects = [heard for heard in near if heard.at not in served and call_odds(heard) > 0.5]
        self._await(heard=at + self._windows.call_after)
        if suspects:
            # The next card may yet land and need this call.
            self._await(seen=suspects[0].at + self._windows.call_before + CLEARLY)
        own = [heard for heard in suspects if self._lead(heard, at) > -CLEARLY and not self._needed_later(heard, at)]
        sure = [
            heard
            for heard in own
            if (call_odds(heard) > 1 - POSSIBLE or heard.calls.get(card.animal, 0) > OWN_SOUND)
            and at - min(self._windows.call_before, USUAL.call_before) <= heard.at <= at + USUAL.call_after
            and (abs(heard.at - at) < ON_THE_BEAT or fits(heard, card.animal))
            and self._lead(heard, at) > CLEARLY
            and not self._is_tail(heard, served)
            and not self._echoes(heard, at)
            and not (heard.at < at - 2 * CLEARLY and self._may_go_on(heard))
        ]
        if sure and sure[0] is not suspects[0]:
            self._await(seen=sure[0].at + self._windows.call_before + CLEARLY)
        words = frozenset(heard.likeliest for heard in own) - {TALK, NOISE, LAST_CARD}
        masked = not sure and all(self._left_over(heard, at, served) or self._echoes(heard, at) for heard in own)
        return Said(words, not own or (bool(sure) and len(words) == 1), tuple(own), masked)

    def _served_before(self, at: float) -> dict[float, float]:
        """Utterance time to landing time: each earlier card takes the first call that will do for it."""
        served: dict[float, float] = {}
        for landing in self._landings:
            if landing.at >= at:
                break
            free = [heard for heard in self._options(landing) if heard.at not in served]
            clear = [heard for heard in free if heard.likeliest in self._owed(landing)]
            if landing.cards and free:
                served[(clear or free)[0].at] = landing.at
        return served

    def _only_its_sound(self, heard: Heard, at: float) -> bool:
        """Whether this is the call that the card at `at` asks for, and too short to hold another."""
        return heard.until - heard.at < LONG and any(heard.calls.get(call, 0) > 0.5 for call in self._owed_at(at))

    def _left_over(self, heard: Heard, at: float, served: dict[float, float]) -> bool:
        """Whether this is more of the call of an earlier card, being well ahead of this one and nearer to that."""
        ahead = at - heard.at
        return ahead > ON_THE_BEAT and any(abs(heard.at - earlier) < ahead - CLEARLY for earlier in served.values())

    def _may_go_on(self, heard: Heard) -> bool:
        """Whether a card or a voice came shortly before, so that this may be the rest of an earlier call."""
        voices = (e for e in self._heard if e.calls.get(TALK, 0) + e.calls.get(NOISE, 0) < 0.5)
        card = bool(self.cards_between(heard.at - USUAL.call_after, heard.at))
        return card or any(e.at < heard.at < e.until + BREATH for e in voices)

    def _repeats(self, heard: Heard) -> bool:
        return any(e.likeliest == heard.likeliest and e.at < heard.at < e.until + BREATH for e in self._heard)

    def _echoes(self, heard: Heard, at: float) -> bool:
        """Whether an earlier card's call was only said again: before this card came, or as a last syllable."""
        owed = {call for landing in self.cards_between(at - MEMORY, at)[-2:-1] for call in self._owed(landing)}
        mere_tail = heard.at < at or heard.until - heard.at < SHORTEST_CALL
        return mere_tail and heard.likeliest in owed and self._repeats(heard)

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
        later = [landing for landing in self._landings if landing.at > at and heard in self._options(landing)]
        others = {
            other.at
            for landing in later
            for other in self._options(landing)
            if heard.until - TAIL / 2 < other.at < landing.at + max(ON_THE_BEAT, landing.at - heard.at)
            and call_odds(other) > 0.5
        }
        if len(others) >= len(later):
            return False
        self._await(heard=later[-1].at + self._windows.call_after)
        return True

    def _owed(self, landing: Landing) -> set[str]:
        return {call for card in landing.cards if (call := self._game.edition.call_for(card))}

    def _owed_at(self, at: float) -> set[str]:
        return {call for landing in self.cards_between(at, at) for call in self._owed(landing)}

    def _options(self, landing: Landing) -> list[Heard]:
        """The utterances that could be this card's call."""
        near = self._within(landing.at, self._windows.call_after)
        if not landing.cards:
            return [heard for heard in near if call_odds(heard) >= POSSIBLE]
        return [heard for heard in near if any(fits(heard, call) for call in self._owed(landing))]

    def _lead(self, heard: Heard, at: float) -> float:
        """By how many seconds the landing at `at` is nearer to the utterance than any other."""
        others = [abs(heard.at - landing.at) for landing in self._landings if landing.at != at]
        return min(others, default=MEMORY) - abs(heard.at - at)

    def _is_tail(self, heard: Heard, served: Collection[float]) -> bool:
        return any(
            head.at in served and head.likeliest == heard.likeliest and head.at < heard.at < head.until + TAIL
            for head in self._heard
        )

    def _unknowable(self, heard: Heard, call: str) -> bool:
        """Any voice may be a call that the listener was never taught."""
        return call not in self._known and heard.calls.get(NOISE, 0) < 1 - POSSIBLE

    def _in_window(self, sound: Heard | Deaf, at: float, after: float) -> bool:
        return sound.until >= at - self._windows.call_before and sound.at <= at + after

    def _within(self, at: float, after: float) -> list[Heard]:
        return [heard for heard in self._heard if self._in_window(heard, at, after)]

    def _while_blind(self, heard: Heard) -> bool:
        before, after = self._windows.call_before, self._windows.call_after
        return any(blind.at - before <= heard.until and heard.at <= blind.until + after for blind in self._blind)

    def _was_deaf(self, at: float, after: float) -> bool:
        return any(self._in_window(deaf, at, after) for deaf in self._deaf)

    def _await(self, seen: float = 0, heard: float = 0) -> None:
        if self.clock.seen < seen or self.clock.heard < heard:
            raise NotYet(seen, heard)
