"""paraloom start, and how raters reach the app."""

import re
import socket
from pathlib import Path

import pytest
import requests

from paraloom import ParaloomError, Project
from paraloom.web.language_names import tag_of, tags_by_name
from paraloom_annotate.raters import local_network
from support.commands import run
from support.owning import form_on, started
from support.projects import add_pairs
from support.raters import owner_of
from support.servers import caddy, nginx
from support.visits import pause

MANUAL = (Path(__file__).parents[2] / "docs/hosting.md").read_text("utf-8")


class Browser(requests.Session):
    def __init__(self, link):
        super().__init__()
        self.trust_env, self.verify, self.home = False, False, link.partition("/r/")[0]
        self.first_page = self.page = self.get(link).text

    @property
    def token(self):
        """An empty project's dashboard has no form."""
        page = self.page if "form_token" in self.page else self.get(f"{self.home}/owner/backups").text
        return re.search(r'name="form_token" value="(\w+)"', page)[1]

    def submit(self, path, files=None, **fields):
        response = self.post(f"{self.home}/{path}", data={"form_token": self.token, **fields}, files=files)
        self.page = response.text
        return response


def link_in(output):
    return re.search(r"https?://[^\s\"]+/r/\w+", output)[0]


@pytest.mark.parametrize(
    ("typed", "tag"),
    [
        ("turkish ", "tr"),
        ("Türkçe", "tr"),
        ("Lao", "lo"),
        ("Serbian (Latin)", "sr-Latn"),
        ("pt_br", "pt-BR"),
        ("lzz", "lzz"),
    ],
)
def test_a_language_is_found_by_name_or_tag(typed, tag):
    assert tag_of(typed) == tag


def test_a_misspelt_language_is_not_guessed_and_every_offered_one_is_found():
    with pytest.raises(ParaloomError, match="Did you mean Swedish"):
        tag_of("Sweedish")
    assert all(tags_by_name()[name] == tag for name, tag in [("Arabic", "ar"), ("English", "en"), ("Chinese", "zh")])


def test_an_empty_folder_becomes_a_project_and_a_lost_link_is_replaced(tmp_path, monkeypatch):
    folder, opened = tmp_path / "new" / "corpus", []
    monkeypatch.setattr("webbrowser.open", opened.append)
    with started(folder) as first:
        second = link_in(run("start", folder).output)
        owner = Browser(second)
        form = form_on(owner.first_page, "form", language="Swedish", scale="binary", raters=0)
        assert owner.submit("owner/welcome", **form).status_code == 409 and not (folder / "paraloom.toml").exists()
        for language in ("Swedish", "Arabic"):  # a second tab makes no second project
            assert "<h1>Dashboard" in owner.submit("owner/welcome", **form | {"raters": 2, "language": language}).text
        third = link_in(run("start", folder, "--no-browser").output)
        assert all("<h1>Dashboard" in Browser(link).first_page for link in (first, second, third))
    assert opened == [second]
    with Project(folder) as project:
        assert (project.status().language, project.status().raters_per_pair) == ("sv", 2)
    assert 'scale = "binary"' in (folder / "paraloom.toml").read_text("utf-8")
    (folder / ".app.json").write_text("as a crash leaves it")
    with started(folder) as again:
        assert "<h1>Dashboard" in Browser(again.rpartition("/")[0] + first[first.rindex("/") :]).first_page


def test_the_demo_is_opened_and_left_with_the_folder_still_free(tmp_path, jobs_here, monkeypatch):
    monkeypatch.setattr("paraloom.demo.build.build_demo", lambda folder, begin, say: Project.init(folder, "en").close())
    with started(tmp_path) as link:
        owner = Browser(link)
        assert "Open the demo" in owner.submit("owner/welcome/demo").text
        assert "This is the demo" in owner.submit("owner/welcome/demo/open").text
        done = run("start", tmp_path, "--no-browser")
        assert "This is the demo" in Browser(link_in(done.output)).first_page
        assert "Make the project" in owner.submit("owner/welcome/demo/leave").text
        page = owner.submit("owner/welcome", language="tr", raters=4).text
        assert "<h1>Dashboard" in page and "This is the demo" not in page


def press(page, *names):
    for name in names:
        pause(page)
        with page.expect_navigation():
            page.get_by_role("button", name=name).click()


