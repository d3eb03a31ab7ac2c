"""A video on the page, in Chromium: cards that were never taught, a deal at its start, and two games."""

import contextlib

import cv2
import numpy as np
import pytest
from pages import choose, look, press, toast, type_in, visiting
from playwright.sync_api import expect
from puppets import remember, serving_stepped, stored
from staged import builtin
from stepped import TICK, Clock, stepped_camera
from whole_evening import write_evening

from cocotaki.app.storage import clips, home
from cocotaki.referee.session import Session
from cocotaki.vision.cards import flat
from cocotaki.vision.deck import Deck

WORK = 600_000  # milliseconds for a pass through the film, on a busy machine
NO_VIDEO = '() => { const held = new DataTransfer(); held.items.add(new File(["no film"], "notes.mp4")); return held }'


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    write_evening(path := tmp_path_factory.mktemp("video") / "Zoë's <b>evening.mp4")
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


def face_on(page, server, group):
    photo = page.request.get(f"{server.url}api/film/group/{group}").body()
    card = cv2.resize(cv2.imdecode(np.frombuffer(photo, np.uint8), cv2.IMREAD_COLOR), flat.SIZE)
    return builtin().read(card, flat.OUTLINE).naming.name


def test_an_untaught_film_of_two_games_makes_a_box_and_two_reviews(browser, video):
    Deck([take for take in builtin().takes if take[0] == "green frog"]).save(home.deck_path("other"))
    remember(deck="other", players=[], hand=3, camera="unplugged")
    with serving_films() as server, visiting(browser, server.url, expected=["400"]) as page:
        press(page, "Referee a video")
        look(page, "film-drop")
        page.locator("input[type=file]").set_input_files(video)
        expect(page.get_by_text("Who played?")).to_be_visible(timeout=WORK)
        for name in ("Ann", "Ben"):
            type_in(page, "Name", name)
        page.reload()
        expect(page.locator(".roster bdi")).to_have_text(["Ann", "Ben"])
        press(page, "Referee it")
        assert toast(page, "Name the cards first")

        faces = [face_on(page, server, group) for group in range(page.locator(".groups li").count())]
        assert sorted(faces) == ["back", "blue cow", "red cat", "red cow", "red dog", "red sheep"]
        press(page, "Card 1 of")
        type_in(page, "Another animal", "bird")
        expect(page.locator("dialog").get_by_role("button", name="blue bird")).to_be_visible()
        look(page, "film-naming")
        for face in faces:
            if face == "back":
                page.locator("dialog .card.back").click()
            else:
                choose(page, face)
        page.reload()
        expect(page.locator(".groups .card.blank")).to_have_count(0)
        look(page, "film-asking")
        [about] = home.films_folder().glob("*/about.json")
        size = page.request.get(f"{server.url}api/data").json()["parts"]["films"]["bytes"]
        assert size == video.stat().st_size + about.stat().st_size
        press(page, "Referee it")
        expect(page.get_by_role("progressbar")).to_be_visible()
        look(page, "film-progress")
        server.clock.run(TICK)
        expect(page.get_by_text("are now a box")).to_be_visible(timeout=WORK)
        look(page, "film-done")

        sessions = sorted(home.sessions_folder().glob("*.jsonl"))
        results = [Session.read(path).outcome.as_json() for path in sessions]
        assert [([f"{p['player']} {p['card']}" for p in r["plays"]], r["winner"], r["fines"]) for r in results] == [
            (["Ann red cow", "Ben red dog", "Ann red cat", "Ann red sheep"], "Ann", []),
            (["Ben red dog", "Ann red cow"], None, []),
        ]
        assert all(any(name.endswith(".mp4") for name in clips.stored(path.stem)) for path in sessions)
        assert (copies(), home.deck_names(), stored().players) == ([], ["other", "our cards"], ())
        press(page, "Look back")
        expect(page).to_have_url(f"{server.url}#/review/{sessions[1].stem}")


def test_a_file_that_is_no_video_is_named_and_a_cancelled_one_leaves_nothing(browser, video):
    remember(camera="unplugged")
    with serving_films() as server, visiting(browser, server.url + "#/video") as page:
        expect(page.get_by_text("or drop it here")).to_be_visible()
        page.locator("h1").dispatch_event("drop", {"dataTransfer": page.evaluate_handle(NO_VIDEO)})
        expect(page.get_by_text("I cannot read this video (notes.mp4")).to_be_visible()
        assert copies() == []
        press(page, "Another video")
        page.locator("input[type=file]").set_input_files(video)
        expect(page.get_by_text("Who played?")).to_be_visible(timeout=WORK)
        press(page, "Referee it")
        expect(page.get_by_role("heading", name="Refereeing")).to_be_visible()
        press(page, "Cancel")
        choose(page, "👍 Yes")
        expect(page.get_by_text("or drop it here")).to_be_visible()
        assert copies() == list(home.sessions_folder().glob("*.jsonl")) == []
