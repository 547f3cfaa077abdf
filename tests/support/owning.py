"""The owner's pages in tests: the real server in a thread, and forms filled in as a browser would."""

import io
import queue
import threading
from contextlib import contextmanager
from urllib.parse import urljoin

import pytest
from bs4 import BeautifulSoup

from paraloom.web import starting
from paraloom.web.serving import Serving
from support.jobs import finished


@contextmanager
def started(folder):
    """`paraloom start` in this process. Gives the owner's link."""
    links, servers = queue.Queue(), []

    class Kept(Serving):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            servers.append(self._server)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(starting, "Serving", Kept)
        thread = threading.Thread(target=starting.start, args=(folder, 0, links.put), daemon=True)
        thread.start()
        link = links.get(timeout=120)
    try:
        yield link
    finally:
        servers[0].stop()
        thread.join()


def text_of(page):
    return " ".join(BeautifulSoup(page, "lxml").main.get_text(" ").split())


def form_on(page, selector, **changes):
    """What the form would send as it stands, with some fields changed. None unticks a box."""
    fields = {}
    for control in BeautifulSoup(page, "lxml").select_one(selector).select("input[name], textarea, select"):
        if control.name == "select":
            value = (control.select_one("[selected]") or control.option)["value"]
        elif control.name == "textarea":
            value = control.text.removeprefix("\n").replace("\n", "\r\n")
        elif control.get("type") in ("checkbox", "radio") and not control.has_attr("checked"):
            continue
        else:
            value = control.get("value", "")
        fields.setdefault(control["name"], []).append(value)
    return {name: value for name, value in (fields | changes).items() if value is not None}


def upload(owner, files, **fields):
    """Gives the address of the page with the first rows, and that page."""
    sent = [(io.BytesIO(data if isinstance(data, bytes) else data.encode()), name) for name, data in files.items()]
    response = owner.post("/owner/collect", data={"files": sent, **fields})
    page = finished(owner, response)
    return urljoin("/owner/collect", response.location), page


def press(owner, path, page, action, **changes):
    return finished(owner, owner.post(path, data=form_on(page, "#choices", action=action, **changes)))
