import csv
import io
import json
import shutil
from pathlib import Path

import pytest
from observed import drew, heard, laid
from tabletop import AWKWARD_NAMES, Tabletop
from talk import FILM, Talk

from cocotaki.app.cli import record_commands
from cocotaki.app.evening.events import CutOff
from cocotaki.app.review import summary
from cocotaki.app.review.complaint import disputed
from cocotaki.app.review.ledger import ledger
from cocotaki.app.review.summary import narrate
from cocotaki.app.storage import home
from cocotaki.referee.history.recovery import recover
from cocotaki.referee.observations import Deaf
from cocotaki.referee.records import Ended
from cocotaki.referee.session import Session
from cocotaki.referee.typed import judge

ZOE, SUM, NOA = AWKWARD_NAMES


@pytest.fixture
def game():
    tabletop = Tabletop(
        *(laid(2, ZOE, "blue dog"), heard(2.1, "dog")),
        *(laid(6, SUM, "red dog"), heard(6.1, "dog"), drew(12, SUM)),
        *(laid(18, NOA, "red lion"), heard(18.1, "greeting")),
        drew(24, ZOE),
        players=AWKWARD_NAMES,
    )
    tabletop.correct("accuse", player=ZOE, other=NOA).finish()
    return tabletop


def exported(client, game, kind):
    return client.get(f"/api/games/{game.table.session}/export/{kind}").content.decode("utf-8-sig")


def test_a_review_has_the_moments_the_hands_and_the_mistakes(game):
    moments = [(moment.kind, moment.player) for moment in summary.moments(game.stored)]
    assert moments == [("played", ZOE), ("fine", SUM), ("played", NOA), ("drawn", ZOE), ("fine", ZOE)]
    assert [entry.hands[SUM] for entry in ledger(game.stored, summary.moments(game.stored))] == [8, 8, 11, 11, 11, 11]
    assert summary.mistakes(game.stored) == {ZOE: {"false-accusation": 1}, SUM: {"sound-on-silent": 1}, NOA: {}}


@pytest.mark.parametrize(("deafness", "told"), [((), "Nothing"), ((Deaf(0, 60, "no-signal"),), "could not listen")])
def test_a_review_tells_silence_from_a_missing_microphone(client, deafness, told):
    game = Tabletop(*deafness, laid(2, "Ann", "blue dog"))
    game.finish()
    assert told in exported(client, game, "html").split("Heard</dt>")[1].split("</dd>")[0]


def test_a_review_in_hindsight_shows_nothing_of_the_first_pass():
    """At first Ann seems to forget a call, and is dealt four cards. But she is never heard again."""
    first = laid(3, "Ann", "blue dog"), heard(3, "dog", margin=25), laid(6, "Ben", "red dog"), heard(6, "dog")
    turns = [(18 + 3 * n, ("Cy", "Ann", "Ben")[n % 3], ("dog", "cat", "cow")[n % 3]) for n in range(15)]
    cards = [laid(at, name, f"blue {animal}") for at, name, animal in turns]
    calls = [heard(at, animal, margin=25) for at, name, animal in turns if name != "Ann"]
    talk = Talk(*first, drew(12, "Ben"), *cards, *calls, hand=20, terms=FILM, hindsight=True)
    assert "Ann no-sound" in talk.fines
    session = Session.read(home.session_path(talk.tell(CutOff()).table.session))
    assert [moment.kind for moment in summary.moments(session)] == ["played", "fine", *["played"] * 15]
    assert [verdict.ruling.kind for verdict in disputed(session.records, 21)] == ["played"]
    entries = ledger(session, summary.moments(session))
    hands = {name: [entry.cards for entry in entries if entry.player == name] for name in ("Ann", "Ben")}
    assert (hands["Ann"], hands["Ben"]) == ([19, 18, 17, 16, 15, 14], [23, 22, 21, 20, 19, 18])


def test_the_typed_game_is_judged_as_the_table_was(client, game):
    def without_times(outcome):
        result = outcome.as_json()
        return result | {
            key: [entry | {"at": 0, "told_at": None} for entry in result[key]] for key in ("plays", "fines")
        }

    assert without_times(judge(exported(client, game, "txt"))) == without_times(game.stored.outcome)


def test_names_stay_text_in_the_spreadsheet_and_the_web_page(client, game):
    rows = list(csv.DictReader(io.StringIO(exported(client, game, "csv"))))
    assert [(row["player"], row["cards"]) for row in rows if row["kind"] == "fine"] == [("'=1+1", "4"), (ZOE, "4")]
    assert not any(cell.startswith("=") for row in rows for cell in row.values())
    page = exported(client, game, "html")
    assert "&lt;b&gt;Zoë" in page
    assert not any(text in page for text in (ZOE, "<script", 'src="/', 'href="/'))


