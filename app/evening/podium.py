"""The end of an evening: who won how often, and for each child something kind that the games bear out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cocotaki.app.evening.score import Score
from cocotaki.referee.cards import GREETING
from cocotaki.referee.records import Outcome
from cocotaki.referee.rulings import Doubt, Drawn, Fine, Overlooked, Played
from cocotaki.referee.wording.messages import Messages

# Less than this is not worth a word of praise.
LEAST = {"faultless": 3, "greetings": 2, "turn": 3, "run": 4, "calls": 2, "cards": 2}


@dataclass(frozen=True, slots=True)
class Place:
    player: str
    rank: int  # those with as many wins share it
    wins: int
    praise: str


def podium(score: Score, messages: Messages) -> list[Place]:
    """As far as the truth allows, no two children are praised for the same thing."""
    wins, used, places = score.wins, Counter[str](), []
    for player in reversed(wins):  # whoever has won least chooses first
        merit, count = min(_merits(player, score.games), key=lambda each: (each[0] == "joined-in", used[each[0]]))
        used[merit] += 1
        rank = 1 + sum(more > wins[player] for more in wins.values())
        places.append(Place(player, rank, wins[player], messages.text(f"merit.{merit}", player=player, count=count)))
    return places[::-1]


def farewell(score: Score, messages: Messages) -> list[str]:
    """The podium, to be said aloud."""
    told = [score.told(messages)] if any(score.wins.values()) else []
    return [*told, *(place.praise for place in podium(score, messages)), messages.text("evening.goodbye")]


def _merits(player: str, games: Sequence[Outcome]) -> Iterator[tuple[str, int]]:
    """The rarest first."""
    tallies = [_tally(player, game) for game in games]
    total = sum(tallies, Counter[str]())
    counts = {
        "faultless": 0 if total["slips"] else total["cards"],
        "greetings": total["greetings"],
        "turn": max(tally["turn"] for tally in tallies),
        "run": max(tally["run"] for tally in tallies),
        "calls": total["calls"],
        "cards": total["cards"],
    }
    has_won = any(game.standing.winner == player for game in games)
    if not has_won and any(game.standing.winner and _ended_on_one_card(player, game) for game in games):
        yield "close", 1
    yield from ((merit, count) for merit, count in counts.items() if count >= LEAST[merit])
    yield "joined-in", 0


def _ended_on_one_card(player: str, game: Outcome) -> bool:
    return game.standing.hands.get(player) == 1 and player not in game.standing.unsure_hands


def _tally(player: str, game: Outcome) -> Counter[str]:
    tally, run, turn = Counter[str](), 0, 0
    for verdict in game.verdicts:
        ruling, why = verdict.ruling, verdict.why
        match ruling:
            case Played(who, _, True) if who == player:
                called = why.was_called
                tally.update(cards=1, calls=called, greetings=called and why.call == GREETING)
                turn += 1
                # A card that brought a fine or a doubt is not one of a faultless run.
                run += not any(other.at == verdict.at and _is_slip(player, other.ruling) for other in game.verdicts)
            case Played() | Drawn():
                turn = 0
            case _ if _is_slip(player, ruling):
                tally["slips"] += 1
                run = turn = 0
        tally |= Counter(run=run, turn=turn)
    return tally


def _is_slip(player: str, ruling: object) -> bool:
    suspected = isinstance(ruling, Doubt) and ruling.suspected is not None
    return (suspected or isinstance(ruling, Fine | Overlooked)) and getattr(ruling, "player", None) == player
