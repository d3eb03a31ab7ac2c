"""A video on the page, in Chromium: cards that were never taught, a deal at its start, and two games."""

import contextlib

import cv2
import numpy as np
import pytest
from pages import choose, look, press, tap, type_in, visiting
from playwright.sync_api import expect
from puppets import remember, serving_stepped, stored
from staged import builtin
from stepped import TICK, Clock, stepped_camera
from whole_evening import write_evening

from cocotaki.app.storage import clips, home
from cocotaki.datasets.games.tournament import made_up_deck
from cocotaki.referee.records import identities
from cocotaki.referee.session import Session
from cocotaki.vision.cards import flat
from cocotaki.vision.deck import Deck

WORK = 600_000  # milliseconds for a pass through the film, on a busy machine
ART = made_up_deck(np.random.default_rng(3))
NO_VIDEO = '() => { const held = new DataTransfer(); held.items.add(new File(["no film"], "notes.mp4")); return held }'


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    write_evening(path := tmp_path_factory.mktemp("video") / "Zoë's <b>evening.mp4", art=ART)
    return path


@contextlib.contextmanager
def serving_films():
    """The refereeing of a video stops a little way in, until the server's `clock` runs."""
    clock = Clock()
    with stepped_camera(lambda: None, clock=clock) as source, serving_stepped(source) as server:
        server.clock = clock
        yield server


def copies():
    return list(home.films_folder().glob("*"))


def test_an_untaught_film_of_two_games_makes_a_box_and_two_reviews(browser, video):
    Deck([take for take in builtin().takes if take[0] == "green frog"]).save(home.deck_path("other"))
    remember(deck="other", players=[], hand=3, camera="unplugged")
    with serving_films() as server, visiting(browser, server.url) as page:
        press(page, "Referee a video")
        look(page, "film-drop")
        page.locator("input[type=file]").set_input_files(video)
        expect(page.get_by_text("Who played?")).to_be_visible(timeout=WORK)
        for name in ("Ann", "Ben"):
            type_in(page, "Name", name)
        page.reload()
        expect(page.locator(".roster bdi")).to_have_text(["Ann", "Ben"])
        look(page, "film-asking")
        [about] = home.films_folder().glob("*/about.json")
        size = page.request.get(f"{server.url}api/data").json()["parts"]["films"]["bytes"]
        assert size == video.stat().st_size + about.stat().st_size
        press(page, "Referee it")
        expect(page.get_by_role("progressbar")).to_be_visible()
        look(page, "film-progress")
        server.clock.run(TICK)
        expect(page.get_by_role("button", name="Another video")).to_be_visible(timeout=WORK)
        # Red cards come with no call, so nothing has told it their animals.
        expect(page.get_by_text("I could not judge everything: 4 unread cards")).to_be_visible()
        look(page, "film-done")
        logs = [Session.read(path).records for path in home.sessions_folder().glob("*.jsonl")]
        ids = [{player: own.id for player, own in identities(records).items()} for records in logs]
        assert (ids, stored().players) == ([{name: stored().child(name).id for name in ("Ann", "Ben")}] * 2, ())

        press(page, "Check 6 new cards")
        rows = page.locator(".new-cards .panel")
        expect(rows).to_have_count(5)
        for row in rows.all():
            photo = page.request.get(server.url + row.locator(".photo").first.get_attribute("src")[1:]).body()
            card = cv2.resize(cv2.imdecode(np.frombuffer(photo, np.uint8), cv2.IMREAD_COLOR), flat.SIZE)
            tap(row.get_by_role("button", name="All animals"))
            if (animal := Deck.from_artwork(ART).read(card, flat.OUTLINE).naming.name.split()[-1]) == "back":
                page.locator("dialog .card.back").click()
            else:
                choose(page, animal)
        press(page, "Keep them")
        expect(page.get_by_text("Cards played: 4. Fines: 0.")).to_be_visible()
        expect(page.get_by_text("unread")).to_have_count(0)

        sessions = sorted(home.sessions_folder().glob("*.jsonl"))
        results = [Session.read(path).outcome.as_json() for path in sessions]
        assert [([f"{p['player']} {p['card']}" for p in r["plays"]], r["winner"], r["fines"]) for r in results] == [
            (["Ann red cow", "Ben red dog", "Ann red cat", "Ann red sheep"], "Ann", []),
            (["Ben red dog", "Ann red cow"], None, []),
        ]
        assert all(any(name.endswith(".mp4") for name in clips.stored(path.stem)) for path in sessions)
        assert (copies(), home.deck_names(), stored().players) == ([], ["other", "our cards"], ())
        assert (stored().deck, len(home.load_deck("our cards").faces)) == ("other", 6)
        press(page, "Look back")
        expect(page).to_have_url(f"{server.url}#/review/{sessions[1].stem}")


def test_a_file_that_is_no_video_is_named_and_a_cancelled_one_leaves_nothing(browser, video):
    remember(camera="unplugged", children=[{"name": "Di"}])
    with serving_films() as server, visiting(browser, server.url + "#/video") as page:
        expect(page.get_by_text("or drop it here")).to_be_visible()
        page.locator("h1").dispatch_event("drop", {"dataTransfer": page.evaluate_handle(NO_VIDEO)})
        expect(page.get_by_text("I cannot read this video (notes.mp4")).to_be_visible()
        assert copies() == []
        press(page, "Another video")
        page.locator("input[type=file]").set_input_files(video)
        expect(page.get_by_text("Who played?")).to_be_visible(timeout=WORK)
        press(page, "Di")
        expect(page.locator(".film bdi", has_text="Di")).to_have_count(
            2
        )  # on the picture and the list, and not offered
        expect(page.locator(".roster bdi")).to_have_text(["Ann", "Ben", "Cy", "Di"])
        press(page, "Referee it")
        expect(page.get_by_role("heading", name="Refereeing")).to_be_visible()
        press(page, "Cancel")
        choose(page, "👍 Yes")
        expect(page.get_by_text("or drop it here")).to_be_visible()
        assert copies() == list(home.sessions_folder().glob("*.jsonl")) == []
