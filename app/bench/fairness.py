"""Tallies whole games: unjust fines, mistakes caught by kind, doubts, winners, cues, and how soon a fine is told."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from cocotaki.datasets.scoring.scores import FINE_TOLERANCE, Entry, pair_up, score, share
from cocotaki.referee.edition import Mistake
from cocotaki.referee.records import Outcome, Record, Signal, Verdict, Withdrawn
from cocotaki.referee.rulings import Fine

SURE = 0.9
FORBIDDEN, ON_SILENT, BAD_CALL = (
    "the landing of a forbidden card",
    "the end of a call on a silent card",
    "the landing of a card with a missing or wrong call",
)
BY_WHISPERER = "a whisperer's mistakes of sound"
EARLY_SILENCE = "silences before a child's first call", "silences after just one call"


@dataclass(frozen=True)
class Scorecard:
    """Of one game, and so of one family."""

    counts: Counter[str]
    delays: list[tuple[str, float]]  # after what, and how many seconds after it, the table heard of each fine
    notice: float | None  # the share of mistakes that the family notices, if that is known


def scorecard(found: Outcome, true: Entry, records: Sequence[Record]) -> Scorecard:
    """`records` are all that the referee logged."""
    counts = tally(found, true) + _cues(found, records)
    # A child who was told to take cards has been wronged, even if the referee thought better of it.
    gone = {r.verdict for r in records if isinstance(r, Withdrawn) and _is_own_fine(r.verdict)} - set(found.verdicts)
    for fine in Outcome(tuple(gone), found.standing).as_json()["fines"]:
        if not pair_up([fine], true["fines"], FINE_TOLERANCE, "player"):
            counts.update(["unjust", "unjust but withdrawn", f"{fine['mistake']} unjust"])
    return Scorecard(counts, list(_delays(found.as_json()["fines"], true)), true.get("family", {}).get("notice"))


def _is_own_fine(verdict: Verdict) -> bool:
    return isinstance(verdict.ruling, Fine) and not verdict.why.by_table


def _cues(found: Outcome, records: Sequence[Record]) -> Counter[str]:
    signals, fines = [r for r in records if isinstance(r, Signal)], list(filter(_is_own_fine, found.verdicts))
    counts = Counter(f"signal {signal.what}" for signal in signals)
    for cue in (signal for signal in signals if signal.what == "stop"):
        counts["idle cues"] += not any(fine.told_at == cue.at or fine.event == (cue.event or -1) for fine in fines)
    return counts


def _delays(fines: list[Entry], true: Entry) -> Iterator[tuple[str, float]]:
    for index, mine in pair_up(fines, true["fines"], FINE_TOLERANCE, "player", "mistake").items():
        made, told_at = true["fines"][index], fines[mine]["told_at"]
        if told_at is None:
            continue
        if Mistake(made["mistake"]).forbids_card:
            yield FORBIDDEN, told_at - made["at"]
        elif made["mistake"] in (Mistake.NO_SOUND, Mistake.WRONG_SOUND, Mistake.NO_GREETING):
            yield BAD_CALL, told_at - made["at"]
        elif made["mistake"] == Mistake.SOUND_ON_SILENT and "complete_at" in made:
            yield ON_SILENT, told_at - made["complete_at"]


def tally(found: Outcome, true: Entry) -> Counter[str]:
    mine = found.as_json()
    counts = Counter(vars(score(mine, true)))
    counts["doubts"] = len({doubt["at"] for doubt in mine["doubts"]})
    counts["questions"] = sum(doubt["asked"] for doubt in mine["doubts"])
    counts["won"] = int(true["winner"] is not None)
    by_table = [fine["by"] == "table" for fine in mine["fines"]]
    right = pair_up(mine["fines"], true["fines"], FINE_TOLERANCE, "player", "mistake")
    for index, fine in enumerate(true["fines"]):
        fate = "missed" if index not in right else "followed" if by_table[right[index]] else "caught"
        counts.update([fate, fine["mistake"], f"{fine['mistake']} {fate}"])
        if hindrance := _hindrance(fine, true):
            counts.update([hindrance, f"{hindrance} {fate}"])
    just = pair_up(mine["fines"], true["fines"], FINE_TOLERANCE, "player").values()
    counts.update(f"{fine['mistake']} unjust" for index, fine in enumerate(mine["fines"]) if index not in just)
    counts["unjust by table"] = sum(by_table[index] for index in range(len(by_table)) if index not in just)
    stated = [verdict for verdict in found.verdicts if isinstance(verdict.ruling, Fine)]
    sure = {index for index, fine in enumerate(stated) if _is_own_fine(fine) and (fine.why.probability or 0) >= SURE}
    counts.update({"sure": len(sure), "sure and right": len(sure & set(right.values()))})
    return counts


def _hindrance(fine: Entry, true: Entry) -> str | None:
    """Why the rules or the evidence may keep the referee from fining this mistake of a simulated child."""
    mistake, player = Mistake(fine["mistake"]), fine["player"]
    if "sounds" not in true or mistake.forbids_card:
        return None
    if true["family"]["children"][player]["whisper"] is not None:
        return BY_WHISPERER
    own = (sound for sound in true["sounds"] if sound["player"] == player and not sound["aside"])
    calls = sum(sound["at"] < fine["at"] for sound in own)
    return EARLY_SILENCE[calls] if mistake in (Mistake.NO_SOUND, Mistake.NO_GREETING) and calls < 2 else None


def report(cards: Sequence[Scorecard]) -> Iterator[str]:
    counts = _together(cards)
    yield from summary(counts)
    if blind := [card for card in cards if card.notice == 0]:
        yield f"the {len(blind)} families that notice nothing: {_brief(_together(blind))}"
    yield f"the mean of all {len(cards)} families: {_brief(counts)}"
    caught = _worst_tenth([card for card in cards if card.counts["fines"]], lambda c: -c["caught"] / c["fines"])
    unjust = _worst_tenth(cards, lambda c: c["unjust"] / max(1, c["plays"]))
    doubts = _worst_tenth(cards, lambda c: c["doubts"] / max(1, c["plays"]))
    yield f"the worst tenth of families, for each figure: {_brief(caught, unjust, doubts)}"
    for hindrance in (each for each in (BY_WHISPERER, *EARLY_SILENCE) if counts[each]):
        yield f"caught of {hindrance}: {share(counts[f'{hindrance} caught'], counts[hindrance])}"
    yield f"fines stated at {SURE:.0%} or more that were right: {share(counts['sure and right'], counts['sure'])}"
    yield f"cues that came to nothing: {share(counts['idle cues'], counts['signal stop'])}"
    yield f"top cards asked for: {counts['signal top-card']}, of which {counts['signal both-stand']} stood"
    yield f"children asked to speak up: {counts['signal louder']}"
    for after in (FORBIDDEN, ON_SILENT, BAD_CALL):
        if delays := [seconds for card in cards for kind, seconds in card.delays if kind == after]:
            yield f"told {median(delays):.2f} s after {after}, at the median of {len(delays)}"


def _together(cards: Iterable[Scorecard]) -> Counter[str]:
    return sum((card.counts for card in cards), Counter[str]())


def _worst_tenth(cards: Sequence[Scorecard], badness: Callable[[Counter[str]], float]) -> Counter[str]:
    return _together(sorted(cards, key=lambda card: -badness(card.counts))[: math.ceil(len(cards) / 10)])


def _brief(caught: Counter[str], unjust: Counter[str] | None = None, doubts: Counter[str] | None = None) -> str:
    unjust, doubts = unjust or caught, doubts or caught
    return (
        f"{share(caught['caught'], caught['fines'])} caught; {unjust['unjust']} unjust in {unjust['plays']} plays; "
        f"{share(doubts['doubts'], doubts['plays'])} doubts"
    )


def summary(counts: Counter[str]) -> Iterator[str]:
    plays, unjust = counts["plays"], counts["unjust"]
    yield f"{counts['games']} games, {counts['won']} of them played to a win"
    yield f"unjust fines: {unjust} in {plays} plays" + (f" (1 in {plays // unjust})" if unjust else "")
    yield f"of those, fines that the referee thought the table had given: {counts['unjust by table']}"
    yield f"of those, fines that were told and then withdrawn: {counts['unjust but withdrawn']}"
    yield f"mistakes caught: {share(counts['caught'], counts['fines'])}"
    yield f"more that were recorded once the table had fined: {counts['followed']}"
    yield f"doubts: {share(counts['doubts'], plays)}, of which {counts['questions']} were asked"
    yield f"winner right: {share(counts['winners_right'], counts['games'])}"
    yield f"card and player right: {share(counts['plays_right'], plays)}, {counts['plays_invented']} plays invented"
    yield f"{'mistake':20} made caught followed unjust"
    for mistake in Mistake:
        made, caught, followed, wrong = (counts[f"{mistake}{fate}"] for fate in ("", " caught", " followed", " unjust"))
        if made or wrong:
            yield f"{mistake:20} {made:4} {caught:6} {followed:8} {wrong:6}"