def test_a_fine_is_overruled_afterwards_by_appending(client, game):
    path = home.session_path(game.table.session)
    before = path.read_bytes()
    assert client.post(f"/api/games/{path.stem}/overrule", json={"at": 6}).status_code == 200
    assert path.read_bytes().startswith(before)
    assert (game.fines, summary.moments(Session.read(path))[1].kind) == ([f"{ZOE} false-accusation"], "overruled")
    assert client.get("/api/games").json()[0]["fines"] == 1
    assert client.post(f"/api/games/{path.stem}/overrule", json={"at": 6}).status_code == 400


def test_deleting_a_game_takes_its_clips_and_no_other_game(client, game):
    running = Tabletop()
    for session in (game.table.session, running.table.session):
        (home.clips_folder() / session).mkdir(parents=True)
        (home.clips_folder() / session / "2000.mp4").touch()
    assert client.post(f"/api/games/{game.table.session}/delete").status_code == 200
    assert client.post(f"/api/games/{running.table.session}/delete").status_code == 400
    left = [path.stem for path in (*home.sessions_folder().glob("*.jsonl"), *home.clips_folder().iterdir())]
    assert left == [running.table.session] * 2


def test_a_damaged_or_newer_game_is_listed_with_the_cause(client, game):
    (home.sessions_folder() / "1-torn.jsonl").write_text("not a log")
    (home.sessions_folder() / "0-newer.jsonl").write_text(json.dumps({"format": 99}))
    good, torn, newer = client.get("/api/games").json()
    assert (good["players"], good["resumable"]) == (list(AWKWARD_NAMES), True)
    assert "not a session log" in torn["error"]
    assert "format version 99" in newer["error"]


@pytest.mark.parametrize("path", ["..%5Csettings", "{}/clips/..%2F..%2Fsettings.json", "%2E%2E/clips/settings.json"])
def test_a_name_cannot_lead_out_of_its_folder(client, game, path):
    client.post("/api/settings", json={"hand": 3})
    assert client.get(f"/api/games/{path.format(game.table.session)}").status_code in (400, 404)


def told(game):
    return [narrate(moment, game.table.messages) for moment in summary.moments(game.stored)]


def test_each_moment_is_told_in_one_or_two_sentences():
    game = Tabletop(
        *(laid(2, "Ann", "blue dog"), heard(2.1, "dog"), laid(4, "Ann", "green dog"), heard(4.1, "dog")),
        *(laid(8, "Ben", "red dog"), heard(8.1, {"dog": 0.6, "talk": 0.4}), drew(14, "Ben")),
    )
    assert told(game) == [
        "Ann plays blue dog on blue cow.",
        "Ann adds green dog in the same turn.",
        "Ben plays red dog on green dog. The table fines Ben 4, because a silent card came with a call.",
    ]


def unfinished_with_a_fine():
    game = Tabletop(laid(2, "Ann", "red cow"), heard(2.1, "cow"), laid(9, "Ben", "red dog"))
    return game, f"/api/games/{game.finish()}"


def test_overruling_in_an_unfinished_game_gives_the_cards_back_for_good(client):
    game, address = unfinished_with_a_fine()
    client.post(f"{address}/overrule", json={"at": 2})
    referee = recover(home.session_path(game.table.session)).referee
    assert game.stored.outcome.standing.hands == referee.standing.hands == {"Ann": 7, "Ben": 7, "Cy": 8}
    referee.take(referee.undo(99))
    assert referee.standing.hands["Ann"] == 11  # the overruling is the latest decision, and Undo names it


@pytest.mark.parametrize("won", [False, True])
def test_an_overruled_fine_can_be_put_back_again_and_again(client, won):
    game = Tabletop(laid(2, "Ann", "red cow"), heard(2.1, "cow"))
    game.correct("count", player="Cy", count=0 if won else 3)
    address, before = f"/api/games/{game.finish()}", game.stored.outcome
    for _ in range(2):
        assert client.post(f"{address}/overrule", json={"at": 2}).status_code == 200
        assert (game.fines, "Put the fine back" in client.get(address).text) == ([], True)
        rows = csv.DictReader(io.StringIO(exported(client, game, "csv")))
        assert [(row["kind"], row["cards"]) for row in rows if row["mistake"]] == [("overruled", "4")]
        assert judge(exported(client, game, "txt")).standing.hands == game.stored.outcome.standing.hands
        assert client.post(f"{address}/restore", json={"at": 2}).status_code == 200
        assert game.stored.outcome == before
    assert client.post(f"{address}/restore", json={"at": 2}).status_code == 400


