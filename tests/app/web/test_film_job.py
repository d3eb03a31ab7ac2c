"""A video that waits for its answers, while people change the box or use a second screen."""

import shutil
from types import SimpleNamespace

import pytest

from cocotaki.app.storage.settings import Settings
from cocotaki.app.web import film_job, film_routes


@pytest.fixture
def job(monkeypatch, tmp_path):
    monkeypatch.setattr(film_job, "Recording", lambda path: [])
    monkeypatch.setattr(film_job.home, "load_deck", lambda box: box)
    monkeypatch.setattr(film_job, "survey", lambda frames, deck: SimpleNamespace(deck=deck))
    return settled(film_job.FilmJob(shutil.copy(__file__, tmp_path / "film"), "film.mp4", Settings()))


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
    film_routes.cancel(host, "earlier-1")
    assert dropped == []
    film_routes.cancel(host, job.id)
    assert dropped == [job]
