"""Fits the rates of the table model by counting, on games whose truth is known."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from cocotaki.app.bench.tapes import Tape
from cocotaki.datasets.games.script import AGAIN, SQUARE
from cocotaki.datasets.scoring.scores import PLAY_TOLERANCE, Entry
from cocotaki.referee.cards import LAST_CARD, NOISE, TALK, Card
from cocotaki.referee.edition import Mistake
from cocotaki.referee.fusion.draws import SAME_PICKUP
from cocotaki.referee.fusion.learning import TableModel
from cocotaki.referee.fusion.model import LONG_GAP, USUAL_GAP, Rates
from cocotaki.referee.fusion.senses import Senses, overlap
from cocotaki.referee.fusion.sounds import BREATH, animal_calls, named
from cocotaki.referee.fusion.vetoes import TOO_FAST
from cocotaki.referee.observations import Blind, Clear, Deaf, Drew, Heard, Laid, Sight, TakenBack
from cocotaki.referee.records import Clock

# A rate's name, how often the thing happened, and in how many chances or seconds.
Count = tuple[str, float, float]
FOUND, SURE = 0.1, 0.9  # a report with the first probability has left a trace
FAINTEST = 0.002  # odds above this are a trace that fusion weighs
ALONE = 3.5  # seconds from any other card of the same player
AUDIBLE = 0.04  # the peak of a call that is no whisper
PAYS_WITHIN = 20.0  # seconds after a mistake


def fitted(tapes: Iterable[Tape]) -> Iterator[str]:
    """Each rate as the mean of its posterior under Jeffreys' prior, and then those that had no chance to show."""
    happened, chances = Counter[str](), Counter[str]()
    counters = _of_cards, _of_habits, _of_turns, _of_stops, _of_fines, _of_eyes, _of_arms, _of_gaps, _of_ears
    for name, times, out_of in (count for tape in tapes for counter in counters for count in counter(tape)):
        happened.update({name: times})
        chances.update({name: out_of})
    yield f"{'rate':20} {'in use':>8} {'fitted':>8}  counted"
    for name in sorted(Rates.__slots__, key=lambda name: not chances[name]):
        rate = f"{(happened[name] + 0.5) / (chances[name] + 1):.2g}" if chances[name] else "-"
        yield f"{name:20} {getattr(Rates(), name):8.2g} {rate:>8}  {happened[name]:.0f} in {chances[name]:.0f}"


def _mistakes(tape: Tape, play: Entry) -> set[str]:
    return {f["mistake"] for f in tape.truth["fines"] if (f["at"], f["player"]) == (play["at"], play["player"])}


def _deeds(tape: Tape, *kinds: str) -> list[Entry]:
    return [deed for deed in tape.truth.get("deeds", ()) if deed["kind"] in kinds]


def _is_one_of(sight: Sight, deeds: Iterable[Entry]) -> bool:
    return any(abs(sight.at - deed["at"]) < PLAY_TOLERANCE for deed in deeds)


def _sounds(tape: Tape, play: Entry) -> list[Entry]:
    """The calls that its player truly made with this card, as long as no other card came too near to tell."""
    windows, at = tape.header.windows, play["at"]
    his = (sound for sound in tape.truth["sounds"] if sound["player"] == play["player"] and not sound["aside"])
    return [s for s in his if at - windows.call_before < s["at"] < at + windows.call_after and s["word"] != LAST_CARD]


def _stands_alone(tape: Tape, play: Entry) -> bool:
    near = (deed for deed in _deeds(tape, "lay") if deed["player"] == play["player"])
    return [len(deed["faces"]) for deed in near if abs(deed["at"] - play["at"]) < ALONE] == [1]


def _of_cards(tape: Tape) -> Iterator[Count]:
    edition, plays = tape.header.game.edition, tape.truth["plays"]
    for before, play in pairwise(plays):
        made, animals = _mistakes(tape, play), {Card.parse(each["card"]).animal for each in (before, play)}
        if not (before["player"] == play["player"] and len(animals) == 1):
            yield "out_of_turn", Mistake.OUT_OF_TURN in made, 1
            yield "mismatch", bool(made & {Mistake.NO_MATCH, Mistake.NOT_DONKEY}), 1
    for play in plays:
        card, made = Card.parse(play["card"]), _mistakes(tape, play)
        if any(Mistake(each).forbids_card for each in made):
            continue
        if edition.is_silent(card):
            yield "call_on_silent", Mistake.SOUND_ON_SILENT in made, 1
        elif edition.call_for(card):
            yield "no_call", bool(made & {Mistake.NO_SOUND, Mistake.NO_GREETING}), 1
            yield "wrong_call", Mistake.WRONG_SOUND in made, 1
    forgot = sum(fine["mistake"] == Mistake.NO_LAST_CARD for fine in tape.truth["fines"])
    called = sum(named(item, LAST_CARD) > 0.5 for item in tape.inputs if isinstance(item, Heard))
    yield "forgets_last_card", forgot, forgot + called


