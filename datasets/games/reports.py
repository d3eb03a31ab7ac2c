"""What eyes and ears would report of a simulated family, without pixels or samples, and with faults put in."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from numpy.random import Generator

from cocotaki.datasets.deck import builtin
from cocotaki.datasets.games.script import LAUGH, SQUARE, Deed, Script, Sound
from cocotaki.referee.cards import NOISE, TALK, WORDS, Card
from cocotaki.referee.observations import Blind, Clear, Deaf, Drew, Heard, Laid, Observation, Odds, Opened, TakenBack
from cocotaki.referee.records import Clock

# A right report comes with these odds. A wrong one comes with odds in the range, and gives the rest to the truth.
RIGHT_ODDS, WRONG_ODDS = 0.9995, (0.5, 0.95)
# Seconds for which a hand is near the piles, before and after a move, and during a fidget.
ARM_BEFORE, ARM_AFTER, FIDGET = 0.6, 0.5, 2.5
SHORTEST_CLEAR = 1.0
TICK, SIGHT_LAG = 0.2, 0.4  # seconds
FAINTEST = 0.02  # the peak of the faintest call that is heard; anything softer leaves no trace


@dataclass(frozen=True, slots=True)
class Faults:
    """The chance for each observation."""

    unseen: float = 0  # it leaves no trace, except that the table is not clear
    unheard: float = 0  # it leaves no trace at all
    wrong: float = 0  # the neighbour's arm, a card of another colour, another call
    hidden: float = 0  # something hides the piles during a move, and the eyes say so
    ghost: float = 0  # a card brings a reach for the draw pile that took nothing
    drowned: float = 0  # a call that other sound overlaps is no utterance of its own, and is only perhaps found in it
    bare: bool = False  # the source reports no `Clear`, no `Heard.present` and no `Drew.cards`


NOISY = Faults(unseen=0.005, wrong=0.02, hidden=0.01, ghost=0.1, drowned=0.7)


def reports(script: Script, faults: Faults, rng: Generator) -> list[Observation]:
    """Of a game that is over."""
    reporter = Reporter(script, faults, rng, {sound.word for sound in script.sounds})
    return [item for item in reporter.until(math.inf) if not isinstance(item, Clock)]


def known_at(item: Observation) -> float:
    if isinstance(item, Heard | Deaf):
        return item.until + TICK
    return (item.until if isinstance(item, Clear) else item.at) + SIGHT_LAG


class Reporter:
    """It follows a script as that grows."""

    def __init__(self, script: Script, faults: Faults, rng: Generator, words: Iterable[str]) -> None:
        """`words` are all that the family may say."""
        self._script, self._faults, self._rng = script, faults, rng
        self._calls = sorted({*words, TALK, NOISE} - {LAUGH, *WORDS})
        self._waiting: list[Observation] = [Opened(0, {str(script.deal.top): 1})]
        self._sounding: list[Sound] = []
        self._own_voice: list[Deaf] = []
        self._deeds = self._sounds = 0
        self._calm_from = 0.0
        self._beneath: tuple[str, ...] = ()  # the top card hides these, which were never reported

    def referee_speaks(self, at: float, until: float) -> None:
        self._own_voice.append(Deaf(at, until, "own-voice"))
        self._waiting.append(self._own_voice[-1])

    def sees_a_move_coming(self, now: float) -> bool:
        """Whether a hand is near the piles."""
        return any(deed.at - ARM_BEFORE <= now < deed.at + ARM_AFTER for deed in self._script.deeds[-4:])

    def until(self, now: float) -> list[Observation | Clock]:
        """What has become known since the last call, and the clock."""
        script = self._script
        self._waiting += (sight for deed in script.deeds[self._deeds :] for sight in self._sights(deed))
        self._sounding += filter(self._is_audible, script.sounds[self._sounds :])
        self._deeds, self._sounds = len(script.deeds), len(script.sounds)
        self._waiting += self._finished(now)
        known = sorted((item for item in self._waiting if known_at(item) <= now), key=known_at)
        self._waiting = [item for item in self._waiting if known_at(item) > now]
        open_ = (*self._sounding, *(item for item in self._waiting if isinstance(item, Heard | Deaf)))
        return [*known, Clock(now, round(now - SIGHT_LAG, 2), round(min([now - TICK, *(s.at for s in open_)]), 2))]

    def _sights(self, deed: Deed) -> Iterator[Observation]:
        if not self._faults.bare and deed.at - ARM_BEFORE - self._calm_from >= SHORTEST_CLEAR:
            yield Clear(round(self._calm_from, 2), round(deed.at - ARM_BEFORE, 2))
        self._calm_from = deed.at + (FIDGET if deed.kind == "fidget" else ARM_AFTER)
        if self._chance(self._faults.hidden):
            yield Blind(round(deed.at - ARM_BEFORE, 2), round(deed.at + ARM_AFTER, 2))
        elif deed.kind != "fidget" and not self._chance(self._faults.unseen):
            yield self._seen(deed)
        if deed.kind == "lay" and self._chance(self._faults.ghost):
            yield Drew(round(deed.at + 0.2, 2), self._seats(deed), sure=round(self._rng.uniform(0.1, 0.7), 2))
        if deed.kind in ("lay", "take-back"):
            self._beneath = deed.faces[:-1]

    def _is_audible(self, sound: Sound) -> bool:
        return sound.peak >= FAINTEST and not self._chance(self._faults.unheard)

    def _finished(self, now: float) -> list[Heard]:
        """Sounds that overlap are told together, once the last of them is over."""
        self._sounding.sort(key=lambda sound: sound.at)
        over, until = 0, 0.0
        for count, sound in enumerate(self._sounding, 1):
            until = max(until, sound.until)
            if until <= now and all(later.at >= until for later in self._sounding[count : count + 1]):
                over = count
        made, self._sounding = self._sounding[:over], self._sounding[over:]
        made = [s for s in made if not any(deaf.at < (s.at + s.until) / 2 < deaf.until for deaf in self._own_voice)]
        heard = {sound: self._heard(sound) for sound in made}
        for call in (sound for sound in made if _kind(sound) not in (TALK, NOISE)):
            covers = (s for s in heard if _kind(s) in (TALK, NOISE) and s.at < call.until and call.at < s.until)
            if (cover := next(covers, None)) and self._chance(self._faults.drowned):
                lost, left = heard.pop(call), heard[cover]
                found = {} if self._faults.bare else {call.word: round(self._rng.beta(1.5, 0.5), 3)}
                at, until = min(lost.at, left.at), max(lost.until, left.until)
                heard[cover] = replace(left, at=at, until=until, present=left.present | found)
        return list(heard.values())

    def _chance(self, odds: float) -> bool:
        return odds > 0 and self._rng.random() < odds

    def _odds(self, true: str, other: str) -> Odds:
        if other == true or not self._chance(self._faults.wrong):
            return {true: RIGHT_ODDS}
        share = round(self._rng.uniform(*WRONG_ODDS), 3)
        return {other: share, true: round(RIGHT_ODDS - share, 4)}

    def _seats(self, deed: Deed) -> Odds:
        players = self._script.deal.game.players
        return self._odds(deed.player, players[(players.index(deed.player) + self._rng.choice([-1, 1])) % len(players)])

    def _seen(self, deed: Deed) -> Observation:
        at, seats = round(deed.at + self._rng.normal(0, 0.06), 2), self._seats(deed)
        if deed.kind == "draw":
            return Drew(at, seats, cards=None if self._faults.bare else deed.cards)
        if not (faces := deed.faces or self._beneath[: len(self._beneath) + 1 - (deed.cards or 1)]):
            return TakenBack(at, seats)
        alike = [str(face) for face in builtin.CARDS if face.animal == Card.parse(faces[-1]).animal]
        odds = self._odds(faces[-1], str(self._rng.choice(alike)))
        if not deed.faces:
            return TakenBack(at, seats, uncovers=odds)
        return Laid(at, odds, seats, several=len(deed.faces) > 1 and deed.how != SQUARE)

    def _heard(self, sound: Sound) -> Heard:
        calls = self._odds(_kind(sound), str(self._rng.choice(self._calls)))
        heard = Heard(round(sound.at, 2), round(sound.until, 2), calls)
        if self._faults.bare:
            return heard
        asked = {
            call: calls.get(call, (1 - RIGHT_ODDS) / len(self._calls))
            for call in self._calls
            if call not in (TALK, NOISE)
        }
        words = {sound.word: RIGHT_ODDS} if sound.word in WORDS else {}
        return replace(heard, present=asked, words=words, margin=round(20 * math.log10(sound.peak / FAINTEST), 1))


def _kind(sound: Sound) -> str:
    return NOISE if sound.word == LAUGH else TALK if sound.word in WORDS else sound.word
