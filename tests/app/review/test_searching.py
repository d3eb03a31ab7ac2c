from datetime import date, timedelta

import pytest
from stored import store
from weeks import played, seat

from cocotaki.app.review import catalogue
from cocotaki.app.review.searching import Search
from cocotaki.app.storage import home
from cocotaki.referee.edition import rulebook
from cocotaki.referee.wording.messages import Messages

GAMES = {
    "sunday": ("Ann Ben", "2026-12-27T17:00:00+01:00"),
    "week before": ("April Cy VID_20261227.mp4", "2026-12-20T23:30:00-08:00"),
    "spring": ("Ann Theo", "2027-04-12T09:00:00"),  # a Monday
    "may": ("Ben", "2026-05-27T09:00:00"),  # a Wednesday
    "undated": ("May שני", ""),
}


def found(typed, language):
    search = Search(typed, Messages(rulebook(), language))
    return [name for name, game in GAMES.items() if search.finds(*game)]


THE_27TH = {
    "en": ["27 December", "December 27th", "on the 27th of Dec", "12/27", "Sunday, December 27, 2026", "Ann Sunday"],
    "de": ["27. Dezember", "27.Dez.", "am Sonntag, den 27. Dezember 2026", "27. 12. 2026", "Sonntag Ben", "So. 27."],
    "he": ["27 בדצמבר", "27 לדצמבר", "ה-27 בדצמ׳", "יום ראשון, 27 בדצמבר 2026", "Ann ביום ראשון", "Ben ראשון"],  # noqa: RUF001
}
EVERYWHERE = ["27.12.", "27.12", "27/12/26", "ann 27.12.2026", "2026-12-27", "12-27", "27 december", "27 Dezember"]


@pytest.mark.parametrize("language", THE_27TH)
def test_a_day_is_found_however_it_is_written(language):
    ways = [*THE_27TH[language], *EVERYWHERE]
    assert {typed: found(typed, language) for typed in ways} == {typed: ["sunday"] for typed in ways}


@pytest.mark.parametrize(
    ("typed", "language", "games"),
    [
        ("Sunday", "en", ["sunday", "week before"]),
        ("last Sunday", "en", ["sunday", "week before"]),
        ("letzten Montag", "de", ["spring"]),
        ("20 December", "en", ["week before"]),  # not the 20 of 2026
        ("12.4.", "de", ["spring"]),
        ("4/12", "en", ["spring"]),
        ("4/12", "de", []),
        ("2027", "en", ["spring"]),
        ("2026-12", "en", ["sunday", "week before"]),
        ("April", "en", ["week before", "spring"]),
        ("April Sunday", "en", ["week before"]),
        ("May", "en", ["may", "undated"]),
        ("שני", "he", ["spring", "undated"]),
        ("the", "en", ["spring"]),
        ("1227", "en", ["week before"]),
        ("Cy Monday", "en", []),
        ("31.2.", "de", []),
        ("... ² " + "9" * 5000, "en", []),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_word_may_be_a_name_or_a_date(typed, language, games):
    assert found(typed, language) == games


@pytest.mark.parametrize(
    ("language", "words"), [("en", ["today", "yesterday"]), ("de", ["heute", "Gestern"]), ("he", ["היום", "אתמול"])]
)
def test_today_and_yesterday(language, words):
    searches = (Search(word, Messages(rulebook(), language)) for word in words)
    ago = [[days for days in range(8) if each.finds("Ann", str(date.today() - timedelta(days)))] for each in searches]
    assert ago == [[0], [1]]


def test_a_renamed_child_is_found_by_both_names_and_his_namesake_by_his_own(client, host):
    seat(client, "Ann", "Ben")
    older = played({"Ann": ".", "Ben": "."}).stem
    client.post("/api/players/rename", json={"name": "Ben", "to": "Max"})
    seat(client, "Ann", "Ben")
    his, namesakes = (played({"Ann": ".", "Ben": "."}, ids={"Ben": host.settings.child(n).id}) for n in ("Max", "Ben"))
    for find, games in (("Max", [his.stem, older]), ("Ben", [namesakes.stem, his.stem, older])):
        (home.sessions_folder() / catalogue.INDEX).unlink(missing_ok=True)
        for _ in ("from the logs", "from the index"):
            assert [row["name"] for row in client.get("/api/games", params={"find": find}).json()] == games


def test_the_list_is_searched_in_the_language_of_the_pages_with_or_without_its_index(client):
    store()  # on Friday, 25 December 2026
    client.post("/api/settings", json={"language": "de"})
    for _ in range(2):
        rows = [client.get("/api/games", params={"find": find}).json() for find in ("Ann Sams", "Ann Frei", "25.12.")]
        assert list(map(len, rows)) == [0, 1, 1]