def _of_habits(tape: Tape) -> Iterator[Count]:
    laid = [deed for deed in _deeds(tape, "lay") if deed["how"] != AGAIN]
    for before, deed in pairwise(laid):
        same = Card.parse(before["faces"][-1]).animal == Card.parse(deed["faces"][0]).animal
        one_by_one, stacked = same and before["player"] == deed["player"], len(deed["faces"]) - 1
        yield "goes_on", one_by_one + stacked, 1 + stacked
        yield "stack", deed["how"] == SQUARE, one_by_one + stacked
    for play in tape.truth["plays"] if "sounds" in tape.truth else ():
        words = [sound["word"] for sound in _sounds(tape, play)]
        if words and _stands_alone(tape, play) and not _mistakes(tape, play):
            yield "repeats", len(set(words)) < len(words), 1
            yield "corrects", len(set(words)) > 1, 1


def _of_turns(tape: Tape) -> Iterator[Count]:
    moves = [deed for deed in _deeds(tape, "lay", "draw") if deed["faces"] or deed["cards"]]
    for before, move in pairwise(moves):
        parading = any(Card.parse(face).animal == tape.header.game.edition.parades for face in before["faces"][-1:])
        if move["player"] != before["player"]:
            yield "draws_in_parade" if parading else "draws", move["kind"] == "draw", 1


def _of_stops(tape: Tape) -> Iterator[Count]:
    for play in tape.truth["plays"]:
        following = [deed for deed in _deeds(tape, "lay", "draw", "take-back") if deed["at"] > play["at"] + 0.1][:1]
        for deed in following:
            if not _mistakes(tape, play):
                yield "dawdles", deed["at"] - play["at"] > LONG_GAP * USUAL_GAP, 1
                yield "takes_back", deed["kind"] == "take-back", 1
    yield from (("noticed", fine["noticed"], 1) for fine in tape.truth["fines"] if "noticed" in fine)


def _of_fines(tape: Tape) -> Iterator[Count]:
    for fine in tape.truth["fines"] if "deeds" in tape.truth else ():
        after = [deed for deed in _deeds(tape, "lay", "draw") if 0.1 < deed["at"] - fine["at"] < PAYS_WITHIN]
        reaches = [deed for deed in after if deed["player"] == fine["player"] and not (deed["faces"] or deed["cards"])]
        if reaches:
            yield "unseen_pickup", not any(isinstance(i, Drew) and _is_one_of(i, reaches) for i in tape.inputs), 1
            yield "late_pickup", reaches[0] is not after[0], 1
            more = sum(deed["at"] - reaches[0]["at"] < SAME_PICKUP for deed in reaches[1 : fine["cards"]])
            yield "another_reach", more, min(more + 1, fine["cards"] - 1)


def _of_eyes(tape: Tape) -> Iterator[Count]:
    plays, landings = tape.truth["plays"], [item for item in tape.inputs if isinstance(item, Laid)]
    for laid in landings:
        if sum(laid.faces.values()) < FOUND:
            yield "thing", not _is_one_of(laid, plays), 1
        else:
            yield "false_twin", not _is_one_of(laid, _deeds(tape, "lay") or plays) and laid.sure > SURE, 1
    if "deeds" not in tape.truth:
        return
    gone, returns = [item for item in tape.inputs if isinstance(item, TakenBack)], _deeds(tape, "take-back")
    yield "false_take_back", sum(not _is_one_of(sight, returns) for sight in gone), len(plays)
    yield "uncovered", sum(_is_one_of(laid, returns) for laid in landings), len(returns)
    unreported = sum(not any(_is_one_of(sight, [deed]) for sight in gone) for deed in returns)
    lying = sum(Mistake(fine["mistake"]).forbids_card for fine in tape.truth["fines"]) - len(returns)
    yield "left_lying", lying, lying + unreported


