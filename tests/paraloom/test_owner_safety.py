"""The owner's pages fetch addresses and write files, and may be on the internet."""

import http.client
import io
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from paraloom.web.tasks import ALLOW_PRIVATE
from paraloom.web.upload_storing import Upload
from paraloom_annotate.web import forms
from paraloom_core import limits
from support.jobs import finished
from support.owning import started
from support.projects import SHUT, configure
from support.raters import Caller, owner_of
from support.sites import Reply


def routes(app):
    """With whether each takes uploads."""
    for rule in app.url_map.iter_rules():
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
            path = re.sub(r"<(?:any\((\w+))?.*?>", lambda part: part[1] or "0", rule.rule)
            yield method, path, app.view_functions[rule.endpoint] in forms._upload_views


def status_of(link, method, path, headers):
    """Only the headers are sent. So a server that waited for the body of a large request would time out."""
    connection = http.client.HTTPConnection(link.split("/")[2], timeout=30)
    connection.request(method, path, headers=headers)
    status = connection.getresponse().status
    connection.close()
    return status


def bearer(link):
    return {"Authorization": f"Bearer {link.rpartition('/')[2]}"}


def test_before_a_project_exists_every_page_needs_the_link_even_from_loopback(project, tmp_path):
    owners = [(method, path) for method, path, _ in routes(project.app()) if path.startswith("/owner")]
    with started(tmp_path / "empty") as link:
        for headers in ({}, {"X-Forwarded-For": "127.0.0.1"}, bearer(project.owner_link().url)):
            assert {status_of(link, *route, headers) for route in owners} == {401}
        assert status_of(link, "GET", "/owner", bearer(link)) == 200
        assert status_of(link, "POST", "/owner/backups", bearer(link)) == 303
    assert len(owners) > 40 and [file.name for file in (tmp_path / "empty").iterdir()] in ([], [".app.lock"])


def test_a_stranger_learns_nothing_of_the_project(new_project):
    page = new_project("ar", name="secret-study").app().test_client().get("/owner/settings").text
    assert "need the owner" in page and "secret" not in page and "Collect" not in page


def test_a_large_request_is_refused_by_its_headers_unless_it_is_the_owners_upload(project):
    table, rater = list(routes(project.app())), project.invite("Ada")[0].url
    assert {path.split("/")[1] for _, path, takes_uploads in table if takes_uploads} == {"owner"}
    large = {"Content-Length": str(limits.REQUEST_BYTES + 1)}
    with started(project.folder) as link:
        for method, path, takes_uploads in table:
            for headers in ({}, bearer(rater), bearer("wrong"), *([] if takes_uploads else [bearer(link)])):
                assert status_of(link, method, path, headers | large) == 413, path
        too_large = {"Content-Length": str(limits.UPLOAD_BYTES + 1)}
        assert status_of(link, "POST", "/owner/collect", bearer(link) | too_large) == 413
        project.owner_link(revoke_earlier=True)
        assert status_of(link, "POST", "/owner/collect", bearer(link) | large) == 413
    assert not (project.folder / ".uploads").exists()


def test_another_server_holds_the_same_limits(project, no_jobs):
    app = project.app()
    owner, rater = (Caller(app, link.token).client for link in (project.owner_link(), *project.invite("Ada")))

    def send(client, path):
        return client.post(path, data={"files": (io.BytesIO(b"x" * 100_000), "a.txt")}).status_code

    statuses = [send(client, "/owner/collect") for client in (app.test_client(), rater)]
    assert statuses == [401, 403] and not (project.folder / ".uploads").exists()
    assert [send(owner, path) for path in ("/owner/collect", "/owner/settings")] == [303, 413]


def test_thousands_of_files_arrive_whole(project, no_jobs):
    files = [(io.BytesIO(f"text {number}".encode()), f"news/{number}.txt") for number in range(1200)]
    owner_of(project).post("/owner/collect", data={"files": files})
    stored = list((project.folder / ".uploads").rglob("*.txt"))
    assert len(stored) == 1200 and all(file.read_text("utf-8") == f"text {file.stem}" for file in stored)


