"""The frame around every page, in Chromium."""

from pages import choose, look, press, serving, visiting
from playwright.sync_api import expect


def test_quit_asks_first_and_then_stops_the_referee(browser):
    with serving() as server, visiting(browser, server.url) as page:
        press(page, "Quit")
        choose(page, "✋ No")
        look(page, "quit")
        assert server.poll() is None
        press(page, "Quit")
        choose(page, "👍 Yes")
        expect(page.get_by_text("The referee is off")).to_be_visible()
        look(page, "goodbye")
        assert server.wait(120) == 0
