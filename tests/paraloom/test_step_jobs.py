"""The pages that start the jobs of Pair and Results give what the commands give."""

import html
import io
import re
import zipfile

import openpyxl
import pytest

from support.jobs import finished
from support.projects import CLOSED, SHUT, add_articles, add_pairs, add_ratings, exported
from support.raters import callers, owner_of
from support.sites import story

pytestmark = pytest.mark.usefixtures("jobs_here")

OUTDATED = "have changed since this was made"


def run(owner, path, **form):
    page = html.unescape(finished(owner, owner.post(f"/owner/{path}", data=form)))
    assert 'data-state="done"' in page, page
    return page


def download(owner, page, name):
    return owner.get("/" + re.search(rf"owner/jobs/\d+/files/{name}", page)[0]).data


def test_every_page_of_an_empty_project_says_what_to_do(project):
    owner = owner_of(project)
    paths = "pair pair/queue rate/progress rate/pairs rate/pairs/check results results/release results/benchmark"
    assert all('class="empty"' in owner.get(f"/owner/{path}").text for path in paths.split())
    said = finished(owner, owner.post("/owner/pair"))
    assert "upload them under Files" in said


def test_pairing_goes_on_as_last_run_and_keeps_its_funnel(project):
    add_articles(project, f"{SHUT} Too short.", CLOSED)
    owner = owner_of(project)
    said = run(owner, "pair", rules="msrpc", parts="all")
    assert re.search(r"too short <small>−1<.*?<b>2</b>", said, re.DOTALL)
    assert 'rules = "msrpc"' in (project.folder / "paraloom.toml").read_text("utf-8")
    said = run(owner, "pair")
    assert "No article is new" in said and project.status().candidates == 1
    assert "too short" in owner.get("/owner/pair").text
    response = owner.post("/owner/pair", data={"rules": "none"})
    assert response.status_code == 409


def test_the_rules_go_by_the_stop_list_as_it_was_saved(project):
    owner, asked = owner_of(project), {"sentence1": SHUT, "sentence2": CLOSED}
    assert "The pair passes" in owner.get("/owner/pair/rules", query_string=asked).text

    def send(**form):
        version = re.search(r'name="version" value="(\w+)"', owner.get("/owner/pair/stop-list").text)[1]
        response = owner.post("/owner/pair/stop-list", data={"version": version, **form})
        assert response.status_code == 303

    send(text=SHUT.strip("."))
    assert "The pair fails" in owner.get("/owner/pair/rules", query_string=asked).text
    send(text="", derive="")
    assert not (project.folder / "stopwords.txt").exists()
    refused = owner.get("/owner/pair/rules", query_string=asked | {"sentence2": "…"})
    assert refused.status_code == 409 and SHUT in refused.text


def test_a_sample_queues_nothing_and_shows_what_the_same_draw_queues(project):
    rows = [f"{first}\t{second}" for seed in range(30) for first, second in [story(seed, 1)[0].split(". ")[1:]]]
    (file := project.folder / "made.tsv").write_text("sentence1\tsentence2\n" + "\n".join(rows), "utf-8")
    project.import_candidates(file)
    owner, form = owner_of(project), {"count": 4, "strategy": "random", "seed": 7, "keep_junk": "on", "once": "a"}
    shown = re.findall(r'class="sentence">(.*?)<', run(owner, "pair/queue", **form, sample=""))
    assert (len(shown), project.status().pairs) == (8, 0)
    for _ in "12":  # as after a double tap
        run(owner, "pair/queue", **form)
    assert re.findall(r'class="sentence">(.*?)<', owner.get("/owner/rate/pairs").text) == shown


def test_sentences_to_rewrite_are_pasted_and_stopped(project):
    owner = owner_of(project)
    said = run(owner, "pair/rewrite", sentences=f"{SHUT}\r\n\r\n{CLOSED}", changed=2)
    assert "New sentences to rewrite: 2" in said
    assert project.status().writing.missing == {"same": 2, "changed": 4}
    owner.post("/owner/pair/rewrite", data={"stop": 1})
    assert project.status().writing.missing == {"same": 0, "changed": 0}


def test_a_result_says_when_it_is_out_of_date(project):
    add_ratings(project, [[5, 4, 4, 4], [1, 0, 0, 0], [2, 2, 3, 3]])
    add_pairs(project, 4)
    (ada,), owner = callers(project, "Ada"), owner_of(project)
    for change in (
        lambda: ada.put("3", 1),
        lambda: ada.put("3", 2),
        lambda: ada.client.put("/api/flags/0", json={"reason": "broken"}),
        lambda: owner.post("/owner/adjudicate", data={"pair": 3, "decision": "yes"}),
        lambda: project.change_raters("r0", rename="Bo"),
    ):
        page = run(owner, "results/tables", what="ratings", extension="csv")
        assert OUTDATED not in page
        change()
        assert OUTDATED in owner.get("/owner/results/tables").text
    assert len(download(owner, page, "ratings.csv").splitlines()) == 1 + len(exported(project, "ratings"))
    response = owner.post("/owner/results/tables", data={"what": "ratings", "extension": "../x"})
    assert response.status_code == 400
    page = run(owner, "results")
    assert f"{project.agreement().binary['fleiss'].value:.2f}" in page and OUTDATED not in page
    assert b"tabular" in download(owner, page, "agreement.tex")


def test_the_release_is_that_of_the_command_with_the_options_and_card_of_the_form(project, tmp_path):
    add_ratings(project, [[5, 4, 4, 4], [1, 0, 0, 0], [4]])
    owner = owner_of(project)
    run(owner, "results/release", **{"export.title": "<i>First</i>", "was-export.title": '""'})
    untouched = {"export.title": "", "was-export.title": '""'}  # in a tab that has long been open
    page = run(owner, "results/release", **untouched, formats=["tsv"], include_unfinished="on")
    assert "Pairs in the release: 3" in page and "<i>" not in owner.get("/owner/results/release").text
    assert re.search(r"<h2><i>First</i>", page)
    project.export_corpus(tmp_path / "command", formats=["tsv"], include_unfinished=True)
    with zipfile.ZipFile(io.BytesIO(download(owner, page, "release.zip"))) as archive:
        assert archive.read("SHA256SUMS") == (tmp_path / "command/SHA256SUMS").read_bytes()


def test_a_release_can_be_links_only_and_leave_an_outlet_out(project):
    add_ratings(project, [[5, 4, 4, 4], [1, 0, 0, 0]])
    owner = owner_of(project)
    page = run(owner, "results/release", links_only="on")
    with zipfile.ZipFile(io.BytesIO(download(owner, page, "release-links-only.zip"))) as archive:
        assert b"fingerprint1" in (rows := archive.read("corpus.jsonl")) and b'"sentence1"' not in rows
    misspelt = {"export.leave_out_outlets": "nowhere.example", "was-export.leave_out_outlets": '""'}
    said = finished(owner, owner.post("/owner/results/release", data=misspelt))
    assert "To see the outlets, open Articles" in said


def test_a_workbook_holds_the_pairs_that_need_its_rater(project):
    add_pairs(project, 5)
    project.invite("Ada")
    owner = owner_of(project)
    page = run(owner, "rate/workbook", rater="Ada", count=3)
    assert openpyxl.load_workbook(io.BytesIO(download(owner, page, "workbook.xlsx")))["Pairs"].max_row == 4
