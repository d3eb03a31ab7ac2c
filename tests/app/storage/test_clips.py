import itertools
import os
import shutil
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest
from observed import heard, laid
from staged import builtin, stage
from tabletop import Tabletop
from talk import FILM, Talk

from cocotaki.app.devices.rig import Rig
from cocotaki.app.evening import demo
from cocotaki.app.evening.events import CutOff
from cocotaki.app.storage import clips, home
from cocotaki.app.storage.clip_cap import make_room
from cocotaki.app.storage.settings import Settings
from cocotaki.app.web.host import Host
from cocotaki.audio import RATE
from cocotaki.audio.clips import read_clip
from cocotaki.datasets.games.nuisances import Nuisances
from cocotaki.referee.records import Verdict, Windows
from cocotaki.referee.rulings import Played
from cocotaki.vision.cards import flat, quads
from cocotaki.vision.picture import Picture

PILE = quads.frame(60, 90) + np.array([290, 135], np.float32)


def record(whole_picture=False, limit=10**9):
    """A card at second 10 with a flash and a bang, on a black table with a red face at its edge."""
    recorder = clips.ClipRecorder("game", builtin(), Windows(), whole_picture, limit)
    for tenth in range(200):
        picture = np.full((360, 640, 3), 200 * (tenth == 100), np.uint8)
        picture[:, :120] = (0, 0, 255)
        recorder.hear(tenth / 10, np.sin(np.arange(RATE // 10, dtype=np.float32) / 4) * (tenth == 100))
        if tenth == 120:
            recorder.note(Verdict(10, Played("Ann", "blue dog")))
        recorder.see(tenth / 10, picture, PILE, None)
    recorder.close()
    return recorder


@pytest.mark.parametrize("whole_picture", [False, True])
def test_a_clip_keeps_picture_and_sound_together_and_faces_out_by_default(whole_picture):
    record(whole_picture)
    [path] = clips.stored("game").values()
    with av.open(path) as clip:
        frames = {frame.time: frame.to_ndarray(format="bgr24") for frame in clip.decode(video=0)}
    assert max(frames) == pytest.approx(6.5, abs=0.2)
    assert max(frames, key=lambda at: frames[at].mean()) == pytest.approx(2, abs=0.11)
    assert np.argmax(np.abs(read_clip(path)) > 0.5) / RATE == pytest.approx(2, abs=0.11)
    assert (frames[min(frames)][..., 2].max() > 100) == whole_picture


@pytest.mark.parametrize("hindsight", [False, True])
def test_for_hindsight_a_clip_is_kept_even_of_what_seems_no_move(hindsight):
    talk = Talk(terms=FILM, hindsight=hindsight)
    talk.table.keep_clips(Settings())
    talk.give(laid(6, "Ann", "blue cow", sure=0.01))
    for tenth in range(50, 70):
        talk.table.clips.see(tenth / 10, np.zeros((360, 640, 3), np.uint8), PILE, None)
    talk.tell(CutOff())
    assert (talk.table.referee.verdicts, "6000.mp4" in clips.stored(talk.table.session)) == ([], hindsight)


def test_a_photo_shows_its_own_card_though_the_next_has_covered_it():
    faces, filmed = ["red dog", "green cat", "yellow frog"], stage(seed=1, nuisances=Nuisances(linger=True))
    for seat, face in enumerate(faces):
        filmed.lay(1 + 0.55 * seat, seat, face)
    table = Tabletop().table
    table.keep_clips(Settings())
    for frame in range(55):
        table.see(frame / 15, Picture.of(filmed.frame(frame / 15)))
    table.close()
    photos = [cv2.imread(path) for name, path in sorted(clips.stored(table.session).items()) if name.endswith(".jpg")]
    assert [builtin().read(photo, flat.OUTLINE * 2).naming.likeliest for photo in photos] == faces


def test_the_cap_drops_the_oldest_clips_and_nothing_else():
    paths = [
        home.sessions_folder() / "a.jsonl",
        *(home.clips_folder() / name for name in ("a/notes.txt", "a/9.mp4", "b/1.mp4", "b/2.mp4")),
    ]
    for age, path in enumerate(paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(100))
        os.utime(path, (age, age))
    assert make_room(0, 250) == "ample"
    assert [path.exists() for path in paths] == [True, True, False, True, True]


def test_the_cap_spares_what_was_disputed_and_tells_when_nothing_else_is_left():
    fined, lifted = (laid(3, "Ann", "red cow"), heard(3, "cow")), (laid(12, "Ben", "red dog"), heard(12, "dog"))
    game = Tabletop(*fined, *lifted, laid(21, "Cy", "red cat")).correct("overrule", target=12)
    session = game.give(laid(30, "Ann", "red pig")).correct("card", card="red cow", target=30).finish()
    (folder := home.clips_folder() / session).mkdir(parents=True)
    for second in (3, 12, 30, 21):
        (clip := folder / f"{second}000.mp4").write_bytes(bytes(100))
        os.utime(clip, (len(clips.stored(session)),) * 2)
    assert (make_room(0, 400), len(clips.stored(session))) == ("ample", 4)
    assert (make_room(0, 350), "21000.mp4" in clips.stored(session)) == ("scarce", False)

    game.table.clips = record(limit=350)
    assert (game.table.clips_warning, clips.stored("game")) == ("table.clips-full", {})
    assert set(clips.stored(session)) == {"3000.mp4", "12000.mp4", "30000.mp4"}


@pytest.fixture
def play_demo(monkeypatch):
    """The pages' demo, without waiting between its frames."""
    monkeypatch.setattr(demo, "time", SimpleNamespace(monotonic=itertools.count().__next__, sleep=lambda _: None))
    monkeypatch.setattr(Rig, "use_voice", lambda *_: None)

    def play(until, **choices):
        host = Host()
        host.change(choices)
        host.start_demo()
        table = host.loop.game.table
        for _ in range(2000):
            host.loop.step()
            if until(view := host.page.view(host.loop.evening)):
                break
        host.end_game()
        return SimpleNamespace(table=table, view=view)

    return play


def test_the_demo_is_refereed_and_every_move_has_its_clip(play_demo):
    game = play_demo(lambda view: view["winner"])
    result, stored = game.table.referee.outcome.as_json(), clips.stored(game.table.session)
    assert (result["winner"], [fine["mistake"] for fine in result["fines"]]) == ("Cy", ["sound-on-silent", "no-match"])
    assert all(clips.moment_name(play["at"]) + kind in stored for play in result["plays"] for kind in (".mp4", ".jpg"))


def test_clips_can_be_switched_off(play_demo):
    assert play_demo(lambda view: view["last_play"], clips="off").view["top"] == "red lion"
    assert not home.clips_folder().exists()


def test_on_a_full_disk_clips_stop_and_the_game_goes_on(play_demo, monkeypatch):
    usage = shutil.disk_usage(home.folder())._replace(free=clips.RESERVE // 2)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    game = play_demo(lambda view: view["hands"]["Ben"] > 4)
    assert "almost full" in game.table.clips_failure
    assert (clips.stored(game.table.session), game.table.unsaved, game.view["hands"]["Ben"]) == ({}, None, 7)
