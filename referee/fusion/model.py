"""How often things happen at a table, and when. How a child calls is in `voice.py`. See docs/fusion.md."""

from dataclasses import dataclass
from statistics import NormalDist


@dataclass(frozen=True, slots=True)
class Rates:
    """Each is the probability of a thing whenever it could happen, unless it is marked "a second"."""

    # Moves.
    draws: float = 0.22  # the player due draws
    draws_in_parade: float = 0.7
    goes_on: float = 0.26  # one more card in the same turn
    late_card: float = 0.01  # the same, after the next player has begun
    stack: float = 0.03  # two cards of one animal land as one, with no sign of it; see `STACKING`
    takes_back: float = 0.001  # a lawful card goes back to the hand
    taken_by_another: float = 0.2  # how much less often it is not its player who takes it
    stray_draw: float = 0.004  # somebody who is not due takes a card
    draws_in_pause: float = 0.4  # a reach in a pause that pays no fine takes a card
    out_of_step: float = 0.0003  # the table has another idea of whose turn it is
    lost_run: float = 0.01  # a run of reversing cards is longer than it seems
    tidies: float = 0.2  # what is seen after a win is a card, or a reach, that means nothing
    tidies_one: float = 0.01  # after a win, the top card alone is seen to leave the pile
    for_second_place: float = 0.1  # play that goes on after a win is only for second place
    calls_while_tidying: float = 0.5
    dawdles: float = 0.1  # a long gap follows a lawful move
    stands_still: float = 0.1  # such a gap lasts three times as long
    calls_in_passing: float = 0.3  # "last card" is called, though the turn goes on
    # Mistakes.
    out_of_turn: float = 0.025
    mismatch: float = 0.03
    no_call: float = 0.05
    wrong_call: float = 0.02
    call_on_silent: float = 0.09
    corrects: float = 0.03  # a wrong call is followed by the right one, which is no mistake
    forgets_last_card: float = 0.2
    speaks_in_red_alert: float = 0.7  # that speech then is a player's, and not from a television or a passer-by
    # Fines.
    noticed: float = 0.4  # the players notice a mistake, and fine it themselves
    stops: float = 0.85  # a long gap comes before they have such a fine picked up
    late_pickup: float = 0.25  # the next move comes before a fine is picked up
    unexplained_fine: float = 0.004  # they fine the last player for something of which there is no sign
    hidden_fine: float = 0.3  # a draw that makes no sense was the picking up of a fine
    unpaid: float = 0.15  # a fine has not been picked up by his next card
    another_reach: float = 0.4  # picking up several cards takes one more reach
    slow_reach: float = 0.03  # the same, after a long wait
    left_lying: float = 0.95  # a forbidden card that was not seen to leave is still there
    lifts: float = 0.8  # he lifts the top card when asked to, and later puts it back
    lifts_both: float = 0.3  # the card beneath comes with it, if he laid the two as one
    shows_both: float = 0.7  # and he then lays them down one by one
    plays_while_lifting: float = 0.05  # how much less often than the others he then lays another card
    calls_again: float = 0.3  # as he puts it back
    plays_on: float = 0.4  # play goes on in the old order while a fine is being announced
    miscount: float = 0.004  # a hand holds one card more, or fewer, for no known reason
    # Eyes.
    unseen_in_calm: float = 0.0002  # a move goes unreported, although no hand was seen near the piles
    unseen_near: float = 0.01  # the same, where a hand is known to have come near
    unseen_if_careful: float = 0.3  # what a careful referee assumes of a draw
    unseen_pickup: float = 0.1  # the same, for all the reaches that pick up a fine
    false_face: float = 0.3  # what is no new card shows a new face, against a card that is
    false_stack: float = 0.02  # one card is reported as several
    false_twin: float = 0.001  # a nudged card is reported as surely a new one
    seen_twice: float = 0.8  # a card is reported again while it lands, unless people vouch for the second
    false_take_back: float = 0.002  # a card that stayed is reported as gone
    uncovered: float = 0.1  # a card is taken back, and the one beneath is reported as new
    thing: float = 0.15  # what cannot be read is a cup, or the like
    idle_reach: float = 0.1  # an arm passes the draw pile, for each that is seen there
    reach_too_many: float = 0.03  # a reach is reported twice
    miscounted_reach: float = 0.05  # more cards are seen to go than went
    # Ears.
    unheard: float = 0.001  # a call in silence leaves no trace
    masked: float = 0.4  # a call under another sound leaves none
    masked_by_call: float = 0.1  # the same, when the other sound is plainly another call
    masked_though_asked: float = 0.06  # the same, when the ears were asked for that very call
    misheard: float = 0.00005  # the ears rule out the call that was made
    misnamed: float = 0.2  # a call with no card in sight is taken for another
    shared_call: float = 0.3  # one call serves two cards in quick succession
    wrong_voice: float = 0.05  # a player's call is given to another's voice
    chatter: float = 0.06  # talk, laughs and knocks, a second
    stray_call: float = 0.0001  # any one call with no card, a second
    echo: float = 0.08  # a call is joined in or has a last syllable, a second, just after it
    joins_softly: float = 0.1  # another child makes a call along with the player
    repeats: float = 0.04  # a call is heard twice for one card. As many again are joined in aloud, and heard as one

    @property
    def never_paid(self) -> float:
        """That a fine which was not seen picked up never was."""
        return self.unpaid / (self.unpaid + (1 - self.unpaid) * self.unseen_pickup)


