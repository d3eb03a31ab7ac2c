"""What eyes and ears would report of a script, without pixels or samples, and with faults put in."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from numpy.random import Generator

from cocotaki.datasets.deck import builtin
from cocotaki.datasets.games.script import Deed, Script, Sound
from cocotaki.referee.cards import NOISE, TALK, Card
from cocotaki.referee.observations import Blind, Clear, Drew, Heard, Laid, Observation, Odds, Opened, TakenBack

# A right report comes with these odds. A wrong one comes with odds in the range, and gives the rest to the truth.
RIGHT_ODDS, WRONG_ODDS = 0.995, (0.5, 0.95)
# Seconds for which a hand is near the piles, before and after a move, and during a fidget.
ARM_BEFORE, ARM_AFTER, FIDGET = 0.6, 0.5, 2.5
SHORTEST_CLEAR = 1.0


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
    reporter = _Reporter(script, faults, rng)
    calm = [] if faults.bare else _clear_spans(script)
    return [Opened(0, {str(script.deal.top): 1}), *reporter.sights(), *reporter.sounds(), *calm]


def _clear_spans(script: Script) -> Iterator[Clear]:
    busy = sorted((d.at - ARM_BEFORE, d.at + (FIDGET if d.kind == "fidget" else ARM_AFTER)) for d in script.deeds)
    for (_, start), (end, _) in pairwise([(0.0, 0.0), *busy]):
        if end - start >= SHORTEST_CLEAR:
            yield Clear(round(start, 2), round(end, 2))


class _Reporter:
    def __init__(self, script: Script, faults: Faults, rng: Generator) -> None:
        self._script, self._faults, self._rng = script, faults, rng
        self._calls = sorted({sound.word for sound in script.sounds} | {TALK, NOISE})

    def sights(self) -> Iterator[Observation]:
        for deed in self._script.deeds:
            if self._chance(self._faults.hidden):
                yield Blind(round(deed.at - ARM_BEFORE, 2), round(deed.at + ARM_AFTER, 2))
            elif deed.kind != "fidget" and not self._chance(self._faults.unseen):
                yield self._seen(deed)
            if deed.kind == "lay" and self._chance(self._faults.ghost):
                yield Drew(round(deed.at + 0.2, 2), self._seats(deed), sure=round(self._rng.uniform(0.1, 0.7), 2))

    def sounds(self) -> Iterator[Heard]:
        made = [sound for sound in self._script.sounds if not self._chance(self._faults.unheard)]
        heard = {sound: self._heard(sound) for sound in made}
        for call in (sound for sound in made if sound.word not in (TALK, NOISE)):
            over = (s for s in heard if s.word in (TALK, NOISE) and s.at < call.until and call.at < s.until)
            if (cover := next(over, None)) and self._chance(self._faults.drowned):
                lost, left = heard.pop(call), heard[cover]
                found = {} if self._faults.bare else {call.word: round(self._rng.beta(1.5, 0.5), 3)}
                at, until = min(lost.at, left.at), max(lost.until, left.until)
                heard[cover] = replace(left, at=at, until=until, present=left.present | found)
        return iter(heard.values())

    def _chance(self, odds: float) -> bool:
        return odds > 0 and self._rng.random() < odds

    def _odds(self, true: str, other: str) -> Odds:
        if other == true or not self._chance(self._faults.wrong):
            return {true: RIGHT_ODDS}
        share = round(self._rng.uniform(*WRONG_ODDS), 3)
        return {other: share, true: round(RIGHT_ODDS - share, 3)}

    def _seats(self, deed: Deed) -> Odds:
        players = self._script.deal.game.players
        return self._odds(deed.player, players[(players.index(deed.player) + self._rng.choice([-1, 1])) % len(players)])

    def _seen(self, deed: Deed) -> Observation:
        at, seats = round(deed.at + self._rng.normal(0, 0.06), 2), self._seats(deed)
        if deed.kind == "draw":
            return Drew(at, seats, cards=None if self._faults.bare else deed.cards)
        if deed.kind == "take-back":
            return TakenBack(at, seats)
        alike = [str(face) for face in builtin.CARDS if face.animal == Card.parse(deed.faces[-1]).animal]
        return Laid(at, self._odds(deed.faces[-1], str(self._rng.choice(alike))), seats, several=len(deed.faces) > 1)

    def _heard(self, sound: Sound) -> Heard:
        calls = self._odds(sound.word, str(self._rng.choice(self._calls)))
        asked = {call: calls.get(call, 0.001) for call in self._calls if call not in (TALK, NOISE)}
        return Heard(round(sound.at, 2), round(sound.until, 2), calls, present={} if self._faults.bare else asked)
