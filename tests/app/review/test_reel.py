"""The film of a game's best moments."""

import io
import threading
from collections import Counter
from dataclasses import replace

import av
import numpy as np
import pytest
from observed import heard, laid
from stored import store

from cocotaki.app.review import reel, summary
from cocotaki.app.review.highlights import highlights
from cocotaki.app.review.ledger import ledger
from cocotaki.app.storage import clips, home
from cocotaki.audio import RATE
from cocotaki.audio.clips import read_clip
from cocotaki.referee.records import Evidence, Header, Windows
from cocotaki.referee.session import Session
from cocotaki.referee.typed import judge, parse_game

FILM = "/api/games/game/export/mp4"


def chosen(text, has_clip=lambda at: True):
    outcome = judge(text)
    greeted = Evidence(call="greeting")  # as at a table
    verdicts = [replace(v, why=greeted) if "lion" in getattr(v.ruling, "card", "") else v for v in outcome.verdicts]
    session = Session(Header(parse_game(text)[0].game), (*verdicts, outcome.standing))
    found = highlights(ledger(session, summary.moments(session)), has_clip)
    return [(each.player, each.kind, len(each.times)) for each in found]


def test_the_cheerful_moments_are_chosen_and_no_fined_one():
    assert chosen("""players: Ann, Ben
        rules: third-sheep
        hand: 6
        start: blue cow
        Ann plays blue lion saying greeting
        Ben plays green lion saying cow
        Ann plays green cat saying cat
        Ann plays blue cat saying cat
        Ann plays yellow cat saying cat
        Ben plays yellow donkey saying donkey
        Ann draws
        Ben plays yellow sheep saying sheep
        Ann plays blue sheep saying sheep
        Ben plays green sheep saying sheep
        Ann plays green cow saying cow, last card
        Ben plays green dog saying dog
        Ann plays blue dog saying dog""") == [
        ("Ann", "greeting", 1),
        ("Ann", "run", 3),
        ("Ben", "parade", 1),
        ("Ben", "card", 1),
        ("Ben", "reversal", 1),
        ("Ann", "last-card", 1),
        ("Ben", "card", 1),
        ("Ann", "win", 1),
    ]


@pytest.mark.parametrize(("players", "each"), [(2, 4), (3, 3), (5, 2), (10, 1)])
def test_every_child_has_as_many_moments_as_the_one_who_has_all_the_luck(players, each):
    names = [f"Child{number}" for number in range(players)]
    turns = [
        f"{names[0]} plays blue lion saying greeting",
        *(f"{name} plays blue cow saying cow" for name in names[1:]),
    ]
    text = "\n".join([f"players: {', '.join(names)}", "hand: 7", "start: blue dog", *turns * 5])
    assert Counter(player for player, *_ in chosen(text)) == dict.fromkeys(names, each)
    assert chosen(text, lambda at: False) == []


@pytest.fixture
def game():
    """Ann greets, Ben follows at once, Ann is fined, and Ben wins. Each card lands with a bang."""
    cards = [
        (3, "Ann", "blue lion", "greeting"),
        (5, "Ben", "blue donkey", "donkey"),
        (7.5, "Ann", "red donkey", "cow"),
    ]
    cards.append((22, "Ben", "green donkey", "donkey"))
    seen = [each for at, player, card, call in cards for each in (laid(at, player, card), heard(at, call))]
    path = store(*seen, heard(5.6, "last card"), source="live", hand=2, wait=25)
    (folder := home.clips_folder() / "game").mkdir(parents=True)
    bangs = np.zeros(30 * RATE, np.float32)
    for at, *_ in cards:
        bangs[round(at * RATE) :][: RATE // 10] = np.sin(np.arange(RATE // 10) / 4)
    for at, *_ in cards:
        times = np.arange(at - (0.6 if at == 5 else 2), at + 4.5, 0.1).tolist()  # one begins late, as after a pause
        frames = [(each, clips.jpeg(telling(each))) for each in times]
        track = bangs[round(times[0] * RATE) : round(times[-1] * RATE)]
        (folder / f"{clips.moment_name(at)}.mp4").write_bytes(clips.encoded(frames, track))
    return path


def telling(at):
    """A picture with a white bar that grows by ten pixels a second."""
    picture = np.zeros((240, 320, 3), np.uint8)
    picture[:, : round(at * 10)] = 255
    return picture


def shown(film):
    """The game's time that each frame shows, by the film's time."""
    with av.open(io.BytesIO(film)) as container:
        assert [stream.codec.name for stream in container.streams] == ["h264", "aac"]
        return {each.time: (each.to_ndarray(format="gray")[99] > 128).sum() / 20 for each in container.decode(video=0)}


def test_the_film_shows_no_stretch_twice_keeps_its_sound_in_step_and_leaves_no_file(client, game, tmp_path):
    before = set(home.folder().rglob("*"))
    reply = client.get(FILM)
    assert (reply.headers["content-type"], set(home.folder().rglob("*"))) == ("video/mp4", before)
    frames = shown(reply.content)
    times = np.array(list(frames.values()))
    assert np.diff(times).min() > 0
    assert [times[0], times[times < 15].max(), times[times > 15].min()] == pytest.approx([1.8, 6.7, 20.8], abs=0.15)
    (saved := tmp_path / "film.mp4").write_bytes(reply.content)
    loud = np.flatnonzero(np.abs(read_clip(saved)) > 0.5) / RATE
    bangs = loud[np.diff(loud, prepend=-1) > 0.5]
    assert np.interp(bangs, list(frames), times) == pytest.approx([3, 5, 22], abs=0.15)


def test_a_damaged_clip_is_left_out_and_without_any_a_sentence_says_so(client, game):
    films = clips.films("game")
    films["3000"].write_bytes(films["3000"].read_bytes()[:300])
    assert min(shown(client.get(FILM).content).values()) > 4
    assert "Best moments" in client.get("/api/games/game").text
    clips.delete("game")
    assert "no clips of them are kept" in client.get("/api/games/game").text
    reply = client.get(FILM)
    assert (reply.status_code, "no clips of them are kept" in reply.json()["error"]) == (400, True)


def test_the_film_is_not_made_on_the_thread_that_runs_the_game(host, client, game, monkeypatch):
    threads = []
    monkeypatch.setattr(reel.clips, "encoded", lambda *_: threads.append(threading.current_thread()) or b"film")
    assert client.get(FILM).content == b"film"
    assert host.do(threading.current_thread) not in threads


@pytest.mark.parametrize(("at", "begins"), [(10, 8), (1, 0)])
def test_a_clip_of_an_earlier_release_is_taken_to_begin_at_the_usual_time(at, begins):
    assert clips.beginning({}, at, Windows()) == begins


def test_a_caption_spells_what_its_font_lacks():
    assert [reel._printable(name) for name in ("Zoe\u0308 🦄", "Маша", "נועה")] == ["Zoë", "Masha", "נועה"]
