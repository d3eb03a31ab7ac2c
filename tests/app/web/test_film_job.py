"""A video that waits for its answers, while people change the box, use a second screen, or start the program again."""

from types import SimpleNamespace

import pytest
from observed import heard, laid
from pages import client_of
from stored import store
from waiting import until

from cocotaki.app.storage import home
from cocotaki.app.storage.settings import Settings
from cocotaki.app.storage.video_copies import VideoCopy
from cocotaki.app.web import film_job, film_routes
from cocotaki.app.web.host import Host


@pytest.fixture(autouse=True)
def any_file_is_a_video(monkeypatch):
    monkeypatch.setattr(film_job, "Recording", lambda path: path.read_bytes())
    monkeypatch.setattr(film_job.home, "load_deck", lambda box: box)
    found = {"pile": None, "box_fits": True}
    monkeypatch.setattr(film_job, "survey", lambda frames, deck: SimpleNamespace(deck=deck, **found))


@pytest.fixture
def job():
    (copy := VideoCopy.new("film.mp4")).path.write_bytes(b"film")
    (job := film_job.FilmJob(copy, Settings())).look(None)
    return settled(job)


def drop_in(host):
    assert client_of(host).post("/api/film?name=Zoë.mp4", content=b"film").status_code == 200
    until(lambda: host.film.stage == "asking")


def videos():
    return [path.read_bytes() for path in home.films_folder().glob("*/video")]


def settled(job):
    job._thread.join()
    return job


def test_the_film_is_looked_at_again_with_a_box_that_was_chosen_late(job):
    first = job.id
    job.use_box(None)
    assert (job.stage, job.id) == ("asking", first)
    job.use_box("ours")
    assert (settled(job).stage, job.survey.deck, job.id != first) == ("asking", "ours", True)


def test_cancelling_an_earlier_film_leaves_the_present_one(job):
    dropped = []
    host = SimpleNamespace(film=job, do=lambda work: work(), drop_film=lambda: dropped.append(job))
    host.take_over_film = lambda: None
    film_routes.cancel(host, "earlier-1")
    assert dropped == []
    film_routes.cancel(host, job.id)
    assert dropped == [job]


def test_its_games_are_listed_as_they_now_are_and_not_once_they_are_deleted(host, client):
    drop_in(host)
    for name in ("first", "second", "third"):
        path = store(laid(2, "Ann", "blue dog"), heard(2.1, "cat"), name=name)
        untroubled = {"troubles": SimpleNamespace(met=[]), "clips_failure": None, "clips_warning": None}
        host.film._keep(SimpleNamespace(session=name, log=SimpleNamespace(path=path), **untroubled))

    def listed():
        host.do(lambda: None)
        return [(game["number"], game["fines"]) for game in host.view["film"]["games"]]

    assert listed() == [(1, 1), (2, 1), (3, 1)]
    client.post("/api/games/first/delete")
    client.post("/api/games/third/overrule", json={"at": 2})
    assert listed() == [(2, 1), (3, 0)]


def test_a_second_copy_leaves_the_first_ones_video_alone(host):
    drop_in(host)
    with Host() as second:
        assert second.film is None
        assert "Another copy" in client_of(second).post("/api/data/films/erase").json()["error"]
    assert videos() == [b"film"]


def test_a_waiting_video_outlasts_a_restart_which_says_so():
    with Host() as first:
        drop_in(first)
    with Host() as second:
        assert ("Zoë.mp4" in second.view["notice"], second.view["film"]["stage"]) == (True, "kept")
        client_of(second).post("/api/film/look")
        until(lambda: second.film.stage == "asking")
        assert videos() == [b"film"]
        client_of(second).post("/api/film/cancel")
    assert list(home.films_folder().iterdir()) == []


def test_the_videos_of_two_copies_are_offered_one_after_the_other():
    with Host() as first, Host() as second:
        drop_in(first)
        drop_in(second)
    with Host() as host:
        client_of(host).post("/api/film/cancel")
        assert (host.view["film"]["stage"], videos()) == ("kept", [b"film"])


def test_half_a_copy_is_cleared_away_and_so_is_one_of_an_earlier_release():
    (copy := VideoCopy.new("half.mp4")).path.write_bytes(b"fi")
    copy.release()
    (home.films_folder() / "0123456789abcdef").write_bytes(b"film")
    with Host() as host:
        assert (host.film, list(home.films_folder().iterdir())) == (None, [])
