"""Settings and backups in the owner's pages."""

import io
import re
import tomllib
import zipfile

import pytest

from paraloom import Project
from paraloom_core.settings import Settings
from support.jobs import finished
from support.owning import form_on, text_of
from support.projects import add_articles, add_pairs, add_ratings, configure
from support.raters import owner_of


def save(owner, section, changes, page=None):
    form = form_on(page or owner.get("/owner/settings").text, f"#{section} form", **changes)
    return owner.post("/owner/settings", data=form)


def comments(file):
    return [line for line in re.findall(r"#.*", file.read_text("utf-8")) if not re.match(r"# \w+ = ", line)]


@pytest.mark.parametrize("language", ["tr", "ar"])
def test_every_setting_has_a_field_and_an_untouched_form_changes_nothing(new_project, language):
    project = new_project(language)
    owner, file = owner_of(project), project.folder / "paraloom.toml"
    page, before = owner.get("/owner/settings").text, file.read_bytes()
    defined = {
        f"{name}.{key}".rstrip(".")
        for name, info in Settings.model_fields.items()
        for key in getattr(info.annotation, "model_fields", [""])
    }
    assert defined - set(re.findall(r'name="was-([\w.]+)"', page)) == {"database", "rating.warm_up"}
    for section in re.findall(r'name="section" value="(\w+)"', page):
        said = finished(owner, save(owner, section, {}, page))
        assert "Nothing was changed" in said
    assert file.read_bytes() == before


def test_each_kind_of_value_is_saved_and_the_comments_survive(project):
    owner, file = owner_of(project), project.folder / "paraloom.toml"
    file.write_text(file.read_text("utf-8").replace("delay = 2.0", "# Ada's note\ndelay = 2.0  # be kind"), "utf-8")
    before = comments(file)
    crawl = {
        "delay": "0.5",
        "daily": "on",
        "since": "2026-02-01",
        "sections": 'spor\r\n\r\n"dünya"',
        "selectors": "a.example",
    }
    for section, changes in {
        "crawl": {f"crawl.{key}": value for key, value in crawl.items()} | {"crawl.selectors.0.body": ".story p"},
        "rating": {"rating.scale": "binary", "rating.raters": "3"},
        "study": {"study.questionnaire": ["age"]},
        "text": {"text.fold": "é = e", "text.direction": "rtl"},
        "questions": {"questions": "why", "questions.0.text": "Why?", "questions.0.choices": "A\r\nB"},
    }.items():
        said = finished(owner, save(owner, section, changes))
        assert "Saved" in said
    saved = Settings.model_validate(tomllib.loads(file.read_text("utf-8")))
    assert (saved.crawl.delay, saved.crawl.daily, str(saved.crawl.since)) == (0.5, True, "2026-02-01")
    assert (saved.crawl.sections, saved.crawl.selectors["a.example"].body) == (["spor", '"dünya"'], ".story p")
    assert (saved.export.yes_from, project.status().raters_per_pair, saved.study.questionnaire) == (1, 3, ["age"])
    assert saved.text.model_dump(exclude_unset=True) == {"fold": {"é": "e"}, "direction": "rtl"}
    assert saved.questions["why"].choices == ["A", "B"] and comments(file) == before
    assert "before this day.\nsince = 2026-02-01\n" in file.read_text("utf-8")

    save(owner, "crawl", {"crawl.since": "", "crawl.daily": None, "crawl.selectors": ["", ""]})
    save(owner, "questions", {"questions": ["", ""]})
    saved = Settings.model_validate(tomllib.loads(file.read_text("utf-8")))
    assert (saved.crawl.since, saved.crawl.daily, saved.crawl.selectors, saved.questions) == (None, False, {}, {})
    assert comments(file) == before


def test_a_tab_that_has_long_been_open_undoes_nothing(project):
    owner = owner_of(project)
    old_tab = owner.get("/owner/settings").text
    configure(project, "rating", raters=7)
    save(owner, "rating", {"rating.cap": "5"}, old_tab)
    rating = tomllib.loads((project.folder / "paraloom.toml").read_text("utf-8"))["rating"]
    assert (rating["raters"], rating["cap"]) == (7, 5)


@pytest.mark.parametrize(
    ("section", "name", "typed", "reason"),
    [
        ("rating", "rating.raters", "0", "“Raters” is not valid"),
        ("crawl", "crawl.delay", "soon", "“Delay” is not valid"),
        ("export", "export.train", "0.9", "must add up to 1"),
        ("rating", "rating.scale", "binary", "The scale cannot be changed"),
    ],
)
def test_a_bad_value_is_refused_with_the_file_as_it_was(project, section, name, typed, reason):
    add_ratings(project, [[4, 5]])
    owner, file = owner_of(project), project.folder / "paraloom.toml"
    before = file.read_bytes()
    refused = save(owner, section, {name: typed})
    assert refused.status_code == 409 and reason in text_of(refused.text)
    assert form_on(refused.text, f"#{section} form")[name] == [typed] and file.read_bytes() == before
    assert 'role="alert"' not in owner.get("/owner/settings").text


def test_a_warm_up_is_uploaded_under_a_name_of_ours(project):
    owner = owner_of(project)
    statuses = [
        owner.post("/owner/settings/warm-up", data={"file": (io.BytesIO(b"x" * 100_000), name)}).status_code
        for name in ("../Cat.PNG", "cat.html")
    ]
    assert statuses == [303, 409] and 'warm_up = "warm-up.png"' in (project.folder / "paraloom.toml").read_text("utf-8")
    assert (project.folder / "warm-up.png").stat().st_size == 100_000


def test_a_backup_is_made_downloaded_and_opened(project, jobs_here, tmp_path):
    add_ratings(project, [[4, 5]])
    owner = owner_of(project)
    name = form_on(finished(owner, owner.post("/owner/backups")), "table form")["name"][0]
    link = re.search(
        r'(owner/jobs/\d+/files/[^"]+)', finished(owner, owner.post("/owner/backups", data={"name": name}))
    )
    with zipfile.ZipFile(io.BytesIO(owner.get(f"/{link[1]}").data)) as archive:
        archive.extractall(tmp_path / "elsewhere")
        assert not [each for each in archive.namelist() if "/." in each]
    with Project(tmp_path / "elsewhere" / name) as copy:
        assert copy.status().ratings == 2
    said = finished(owner, owner.post("/owner/backups", data={"name": ".."}))
    assert "no such backup" in said


def later_in_sidebar(owner, path="/owner"):
    return set(re.findall(r'class="later">([^<]+)', owner.get(path).text))


def test_the_sidebar_gains_pages_as_they_apply(project):
    owner = owner_of(project)
    at_first, on_its_page = later_in_sidebar(owner), later_in_sidebar(owner, "/owner/rate/study")
    add_articles(project, "The bridge was shut on Monday.")
    with_texts = later_in_sidebar(owner)
    add_pairs(project, 1)
    with_a_queue = later_in_sidebar(owner)
    add_ratings(project, [[2, 2, 3, 3]])
    with_ratings = later_in_sidebar(owner)
    assert at_first - on_its_page == {"Study"}
    assert "Articles" in at_first - with_texts
    assert "Progress" in with_texts - with_a_queue
    assert "Adjudicate" in with_a_queue
    assert not with_ratings
