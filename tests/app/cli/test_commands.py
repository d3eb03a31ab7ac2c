"""Every command of the contract, run as people run it."""

import hashlib
import json
import re
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
from command import json_lines, refusal, run
from ffmpeg import as_from_a_phone, ffmpeg, write_video
from film_rig import small_film

from cocotaki.app.storage import home
from cocotaki.datasets.speech import bank
from cocotaki.referee.session import Session
from cocotaki.referee.wording.messages import Messages

GAME = """players: Zoë, Ben, Cy
hand: 5
start: blue cow
Zoë plays blue dog saying dog
Zoë plays red dog
Ben plays red cow saying cow
"""
FIELDS = {"plays", "fines", "hands", "top", "next", "winner"}
RESULT = {
    "plays": [
        {"player": "Zoë", "card": "blue dog"},
        {"player": "Zoë", "card": "red dog"},
        {"player": "Ben", "card": "red cow"},
    ],
    "fines": [{"player": "Ben", "mistake": "sound-on-silent", "cards": 4, "by": "referee"}],
    "hands": {"Zoë": 3, "Ben": 8, "Cy": 5},
    "top": "red cow",
    "next": "Cy",
    "winner": None,
}
PHOTOS = {
    "Blue Cow.JPG": "blue cow",
    "blue-dog.png": "blue dog",
    "red_dog.2.jpg": "red dog",
    "red cow.jpg": "red cow",
    "back.jpg": "back",
}
CLIPS = {"cow__table__1.wav": 1, "Cow__Table__2.M4A": 2, "dog__table__1.mp3": 1, "dog__table__2.flac": 2}
BUILTIN_CLIPS = bank.BUILTIN


def timeless(result):
    times = {"at", "told_at"}
    events = {key: [{k: each[k] for k in each.keys() - times} for each in result[key]] for key in ("plays", "fines")}
    return {key: result[key] for key in FIELDS} | events