def test_a_tab_left_from_the_demo_changes_nothing_in_the_real_project(tmp_path, jobs_here, monkeypatch, browser, stack):
    monkeypatch.setattr("paraloom.demo.build.build_demo", lambda folder, begin, say: Project.init(folder, "en").close())
    context = stack.enter_context(browser.new_context())
    with started(tmp_path) as link:
        tab, left_behind = context.new_page(), context.new_page()
        tab.goto(link)
        press(tab, "Build the demo", "Open the demo")
        left_behind.goto(f"{link.partition('/r/')[0]}/owner/rate")
        press(tab, "Start your own project")
        tab.fill("[name=language]", "Turkish")
        press(tab, "Make the project")
        tab.wait_for_selector("h1:text('Dashboard')")
        left_behind.fill("[name=names]", "Ada")
        press(left_behind, "Make links")
        left_behind.wait_for_selector("text=such as the demo")
    with Project(tmp_path) as project:
        assert project.raters() == []


def test_a_port_in_use_and_a_file_for_a_folder_are_refused(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run("start", project.folder, "--port", taken.getsockname()[1], status=1)
        assert "is in use" in done.output
    done = run("start", project.folder / "guidelines.md", status=1)
    assert "this is a file" in done.output


def test_one_switch_opens_and_shuts_the_local_network(project, monkeypatch):
    """A second loopback address stands in for the network card."""
    monkeypatch.setattr(local_network, "network_hosts", lambda: ["127.0.0.2"])
    with started(project.folder) as link:
        owner = Browser(link)
        outside = owner.home.replace("127.0.0.1", "127.0.0.2")
        page = owner.submit("owner/rate/reach/network", open="on").text
        assert f'value="{outside}/"' in page and "<svg" in page
        invitation = link_in(owner.submit("owner/invite", names="Ada").text)
        assert invitation.startswith(f"{outside}/")
        phone = Browser(invitation)
        assert phone.home == outside and phone.get(f"{outside}/owner").status_code == 403
        owner.submit("owner/rate/reach/network", open="off")
        with pytest.raises(requests.ConnectionError):
            phone.get(invitation)


@pytest.mark.parametrize(
    ("pasted", "address"),
    [
        (" calm-fox.tunnel.example ", "https://calm-fox.tunnel.example"),
        ("https://lab.example/rate/owner/rate/reach?x=1", "https://lab.example/rate"),
        ("http://lab.example:8080/r/abc", "http://lab.example:8080"),
        *((bad, None) for bad in ("javascript://x", "https://", "lab example", "https://a:b@lab.example", "http://[")),
    ],
)
def test_a_pasted_address_begins_the_links(project, pasted, address):
    status = owner_of(project).post("/owner/rate/reach/address", data={"address": pasted}).status_code
    start = project.invite("Ada")[0].url.partition("/r/")[0]
    assert (status, start) == ((303, address) if address else (409, "http://127.0.0.1:8000"))


@pytest.mark.filterwarnings("ignore:Unverified HTTPS")
@pytest.mark.parametrize(
    ("proxy", "lines", "path"),
    [
        (caddy, r"reverse_proxy \S+\n", ""),
        (caddy, r"redir /rate.*?\n    \}", "/rate"),
        (nginx, r"location /.*?\}", "/rate"),
    ],
    ids=["caddy", "caddy-sub-path", "nginx-sub-path"],
)
@pytest.mark.posix
def test_the_documented_proxies_carry_the_owner_an_upload_and_a_rater(project, tmp_path, no_jobs, proxy, lines, path):
    add_pairs(project, 1)
    with started(project.folder) as link:
        local = Browser(link)
        routes = re.search(lines, MANUAL, re.DOTALL)[0].replace("127.0.0.1:8000", local.home.removeprefix("http://"))
        with proxy(tmp_path, routes) as public:
            local.submit("owner/rate/reach/address", address=public + path)
            owner = Browser(link.replace(local.home, public + path))
            assert [(cookie.secure, cookie.path) for cookie in owner.cookies] == [(True, path or "/")]
            sent = owner.submit("owner/collect", files={"files": ("large.txt", b"x" * 3_000_000)})
            assert sent.url.startswith(f"{owner.home}/owner/collect/uploads/") and sent.ok
            rater = Browser(link_in(owner.submit("owner/invite", names="Ada").text))
            response = rater.put(f"{rater.home}/api/ratings/0", json={"score": 4})
            assert rater.home == owner.home and response.ok
            rater.cookies.clear()
            assert rater.get(f"{owner.home}/owner").status_code == 401  # though the proxy calls from loopback
    assert project.status().ratings == 1