@dataclass(frozen=True, slots=True)
class Thresholds:
    """The probabilities at which the referee acts."""

    fine: float = 0.9
    cue: float = 0.9  # the table is stopped, although a call may still come
    look: float = 0.6  # the same for a card that does not fit, which is then asked off the pile
    ask: float = 0.3  # it is asked off the pile, once its calls have been heard
    hidden: float = 0.03  # so is a silent card that came with a call, if a card beneath is this likely
    at_once: float = 0.97  # a forbidden card is fined before the calls that came with it have been heard
    doubt: float = 0.3  # a mistake that is this likely is logged
    suspect: float = 0.01  # whoever accuses it is not wrong
    report: float = 0.8  # a move is told before its time is up, or told again otherwise
    sure: float = 0.95  # a count or a win needs no question
    gone_out: float = 0.01  # that he has won unseen. He would owe no "last card", so silence makes it far likelier


CAREFUL = Thresholds(fine=0.95)
# How many chances of its own a table needs before they weigh as much as the starting rate.
TRUST = {
    "dawdles": 15.0,
    "repeats": 10.0,
    "unpaid": 1.0,
    "unseen_in_calm": 300.0,
    "unseen_near": 40.0,
    "unheard": 100.0,
    "stray_call": 600.0,
    "chatter": 60.0,
}

# `Rates.stack` at a table where children lay cards one by one, and at one where they stack. It is the mean of the two.
STACKING = 0.003, 0.3
TAKE_UP_STACKING = 0.002  # at each card

# How much likelier a face is than one at random: about nine animals in four colours, of which a third match.
ANIMALS, COLOURS, MATCHING, MISMATCHING = 9.0, 4.0, 3.3, 1.4
FACES = ANIMALS * COLOURS
SILENT = 1 / COLOURS  # of all cards
OWN_SOUND = 0.8  # of the calls on a silent card, those that are its own animal's
# The cards under the one that shows, when several seem to have landed.
STACKS = {1: 0.55, 2: 0.25}
# How a hand changes in a move that nobody saw, and what a seeming winner holds if play goes on.
UNSEEN_CHANGE = {-1: 0.4, -2: 0.2, -3: 0.05, 1: 0.25, 4: 0.1}
STILL_HOLDS = {1: 0.4, 2: 0.15, 3: 0.15, 4: 0.25, 5: 0.05}
# The probability that the turn is lost after a break and after a muddle, and what a plain card leaves of it.
LOST, MUDDLED, SETTLES = 0.9, 0.2, 0.05
# Play for second place is not followed turn by turn, so each move counts for this share of one that was foreseen.
UNFOLLOWED = 0.4

# Seconds from a landing to the start of its call: most are on the beat, and the rest are spread widely.
ON_THE_BEAT, OFF_BEAT = NormalDist(0.1, 0.4), NormalDist(0.1, 0.85)
CALL_DELAY = (0.75, ON_THE_BEAT), (0.25, OFF_BEAT)
# The same for a call that follows another, as "last card" does.
SECOND_CALL_DELAY = (0.8, NormalDist(1.0, 0.6)), (0.2, NormalDist(1.5, 1.6))
# And for a child who joins in: along with the call and under his breath, or after it and aloud.
ALONG, AFTER = ((1.0, NormalDist(0.45, 0.55)),), ((1.0, NormalDist(0.8, 0.6)),)
SOFTER = 6.0  # decibels by which the first is softer than a call
CALLS_SPREAD = 4.5  # decibels between the calls of one table, until it has shown its own
Delay = tuple[tuple[float, NormalDist], ...]
USUAL_GAP, QUICKEST_GAP = 2.4, 1.8  # seconds between turns, until the table has shown its own pace
# A gap of this many usual ones is as likely with an unseen move in it as without, and a longer one more so.
LONG_GAP, STEEPNESS = 1.6, 6.0
MOST_FOR_A_MOVE = 4.0


def density(delay: Delay, seconds: float) -> float:
    return sum(share * part.pdf(seconds) for share, part in delay)


def mass(delay: Delay, start: float, end: float) -> float:
    return sum(share * (part.cdf(end) - part.cdf(start)) for share, part in delay) if start < end else 0.0


@dataclass(frozen=True, slots=True)
class Prior:
    """What is assumed before the first card. Benchmarks vary it."""

    rates: Rates = Rates()
    thresholds: Thresholds | None = None  # None: as the header asks
