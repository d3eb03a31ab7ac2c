"""What simulated children tend to do, and how one family differs from the next."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from numpy.random import Generator

from cocotaki.referee.errors import InputError

# Decibels against an ordinary call. The loudest whisper just shows above the room's hum.
WHISPER = (-40, -26)
NOTICE_NOTHING, LIFT_BOTH = 0.2, 0.3  # shares of families, and of children


@dataclass(frozen=True, slots=True, kw_only=True)
class Habits:
    """Each is the chance of a thing whenever it could happen."""

    slip: float = 0  # a mistake
    off_beat: float = 0  # a call up to a second off the child's own timing
    fast: float = 0  # the next card of a run follows within a second
    fan: float = 0  # or lands together with the one before, whose edge shows
    chatter: float = 0  # somebody talks, laughs or knocks during a move
    echo: float = 0  # somebody softly joins in a call
    late_fine: float = 0  # a fine is picked up after the next move
    unpaid_fine: float = 0  # or only after a reminder
    left_lying: float = 0  # a forbidden card is played on, though it was fined
    fidget: float = 0  # a nudge, a reshuffle, a cup, a bump or the like before a turn
    haste: float = 0  # a child who is about to move does so, whatever the referee has begun to say
    think: float = 0  # a turn begins after 4 to 10 s
    whisper: float = 0  # one child of the family can hardly be heard
    stack: float = 0  # a pair is laid squarely as one card
    laugh: float = 0  # somebody laughs aloud at a card; twice as often at a silent one
    call_twice: float = 0
    correct_call: float = 0  # a wrong call comes first, and the right one in time
    moo_along: float = 0  # another child repeats a call aloud
    protest: float = 0  # in an evening, somebody shouts "Referee!" after a turn
    wait: float = 0  # or "Wait!"
    request: float = 0  # or the next child asks whose turn it is, or for help

    @staticmethod
    def named(names: str) -> "Habits":
        """Those of `CHILDREN`, and more from a list like "think,call-twice", or "all"."""
        chosen = set(names.lower().replace(",", " ").split())
        if unknown := chosen - {*NAMED, "all"}:
            raise InputError(f"{', '.join(sorted(unknown))}: no such habit; choose from all, {', '.join(NAMED)}")
        more = {name.replace("-", "_"): odds for name, odds in NAMED.items() if chosen & {name, "all"}}
        return replace(CHILDREN, **more)


CALM = Habits()
CHILDREN = Habits(
    slip=0.08,
    off_beat=0.25,
    fast=0.5,
    fan=0.04,
    chatter=0.2,
    echo=0.1,
    late_fine=0.15,
    unpaid_fine=0.07,
    left_lying=0.2,
    fidget=0.12,
    haste=0.15,
)
NAMED = {
    "think": 0.3,
    "whisper": 1.0,
    "stack": 0.3,
    "laugh": 0.1,
    "call-twice": 0.1,
    "correct-call": 0.06,
    "moo-along": 0.15,
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Child:
    pitch: float = 1  # how much faster than the recorded takes he speaks
    loudness: float = 0  # decibels
    whisper: float | None = None  # his loudness, unless he has been asked to speak up
    speaks_up_for: int = 0  # cards, once he is asked
    calls_after: float = 0  # seconds from the landing
    lifts_both: bool = False  # cards of a pair, when he is asked for the top one


@dataclass(frozen=True, slots=True, kw_only=True)
class Traits:
    children: dict[str, Child]
    notice: float = 1  # the share of mistakes that they notice by themselves
    fining: float = 7  # seconds for which they then stop
    pace: float = 1  # multiplies the pause between turns
    untidiness: float = 1  # multiplies the chance of fidgets, tosses and fanned stacks

    @staticmethod
    def plain(players: Sequence[str]) -> "Traits":
        return Traits(children=dict.fromkeys(players, Child()))

    @staticmethod
    def drawn(rng: Generator, players: Sequence[str], habits: Habits, notice: float | None = None) -> "Traits":
        """The same numbers are drawn whatever `habits` and `notice` are, so that it stays the same family."""
        pitch, loudness = rng.uniform(1, 1.2), rng.uniform(-6, 3)
        children = {
            player: Child(
                pitch=round(pitch * rng.uniform(0.92, 1.1), 2),
                loudness=round(loudness + rng.uniform(-3, 3), 1),
                speaks_up_for=int(rng.choice([0, 1, 2, 999], p=[0.25, 0.2, 0.15, 0.4])),
                calls_after=round(min(max(rng.normal(0.05, 0.35), -0.8), 1), 2),
                lifts_both=rng.random() < LIFT_BOTH,
            )
            for player in players
        }
        shy, whisper = players[int(rng.integers(len(players)))], round(rng.uniform(*WHISPER), 1)
        if rng.random() < habits.whisper:
            children[shy] = replace(children[shy], whisper=whisper)
        own = math.ceil(rng.uniform(0, 90)) / 100 * (rng.random() >= NOTICE_NOTHING)
        return Traits(
            children=children,
            notice=own if notice is None else notice,
            fining=round(rng.uniform(4, 7), 1),
            pace=round(rng.uniform(0.75, 1.25), 2),
            untidiness=round(rng.uniform(0.3, 1.7), 2),
        )


def happens(rng: Generator, odds: float) -> bool:
    """What cannot happen uses up no random number."""
    return odds > 0 and rng.random() < odds
