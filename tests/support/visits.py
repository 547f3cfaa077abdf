"""Opening the pages in a browser."""

import threading

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from werkzeug.serving import WSGIRequestHandler, make_server

from support.commands import serving
from support.projects import exported

expect.set_options(timeout=30_000)

PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True}


class _QuietHandler(WSGIRequestHandler):
    def log(self, *arguments):
        pass


class Visits:
    """Opens links. The server starts with the first, so a test can change the settings before that."""

    def __init__(self, browser, project, stack):
        self.browser, self.project, self.stack, self.url, self.errors = browser, project, stack, None, []

    def serve(self):
        self.url = self.url or self.stack.enter_context(serving("-C", self.project.folder, "serve", "--port", 0))
        return self.url

    def serve_here(self):
        """In this process, which is quicker. While `is_cut_off`, it answers as a proxy with no server behind it."""
        self.is_cut_off, app = False, self.project.app()

        def gateway(environ, start_response):
            if not self.is_cut_off:
                return app(environ, start_response)
            start_response("502 Bad Gateway", [("Content-Type", "text/html")])
            return [b"Bad gateway"]

        server = make_server("127.0.0.1", 0, gateway, threaded=True, request_handler=_QuietHandler)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.stack.callback(server.shutdown)
        self.url = f"http://127.0.0.1:{server.port}"
        return self.url

    def open(self, url, context=None, **device):
        page = (context or self.stack.enter_context(self.browser.new_context(**device))).new_page()
        page.on("pageerror", lambda error: self.errors.append(error))
        page.on("console", lambda line: "Content Security" in line.text and self.errors.append(line.text))
        page.goto(url)
        return page

    def arrive(self, name, context=None, **device):
        return self.open(self.project.invite(name, base_url=self.serve())[0].url, context, **device)

    def __call__(self, name, context=None, **device):
        page = self.arrive(name, context, **device)
        if page.locator("[value=guidelines]").count():
            page.click("[value=guidelines]")
        page.wait_for_selector("#loading", state="attached")
        expect(page.locator("#loading")).to_be_hidden()
        return page

    def owner(self, **device):
        return self.open(self.project.owner_link(base_url=self.serve()).url, **device)


def intercept(page, address, handler, times=None):
    """Route the page's requests, and wait until that is in force: one sent at once can slip past a new route."""
    page.route(address, handler, times=times)
    page.route("**/probe", lambda route: route.fulfill(status=204))
    page.evaluate("async () => { while ((await fetch('probe')).status !== 204); }")


def lose_replies(page, address, times=None):
    """The server gets the requests, and the page no answer."""
    intercept(page, address, lambda route: (route.fetch(), route.abort()), times)


def cut_off(page):
    intercept(page, "**/api/**", lambda route: route.abort())


def scores(project):
    return [row["score"] for row in exported(project, "ratings")]


def shows(page, number):
    expect(page.locator("#sentence1")).to_contain_text(f"of pair {number}.")


def pause(page):
    """Long enough for the same press to be meant again."""
    page.wait_for_timeout(400)


def finishes(page):
    expect(page.get_by_text("All done")).to_be_visible()


def assert_accessible(page):
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        result = Axe().run(page)
        assert not result.violations_count, result.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
