"""Importing articles."""

import gzip
from contextlib import closing

import pytest
import sqlalchemy as sa

from paraloom import ParaloomError, Project
from paraloom_core import limits
from paraloom_core.store.schema import article_sketches, articles, key_backlog, outlet_lines
from paraloom_core.workspace import Workspace
from paraloom_crawler.ingest import importing
from paraloom_crawler.ingest.deduplication import sketch
from support.commands import run_in
from support.projects import add_articles, exported, write_jsonl
from support.sites import story


def test_articles_from_every_kind_of_file_once(project, tmp_path):
    folder = tmp_path / "news"
    (folder / "deep").mkdir(parents=True)
    (folder / "a.jsonl.gz").write_bytes(gzip.compress(b'{"text": "From lines.", "url": "https://www.a.example/1"}'))
    (folder / "b.csv").write_text('Headline;Body;Source;Date\n"It&apos;s here";"Two\nlines.";B;25.03.2018\n;;B;\n')
    (folder / "deep" / "c.txt").write_text("A title\r\n\r\nThe  body.\r\n")
    (folder / "deep" / "d.txt").write_text("Only one sentence, which was\nwrapped.")
    (folder / "photo.jpg").write_bytes(b"\xff\xd8")
    (folder / ".hidden.txt").write_bytes(b"\0")
    first, second = project.import_articles(folder), project.import_articles(folder)
    assert (first.added, first.skipped) == (4, {"no text": 1, "file of another kind": 1})
    assert (second.added, second.skipped["already stored"]) == (0, 4)
    assert [(a["title"], a["text"], a["outlet"], a["date"]) for a in exported(project, "articles")] == [
        (None, "From lines.", "a.example", None),
        ("It's here", "Two\nlines.", "B", "2018-03-25"),
        ("A title", "The body.", None, None),
        (None, "Only one sentence, which was\nwrapped.", None, None),
    ]


def test_one_bad_file_stores_nothing(project, tmp_path):
    good = write_jsonl(tmp_path / "good.jsonl", [{"text": f"Story {n}."} for n in range(500)])
    bad = write_jsonl(tmp_path / "bad.jsonl", [{"text": "Fine."}, {"text": "Dated.", "date": "whenever"}])
    refusal = run_in(project, "import", "articles", good, bad, status=1)
    assert "bad.jsonl, line 2" in refusal.stderr
    assert project.status().articles == 0


def test_day_and_month_are_settled_by_the_file_or_the_user(project, tmp_path):
    doubtful = write_jsonl(tmp_path / "a.jsonl", [{"text": "One.", "date": "03/04/2018"}])
    refusal = run_in(project, "import", "articles", doubtful, status=1)
    assert "--date-order" in refusal.stderr
    run_in(project, "import", "articles", doubtful, "--date-order", "dmy")
    add_articles(project, {"text": "Two.", "date": "03/04/2018"}, {"text": "Three.", "date": "03/25/2018"})
    assert [article["date"] for article in exported(project, "articles")] == ["2018-04-03", "2018-03-04", "2018-03-25"]


def test_wire_copies_are_marked(project):
    wire = story(1, 8)
    texts = [wire, story(2, 8), wire, ["By our reporter.", *wire[:-1]]]
    done = add_articles(project, *({"text": "\n".join(text), "outlet": str(n)} for n, text in enumerate(texts)))
    assert done.copies == 2
    assert [article["copy_of"] for article in exported(project, "articles")] == [None, None, 1, 1]


def test_a_line_that_one_outlet_repeats_is_dropped(project):
    advert = "Get the best of our reporting in your inbox every morning."
    for number in range(6):
        add_articles(project, {"text": "\n".join([*story(number), advert]), "outlet": "A"})
    add_articles(project, {"text": f"Another outlet quotes it.\n{advert}", "outlet": "B"})
    project.pair()
    assert [advert in article["text"] for article in exported(project, "articles")] == [False] * 6 + [True]
    assert [row["article"] for row in exported(project, "sentences") if row["text"] == advert] == [7]


def given_stories(project):
    with closing(Workspace(project.folder).store) as store, store.reading() as connection:
        return list(connection.scalars(sa.select(articles.c.given_story).order_by(articles.c.id)))


def test_a_story_column_is_kept_as_written(project, tmp_path):
    file = tmp_path / "news.csv"
    file.write_text("Story ID,text\n007,One.\n0,Two.\nNA,Three.\n-1.0,Four.\n,Five.\n 007 ,Six.\n-1,Seven.\n")
    imported = project.import_articles(file)
    assert not imported.notes
    assert given_stories(project) == ["007", "0", None, None, None, "007", None]


