"""What the pages offer after a full disk and after a restart."""

from pages import look, press, visiting
from playwright.sync_api import expect

from cocotaki.app.bench.browser import WiFi, loopback_pages
from cocotaki.app.storage import home, unsaved
from cocotaki.app.storage.video_copies import VideoCopy
from cocotaki.app.web.host import Host
from cocotaki.referee.records import Header, Paused
from cocotaki.referee.session import Session, SessionWriter
from cocotaki.referee.state import Game


def test_a_kept_video_is_offered_and_an_unsaved_game_is_downloaded_before_quitting(browser):
    (copy := VideoCopy.new("<b>Zoë.mp4")).path.write_bytes(b"no film")
    copy.complete()
    copy.release()
    log = SessionWriter(home.sessions_folder(), "now", Header(Game(("Ann", "Ben"), 8)))
    log.path.unlink()  # so that it stays unwritable, while the browser can write
    log.append([Paused(1, True)])
    unsaved.close(log)
    with Host() as host, loopback_pages(host, WiFi()) as (url, _), visiting(browser, url + "#/video") as page:
        expect(page.locator("#alarms")).to_contain_text("the video <b>Zoë.mp4")
        expect(page.locator("#alarms")).to_contain_text("A game is not saved yet")
        look(page, "kept-video")
        press(page, "Go on with this video")
        expect(page.get_by_text("I cannot read this video (<b>Zoë.mp4")).to_be_visible()
        press(page, "Quit")
        look(page, "unsaved")
        with page.expect_download() as download:
            press(page, "Download the game")
        assert download.value.suggested_filename == "now.jsonl"
        assert [record.at for record in Session.read(download.value.path()).records] == [1]
        press(page, "Quit without saving it")
        expect(page.get_by_text("The referee is off")).to_be_visible()
