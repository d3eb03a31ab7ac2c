"""Measures the eyes alone on filmed games, with no sound and no rules to lean on."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cocotaki.app.bench.films import read_truth
from cocotaki.app.devices.recording import Frame, Recording
from cocotaki.datasets.scoring.scores import PLAY_TOLERANCE, Entry, pair_up, share
from cocotaki.referee.errors import FileError
from cocotaki.referee.observations import Blind, Clear, Drew, Laid, Odds, TakenBack
from cocotaki.vision.table.overlay import describe
from cocotaki.vision.table.seats import even_seats
from cocotaki.vision.teaching import learn_deck
from cocotaki.vision.watcher import FRAME_GAP, Seen, Watcher

SEVERAL = 0.9  # the probability that a landing flagged as several cards stands for


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    # For each kind of probability: what was said, and whether it came true.
    forecasts: dict[str, list[tuple[float, bool]]] = field(default_factory=dict)

    def add(self, seen: list[Seen], truth: Entry) -> None:
        """An event counts as reported, and a name as given, above a probability of one half."""
        for kind, event in (("plays", Laid), ("draws", Drew)):
            if kind in truth:
                self._add_moves(kind, [each for each in seen if isinstance(each, event)], truth[kind])
        if "taken back" in truth:
            self._add_taken_back([each for each in seen if isinstance(each, TakenBack)], truth["taken back"])
        moves = [move["at"] for move in (*truth["plays"], *truth.get("draws", ()))]
        for span in (each for each in seen if isinstance(each, Blind | Clear)):
            self.counts[f"{span.kind} tenths"] += round(10 * (span.until - span.at))
            self.counts["moves in clear"] += isinstance(span, Clear) and any(span.at < at < span.until for at in moves)

    def _add_moves(self, kind: str, events: Sequence[Laid | Drew], true: list[Entry]) -> None:
        # The surer events are paired first, so that a doubtful one beside them does not take their place.
        pairs: dict[int, int] = {}
        for least in (0.5, 0):
            free = [{"at": e.at if e.sure > least and i not in pairs.values() else -9} for i, e in enumerate(events)]
            left = [{"at": -99 if index in pairs else entry["at"]} for index, entry in enumerate(true)]
            pairs |= pair_up(free, left, PLAY_TOLERANCE)
        self.counts[kind] += len(true)
        for index, event in enumerate(events):
            self._forecast(f"{kind} are real", event.sure, index in pairs.values())
            if event.sure > 0.5 and index not in pairs.values():
                self.counts[f"{kind} invented"] += 1
                self.notes.append(f"invented {describe(event)}")
        for index, entry in enumerate(true):
            mine = events[pairs[index]] if index in pairs else None
            right = mine is not None and self._compare(mine, entry)
            self.counts[f"{kind} right"] += right
            if not right:
                self.notes.append(f"true {entry}, seen {describe(mine) if mine else 'nothing'}")

    def _add_taken_back(self, events: Sequence[TakenBack], true: list[Entry]) -> None:
        pairs = pair_up([{"at": event.at} for event in events], true, PLAY_TOLERANCE)
        invented = [event for index, event in enumerate(events) if index not in pairs.values()]
        self.counts.update(
            {"take-backs": len(true), "take-backs right": len(pairs), "take-backs invented": len(invented)}
        )
        self.notes += [f"invented {describe(event)}" for event in invented]
        self.notes += [
            f"true take-back {entry}, seen nothing" for index, entry in enumerate(true) if index not in pairs
        ]

    def _compare(self, event: Laid | Drew, entry: Entry) -> bool:
        asked = {"seats": (event.seats, entry["player"])}
        if isinstance(event, Laid):
            asked["faces"] = event.faces, entry["card"]
            self._forecast("stacks", SEVERAL if event.several else event.beneath, entry.get("stack", False))
            if (event.several or event.beneath > 0.5) and not entry.get("stack"):
                self.counts["stacks"] += 1
                self.notes.append(f"taken for a stack: {describe(event)}")
        for name, (odds, true) in asked.items():
            self._forecast(name, max(odds.values(), default=0), _likeliest(odds) == true)
        return event.sure > 0.5 and all(odds.get(true, 0) > 0.5 for odds, true in asked.values())

    def _forecast(self, kind: str, said: float, came_true: bool) -> None:
        self.forecasts.setdefault(kind, []).append((said, came_true))

    def __str__(self) -> str:
        counts = self.counts
        parts = [
            f"{share(counts[f'{kind} right'], counts[kind])} {kind} right, {counts[f'{kind} invented']} invented"
            for kind in ("plays", "draws", "take-backs")
            if counts[kind] or counts[f"{kind} invented"]
        ]
        spans = f"{counts['blind tenths'] / 10} s blind, {counts['clear tenths'] / 10} s clear"
        return "; ".join(
            [*parts, f"{counts['stacks']} false stacks", f"{spans} with {counts['moves in clear']} moves in it"]
        )


def _likeliest(odds: Odds) -> str | None:
    return max(odds, key=odds.__getitem__, default=None)


def frames(film: Path) -> Iterator[Frame]:
    return (item for item in Recording(film, least_gap=FRAME_GAP) if isinstance(item, Frame))


def watch(watcher: Watcher, shown: Iterable[Frame]) -> list[Seen]:
    return [seen for f in shown if watcher.wants(f.at) for seen in watcher.observe(f.at, f.lazy or f.picture())]


def report(folder: Path, total: Tally) -> Iterator[str]:
    films = [path.parent for path in sorted([*folder.glob("truth.json"), *folder.glob("*/truth.json")])]
    if not films:
        raise FileError(folder, "there is no film here: each needs game.mp4, deck/ and truth.json")
    for film in films:
        truth, tally = read_truth(film), Tally()
        players = truth["players"]
        seats = dict(zip(players, truth["seats"], strict=True)) if truth.get("seats") else even_seats(players)
        seen = watch(Watcher(learn_deck(film / "deck")[0], seats), frames(film / "game.mp4"))
        for each in (tally, total):
            each.add(seen, truth)
        yield f"{film.name}: {tally}"
        yield from (f"  {note}" for note in tally.notes)
