"""What must stay out of a release: columns that no one chose, outlets that are left out, and reserved text."""

import io
import zipfile

import pytest
import sqlalchemy as sa
from hypothesis import given
from hypothesis import strategies as st

from paraloom import ParaloomError
from paraloom.actions.classify import _project_text
from paraloom.actions.declaring import open_project
from paraloom_align.sampling.curator import Curator
from paraloom_core.store.left_out_sources import quoted_from
from paraloom_core.store.schema import articles, sentences
from support.jobs import finished
from support.owning import form_on, text_of
from support.projects import CLOSED, SHUT, add_articles, add_ratings, configure, read_jsonl, write_jsonl
from support.raters import callers, owner_of

FERRY = {"sentence1": "The ferry will not sail until the storm has passed.", "sentence2": "No ferry leaves today."}
OTHER = "Traffic is barred from the bridge, which has cracked."
FORM = 'form[action$="results/release"]'


@pytest.fixture
def project(new_project):
    return new_project(raters=1)


def released(project, **options):
    done = project.export_corpus(project.folder / "release", **options)
    return done, read_jsonl(done.folder / "corpus.jsonl")


def add_news(project, is_reserved=False):
    """Two outlets on one event. The first may reserve its rights."""
    add_articles(project, {"text": SHUT, "outlet": "daily.example"}, {"text": CLOSED, "outlet": "post.example"})
    if is_reserved:
        with project._opened.store.writing() as connection:
            connection.execute(articles.update().where(articles.c.outlet == "daily.example").values(reserved="noai"))


def add_personal_columns(project):
    add_ratings(project, [[4]], [FERRY | {"Sex": "female", "Yorum": "I am Ayşe", "method": "via-de"}])


def test_an_imported_column_is_released_only_once_it_is_chosen(project):
    add_personal_columns(project)
    done, _ = released(project)
    everything = "".join(file.read_text("utf-8") for file in done.folder.rglob("*") if file.is_file())
    assert not any(text in everything for text in ("female", "Ayşe", "via-de", "Yorum"))
    assert "left out: Sex, Yorum, method." in " ".join(done.notes)
    configure(project, "export", imported_columns=["Method"])
    _, (row,) = released(project)
    assert row["method"] == "via-de" and "Yorum" not in row


@pytest.mark.parametrize("setting", ["leave_out", "imported_columns"])
def test_a_misspelt_column_is_refused(project, setting):
    add_personal_columns(project)
    configure(project, "export", **{setting: ["methdo"]})
    with pytest.raises(ParaloomError, match=f"{setting} names 'methdo'.* Did you mean 'method'"):
        released(project)


def test_the_pages_offer_the_imported_columns(project, jobs_here):
    add_personal_columns(project)
    owner = owner_of(project)
    page, settings = owner.get("/owner/results/release").text, owner.get("/owner/settings").text
    assert all("Yorum Such as “I am Ayşe”." in text_of(each) for each in (page, settings))
    form = form_on(page, FORM, **{"export.imported_columns": ["method"]})
    result = finished(owner, owner.post("/owner/results/release", data=form))
    assert "Columns from imported files: method." in text_of(result)


@pytest.mark.parametrize("returned", [SHUT.rstrip("."), SHUT.upper(), "“" + SHUT.removeprefix("The council ")])
def test_a_left_out_outlets_sentence_is_known_when_it_comes_back_from_a_spreadsheet(project, returned):
    add_news(project)
    add_ratings(project, [[4], [4]], [FERRY, {"sentence1": OTHER, "sentence2": returned}])
    done, rows = released(project, leave_out_outlets=["daily.example"])
    assert [row["sentence1"] for row in rows] == [FERRY["sentence1"]] and done.outlets_left_out == 1


def test_a_left_out_outlets_sentence_is_known_as_an_imported_candidate_and_in_another_row(project):
    add_news(project)
    own = {"sentence1": "Bakers raised the price of bread again.", "sentence2": "Bread is dearer."}
    rows = [FERRY, {"sentence1": SHUT, "sentence2": OTHER}, own | {"outlet1": "daily.example"}]
    rows.append({"sentence1": "The price of a loaf went up.", "sentence2": own["sentence1"]})
    project.import_candidates(write_jsonl(project.folder / "made.jsonl", rows))
    project.select(10, strategy="random", keep_junk=True)
    callers(project, "ada")[0].rate_all()
    done, rows = released(project, leave_out_outlets=["daily.example"])
    assert [row["sentence1"] for row in rows] == [FERRY["sentence1"]] and done.outlets_left_out == 3


