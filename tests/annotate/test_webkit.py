"""The rating page in WebKit, the engine of Safari and of every browser on an iPhone."""

import os
import signal
import subprocess
import time
from contextlib import suppress

import pytest
import requests

from support.projects import add_pairs, exported
from support.servers import free_port, program
from support.visits import Visits, scores


class WebKit:
    """As much of the W3C WebDriver protocol as the test needs."""

    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"
        until(self._is_up)
        self.url += "/session/" + self.call("session", capabilities={})["sessionId"]

    def _is_up(self):
        with suppress(requests.ConnectionError):
            return requests.get(f"{self.url}/status", timeout=60).ok

    def call(self, path, **body):
        answer = requests.post(f"{self.url}/{path}", json=body, timeout=120)
        assert answer.ok, answer.text
        return answer.json()["value"]

    def run(self, script):
        return self.call("execute/sync", script=script, args=[])

    def click(self, selector):
        (element,) = self.call("element", using="css selector", value=selector).values()
        self.call(f"element/{element}/click")

    def type(self, keys):
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.call("actions", actions=[{"type": "key", "id": "keyboard", "actions": actions}])

    def shows(self, selector, text):
        until(lambda: text in self.run(f"return document.querySelector('{selector}')?.innerText ?? ''"))


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.fixture
def webkit(tmp_path):
    port = free_port()
    command = [program("xvfb-run"), "--auto-servernum", program("WebKitWebDriver"), f"--port={port}"]
    environment = os.environ | {"HOME": str(tmp_path), "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
    with subprocess.Popen(command, env=environment, start_new_session=True, stderr=subprocess.DEVNULL) as process:
        try:
            yield WebKit(port)
        finally:
            os.killpg(process.pid, signal.SIGTERM)


@pytest.mark.slow
def test_rating_undo_flag_history_and_a_reload_with_no_server(project, stack, webkit):
    add_pairs(project, 8)
    site = Visits(None, project, stack)
    webkit.call("url", url=project.invite("Ada", base_url=site.serve_here())[0].url)
    webkit.click("[value=guidelines]")
    webkit.shows("#sentence1", "pair 0.")
    webkit.type("5")
    webkit.run("for (const _ of [1, 2]) document.querySelector('[data-score=\"4\"]').click()")
    webkit.shows("#count", "2 of 8")
    webkit.click("#undo")
    webkit.shows("#sentence1", "pair 1.")
    webkit.type("3f")
    webkit.click("#flag-form .primary")
    webkit.click("#history")
    webkit.shows("#history-list", "Flagged")
    webkit.click("#history-dialog > form button")

    until(
        lambda: webkit.run("return navigator.serviceWorker.ready.then(() => caches.match(location.href)).then(Boolean)")
    )
    site.is_cut_off = True
    webkit.type("01")
    webkit.call("refresh")
    webkit.shows("#sentence1", "pair 5.")
    webkit.type("234")
    webkit.shows("#notice", "Kept on this device")
    site.is_cut_off = False
    webkit.shows("main", "All done")
    assert scores(project) == [5, 3, 0, 1, 2, 3, 4]
    assert [row["id"] for row in exported(project, "flags")] == ["2"]
