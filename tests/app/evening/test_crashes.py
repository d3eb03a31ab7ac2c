import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

KILLS = 100


@pytest.mark.skipif(os.name == "nt", reason="needs fork and SIGKILL")
def test_a_game_killed_at_any_moment_opens_and_can_be_resumed(tmp_path):
    command = [sys.executable, Path(__file__).with_name("kill_loop.py"), str(KILLS), tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    deserved, *kills = map(json.loads, done.stdout.splitlines())

    assert len(deserved) == 2
    assert [kill["status"] for kill in kills] == [-signal.SIGKILL] * KILLS
    for kill in kills:
        assert kill["spoken"] <= len(kill["stored"]), kill
        if resumed := kill["resumed"]:
            assert resumed["kept"] and resumed["logged"], kill
            assert resumed["fines"] == [fine for fine in deserved if fine in resumed["fines"]], kill
    assert sum(kill["torn"] for kill in kills) >= 30
    assert sum(kill["spoken"] > 0 for kill in kills) >= 30
    assert sum(kill["resumed"] is not None for kill in kills) >= 80