@given(st.lists(st.sampled_from(["ışık", "köprü", "7", "北京", "नदी"]), min_size=7, max_size=12), st.data())
def test_wording_is_found_whatever_its_case_and_punctuation(words, data):
    sentence = "".join(word.upper() + data.draw(st.sampled_from([" ", ", ", "’", "  "])) for word in ["x" * 20, *words])
    text = f"Before. {' '.join(['x' * 20, *words])}. After."
    assert quoted_from([sentence, sentence + "more", "After"], [text]) == {sentence}


def test_no_release_is_made_while_the_settings_have_a_mistake(project, jobs_here):
    add_ratings(project, [[4]])
    owner, file = owner_of(project), project.folder / "paraloom.toml"
    file.write_text(file.read_text("utf-8").replace("outlets = []", "outlets = [daily.example]"), "utf-8")
    refusals = [owner.post(path) for path in ("/owner/release", "/owner/results/release")]
    assert all(each.status_code == 409 and "No release is made" in each.text for each in refusals)
    with pytest.raises(ParaloomError, match=r"paraloom\.toml"):
        released(project)


def test_after_a_links_only_release_the_pages_make_no_full_one_unasked(project):
    add_ratings(project, [[4]], [FERRY])
    owner = owner_of(project)
    released(project, links_only=True)
    response = owner.post("/owner/release")
    assert "release-links-only.zip" in response.headers["Content-Disposition"]
    assert b"ferry" not in zipfile.ZipFile(io.BytesIO(response.data)).read("corpus.jsonl")
    assert "Download the links-only release" in owner.get("/owner").text
    assert "links_only" in form_on(owner.get("/owner/results/release").text, FORM)
    released(project)
    assert "=release.zip" in owner.post("/owner/release").headers["Content-Disposition"]


def test_reserved_text_is_released_only_if_the_owner_says_so(project):
    add_news(project, is_reserved=True)
    add_ratings(project, [[4], [4]], [FERRY, {"sentence1": SHUT.rstrip("."), "sentence2": CLOSED}])
    done, rows = released(project)
    assert len(rows) == 1 and done.reserved_left_out == 1 and "leave_out_reserved = false" in " ".join(done.notes)
    configure(project, "export", leave_out_reserved=False)
    _, rows = released(project)
    assert [row["reserved1"] for row in rows] == [None, "noai"]


def test_reserved_text_is_not_given_out_for_rewriting(project):
    add_news(project, is_reserved=True)
    project.pair()
    file = write_jsonl(project.folder / "own.jsonl", [{"sentence": SHUT.lower()}, {"sentence": OTHER}])
    picked, given = project.rewrite(count=5), project.rewrite(file)
    assert (picked.examples, given.examples) == ([CLOSED], [OTHER])


def test_reserved_text_is_queued_only_if_the_owner_says_so(project):
    add_news(project, is_reserved=True)
    project.pair()
    project.import_candidates(
        write_jsonl(project.folder / "made.jsonl", [{"sentence1": SHUT[:-1], "sentence2": OTHER}])
    )
    report = project.select(5, strategy="random", keep_junk=True)
    assert report.selected == 0 and report.left_out.total() == 2
    with project._opened.store.reading() as connection:
        shut, closed = connection.scalars(sa.select(sentences.c.id).order_by(sentences.c.id).limit(2))
    curator = Curator(project._opened)
    assert curator.batch() == [] and curator.partners(closed) == []
    with pytest.raises(ParaloomError, match="reserve text-mining rights"):
        curator.keep([shut, closed], [SHUT, CLOSED])
    configure(project, "export", leave_out_reserved=False)
    report = project.select(5, strategy="random", keep_junk=True)
    assert report.selected == 2


@pytest.mark.parametrize("by_outlet", [True, False])
def test_no_system_learns_from_articles_that_are_left_out(project, by_outlet):
    add_news(project, is_reserved=not by_outlet)
    configure(project, "export", leave_out_outlets=["daily.example"] if by_outlet else [])
    with open_project(project.folder) as opened:
        text = _project_text(opened.workspace, None, from_articles=True)
    assert text.lines == [CLOSED]
