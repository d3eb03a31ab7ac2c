"""Naming cards and settling doubts in the review."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from observed import drew, heard, laid
from stored import cards, fines, replays_alike, store, unread

from cocotaki.app.cli import record_commands
from cocotaki.app.review import settling, summary, unjudged
from cocotaki.app.review.rejudging import name_cards
from cocotaki.app.storage import home
from cocotaki.referee.history.transcript import typed_game
from cocotaki.referee.observations import Blind
from cocotaki.referee.records import LIVE
from cocotaki.referee.session import Session
from cocotaki.referee.typed import judge

FIXTURES = Path(__file__).parents[2] / "fixtures"
GAMES = {"recording": {}, "unfinished": {"source": LIVE}, "finished": {"source": LIVE, "winner": "Ann"}}
any_game = pytest.mark.parametrize("game", GAMES)

ANNS = laid(3, "Ann", "blue dog"), heard(3, "dog")
UNREAD = *ANNS, unread(6, "Ben"), heard(6, "dog")
MUMBLED = *ANNS, laid(6, "Ben", "blue cat"), heard(6, {"dog": 0.99}), heard(6.1, {"cow": 0.99})
STACKED = *ANNS, laid(6, "Ben", "green dog", several=True), heard(6, "dog")
WHOSE = *ANNS, laid(6, {"Cy": 0.5, "Dee": 0.5}, "blue cat"), heard(6, "cat")
FOUR = "Ann", "Ben", "Cy", "Dee"


def say(client, kind, at=6, **fields):
    reply = client.post("/api/games/game/settle", json={"kind": kind, "at": at, **fields})
    assert reply.status_code == 200, reply.text
    return reply.json()["said"]


def refused(client, kind, at=6, **fields):
    before = home.session_path("game").read_bytes()
    status = client.post("/api/games/game/settle", json={"kind": kind, "at": at, **fields}).status_code
    return status == 400 and home.session_path("game").read_bytes() == before


def moment(path, at=6):
    return next(each for each in summary.moments(Session.read(path)) if each.at == at)


def take_back(client, path, at=6):
    session = Session.read(path)
    return say(client, "undo", at, answer=settling.retractable(session, summary.Place(at=at).among(session)[0]).id)


def left(path):
    return unjudged.tally(summary.moments(Session.read(path)))


def result(path):
    session = Session.read(path)
    outcome, typed = session.outcome.as_json(), judge(typed_game(session)).as_json()
    assert [typed[key] for key in ("hands", "winner")] == [outcome[key] for key in ("hands", "winner")]
    return outcome | {"doubts": left(path), "moments": [each.kind for each in summary.moments(session)]}


@pytest.mark.parametrize("game", ["recording", "unfinished"])
def test_a_named_card_brings_its_fine_and_a_better_name_withdraws_it(client, game):
    path = store(*UNREAD, **GAMES[game])
    assert "A new fine for Ben: Wrong sound." in say(client, "card", card="blue cat")
    assert (fines(path), left(path)) == (["Ben wrong-sound"], {})
    assert "Ben's fine is withdrawn" in say(client, "card", card="green dog")
    assert (cards(path), fines(path), replays_alike(path)) == (["blue dog", "green dog"], [], True)
    assert "No mistakes!" in client.get("/api/games/game").text


def test_a_finished_game_keeps_its_course_and_does_not_claim_to_have_judged_the_card(client):
    path = store(*UNREAD, **GAMES["finished"])
    hands = result(path)["hands"]
    assert "stays as it was played" in say(client, "card", card="blue cat")
    assert (cards(path), fines(path), left(path)) == (["blue dog", "blue cat"], [], {"renamed": 1})
    assert [result(path)[key] for key in ("hands", "top", "winner")] == [hands, "blue cat", "Ann"]


@any_game
@pytest.mark.parametrize(
    ("inputs", "about", "word"),
    [
        (UNREAD, "card", {"kind": "card", "card": "blue cat"}),
        (WHOSE, "seat", {"kind": "who", "player": "Ben"}),
        (STACKED, "stack", {"kind": "stack", "count": 2}),
        (MUMBLED, "sound", {"kind": "no-fine"}),
        (MUMBLED, "sound", {"kind": "fine"}),
    ],
    ids=["card", "seat", "stack", "no", "yes"],
)
def test_an_answer_settles_its_doubt_and_can_be_taken_back(client, game, inputs, about, word):
    path = store(*inputs, players=FOUR, **GAMES[game])
    before = result(path)
    assert [doubt.about for doubt in moment(path).doubts] == [about]
    say(client, **word)
    assert not moment(path).is_open
    assert "Take my answer back" in client.get("/api/games/game").text
    assert (moment(path).player, result(path)["winner"]) == ("Ben", before["winner"])
    assert game != "finished" or result(path)["hands"] == before["hands"]
    take_back(client, path)
    if (game, word["kind"]) == ("unfinished", "fine"):  # as at the table, an order that is undone leaves its trace
        before["moments"].append("overruled")
    assert result(path) == before
    assert game == "finished" or replays_alike(path)


@pytest.mark.parametrize(("game", "cost", "held"), [("recording", 4, 7), ("unfinished", 4, 11), ("finished", 0, 7)])
def test_a_confirmed_mistake_is_fined_once_and_deals_cards_only_if_the_game_goes_on(client, game, cost, held):
    path = store(*MUMBLED, **GAMES[game])
    assert "A new fine for Ben" in say(client, "fine")
    assert refused(client, "fine") and refused(client, "no-fine")
    (fine,) = result(path)["fines"]
    assert (fine["cards"], fine["by"], result(path)["hands"]["Ben"]) == (cost, "table", held)
    say(client, "card", at=3, card="green dog")
    assert fine in result(path)["fines"]
    assert client.post("/api/games/game/overrule", json={"at": fine["at"]}).status_code == 200
    assert fine not in result(path)["fines"]


def test_nobody_stays_suspected_of_a_move_that_was_another_childs(client):
    path = store(*WHOSE, players=FOUR, **GAMES["finished"])
    assert moment(path).suspicion.player == "Cy"
    say(client, "who", player="Ben")
    assert refused(client, "fine")


def test_a_mistake_that_people_denied_does_not_return_when_the_game_is_judged_again(client):
    path = store(*MUMBLED)
    say(client, "no-fine")
    name_cards(path, {4: {"red cat": 1}})
    assert (cards(path)[-1], fines(path), left(path)) == ("red cat", [], {})


@pytest.mark.parametrize("game", ["recording", "unfinished"])
def test_a_doubtful_win_is_denied_then_confirmed_and_taken_back(client, game):
    path = store(Blind(1, 5), laid(6, "Ben", "blue cat"), heard(6, "cat"), hand=1, wait=20, **GAMES[game])
    assert moment(path).question.about == "win"
    say(client, "nothing")
    assert left(path) == {}
    assert "Ben wins." in say(client, "win")
    assert "no winner" in take_back(client, path)


def test_an_answer_that_wins_an_unfinished_game_can_be_taken_back(client):
    path = store(
        drew(3, "Ann"), laid(6, "Ben", "blue cat", several=True), heard(6, "cat"), hand=2, source=LIVE, wait=20
    )
    before = result(path)
    assert "Ben wins." in say(client, "stack", count=2)
    assert "no winner" in take_back(client, path)
    assert result(path) == before


def test_speech_under_red_alert_is_put_down_to_a_player_or_to_nobody(client):
    path = store(laid(3, "Ann", "red cow"), heard(9, "talk", 1.5), rules="red-alert")
    assert moment(path, 9).suspicion.player is None
    say(client, "no-fine", at=9)
    assert (moment(path, 9).kind, left(path)) == ("settled", {})
    take_back(client, path, at=9)
    assert refused(client, "fine", at=9, player="Nobody")
    say(client, "fine", at=9, player="Ben")
    assert fines(path) == ["Ben spoke-in-red-alert"]


@any_game
def test_a_tap_on_two_screens_counts_once(client, game):
    path = store(*UNREAD, **GAMES[game])
    with ThreadPoolExecutor(2) as screens:
        list(screens.map(lambda _: say(client, "card", card="green dog"), range(2)))
    (answer,) = moment(path).answers
    take_back(client, path)
    assert refused(client, "undo", answer=answer.correction.id)
    assert cards(path) == ["blue dog", None]


def test_what_makes_no_sense_is_refused(client):
    store(*UNREAD, drew(9, "Ann"))
    assert all(refused(client, "card", card=card) for card in ("blue unicorn", "back", "", None))
    assert refused(client, "card", at=9, card="blue dog") and refused(client, "card", at=7, card="blue dog")
    assert all(refused(client, kind, at=3) for kind in ("fine", "no-fine", "win", "nothing", "undo", "who", "stack"))


def test_the_animals_are_the_editions_and_those_of_the_game():
    faces = settling.faces(Session.read(store(laid(3, "Ann", "blue llama"), laid(6, "Ben", "back"))))
    assert {"red llama", "green dog", "butterfly"} <= set(faces)
    assert "back" not in faces


def test_no_summary_says_no_mistakes_while_something_is_not_judged(client, capsys):
    path = store(*MUMBLED, unread(9, "Ann"), heard(9, "cat"), unread(12, "Ben"), heard(12, "cat"))
    record_commands.log(path.stem)
    retold = capsys.readouterr().out
    record_commands.log()
    pages = [client.get(f"/api/games{address}").text for address in ("", "/game", "/game/export/html")]
    for text in (*pages, retold, capsys.readouterr().out):
        assert "I could not judge everything: 2 unread cards, 1 open doubt." in text
        assert "No mistakes!" not in text
    assert "data-word" not in pages[-1]


@pytest.mark.parametrize("log", sorted(FIXTURES.glob("version-*/sessions/*.jsonl")), ids=lambda log: log.stem)
def test_a_card_of_an_earlier_release_is_named_and_gets_its_name_back(client, log):
    home.sessions_folder().mkdir(parents=True, exist_ok=True)
    path = Path(shutil.copy(log, home.sessions_folder() / "game.jsonl"))
    first, before = summary.moments(Session.read(path))[0], cards(path)
    say(client, "card", at=first.at, event=first.event, card="blue cat")
    assert cards(path) == ["blue cat", *before[1:]]
    take_back(client, path, first.at)
    assert cards(path) == before
