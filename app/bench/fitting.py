"""Fits the rates of the table model by counting, on games whose truth is known."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from cocotaki.app.bench.tapes import Tape
from cocotaki.datasets.scoring.scores import PLAY_TOLERANCE, Entry
from cocotaki.referee.cards import LAST_CARD, NOISE, TALK, Card
from cocotaki.referee.edition import Mistake
from cocotaki.referee.fusion.model import Rates
from cocotaki.referee.fusion.senses import BREATH, animal_calls, named
from cocotaki.referee.observations import Heard, Laid
from cocotaki.referee.records import Clock

# A rate's name, how often the thing happened, and in how many chances or seconds.
Count = tuple[str, float, float]
FOUND = 0.1  # a call with this probability has left a trace


def fitted(tapes: Iterable[Tape]) -> Iterator[str]:
    """Each rate that can be counted, as the mean of its posterior under Jeffreys' prior."""
    happened, chances = Counter[str](), Counter[str]()
    for name, times, out_of in (count for tape in tapes for count in (*_of_players(tape), *_of_senses(tape))):
        happened.update({name: times})
        chances.update({name: out_of})
    yield f"{'rate':20} {'in use':>8} {'fitted':>8}  counted"
    for name in (name for name in Rates.__slots__ if chances[name]):
        rate = (happened[name] + 0.5) / (chances[name] + 1)
        yield f"{name:20} {getattr(Rates(), name):8.2g} {rate:8.2g}  {happened[name]:.0f} in {chances[name]:.0f}"


def _mistakes(tape: Tape, play: Entry) -> set[str]:
    return {f["mistake"] for f in tape.truth["fines"] if (f["at"], f["player"]) == (play["at"], play["player"])}


def _of_players(tape: Tape) -> Iterator[Count]:
    edition, plays = tape.header.game.edition, tape.truth["plays"]
    for play, following in pairwise(plays):
        yield "goes_on", play["player"] == following["player"] and not _mistakes(tape, following), 1
    for play in plays:
        card, made = Card.parse(play["card"]), _mistakes(tape, play)
        yield "out_of_turn", Mistake.OUT_OF_TURN in made, 1
        yield "mismatch", bool(made & {Mistake.NO_MATCH, Mistake.NOT_DONKEY}), 1
        if edition.is_silent(card):
            yield "call_on_silent", Mistake.SOUND_ON_SILENT in made, 1
        elif edition.call_for(card):
            yield "no_call", bool(made & {Mistake.NO_SOUND, Mistake.NO_GREETING}), 1
            yield "wrong_call", Mistake.WRONG_SOUND in made, 1
    forgot = sum(fine["mistake"] == Mistake.NO_LAST_CARD for fine in tape.truth["fines"])
    called = sum(named(item, LAST_CARD) > 0.5 for item in tape.inputs if isinstance(item, Heard))
    yield "forgets_last_card", forgot, forgot + called


def _of_senses(tape: Tape) -> Iterator[Count]:
    edition, windows, plays = tape.header.game.edition, tape.header.windows, tape.truth["plays"]
    sounds = [item for item in tape.inputs if isinstance(item, Heard)]
    landings = [item for item in tape.inputs if isinstance(item, Laid)]
    seconds = max(item.at for item in tape.inputs if isinstance(item, Clock))

    def near(heard: Heard, play: Entry) -> bool:
        return bool(heard.until >= play["at"] - windows.call_before and heard.at <= play["at"] + windows.call_after)

    for play in plays:
        yield "unseen", not any(abs(laid.at - play["at"]) < PLAY_TOLERANCE for laid in landings), 1
        if (owed := edition.call_for(Card.parse(play["card"]))) and not _mistakes(tape, play):
            around = [heard for heard in sounds if near(heard, play)]
            over = [heard for heard in around if heard.at < play["at"] + 0.5 < heard.until + 0.5]
            covered = [heard for heard in over if heard.likeliest in (TALK, NOISE)]
            rate = "unheard" if not covered else "masked_though_asked" if covered[0].present else "masked"
            yield rate, not any(named(heard, owed) > FOUND for heard in around), 1
    for laid in landings:
        invented = not any(abs(laid.at - play["at"]) < PLAY_TOLERANCE for play in plays)
        yield "false_twin", invented and laid.sure > 0.9, 1
    calls = [heard for heard in sounds if any(named(heard, call) > 0.9 for call in animal_calls(heard))]
    strays = sum(not any(near(heard, play) for play in plays) for heard in calls)
    echoes = sum(a.likeliest == b.likeliest and b.at < a.until for a, b in pairwise(calls))
    yield "stray_call", strays / max(1, len(tape.header.calls)), seconds
    yield "echo", echoes, len(calls) * BREATH
    yield "chatter", sum(heard.likeliest in (TALK, NOISE) for heard in sounds), seconds
