"""The frame around every page, in Chromium."""

from pages import choose, look, press, serving, visiting
from playwright.sync_api import expect
from waiting import until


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


WAKE_LOCK_STAND_IN = """async () => {
  window.locks = [];
  const request = async () => locks[locks.push({ released: false, release() { this.released = true; } }) - 1];
  Object.defineProperty(navigator, "wakeLock", { value: { request } });
  Object.defineProperty(document, "hidden", { value: false, writable: true });
  window.setHidden = (hidden) => {
    document.hidden = hidden;
    if (hidden) locks.forEach((lock) => lock.release());
    document.dispatchEvent(new Event("visibilitychange"));
  };
  window.watched = document.body.appendChild(document.createElement("div"));
  (await import("/static/wake-lock.js")).stayAwake(watched);
}"""


def test_the_wake_lock_is_taken_again_after_the_tab_was_hidden(browser):
    with serving() as server, visiting(browser, server.url) as page:

        def held():
            return page.evaluate("locks.map((lock) => !lock.released)")

        page.evaluate(WAKE_LOCK_STAND_IN)
        assert held() == [True]
        page.evaluate("setHidden(true)")
        assert held() == [False]
        page.evaluate("setHidden(false); setHidden(false)")
        assert held() == [False, True]
        page.evaluate("watched.remove()")
        until(lambda: held() == [False, False])