PIECES = st.sampled_from(["..", ".", "/", "\\", "C:", "~", "\0", "\n", " ", "a", "A", "2 a", "nul", "ş" * 200, ".txt"])


@settings(max_examples=30)
@given(st.lists(st.lists(PIECES, max_size=6).map("".join), max_size=5))
@example(["../../paraloom.toml", "..\\..\\guidelines.md", "a", "a/a", "A", "2 a", "CON.txt"])
def test_an_uploaded_name_is_never_a_path(names):
    with tempfile.TemporaryDirectory() as folder:
        (project := Path(folder, "a", "b")).mkdir(parents=True)
        sent = [(name, io.BytesIO(b"%d" % number)) for number, name in enumerate(["plain.txt", *names])]
        upload = Upload.receive(project, sent, "")
        stored = [file for file in Path(folder).rglob("*") if file.is_file()]
        assert all(file.is_relative_to(upload.folder) for file in stored)
        assert len({str(file).lower() for file in stored}) == len(stored)
        for name in upload.files:
            assert len(name.parts) <= 2
            assert all(re.fullmatch(r"(?!nul$|con\.)\w[\w .]{0,90}", part, re.IGNORECASE) for part in name.parts)


def test_no_form_names_a_path_or_sets_the_database(project, tmp_path, jobs_here):
    """Every form is sent a place of ours, in its own fields and in those of the commands."""
    owner, place = owner_of(project), tmp_path / "outside"
    place.mkdir()
    (place / "secret.txt").write_text(SHUT, "utf-8")
    fields = {"file", "folder", "path", "output", "sites_file", "model", "text", "database", "rating.warm_up"}
    for method, path, _ in (table := list(routes(owner.application))):
        if method == "GET" and path.startswith("/owner") and (page := owner.get(path)).mimetype == "text/html":
            fields |= set(re.findall(r'<(?:input|select|textarea)[^>]* name="([^"]+)"', page.text))
    assert len(fields) > 100
    for method, path, _ in table:
        if method == "POST" and path.startswith("/owner"):
            response = owner.post(path, data=dict.fromkeys(fields, str(place)))
            assert response.status_code < 500, path
    for section, name in (("project", "database"), ("rating", "rating.warm_up")):
        owner.post("/owner/settings", data={"section": section, name: "guidelines.md", f"was-{name}": '""'})
    settings = (project.folder / "paraloom.toml").read_text("utf-8")
    assert 'database = ""' in settings and 'warm_up = ""' in settings
    assert [file.name for file in place.iterdir()] == ["secret.txt"] and project.status().articles == 0
    assert owner.get("/owner/jobs/1/files/..%2Forder.json").status_code == 404


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_page_reaches_a_private_address_only_if_the_command_line_allowed_it(project, new_site, jobs_here, host):
    configure(project, "crawl", delay=0)
    site, owner = new_site(host=host), owner_of(project)
    site.publish(1)
    for action in ("preview", ""):
        form = {"urls": site.url, "action": action, "allow_private": "1", ALLOW_PRIVATE: "1"}
        said = finished(owner, owner.post("/owner/collect/sites", data=form))
        assert "private" in said
    finished(owner, owner.post("/owner/collect/sites/crawl"))
    assert site.requests == []
    project.crawl(site.url)
    site.publish(2)
    finished(owner, owner.post("/owner/collect/sites/crawl"))
    assert project.status().articles == 2


def test_an_allowed_site_cannot_lead_a_page_to_another_private_one(project, new_site, jobs_here):
    configure(project, "crawl", delay=0)
    allowed, other, owner = new_site(), new_site(host="localhost"), owner_of(project)
    allowed.publish(1)
    project.crawl(allowed.url)
    allowed.routes["/away"] = Reply(status=302, headers={"Location": other.url})
    finished(owner, owner.post("/owner/collect/sites", data={"urls": f"{allowed.url}/away", "action": "preview"}))
    assert "/away" in allowed.paths and other.requests == []