def test_a_fine_of_a_version_1_game_is_overruled_and_put_back(client, own_home):
    shutil.copytree(Path(__file__).parents[2] / "fixtures" / "version-1" / "sessions", own_home / "sessions")
    path = home.session_path("evening")
    before = Session.read(path).outcome
    fined = next(moment for moment in summary.moments(Session.read(path)) if moment.fines)
    place = {"at": fined.at, "event": fined.event}
    assert client.post("/api/games/evening/overrule", json=place).status_code == 200
    assert set(before.verdicts) - set(Session.read(path).outcome.verdicts) == set(fined.fines)
    assert client.post("/api/games/evening/restore", json=place).status_code == 200
    assert Session.read(path).outcome.as_json() == before.as_json()


@pytest.mark.parametrize("damage", [b"{torn", b"\0\0\xff\xfe"])
def test_a_log_damaged_in_the_middle_shows_the_rest_and_can_be_deleted(client, game, damage):
    path = home.session_path(game.table.session)
    lines = path.read_bytes().split(b"\n")
    path.write_bytes(b"\n".join([*lines[:6], damage, *lines[7:]]))
    (listed,) = client.get("/api/games").json()
    assert (listed["fines"], listed["resumable"], "error" in listed) == (2, False, True)
    page = client.get(f"/api/games/{path.stem}").text
    assert ("from line 7" in page, "red lion" in page, "Overrule this fine" in page) == (True, True, False)
    assert client.post(f"/api/games/{path.stem}/delete").status_code == 200
    assert not any(NOA.encode("unicode_escape") in file.read_bytes() for file in path.parent.glob(".*.json"))


def test_the_list_is_filtered_and_paged_and_reads_each_log_once(client, game, monkeypatch):
    log = home.session_path(game.table.session).read_text("utf-8")
    kinds = {"1": '"source":"party.mp4","simulated":false', "2": '"source":"demo","simulated":true'}
    for name, kind in kinds.items():
        (home.sessions_folder() / f"{name}.jsonl").write_text(
            log.replace('"source":"live","simulated":false', kind), "utf-8"
        )

    def names(**query):
        return [row["name"] for row in client.get("/api/games", params=query).json()]

    assert names() == [game.table.session, "2", "1"]
    with monkeypatch.context() as unread:
        unread.setattr(Session, "read", None)
        assert (names(show="played", skip=1), names(show="demos"), names(limit=1)) == (["1"], ["2"], names()[:1])
        assert (names(find="PARTY zoë"), names(find="nobody")) == (["1"], [])
        assert client.get("/api/games?show=videos").json()[0]["video"] == "party.mp4"
    (home.sessions_folder() / ".index.json").write_text("[{")
    assert len(names()) == 3


def test_a_first_search_reads_only_the_logs_that_it_finds(client, monkeypatch):
    shutil.copytree(Path(__file__).parents[2] / "fixtures/version-1/sessions", home.sessions_folder())
    read, whole = [], Session.read
    monkeypatch.setattr(Session, "read", lambda path: read.append(path.stem) or whole(path))
    assert client.get("/api/games?find=nobody").json() == read == []
    # Zoë joined Ann's game after the deal.
    assert [row["name"] for row in client.get("/api/games?find=ann+zoë").json()] == read == ["2026-12-25-134832"]


def test_any_game_that_was_cut_off_can_be_resumed_but_none_that_was_ended(client):
    crashed, ended = Tabletop(), Tabletop()
    crashed.finish()
    ended.table.take(Ended(ended.now))
    ended.finish()
    running = Tabletop()
    rows = {row["name"]: (row["resumable"], row["running"]) for row in client.get("/api/games").json()}
    assert [rows[each.table.session] for each in (crashed, ended, running)] == [
        (True, False),
        (False, False),
        (False, True),
    ]
    running.table.take(Ended(running.now))
    running.finish()
    assert client.get("/api/games/latest/unfinished").json()["name"] == crashed.table.session


def test_the_log_command_prints_the_typed_game(client, game, capsysbinary):
    record_commands.log(game.table.session, as_typed=True)
    assert capsysbinary.readouterr().out.decode() == exported(client, game, "txt")