@pytest.fixture(scope="module")
def family(tmp_path_factory):
    """A folder with photos, clips, a recording, and the data folder `taught` that was learned from them."""
    folder, film = tmp_path_factory.mktemp("Zoë's things"), small_film(GAME)[1]
    for part in ("photos", "clips"):
        (folder / part).mkdir()
        for stray in (".DS_Store", "Thumbs.db", "._blue-dog.jpg", "._cow__ann__1.wav"):
            (folder / part / stray).write_bytes(b"\0\5\26\7")
    for name, face in PHOTOS.items():
        cv2.imencode(name[-4:], film.stage.teaching_photo(face))[1].tofile(folder / "photos" / name)
    for name, take in CLIPS.items():
        ffmpeg("-i", f"{BUILTIN_CLIPS}/{name[:3].lower()}__table__{take}.ogg", "-ar", 44_100, folder / "clips" / name)
    seconds = film.truth.verdicts[-1].at + 4
    pictures = [film.stage.frame(at) for at in np.arange(0, seconds, 1 / 15)]
    write_video(folder / "game.mp4", pictures, 15, film.sound()[: round(seconds * 16_000)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COCOTAKI_HOME", str(folder / "taught"))
        for command in (
            ("deck", "learn", "Ours", "--photos", "photos"),
            ("voices", "learn", "Ours", "--clips", "clips"),
        ):
            done = run(*command[:-1], folder / command[-1])
            assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture
def taught(family, own_home):
    shutil.copytree(family / "taught", own_home, dirs_exist_ok=True)
    return family


@pytest.mark.parametrize(("kind", "folder", "shelf"), [("deck", "photos", "decks"), ("voices", "clips", "voices")])
def test_learning_again_from_one_file_keeps_what_was_known(taught, own_home, tmp_path, kind, folder, shelf):
    before = (own_home / shelf / "ours.npz").read_bytes()
    (tmp_path / "again").mkdir()
    shutil.copy(min((taught / folder).glob("[dr]*")), tmp_path / "again")
    first, second = (run(kind, "learn", "Ours", f"--{folder}", tmp_path / "again").stderr for _ in range(2))
    assert ("ours before" in first, "ours before" in second) == (True, False)
    assert (own_home / shelf / "ours before.npz").read_bytes() == before


def play(video, *more):
    return "play", "--video", video, "--players", "Zoë,Ben,Cy", "--hand", 5, "--deck", "ours", "--voices", "ours", *more


def test_judge(tmp_path):
    (tmp_path / "Zoë's game.txt").write_bytes(GAME.replace("\n", "\r\n").encode("utf-16"))
    [result] = json_lines("judge", tmp_path / "Zoë's game.txt")
    assert timeless(result) == RESULT
    assert [event["at"] for event in (*result["plays"], *result["fines"])] == [4, 5, 6, 6]


def test_judge_names_the_file_the_line_and_the_cause(tmp_path):
    (tmp_path / "game.txt").write_text(GAME + "Dee draws\n", "utf-8")
    assert f"{tmp_path / 'game.txt'}, line 7: 'Dee' is not one" in refusal("judge", tmp_path / "game.txt", "--json")


def test_judge_and_help_load_no_model_or_server():
    code = "import sys, cocotaki.app.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "typer" in loaded
    assert not {"numpy", "cv2", "av", "onnxruntime", "fastapi", "asyncio", "rich.markdown", "babel"} & set(loaded)


def test_see_gives_a_line_for_each_image_in_order(taught, tmp_path):
    cv2.imwrite(str(tmp_path / "dot.png"), np.zeros((1, 1, 3), np.uint8))
    images = [str(taught / "photos" / name) for name in PHOTOS] + [str(tmp_path / "dot.png")]
    lines = json_lines("see", *images, "--deck", "OURS")
    assert [line["file"] for line in lines] == images
    assert [[card["card"] for card in line["cards"]] for line in lines] == [*([face] for face in PHOTOS.values()), []]
    card = lines[0]["cards"][0]
    assert np.shape(card["corners"]) == (4, 2) and 0.8 <= card["confidence"] <= 1


def test_hear_gives_a_line_for_each_clip_in_order(taught, tmp_path):
    silence = ffmpeg("-f", "lavfi", "-i", "anullsrc", "-t", 1, tmp_path / "silence.wav")
    clips = [f"{BUILTIN_CLIPS}/dog__table__3.ogg", str(silence), f"{BUILTIN_CLIPS}/cow__table__3.ogg"]
    lines = json_lines("hear", *clips, "--voices", "ours")
    assert [(line["file"], line["voice"], line["call"]) for line in lines] == [
        (clips[0], True, "dog"),
        (clips[1], False, None),
        (clips[2], True, "cow"),
    ]


def test_a_phones_video_is_refereed_and_logged_like_the_clean_one(taught, tmp_path):
    [clean] = json_lines(*play(taught / "game.mp4", "--seats", "180,300,60"))
    [phone] = json_lines(*play(as_from_a_phone(taught / "game.mp4", tmp_path / "Zoë 1.MOV")))
    assert timeless(clean) == timeless(phone) == RESULT
    truth = [play["at"] for play in small_film(GAME)[1].truth.as_json()["plays"]]
    assert [play["at"] for play in phone["plays"]] == pytest.approx(truth, abs=0.5)
    assert 0 < phone["fines"][0]["told_at"] - phone["fines"][0]["at"] < 3
    assert json_lines("log", phone["session"]) == [phone]
    assert [row["session"] for row in json_lines("log")[0]] == [clean["session"], phone["session"]]


def test_hindsight_tells_each_verdict_once_and_claims_no_time_of_telling(taught):
    done = run(*play(taught / "game.mp4", "--hindsight"))
    [[listed]] = json_lines("log")
    [game], session = json_lines("log", listed["session"]), Session.read(home.session_path(listed["session"]))
    assert (timeless(game)["fines"], game["fines"][0]["told_at"]) == (RESULT["fines"], None)
    told = [line.split(None, 1)[1] for line in done.stdout.splitlines() if re.match(r" *\d+:\d\d", line)]
    assert told == [Messages(session.header.game.edition).told(verdict) for verdict in session.outcome.verdicts]
    assert (len(told), done.returncode) == (4, 0)


def test_each_child_is_dealt_and_fined_on_his_own_terms(taught):
    [game] = json_lines(*play(taught / "game.mp4", "--levels", "full,easy,learning", "--hands", "4,5,8"))
    assert ([fine["cards"] for fine in game["fines"]], game["hands"]) == ([2], {"Zoë": 2, "Ben": 6, "Cy": 8})


def test_without_a_sound_track_only_the_cards_are_judged(taught, tmp_path):
    done = run(*play(ffmpeg("-i", taught / "game.mp4", "-an", "-c", "copy", tmp_path / "mute.mp4"), "--json"))
    result = timeless(json.loads(done.stdout))
    assert (result["plays"], result["fines"]) == (RESULT["plays"], [])
    assert "mute.mp4: I cannot hear" in done.stderr


def test_the_demo_is_logged_as_it_was_printed():
    [demo] = json_lines("demo")
    assert set(demo) >= FIELDS and demo["winner"] and demo["fines"]
    assert json_lines("log", demo["session"]) == [demo]


@pytest.mark.parametrize(
    ("kind", "option", "bad"), [("deck", "photos", "red-cow.jpg"), ("voices", "clips", "a__b__1.wav")]
)
def test_a_failed_lesson_keeps_the_old_one(taught, tmp_path, kind, option, bad):
    path = (home.deck_path if kind == "deck" else home.voices_path)("ours")

    def stored():
        return {each.name: hashlib.sha256(each.read_bytes()).hexdigest() for each in path.parent.iterdir()}

    before, folder = stored(), shutil.copytree(taught / option, tmp_path / option)
    (folder / bad).write_text("Downloading...")
    assert f"{bad}: this is not a" in refusal(kind, "learn", "ours", f"--{option}", folder)
    assert path.name in before and stored() == before


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("judge missing.txt", "missing.txt: No such file"),
        ("judge .", "folder"),
        ("see empty.jpg", "empty.jpg: the file is empty"),
        ("see empty.jpg --deck theirs", "no deck named 'theirs'"),
        ("hear missing.wav", "missing.wav: there is no such file"),
        ("log ../../empty", "cannot be a name"),
        ("log yesterday", "no session named 'yesterday'"),
        ("play --video empty.jpg --players Ann,Ben", "empty.jpg: the file is empty"),
        ("play --video a.mp4 --players Ann", "2 to 10 players"),
        ("play --video a.mp4 --players Ann,Ben --seats 10", "one number for each"),
        ("play --video a.mp4 --players Ann,Ben --levels easy", "one level for each"),
        ("play --video a.mp4 --players Ann,Ben --rules fourth-sheep", "no rule 'fourth-sheep'"),
        ("play --players Ann,Ben --camera kazoo --microphone none", "no camera is called 'kazoo'"),
        ("play --hindsight --players Ann,Ben", "--hindsight needs a recording"),
        ("play", "name the players"),
        ("play --resume --players Ann,Ben", "as it was set up"),
        ("play --resume --camera kazoo --microphone none", "no unfinished game"),
    ],
)
def test_bad_input_gets_status_2_and_its_cause(tmp_path, monkeypatch, command, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.jpg").touch()
    assert cause in refusal(*command.split(), "--json")
