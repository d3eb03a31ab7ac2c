"""How well a sound fits a call, and how often each thing is said with a card. Fusion and the lag both go by this.

Every likelihood is a ratio to the account in which the sound is a stray, so a sound that no card claims costs nothing.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from cocotaki.referee.cards import LAST_CARD, NOISE, TALK, Card
from cocotaki.referee.edition import Edition
from cocotaki.referee.fusion.model import ANIMALS, OWN_SOUND, Rates
from cocotaki.referee.observations import Heard

# Seconds.
SHORTEST_CALL, SYLLABLE, TAIL = 0.5, 0.4, 0.15
BREATH = 1.0  # some people leave a pause of this length within one call
# The ears' probabilities hold for sound in which a given call begins this often a second.
TRAINED_ON = 0.1
# They also hold where talk and noise together are this many times as common as any one call.
CHATTER_TO_A_CALL = 10.0
# A voice is followed by what sounds like another call this many times less often than by the same.
OTHER_ECHO = 40
TRACE = 0.02  # a call with smaller odds is not worth a hypothesis


class Fit(NamedTuple):
    """Multiplied by the density of the call's delay, each is a likelihood ratio."""

    whole: float  # the sound is that call
    within: float  # the call lies somewhere in it


def named(heard: Heard, call: str) -> float:
    return max(heard.calls.get(call, 0), heard.present.get(call, 0))


def animal_calls(heard: Heard) -> list[str]:
    """Those that the sound may hold, "last card" aside, the likeliest first."""
    calls = (call for call in {**heard.calls, **heard.present} if call not in (TALK, NOISE, LAST_CARD))
    return sorted((call for call in calls if named(heard, call) > TRACE), key=lambda call: -named(heard, call))


def just_before(heard: Heard, sounds: Iterable[Heard]) -> list[Heard]:
    return [each for each in sounds if each.at < heard.at < each.until + BREATH]


def explained(heard: Heard, claimed: Mapping[tuple[float, str], float], rates: Rates, others: float) -> Heard:
    """With the odds that it really was each call. A faint sign of one counts for much only if a card asked for it."""
    rate, calls = rates.stray_call + others, {}
    for call in (*animal_calls(heard), LAST_CARD):
        odds, sure = named(heard, call), claimed.get((heard.at, call), 0)
        unasked = odds * rate / (odds * rate + (1 - odds) * rates.chatter / CHATTER_TO_A_CALL)
        calls[call] = sure + (1 - sure) * unasked
    return Heard(heard.at, heard.until, {TALK: max(0.0, 1 - sum(calls.values())), **calls})


def said_with(edition: Edition, card: Card, call: str | None, rates: Rates) -> float:
    """The probability that this card comes with this call, or with none."""
    if (owed := edition.call_for(card)) is None:
        share = OWN_SOUND if call == card.animal else (1 - OWN_SOUND) / ANIMALS
        return rates.call_on_silent * share if call else 1 - rates.call_on_silent
    if call == owed:
        return 1 - rates.no_call - rates.wrong_call
    return rates.wrong_call / ANIMALS if call else rates.no_call


def stray_rate(heard: Heard, name: str, before: Iterable[Heard], rates: Rates) -> float:
    """How often a second such a sound comes with no card of its own. One call draws others after it."""
    if name in (TALK, NOISE):
        return rates.chatter
    drawn = 0.0
    for each in before:
        pause, voiced = heard.at - each.until, 1 - each.calls.get(TALK, 0) - each.calls.get(NOISE, 0)
        echo = 1 if pause < TAIL else (1 - pause / BREATH) * (heard.until - heard.at < SYLLABLE)
        again = rates.repeats / BREATH * named(each, name) * (pause > 0)
        drawn = max(drawn, again + rates.echo * echo * max(named(each, name), voiced / OTHER_ECHO))
    return rates.stray_call + drawn


def fit(heard: Heard, call: str, before: Collection[Heard], rates: Rates, others: float = 0, known: bool = True) -> Fit:
    """`before` are the sounds `just_before`. So many calls a second come for `others`: cards that are not weighed.

    Any voice may be a call that the ears have never `known`.
    """

    def stray(name: str) -> float:
        owed_later = TRAINED_ON * (name == LAST_CARD != call)  # it is weighed when its own, longer window ends
        return stray_rate(heard, name, before, rates) + others * (name not in (TALK, NOISE)) + owed_later

    # Bayes' rule backwards: the ears' own prior is divided out, since the table's rates take its place.
    likelihoods = {name: odds / CHATTER_TO_A_CALL ** (name in (TALK, NOISE)) for name, odds in heard.calls.items()}
    unnamed = max(0.0, 1 - sum(heard.calls.values()))
    mumbled = unnamed**2 / ANIMALS * (rates.masked_though_asked if heard.present else 1)
    total = sum(likelihoods.values()) + unnamed
    share = likelihoods.get(call, 0) + mumbled + rates.misheard * total
    if not known:
        share = max(share, (total - likelihoods.get(NOISE, 0)) * rates.masked)
    as_stray = sum(each * stray(name) for name, each in likelihoods.items()) + unnamed * rates.chatter / 2
    present = heard.present.get(call, 0)
    return Fit(share / as_stray, present / ((1 - present) * TRAINED_ON + present * stray(call)))
