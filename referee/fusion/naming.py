"""Gives each drawing its animal, by all the calls and all the matches of a game at once. See docs/first-game.md.

Pictures that surely show one drawing are grouped. Each group is a variable of a Markov random field, whose marginals
come from belief propagation.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cocotaki.referee.cards import Card, Colour
from cocotaki.referee.edition import Edition
from cocotaki.referee.fusion.model import CALL_DELAY, MATCHING, Rates, density
from cocotaki.referee.fusion.sounds import fit, just_before, said_with
from cocotaki.referee.observations import Heard, Odds

RATES = Rates()
# The priors of a drawing's animal, against 1 for each one of the edition: another that the ears know, and any other.
UNLISTED, STRANGE = 0.12, 0.05
MISTAKEN = 0.01  # the ears take all of a family's calls for one animal for those of another
SAME_ERROR = 0.1  # and so much of what they get wrong in one of its calls, they get wrong in the next
UNHEARD = 0.08  # untaught ears make nothing of a call
THEIRS = 0.5  # a call that is on time for another card is that card's
UNFITTING = 0.15  # a card seems not to fit: it is a mistake, it hides another, or one before it went unseen
PASSED_OVER = 0.08, 0.85  # a player seems to be: after any card, and after one that skips him
HINTED = 200.0  # how much likelier a correction makes its animal
COLOURLESS = 0.05  # of all cards
# Log odds: above which pictures are grouped, and of any two before they are compared.
ONE_DRAWING, UNRELATED = 1.0, -1.8
LEAST = 1e-3  # a face with lower odds is left out
ROUNDS = 30
STRANGER = ""  # stands for any animal whose call the ears do not know

Inks = Mapping[Colour | None, float]  # None is a card with no colour


@dataclass(frozen=True, slots=True)
class Picture:
    inks: Inks
    animal: str | None = None  # if people have taught or confirmed it
    hint: str | None = None  # the animal that they gave it in haste, by correcting a card


@dataclass(frozen=True, slots=True)
class Play:
    picture: int
    calls: Odds | None  # `call_ratios` for it, or None if no call was owed or none could be heard
    follows: bool  # it was laid on the card of the play before
    skipped: bool | None = None  # whether a player was passed over after it, if that is clear


@dataclass(frozen=True, slots=True)
class Names:
    drawings: list[list[int]]  # the pictures of each
    faces: list[Odds]  # for each picture


def call_ratios(
    at: float, sounds: Sequence[Heard], kin: Collection[float], others: Collection[float], calls: Collection[str]
) -> Odds:
    """For each call, how much likelier the sounds are if it came with a card at this time.

    Its `kin` with the same drawing and `others` landed at these times. A sound counts once, for the nearest of the kin.
    """
    ratios = dict.fromkeys(calls, UNHEARD)
    for heard in sounds:
        timely, *by_kin = (density(CALL_DELAY, heard.at - landing) for landing in (at, *kin))
        if timely >= max([LEAST, *by_kin]):
            theirs = THEIRS * sum(density(CALL_DELAY, heard.at - other) for other in others)
            for call in calls:
                ratios[call] += timely * max(fit(heard, call, just_before(heard, sounds), RATES, theirs))
    return ratios


def was_skipped(players: Sequence[str], mover: str, next_mover: str, edition: Edition) -> bool | None:
    """None where the turn may have gone on, or the other way round."""
    steps = (players.index(next_mover) - players.index(mover)) % len(players)
    return None if not steps or (edition.reverses and steps == len(players) - 1 > 1) else steps > 1


def name_pictures(
    pictures: Sequence[Picture],
    same_drawing: np.ndarray,
    plays: Sequence[Play],
    edition: Edition,
    heard_of: Sequence[str],
) -> Names:
    """`same_drawing` has the log odds for each two pictures. The ears know the sounds of the animals `heard_of`."""
    listed = [*edition.animals, edition.wild, *(picture.animal or picture.hint for picture in pictures)]
    priors = dict.fromkeys(heard_of, UNLISTED) | dict.fromkeys(filter(None, listed), 1.0) | {STRANGER: STRANGE}
    animals, drawings = list(priors), _grouped(pictures, same_drawing)
    place = {picture: index for index, drawing in enumerate(drawings) for picture in drawing}
    alone = np.log([*priors.values()]) + [_by_calls(each, pictures, plays, edition, animals) for each in drawings]
    for index, drawing in enumerate(drawings):
        alone[index] += np.log(HINTED) * np.isin(animals, [pictures[picture].hint or "?" for picture in drawing])
        if animal := next(filter(None, (pictures[picture].animal for picture in drawing)), None):
            alone[index] = np.where(np.array(animals) == animal, 0, -np.inf)
    skips = np.array(PASSED_OVER)[(np.array(animals) == edition.skips).astype(int)]
    for play in (play for play in plays if play.skipped is not None):
        alone[place[play.picture]] += np.log(skips if play.skipped else 1 - skips)
    same, wild = np.diag(np.array(animals) != STRANGER), np.array(animals) == edition.wild
    together = np.array([[same * (same_drawing[np.ix_(a, b)].mean() - UNRELATED) for b in drawings] for a in drawings])
    for under, top in ((one.picture, two.picture) for one, two in pairwise(plays) if two.follows):
        alike = sum(pictures[under].inks.get(colour, 0) * pictures[top].inks.get(colour, 0) for colour in Colour)
        fits = np.log(np.where(wild[:, None], 1 / MATCHING, np.where(same | wild, 1, alike + (1 - alike) * UNFITTING)))
        together[place[under], place[top]] += fits
        together[place[top], place[under]] += fits.T
    odds = _marginals(alone, together)
    faces = []
    for number, picture in enumerate(pictures):
        kin = [other for other in drawings[place[number]] if other != number and not picture.animal]
        belongs = 1 / (1 + np.exp(-same_drawing[number, kin].max(initial=-np.inf))) if kin else 1
        faces.append(_faces(dict(zip(animals, belongs * odds[place[number]], strict=True)), picture.inks, edition))
    return Names(drawings, faces)


def _grouped(pictures: Sequence[Picture], same_drawing: np.ndarray) -> list[list[int]]:
    """Average linkage. What people have named stays together, and apart from their other animals."""
    by_name: dict[str | int, list[int]] = {}
    for number, picture in enumerate(pictures):
        by_name.setdefault(picture.animal or number, []).append(number)
    groups, named = list(by_name.values()), np.array([bool(picture.animal) for picture in pictures])
    while len(groups) > 1:
        members = np.array([np.isin(np.arange(len(pictures)), group) / len(group) for group in groups])
        has_name = members @ named > 0
        links = np.where(
            np.tri(len(groups), dtype=bool) | np.outer(has_name, has_name), -np.inf, members @ same_drawing @ members.T
        )
        if links.max() < ONE_DRAWING:
            break
        first, second = np.unravel_index(links.argmax(), links.shape)
        groups[first] += groups.pop(second)
    return groups


def _by_calls(
    drawing: list[int], pictures: Sequence[Picture], plays: Sequence[Play], edition: Edition, animals: list[str]
) -> np.ndarray:
    """The log likelihood of each animal, by the drawing's colours and by what was said with it."""
    said = [(play.calls, pictures[play.picture].inks) for play in plays if play.picture in drawing and play.calls]
    logs = np.log([[_said(*each, animal, edition) for each in said] for animal in animals]).sum(1)
    logs /= 1 + SAME_ERROR * max(0, len(said) - 1)
    wild = np.array(animals) == edition.wild
    some_call = np.logaddexp.reduce(logs[~wild]) - np.log(sum(~wild))
    logs = np.where(wild, logs, np.logaddexp(logs + np.log1p(-MISTAKEN), some_call + np.log(MISTAKEN)))
    logs[-1] = some_call
    # Every picture of a drawing errs in the same way, so together they count once.
    colourless = np.array([pictures[picture].inks.get(None, 0) for picture in drawing]).clip(LEAST, 1 - LEAST)
    return logs + wild * (np.log(colourless / (1 - colourless)).mean() - np.log(COLOURLESS))


