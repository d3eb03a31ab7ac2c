"""Short scenes with one move after the other, which show the eyes three times as many as a game of their length."""

import numpy as np

from cocotaki.datasets.deck import builtin
from cocotaki.datasets.games.nuisances import TIDY, Nuisances
from cocotaki.datasets.games.stage import Stage
from cocotaki.datasets.games.tournament import NAMES, made_up_deck
from cocotaki.datasets.scoring.scores import Entry
from cocotaki.referee.cards import BACK

MOVES, GAP = 30, 1.25  # and the seconds between them
DEEDS = {
    "lay": 0.28,
    "twin": 0.03,
    "stack": 0.04,
    "toss": 0.04,
    "throw": 0.23,
    "draw": 0.27,
    "dither": 0.03,
    "nudge": 0.04,
    "wave": 0.04,
}
ON_THE_PILE = (0.1, 0.45)  # seconds for which a hand stays on the draw pile
# The share of arms that bend round a cup or a fan, and by how many degrees. Both are guesses.
ROUND, SWING = 0.04, (20, 65)


def scene(seed: int) -> tuple[list[str], Stage, Entry]:
    """The faces, the table and the truth. The seed gives 2 to 10 players, and an odd one gives every nuisance."""
    rng, count = np.random.default_rng([seed, 10]), 2 + seed % 9
    sprites = builtin.sprites() if rng.random() < 0.15 else made_up_deck(rng)
    faces = [face for face in sprites if face != BACK]
    seats = [180 + 360 * index / count + rng.uniform(-1, 1) * 30 / count for index in range(count)]
    top, nuisances = str(rng.choice(faces)), Nuisances.named("all") if seed % 2 else TIDY
    stage = Stage(rng, sprites, seats, top, (800, 450), rng.uniform(62, 100), 35 * rng.random() ** 2, nuisances)
    truth: Entry = {"players": NAMES[:count], "plays": [], "draws": [], "seconds": (MOVES + 1.5) * GAP}
    for index in range(MOVES):
        at, seat, deed = (index + 1) * GAP, index % count, rng.choice([*DEEDS], p=[*DEEDS.values()])
        move = {"at": at, "player": NAMES[seat]}
        if deed in ("nudge", "wave"):
            {"nudge": stage.nudge, "wave": stage.wave}[deed](at, seat)
            continue
        if deed == "dither":
            stage.dither(at, seat, rng.uniform(*ON_THE_PILE))
            continue
        if deed == "draw":
            stage.draw(at, seat, rng.uniform(*ON_THE_PILE))
            truth["draws"].append(move)
        else:
            top = top if deed == "twin" else str(rng.choice(faces))
            truth["plays"].append(move | {"card": top, "stack": bool(deed == "stack")})
            if deed in ("toss", "throw"):
                (stage.toss if deed == "toss" else stage.throw)(at, seat, top)
            else:
                stage.lay_run(seat, [(at, [str(rng.choice(faces)), top] if deed == "stack" else [top])])
        if deed not in ("toss", "throw") and rng.random() < ROUND:
            stage.bend_round(rng.choice([-1, 1]) * rng.uniform(*SWING))
    return list(sprites), stage, truth
