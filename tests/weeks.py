"""Stored games of many weeks, written as rulings, so that a test can say just what each child did."""

from datetime import UTC, datetime, timedelta
from itertools import count

from observed import heard, laid

from cocotaki.app.storage import home
from cocotaki.referee.edition import Mistake
from cocotaki.referee.handicaps import Level
from cocotaki.referee.records import LIVE, Evidence, Header, Identity, Introduced, Standing, Verdict, Withdrawn
from cocotaki.referee.rulings import Doubt, Fine, Played, Unclear, Win
from cocotaki.referee.session import lines_of
from cocotaki.referee.state import Game

FINES = {"s": Mistake.WRONG_SOUND, "m": Mistake.NO_MATCH, "o": Mistake.WRONG_SOUND}


def played(cards, winner=None, level="full", ids=None, **header):
    """`cards` has a letter for each card of each player, and the game is a day after the last one.

    A dot is a right card, `s` a wrong sound, `m` one that does not match, `o` an overruled fine, `?` a call that may
    have been forgotten, and `-` one that could not be heard.
    """
    home.sessions_folder().mkdir(parents=True, exist_ok=True)
    day = datetime(2020, 1, 1, 17, tzinfo=UTC) + timedelta(len(list(home.sessions_folder().glob("*.jsonl"))))
    game = Game(tuple(cards), 8, level=Level(level))
    records = [Header(game, **{"source": LIVE, "started": day.isoformat()} | header)]
    records += [Introduced({name: Identity(id_, "bat") for name, id_ in ids.items()})] if ids else []
    moves = ((player, letter) for player, letters in cards.items() for letter in letters)
    for event, (player, letter) in zip(count(1), moves):
        at = 5.0 * event
        why = Evidence(call="cow", heard=(heard(at, "cow"),) if letter == "." else ())
        rulings = [Played(player, "blue cow"), *([Fine(player, FINES[letter], 4)] if letter in FINES else [])]
        rulings += [Doubt(Unclear.SOUND, player, Mistake.NO_SOUND if letter == "?" else None)] * (letter in "?-")
        verdicts = [Verdict(at, ruling, why, event=event) for ruling in rulings]
        records += [laid(at, player, "blue cow", id=event), *verdicts, *[Withdrawn(at, verdicts[-1])] * (letter == "o")]
    records += [Verdict(999, Win(winner))] if winner else []
    records.append(Standing({player: 0 if player == winner else 3 for player in cards}, "blue cow", None, winner))
    path = home.sessions_folder() / f"{day:%Y-%m-%d-%H%M%S}.jsonl"
    path.write_bytes(lines_of(records))
    return path


def seat(client, *names, **terms):
    client.post("/api/settings", json={"players": [{"name": name, **terms} for name in names]})


def figures(client):
    return {child["name"]: child for child in client.get("/api/children").json()}


def badges(child):
    return {badge["name"] for badge in child["badges"] if badge["has"] == badge["needs"]}


def add(client, text, group=None):
    """As the page does when nobody changes what it proposes."""
    rows = client.post("/api/children/read", json={"text": text, "group": group}).json()
    assert client.post("/api/children", json={"children": rows, "group": group}).status_code == 200
