"""What eyes and ears would report of a script, without pixels or samples, and with faults put in."""

from dataclasses import dataclass

from numpy.random import Generator

from cocotaki.datasets.deck import builtin
from cocotaki.datasets.games.script import Deed, Script, Sound
from cocotaki.referee.cards import NOISE, TALK, Card
from cocotaki.referee.observations import Drew, Heard, Laid, Observation, Odds, Opened, TakenBack

# A wrong report comes with odds in this range, and gives the rest to the truth.
WRONG_ODDS = (0.5, 0.95)


@dataclass(frozen=True, slots=True)
class Faults:
    """The chance for each observation."""

    unseen: float = 0
    unheard: float = 0
    wrong: float = 0  # the neighbour's arm, a card of another colour, another call


def reports(script: Script, faults: Faults, rng: Generator) -> list[Observation]:
    players, calls = script.deal.game.players, sorted({sound.word for sound in script.sounds} | {TALK, NOISE})

    def odds(true: str, other: str) -> Odds:
        if other == true or rng.random() >= faults.wrong:
            return {true: 0.995}
        share = round(rng.uniform(*WRONG_ODDS), 3)
        return {other: share, true: round(0.995 - share, 3)}

    def seen(deed: Deed) -> Observation:
        at = round(deed.at + rng.normal(0, 0.06), 2)
        seats = odds(deed.player, players[(players.index(deed.player) + rng.choice([-1, 1])) % len(players)])
        if deed.kind != "lay":
            return Drew(at, seats) if deed.kind == "draw" else TakenBack(at, seats)
        alike = [str(face) for face in builtin.CARDS if face.animal == Card.parse(deed.faces[-1]).animal]
        return Laid(at, odds(deed.faces[-1], str(rng.choice(alike))), seats, several=len(deed.faces) > 1)

    def heard(sound: Sound) -> Heard:
        return Heard(round(sound.at, 2), round(sound.until, 2), odds(sound.word, str(rng.choice(calls))))

    sights = [seen(deed) for deed in script.deeds if deed.kind != "fidget" and rng.random() >= faults.unseen]
    sounds = [heard(sound) for sound in script.sounds if rng.random() >= faults.unheard]
    return [Opened(0, {str(script.deal.top): 1}), *sights, *sounds]
