"""The real command serving its pages, and a real browser on them."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path
from urllib.parse import urljoin

from command import COMMAND
from playwright.sync_api import expect, sync_playwright
from starlette.testclient import TestClient
from tools import lacking
from waiting import until

from cocotaki.app.storage.token import owners_token
from cocotaki.app.web.site import site

# Milliseconds. Only a failing test waits this long.
PATIENCE = 120_000
LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 844}
expect.set_options(timeout=PATIENCE)
# The rest between two taps passes only when the test says so, and a toast is remembered after it has gone.
PAGE_TIME = """{
  let now = 0;
  performance.now = () => now;
  window.passTime = (milliseconds) => void (now += milliseconds);
  window.toasts = [];
  new MutationObserver((changes) => {
    const added = changes.flatMap((change) => [...change.addedNodes]);
    toasts.push(...added.filter((node) => node.matches?.(".toast:popover-open")).map((toast) => toast.textContent));
  }).observe(document, { childList: true, subtree: true });
}"""


def as_owner():
    """The header with which a program gets in."""
    return {"authorization": f"Bearer {owners_token()}"}


def client_of(host, **more):
    """It calls the application directly: no request leaves the test."""
    return TestClient(site(host, owners_token(), **more), base_url="http://127.0.0.1:8642", headers=as_owner())


@contextlib.contextmanager
def serving(*arguments, environment=None, command=COMMAND, **variables):
    """Yields the process, with the address that it printed as `link`, and without the token as `url`."""
    command = [*command, "--no-browser", "--port", "0", *arguments]
    # Without a room of its own, it gets no sound card at all.
    environment = environment or os.environ | {"ALSA_CONFIG_PATH": str(Path(__file__).with_name("no-sound.conf"))}
    with subprocess.Popen(command, env=environment | variables, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            server.link = re.search(r"http://\S+", server.stdout.readline())[0]
            server.url = server.link.partition("?")[0]
            yield server
            if server.poll() is None:
                server.send_signal(signal.SIGINT)
                assert server.wait(PATIENCE / 1000) == 0
        finally:
            server.kill()


@contextlib.contextmanager
def chromium(*arguments):
    if (program := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        lacking("Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--mute-audio", "--disable-gpu", *arguments])


@contextlib.contextmanager
def visiting(browser, url, size=LAPTOP, expected=(), **settings):
    """Yields the page. Any error in its console fails the test, unless it holds one of the `expected` texts."""
    errors = []
    with browser.new_context(viewport=size, reduced_motion="reduce", **settings) as context:
        context.add_init_script(PAGE_TIME)
        if url.startswith("http:"):  # this browser has been there before, and has the cookie
            context.request.get(urljoin(url, f"/?token={owners_token()}"), timeout=PATIENCE)
        page = context.new_page()
        page.set_default_timeout(PATIENCE)
        page.on(
            "console", lambda message: message.type == "error" and errors.append(f"{message.text} {message.location}")
        )
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.goto(url)
        try:
            yield page
        except Exception:
            print(*errors, page.inner_text("body"), sep="\n")
            raise
    unexpected = [error for error in errors if not any(text in error for text in expected)]
    assert not unexpected, unexpected


def tap(control):
    """A button ignores taps until its last request has been answered, which can be after the page shows the result."""
    control.and_(control.page.locator(":not([aria-busy])")).click()


def press(page, name):
    tap(page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).last)


def pause_between_taps(page):
    """A second tap that comes sooner is taken for a double tap."""
    expect(page.locator("[aria-busy]")).to_have_count(0)
    page.evaluate("passTime(800)")


def more(page, tool):
    """One of the tools in the grown-ups' menu."""
    press(page, "Grown-ups")
    choose(page, tool)


def toast(page, part):
    """The whole text of the toast that has said this."""
    return until(lambda: next((text for text in page.evaluate("toasts") if part in text), None), PATIENCE / 1000)


def type_in(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def expect_hands(page, *counts):
    expect(page.locator(".hands button > b")).to_have_text([str(count) for count in counts])


def choose(page, *names):
    """Answer one dialog after another."""
    for name in names:
        tap(page.locator("dialog").last.get_by_role("button", name=name, exact=True))


def look(page, name):
    """The page fits a phone and a laptop, and shows no bare key. With SCREENSHOTS set, both are kept in that folder."""
    for device, size in (("phone", PHONE), ("laptop", LAPTOP)):
        page.set_viewport_size(size)
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{device}.png"))
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{name} on a {device}"
    assert not re.search(r"undefined|null|\{\w+\}|\b(page|table|rules|deck)\.[a-z]", page.inner_text("body"))
