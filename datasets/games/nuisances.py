"""The ways in which a simulated table can be untidy."""

from dataclasses import dataclass, fields
from pathlib import Path

from cocotaki.referee.errors import InputError


@dataclass(frozen=True, slots=True, kw_only=True)
class Nuisances:
    people: bool = False  # heads, fans and resting hands stay in view
    slide: bool = False  # a landing card shoves those beneath it
    far: bool = False  # now and then a card lands well away from the pile
    linger: bool = False  # fingers stay on a card that has landed
    elbows: bool = False  # arms bend, so a forearm does not point at its seat
    height: bool = False  # a moving hand is nearer to the camera, and so larger
    blur: bool = False  # what moves is smeared
    wobble: bool = False  # the camera shakes for seconds at a time
    exposure: bool = False  # the camera's gain chases the picture's brightness
    flicker: bool = False  # an LED lamp sends bands through the picture
    fading: bool = False  # the lamp slowly dims, reddens and recovers
    rows: bool = False  # two children keep their cards face up in a row, beside a cup and a plate
    glare: bool = False  # a lamp is mirrored in the pile
    lean: bool = False  # now and then a head covers the pile
    throw: bool = False  # half of the single cards are thrown
    deal: bool = False  # the film begins with the deal
    hand_photos: Path | None = None  # a folder of hands on green, to use in place of drawn ones
    tilt: float | None = None  # degrees by which the camera leans, in place of the table's own

    @classmethod
    def named(cls, names: str, hand_photos: Path | None = None) -> "Nuisances":
        """From a list like "people,slide", or "all"."""
        chosen = set(names.lower().replace(",", " ").split())
        if unknown := chosen - {*NAMES, "all"}:
            raise InputError(f"{', '.join(sorted(unknown))}: no such nuisance; choose from all, {', '.join(NAMES)}")
        return cls(hand_photos=hand_photos, **dict.fromkeys(NAMES if "all" in chosen else chosen, True))


NAMES = tuple(field.name for field in fields(Nuisances) if field.type is bool)
TIDY = Nuisances()