def test_a_story_name_holds_across_files_and_importing_again_corrects_it(project, tmp_path):
    first = write_jsonl(tmp_path / "a.jsonl", [{"text": "One.", "story": 1}])
    second = write_jsonl(tmp_path / "b.jsonl", [{"text": "Two.", "story": 1}, {"text": "Three.", "story": 2}])
    (note,) = project.import_articles(first, second).notes
    assert "b.jsonl that were in use already: 1." in note
    assert given_stories(project) == ["1", "1", "2"]
    imported = add_articles(project, {"text": "Two.", "story": "b1"}, {"text": "Three."})
    assert imported.added == 0
    assert given_stories(project) == ["1", "b1", "2"]


@pytest.mark.parametrize("cell", [" ".join(story(1)), {"id": 1}])
def test_a_story_column_that_holds_no_names_is_passed_over(project, cell):
    imported = add_articles(project, {"text": "One.", "story": cell})
    assert imported.columns == ["input.jsonl: text; not used: story"]
    with pytest.raises(ParaloomError, match="a story must be a name"):
        project.import_articles(project.folder / "input.jsonl", columns={"story": "story"})


def test_workers_and_batches_store_what_single_imports_would(new_project, tmp_path, monkeypatch):
    wire = story(1, 12)
    texts = [wire[:8], wire[1:9], story(2), wire[:8], wire[2:10], story(2), wire[3:11], ["Short."], ["Short."]]
    rows = [
        {"text": "\n".join(text), "title": str(n), "url": f"https://a.example/{n % 3}"} for n, text in enumerate(texts)
    ]
    one_by_one, at_once, in_workers = (new_project(name=name) for name in "abc")
    for row in rows:
        add_articles(one_by_one, row)
    expected = exported(one_by_one, "articles")
    assert [article["copy_of"] for article in expected] == [None, 1, None, 1, 1, None, 6]
    add_articles(at_once, *rows)
    assert exported(at_once, "articles") == expected

    monkeypatch.setattr(importing, "_CHARACTERS_A_TASK", 1)
    monkeypatch.setattr(importing, "_TASKS_FOR_PROCESSES", 2)
    with pytest.raises(ParaloomError, match="line 10: the text is over"):
        add_articles(in_workers, *rows, "x" * (limits.ARTICLE_CHARACTERS + 1))
    assert in_workers.status().articles == 0
    add_articles(in_workers, *rows)
    assert exported(in_workers, "articles") == expected


def keys_of(project):
    with closing(Workspace(project.folder).store) as store, store.reading() as connection:
        tables = (article_sketches, outlet_lines, key_backlog)
        return [sorted(connection.execute(sa.select(table))) for table in tables]


@pytest.mark.parametrize("then", ["import again", "add a copy", "remove"])
def test_the_keys_of_an_interrupted_import_are_not_lost(new_project, tmp_path, monkeypatch, then):
    def interrupt(step, done, total):
        if step == "Storing articles" and done == 6:
            raise KeyboardInterrupt

    def go_on(project):
        if then == "remove":
            project.remove(1)
        else:
            add_articles(project, *(rows if then == "import again" else [rows[0] | {"outlet": "B"}]))

    advert = "Get the best of our reporting in your inbox every morning."
    rows = [
        {"text": "\n".join([*story(number % 6, 8), advert]), "outlet": "A", "title": str(number)} for number in range(7)
    ]
    whole, interrupted = new_project(name="whole"), new_project(name="interrupted")
    add_articles(whole, *rows[:6])
    before = exported(whole, "articles")
    go_on(whole)

    monkeypatch.setattr(importing, "_CHARACTERS_A_TASK", 1)
    with Project(interrupted.folder, progress=interrupt) as stopping, pytest.raises(KeyboardInterrupt):
        add_articles(stopping, *rows)
    assert keys_of(interrupted)[:2] == [[], []]
    assert exported(interrupted, "articles") == before
    assert advert not in before[0]["text"]
    go_on(interrupted)
    assert exported(interrupted, "articles") == exported(whole, "articles")
    assert keys_of(interrupted) == keys_of(whole)


def test_articles_have_the_keys_that_older_projects_stored():
    keys = sketch("Köprü KAPANDI.\n" + "\n".join(story(1)))
    assert (len(keys), keys[0], keys[-1]) == (11, 6902433671671435430, 464016715161322856)
