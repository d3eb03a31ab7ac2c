import csv
import io
import json

import pytest
from observed import drew, heard, laid
from tabletop import AWKWARD_NAMES, Tabletop

from cocotaki.app.review import summary
from cocotaki.app.storage import home
from cocotaki.referee.observations import Deaf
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
    assert list(dict.fromkeys(cards for _, cards in summary.hands_over_time(game.stored)[SUM])) == [8, 11]
    assert summary.mistakes(game.stored) == {ZOE: {"false-accusation": 1}, SUM: {"sound-on-silent": 1}, NOA: {}}


@pytest.mark.parametrize(("deafness", "told"), [((), "Nothing"), ((Deaf(0, 60, "no-signal"),), "could not listen")])
def test_a_review_tells_silence_from_a_missing_microphone(client, deafness, told):
    game = Tabletop(*deafness, laid(2, "Ann", "blue dog"))
    game.finish()
    assert told in exported(client, game, "html").split("Heard</dt>")[1].split("</dd>")[0]


def test_the_typed_game_is_judged_as_the_table_was(client, game):
    def without_times(outcome):
        result = outcome.as_json()
        return result | {key: [entry | {"at": 0} for entry in result[key]] for key in ("plays", "fines")}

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
