"""Tallies whole games: unjust fines, mistakes caught by kind, doubts and winners."""

from collections import Counter
from collections.abc import Iterator

from cocotaki.datasets.scoring.scores import FINE_TOLERANCE, Entry, pair_up, score, share
from cocotaki.referee.edition import Mistake
from cocotaki.referee.records import Outcome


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
    just = pair_up(mine["fines"], true["fines"], FINE_TOLERANCE, "player").values()
    counts.update(f"{fine['mistake']} unjust" for index, fine in enumerate(mine["fines"]) if index not in just)
    counts["unjust by table"] = sum(by_table[index] for index in range(len(by_table)) if index not in just)
    return counts


def summary(counts: Counter[str]) -> Iterator[str]:
    plays, unjust = counts["plays"], counts["unjust"]
    yield f"{counts['games']} games, {counts['won']} of them played to a win"
    yield f"unjust fines: {unjust} in {plays} plays" + (f" (1 in {plays // unjust})" if unjust else "")
    yield f"of those, fines that the referee thought the table had given: {counts['unjust by table']}"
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
