"""Runs two copies at once on one data folder, round after round, while the disk fills and they are killed.

Each copy says what the program has reported as saved. After each round, a line of JSON tells what of that is lost.
A program of its own, since it forks and the test runner has threads.
"""

import json
import os
import resource
import signal
import sys
import traceback
from contextlib import suppress
from itertools import count
from random import Random

from cocotaki.app.storage import home, stores, unsaved, video_copies
from cocotaki.app.storage.labels import Label, relabel
from cocotaki.app.storage.settings import Settings
from cocotaki.app.storage.shelves import VOICES, Slot
from cocotaki.app.web.host import Host
from cocotaki.common.files import write_atomically
from cocotaki.referee.errors import FileError
from cocotaki.referee.records import Header, Paused
from cocotaki.referee.session import Session, SessionWriter
from cocotaki.referee.state import Game

STEPS = 12
# Each copy only ever raises its own setting, and its own field of one label.
SETTINGS, FIELDS = ("clip_megabytes", "box"), ("title", "picture")
HEADER = Header(Game(("Ann", "Ben"), 8))


class Copy:
    def __init__(self, side, mouth):
        stores.clear_drafts()
        if left := video_copies.take_over():
            left.release()
        self.side, self.mouth, self.host, self.games = side, mouth, Host(), {}

    def saved(self, *what):
        os.write(self.mouth, json.dumps(what).encode() + b"\n")

    def choose(self, mark):
        self.host.notice = None
        self.host.change({SETTINGS[self.side]: mark})
        self.saved("refused") if self.host.notice else self.saved("setting", SETTINGS[self.side], mark)

    def label(self, mark):
        relabel(home.deck_path("ours"), **{FIELDS[self.side]: str(mark)})
        self.saved("label", FIELDS[self.side], mark)

    def teach(self, mark):
        content = f"{self.side} {mark}"
        name = Slot(VOICES).save(lambda path: write_atomically(path, content.encode()))
        self.saved("file", str(home.voices_path(name)), content)

    def drop_in_video(self, mark):
        (copy := video_copies.VideoCopy.new("a.mp4")).path.write_text(content := f"{self.side} {mark}")
        copy.complete()
        self.saved("file", str(copy.path), content)

    def play(self, mark):
        log = SessionWriter(home.sessions_folder(), "game", HEADER)
        self.games[log] = times = [mark + self.side / 2 + move * 1000 for move in range(5)]
        for moves, at in enumerate(times, 1):
            log.append([Paused(at, True)])
            self.saved("refused") if log.trouble else self.saved("game", log.path.stem, times[:moves])
        unsaved.close(log)

    def retry(self):
        unsaved.retry()
        for log in [log for log in self.games if log not in unsaved.waiting()]:
            self.saved("game", log.path.stem, self.games.pop(log))


def run_copy(number, side, mouth):
    rng, touches = Random(2 * number + side), count()
    last, folder = rng.randrange(500), str(home.folder())

    def die_at_last(event, arguments):
        touching = event in ("open", "os.rename", "os.mkdir", "os.remove") and str(arguments[0]).startswith(folder)
        if touching and next(touches) == last:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(die_at_last)
    copy, unlimited = Copy(side, mouth), resource.getrlimit(resource.RLIMIT_FSIZE)[1]
    for step in range(STEPS):
        room = rng.choice([0, rng.randrange(2000), unlimited, unlimited, unlimited])
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, unlimited))
        try:
            work = rng.choice([copy.choose, copy.choose, copy.label, copy.teach, copy.drop_in_video, copy.play])
            work(100 + number * STEPS + step)
        except (FileError, OSError):
            copy.saved("refused")
        copy.retry()


def is_kept(kind, key=None, value=None):
    with suppress(FileError, OSError):
        match kind:
            case "setting":
                return (getattr(Settings.load(home.settings_path()), key) or 0) >= value
            case "label":
                return int(getattr(Label.of(home.deck_path("ours")), key) or 0) >= value
            case "file":
                return home.folder().joinpath(key).read_text() == value
            case "game":
                return [record.at for record in Session.read(home.session_path(key)).records][: len(value)] == value
    return kind == "refused"


def main(rounds):
    Host().change({SETTINGS[0]: 50, SETTINGS[1]: 50})
    promised = {}
    for number in range(rounds):
        (ear, mouth), copies = os.pipe(), []
        for side in (0, 1):
            if (child := os.fork()) == 0:
                try:
                    run_copy(number, side, mouth)
                except BaseException:
                    traceback.print_exc()
                    os._exit(1)
                os._exit(0)
            copies.append(child)
        os.close(mouth)
        with os.fdopen(ear, "rb") as heard:
            said = list(map(json.loads, heard))
        statuses = [os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) for child in copies]
        lost = [each for each in (*promised.values(), *said) if not is_kept(*each)]
        promised |= {tuple(each[:2]): each for each in said}
        stores.clear_drafts()
        lost += [str(path) for path in home.folder().rglob(".draft-*")]
        print(json.dumps({"statuses": statuses, "said": [each[0] for each in said], "lost": lost}), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