def _of_arms(tape: Tape) -> Iterator[Count]:
    kinds = {Laid: "lay", Drew: "draw", TakenBack: "take-back"}
    idle, reported = list[float](), Counter[float]()
    for sight in (item for item in tape.inputs if isinstance(item, Laid | Drew | TakenBack)):
        deed = min(_deeds(tape, kinds[type(sight)]), key=lambda deed: abs(deed["at"] - sight.at), default=None)
        if deed is None or not _is_one_of(sight, [deed]):
            idle += [sight.sure] if isinstance(sight, Drew) else []
            continue
        if isinstance(sight, TakenBack):
            yield "taken_by_another", sight.seats.get(deed["player"], 0) < 0.5, 1
        if isinstance(sight, Drew):
            reported[deed["at"]] += 1
            yield (
                "miscounted_reach",
                (sight.cards or 0) > (deed["cards"] or math.inf),
                bool(sight.cards and deed["cards"]),
            )
    if "deeds" in tape.truth:
        yield "reach_too_many", sum(times > 1 for times in reported.values()), len(reported)
        yield "idle_reach", len(idle), len(idle) + reported.total()


def _of_gaps(tape: Tape) -> Iterator[Count]:
    """Whether a move lies between two that were reported, by what the eyes said of the time between."""
    senses = Senses(tape.header, TableModel(Rates()))
    for span in (item for item in tape.inputs if isinstance(item, Blind | Clear)):
        senses.add(span)
    sights = sorted((item for item in tape.inputs if isinstance(item, Laid | Drew)), key=lambda item: item.at)
    moves = _deeds(tape, "lay", "draw") or tape.truth["plays"]
    unseen = [move["at"] for move in moves if not any(_is_one_of(sight, [move]) for sight in sights)]
    for start, end in pairwise(sight.at for sight in sights):
        if not overlap(senses.blind, start, end):
            missed = any(start < at < end for at in unseen)
            yield "unseen_near" if senses.hand_near(start, end) > 0.5 else "unseen_in_calm", missed, 1


def _of_ears(tape: Tape) -> Iterator[Count]:
    edition, windows, plays = tape.header.game.edition, tape.header.windows, tape.truth["plays"]
    sounds = [item for item in tape.inputs if isinstance(item, Heard)]
    seconds = max(item.at for item in tape.inputs if isinstance(item, Clock))

    def near(heard: Heard, play: Entry) -> bool:
        return bool(heard.until >= play["at"] - windows.call_before and heard.at <= play["at"] + windows.call_after)

    def owes(play: Entry) -> str | None:
        return edition.call_for(Card.parse(play["card"]))

    said, deaf = tape.truth.get("sounds", ()), [item for item in tape.inputs if isinstance(item, Deaf)]
    for call in (each for each in said if not each["aside"] and each["peak"] > AUDIBLE and each["word"] != TALK):
        over = [heard for heard in sounds if heard.at < call["until"] and call["at"] < heard.until]
        covered = any(s is not call and s["at"] < call["until"] and call["at"] < s["until"] for s in said)
        if not overlap(deaf, call["at"], call["until"]) and call["word"] in tape.header.calls:
            traceless = not any(named(heard, call["word"]) > FAINTEST for heard in over)
            yield "masked_though_asked" if covered else "unheard", traceless, 1
    for first, second in pairwise(plays):
        quick = second["at"] - first["at"] < TOO_FAST and not _mistakes(tape, second)
        if quick and (owed := owes(first)) and owed == owes(second):
            around = [heard for heard in sounds if near(heard, first) or near(heard, second)]
            yield "shared_call", sum(named(heard, owed) > FOUND for heard in around) < 2, 1
    calls = [heard for heard in sounds if any(named(heard, call) > SURE for call in animal_calls(heard))]
    strays = sum(not any(near(heard, play) for play in plays) for heard in calls)
    echoes = sum(a.likeliest == b.likeliest and b.at < a.until for a, b in pairwise(calls))
    yield "stray_call", strays / max(1, len(tape.header.calls)), seconds
    yield "echo", echoes, len(calls) * BREATH
    yield "chatter", sum(heard.likeliest in (TALK, NOISE) for heard in sounds), seconds
