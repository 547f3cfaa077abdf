"""A running app and the commands beside it follow one paraloom.toml."""

import io
import json
import zipfile

import pytest

from support.commands import run_in
from support.projects import add_pairs, add_ratings, configure, on_both_stores
from support.raters import Caller, callers, owner_of


@on_both_stores
@pytest.mark.parametrize("first_to_look", ["status", "dashboard", "rater"])
def test_raising_the_number_of_raters_while_serving_leaves_no_pair_unrated(new_project, first_to_look):
    project = new_project(raters=3, stop_early=True)
    add_pairs(project, 20)
    raters, owner = callers(project, *"abcdefg"), owner_of(project)
    configure(project, "rating", raters=7)
    if first_to_look == "status":
        run_in(project, "status")
    elif first_to_look == "dashboard":
        owner.get("/owner")
    rated = [len(rater.rate_all(4)) for rater in raters]
    assert rated == [20, 20, 20, 20, 2, 2, 2]
    assert project.status().finished_pairs == 20


def test_a_new_cut_reaches_the_dashboard_adjudication_and_the_download_alike(project):
    add_ratings(project, [[3, 3, 4, 4], [5, 5, 5, 5], [0, 0, 0, 0]])
    owner = owner_of(project)
    assert "Waiting: <span>0<" in owner.get("/owner/adjudicate").text and "<dd>1.00</dd>" in owner.get("/owner").text
    configure(project, "export", yes_from=4)
    assert "Waiting: <span>1<" in owner.get("/owner/adjudicate").text and "<dd>0.56</dd>" in owner.get("/owner").text
    corpus = zipfile.ZipFile(io.BytesIO(owner.post("/owner/release").data)).read("corpus.jsonl")
    assert [json.loads(line)["label"] for line in corpus.splitlines()] == [None, 1, 0]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("cap = 0", "cap = none", "straight quotes"),
        ("cap = 0", "capp = 1", "no setting rating.capp"),
        ('warm_up = ""', 'warm_up = "gone.mp4"', "gone.mp4"),
    ],
)
def test_with_a_broken_file_the_app_keeps_its_last_good_settings_and_tells_the_owner(new_project, old, new, cause):
    project = new_project(raters=1)
    add_pairs(project, 2)
    (first, second), link = project.invite("a", "b"), project.owner_link()
    app, file = project.app(), project.folder / "paraloom.toml"
    owner, two_raters = Caller(app, link.token).client, file.read_text("utf-8").replace("raters = 1", "raters = 2")
    file.write_text(two_raters.replace(old, new), "utf-8")
    rated = Caller(app, first.token).rate_all()
    assert rated == ["0", "1"] and Caller(app, second.token).next() is None
    assert all(cause in owner.get(path).text for path in ("/owner", "/owner/adjudicate", "/owner/curate"))
    response = owner.post("/owner/release")
    assert response.status_code == 409 and "No release is made" in response.text and cause in response.text
    file.write_text(two_raters, "utf-8")
    assert Caller(app, second.token).next() == "0" and "last good" not in owner.get("/owner").text
