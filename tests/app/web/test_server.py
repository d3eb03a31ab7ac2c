"""The real command, started twice and stopped from its pages."""

import signal
import sys
from urllib.request import Request, urlopen

import pytest
from command import refusal, run
from pages import as_owner, serving

from cocotaki.app.storage import home


def test_a_second_start_shows_the_running_copy_and_quit_stops_it():
    with serving() as server:
        second = run("--no-browser")
        assert (second.returncode, second.stdout) == (0, f"The referee is running already, at {server.link}\n")
        assert "Press Quit" in refusal("--no-browser", "--lan")
        urlopen(Request(server.url + "api/quit", method="POST", headers=as_owner())).close()
        assert server.wait(60) == 0
    assert not (home.folder() / "pages.url").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGHUP")
def test_the_address_of_a_crashed_copy_is_forgotten_and_a_closed_window_stops_the_next():
    with serving() as crashed:
        crashed.kill()
        crashed.wait()
    with serving() as server:
        assert server.url in run("--no-browser").stdout
        server.send_signal(signal.SIGHUP)
        server.wait(60)
    assert not (home.folder() / "pages.url").exists()
