"""Short scenes with one move after the other, which show the eyes three times as many as a game of their length."""

import numpy as np

from cocotaki.datasets.deck import builtin
from cocotaki.datasets.games.nuisances import TIDY, Nuisances
from cocotaki.datasets.games.stage import Stage
from cocotaki.datasets.games.tournament import NAMES, made_up_deck
from cocotaki.datasets.scoring.scores import Entry
from cocotaki.referee.cards import BACK

MOVES, GAP = 30, 1.25  # and the seconds between them
DEEDS = {"lay": 0.54, "twin": 0.03, "stack": 0.04, "toss": 0.04, "draw": 0.27, "nudge": 0.04, "wave": 0.04}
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
        if deed == "draw":
            stage.draw(at, seat)
            truth["draws"].append(move)
        else:
            top = top if deed == "twin" else str(rng.choice(faces))
            truth["plays"].append(move | {"card": top, "stack": bool(deed == "stack")})
            if deed == "toss":
                stage.toss(at, seat, top)
            else:
                stage.lay_run(seat, [(at, [str(rng.choice(faces)), top] if deed == "stack" else [top])])
        if deed != "toss" and rng.random() < ROUND:
            stage.bend_round(rng.choice([-1, 1]) * rng.uniform(*SWING))
    return list(sprites), stage, truth