def _said(ratios: Odds, inks: Inks, animal: str, edition: Edition) -> float:
    """A call that the ears do not know may sound like any."""
    any_call, total = sum(ratios.values()) / len(ratios), 0.0
    for card, share in _cards(animal, inks, edition).items():
        own = edition.call_for(card) or card.animal
        made = {call: said_with(edition, card, call, RATES) for call in (own, "other", None)}
        likelihood = made[None] + made[own] * ratios.get(own, any_call) + made["other"] * sum(ratios.values())
        total += share * likelihood
    return total


def _cards(animal: str, inks: Inks, edition: Edition) -> dict[Card, float]:
    if animal == edition.wild:
        return {Card(None, animal): 1.0}
    shares = {Card(colour, animal or "stranger"): inks.get(colour, 0) + LEAST**2 for colour in Colour}
    return {card: share / sum(shares.values()) for card, share in shares.items()}


def _marginals(alone: np.ndarray, together: np.ndarray) -> np.ndarray:
    """From the log potentials of each drawing's animal, and of each two drawings' animals."""
    apart = ~np.eye(len(alone), dtype=bool)[..., None]
    potentials, messages = np.exp(together), np.zeros(together.shape[:3])  # from the first index to the second
    for _ in range(ROUNDS):
        beliefs = _normalised((alone + messages.sum(0))[:, None] - messages.transpose(1, 0, 2))
        messages = apart * (messages + np.log(np.einsum("ija,ijab->ijb", beliefs, potentials))) / 2
    return _normalised(alone + messages.sum(0))


def _normalised(logs: np.ndarray) -> np.ndarray:
    weights = np.exp(logs - logs.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def _faces(animals: Mapping[str, float], inks: Inks, edition: Edition) -> Odds:
    faces = (
        (str(card), float(odds * share))
        for animal, odds in animals.items()
        if animal != STRANGER
        for card, share in _cards(animal, inks, edition).items()
    )
    return {face: round(odds - 5e-7, 6) for face, odds in sorted(faces, key=lambda face: -face[1]) if odds > LEAST}
